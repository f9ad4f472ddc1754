package output

import (
	"io"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/spill"
)

// A Columnar container has columns with types. The engine does not call its Wrap. It is given
// each field as a [Token], unless the job writes what the container takes through [Rows.Write].
type Columnar interface {
	Container
	// Memory is the least heap that an encoder needs for the run, and for each sink of each worker.
	Memory() (once, each int64)
	// NewEncoder is called once for each run.
	NewEncoder(ctl *control.Control, limits Limits) Encoder
}

// Limits are those of a run.
type Limits struct {
	Memory, MaxRecord int64
	Workers           int // that are wanted
	Spill             spill.Options
}

// An Encoder writes the files of one run.
type Encoder interface {
	// Grow comes before the first file, and returns how much it takes of the memory that the run can spare.
	Grow(spare int64) int64
	// Defers reports whether it writes nothing until Finish, as it needs all the rows to know their types.
	Defers() bool
	// NewFile takes the rows of a file. The files of one folder have the same columns.
	NewFile(folder string, header func() Header, create func() (io.WriteCloser, error)) io.WriteCloser
	// Finish follows the closing of all files.
	Finish() error
}

// FormatFor returns the format in which rows go to a container, which may be nil.
func FormatFor(container Container, asked Format) Format {
	if IsColumnar(container) {
		return tokens
	}
	return asked
}

// IsColumnar reports whether a container, which may be nil, is [Columnar].
func IsColumnar(container Container) bool {
	_, ok := container.(Columnar)
	return ok
}

// Write adds bytes for a [Columnar] container, as they are. The caller counts their rows with [Rows.AddRows].
func (o *Rows) Write(data []byte) (int, error) {
	const worthCopying = 16 << 10
	if len(data) > min(worthCopying, cap(o.buf)-len(o.buf)) {
		if err := o.flush(); err != nil {
			return 0, err
		}
		o.write(data)
		return len(data), o.control.Err()
	}
	o.buf = append(o.buf, data...)
	return len(data), nil
}

// AddRows counts rows that went to [Rows.Write].
func (o *Rows) AddRows(n int) { o.rows += int64(n) }

func (t *Table) columns() Header {
	if !t.headed() {
		return Header{}
	}
	return t.header().Header
}

// encodedFile is a part, as its encoder writes it.
type encodedFile struct {
	part   *Part
	w      io.Writer
	closer io.Closer // or nil
}

func (p *Part) create() (io.WriteCloser, error) {
	d := p.table.dest
	if d.dir == nil {
		return encodedFile{part: p, w: d.single}, nil
	}
	file, err := d.dir.Create(p.name())
	return encodedFile{p, file, file}, err
}

func (f encodedFile) Write(data []byte) (int, error) {
	n, err := f.w.Write(data)
	f.part.count(n)
	return n, err
}

func (f encodedFile) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}
