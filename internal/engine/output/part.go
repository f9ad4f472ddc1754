package output

import (
	"fmt"
	"io"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
)

// Table is the rows of one output, in one or more parts.
type Table struct {
	dest     *Destination
	folder   string
	header   func() *rowHeader
	headed   func() bool
	encoders int
	width    atomic.Int64 // of the first row, to name unnamed columns
}

// NewTable starts an output, in a folder of the output directory unless that is "". Its
// files open with the header if headed says so,
// and are compressed on so many goroutines. header is called at most once.
func (d *Destination) NewTable(folder string, header func() Header, headed func() bool, encoders int) *Table {
	return &Table{
		dest: d, folder: folder, headed: headed, encoders: encoders,
		header: sync.OnceValue(func() *rowHeader { return newRowHeader(header()) }),
	}
}

// Width is the number of fields in the first row, or 0.
func (t *Table) Width() int64 { return t.width.Load() }

// SetWidth does nothing once the width is known.
func (t *Table) SetWidth(fields int64) { t.width.CompareAndSwap(0, fields) }

// Part is one output file. It opens at its first write, so that however
// many parts there are, only those being written hold a descriptor.
type Part struct {
	table   *Table
	index   int
	w       io.Writer
	closers []io.Closer // outermost last
}

// Part returns the file of that number, which must be closed.
func (t *Table) Part(index int) *Part {
	t.dest.meter.Update(func(s *metrics.Stats) {
		s.PartBytes = append(s.PartBytes, make([]int64, max(index+1-len(s.PartBytes), 0))...)
	})
	return &Part{table: t, index: index}
}

func (p *Part) name() string {
	opts := &p.table.dest.opts
	name := fmt.Sprintf("part-r-%05d", p.index)
	if opts.PartName != nil {
		name = opts.PartName(p.index)
	}
	if opts.Container != nil {
		name += opts.Container.Extension()
	}
	return path.Join(p.table.folder, name)
}

func (p *Part) open() error {
	t, d := p.table, p.table.dest
	if d.encoder != nil {
		p.wrap(d.encoder.NewFile(t.folder, t.columns, p.create))
		return nil
	}
	p.w = d.single
	if d.dir != nil {
		file, err := d.dir.Create(p.name())
		if err != nil {
			return err
		}
		p.wrap(file)
	}
	if d.codec != compress.None {
		p.wrap(d.codec.NewWriter(p.w, t.encoders))
	}
	if d.opts.Container != nil {
		container, err := d.opts.Container.Wrap(p.w)
		if err != nil {
			return err
		}
		p.wrap(container)
	}
	if d.opts.Format == 0 && d.opts.Container == nil && t.Width() > 1 {
		d.warnOfName()
	}
	if !t.headed() {
		return nil
	}
	return p.write(t.header().encode(d.opts.Format, d.opts.TSVHeader, int(t.Width())))
}

func (p *Part) wrap(w io.WriteCloser) { p.w, p.closers = w, append(p.closers, w) }

func (p *Part) write(data []byte) error {
	if p.w == nil {
		if err := p.open(); err != nil {
			return err
		}
	}
	if len(data) == 0 {
		return nil
	}
	n, err := p.w.Write(data)
	if p.table.dest.encoder == nil {
		p.count(n)
	}
	return err
}

func (p *Part) count(bytes int) {
	p.table.dest.meter.Update(func(s *metrics.Stats) {
		s.OutputBytes += int64(bytes)
		s.PartBytes[p.index] += int64(bytes)
	})
}

func (p *Part) Write(data []byte) (int, error) {
	return len(data), writeError(p.table.dest.name, p.write(data))
}

// Close ends the file, which an empty part gets too unless the options say otherwise.
func (p *Part) Close() error {
	d := p.table.dest
	if p.w == nil && d.dir != nil && d.opts.SkipEmptyParts {
		return nil
	}
	err := p.write(nil)
	for i := len(p.closers) - 1; i >= 0 && err == nil; i-- {
		err = p.closers[i].Close()
	}
	if err == nil && d.encoder != nil && d.dir == nil {
		err = d.encoder.Finish()
	}
	return writeError(d.name, err)
}

// warnOfName is for rows that are TSV by default, in a file whose name says otherwise.
func (d *Destination) warnOfName() {
	name := strings.TrimSuffix(strings.ToLower(d.opts.File), string(d.codec))
	if format := map[string]string{".csv": "csv", ".json": "jsonl", ".jsonl": "jsonl", ".ndjson": "jsonl"}[path.Ext(name)]; format != "" {
		d.control.Warn(d.opts.File + " is written as TSV, whatever its name; --format " + format + " was perhaps meant")
	}
}
