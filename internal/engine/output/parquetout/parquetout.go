// Package parquetout makes Parquet a container of the engine's output.
//
// A query knows its types, so its tasks write blocks, which are encoded as they come.
// A job's fields show their types only one by one. Its rows wait in temporary files,
// and are encoded at the end, when each column's type is sure to hold all its values.
package parquetout

import (
	"cmp"
	"errors"
	"io"
	"runtime"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/format/parquet/encode"
)

// CodecSetting chooses the codec. It has the name that Hadoop gives it.
const CodecSetting = "parquet.compression"

type format struct {
	codec  encode.Codec
	schema func() *encode.Schema
}

// New returns the container that settings ask for. schema is nil, unless tasks write blocks.
func New(settings map[string]string, schema func() *encode.Schema) (output.Columnar, error) {
	codec, err := encode.CodecNamed(settings[CodecSetting])
	if err != nil {
		return nil, control.ConfigErrorf("-D %s: %v", CodecSetting, err)
	}
	return &format{codec, schema}, nil
}

func (*format) Extension() string { return ".parquet" }

// Wrap fails, as text does not show the fields' types.
func (*format) Wrap(io.Writer) (io.WriteCloser, error) {
	return nil, errors.New("the Parquet format takes fields from a run, and cannot wrap text")
}

func (f *format) Memory() (once, each int64) {
	if once = encode.LeastMemory + encode.WriterMemory; f.schema != nil {
		return once, encode.BuilderMemory
	}
	return once + converterMemory, encode.TapeMemory
}

func (f *format) NewEncoder(ctl *control.Control, limits output.Limits) output.Encoder {
	r := &run{control: ctl, limits: limits, codec: f.codec, writing: make(chan struct{}, 1)}
	ctl.OnShutDown(r.stopWriting)
	if f.schema != nil {
		return &declared{r, f.schema}
	}
	return &inferred{run: r, tables: map[string]*table{}}
}

// run is what the files of a run share. They are encoded one after the other.
type run struct {
	control *control.Control
	limits  output.Limits
	codec   encode.Codec
	pool    *encode.Pool
	writing chan struct{} // is full during a write
}

// encoders is how many get so much memory between them.
func (r *run) encoders(share int64) int64 {
	const worthy = 8 << 20 // with less, larger row groups are worth more than another encoder
	return max(min(share/worthy, int64(cmp.Or(r.limits.Workers, runtime.GOMAXPROCS(0)))), 1)
}

// grow gives the encoders up to a quarter of the run's memory, and returns what that takes beyond the least.
func (r *run) grow(spare int64) int64 {
	share := max(min(r.limits.Memory/4, encode.LeastMemory+spare/3), encode.LeastMemory)
	count := r.encoders(share)
	each := min(share/count, encode.MostMemory)
	r.pool = encode.NewPool(r.control.Context(), encode.Options{Codec: r.codec, Encoders: int(count), Memory: each, Spill: r.limits.Spill})
	return count*each - encode.LeastMemory
}

// stopWriting sees to it that no encoder writes after a failed run, unless it is stuck in a write.
func (r *run) stopWriting() {
	const patience = 400 * time.Millisecond
	select {
	case r.writing <- struct{}{}:
	case <-time.After(patience):
	}
}

// A file takes blocks. It is created at its first byte.
type file struct {
	*encode.Writer
	out *lazyFile
}

func (r *run) newFile(schema *encode.Schema, create func() (io.WriteCloser, error)) file {
	out := &lazyFile{run: r, create: create}
	return file{r.pool.NewWriter(out, schema), out}
}

func (f file) Close() error {
	if err := f.Writer.Close(); err != nil {
		return err
	}
	for _, name := range f.NotText() {
		f.out.control.Warn("the column " + name + " is not valid UTF-8, so it was written as bytes; name the input's encoding with --encoding")
	}
	return f.out.w.Close()
}

type lazyFile struct {
	*run
	create func() (io.WriteCloser, error)
	w      io.WriteCloser
}

func (f *lazyFile) Write(data []byte) (n int, err error) {
	select {
	case f.writing <- struct{}{}:
		defer func() { <-f.writing }()
	case <-f.control.Context().Done():
		return 0, f.control.Err()
	}
	if f.w == nil {
		if f.w, err = f.create(); err != nil {
			return 0, err
		}
	}
	return f.w.Write(data)
}

// declared is the encoder of rows whose types are known beforehand.
type declared struct {
	*run
	schema func() *encode.Schema
}

// Grow makes room for a long row first. Where that falls short, the row has the copies
// that the plan keeps for a record's key and value, as a step that writes sorts nothing.
func (d *declared) Grow(spare int64) int64 {
	rows := min(encode.RowCopies*d.limits.MaxRecord, spare/2)
	return rows + d.grow(spare-rows)
}

func (*declared) Defers() bool  { return false }
func (*declared) Finish() error { return nil }

func (d *declared) NewFile(_ string, _ func() output.Header, create func() (io.WriteCloser, error)) io.WriteCloser {
	return d.newFile(d.schema(), create)
}
