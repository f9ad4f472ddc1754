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

// options give the encoders a quarter of the memory, less in a run that has little.
func (f *format) options(limits output.Limits) encode.Options {
	const worthy = 8 << 20 // with less, larger row groups are worth more than another encoder
	share := min(limits.Memory/4, (limits.Memory-9<<20)/2)
	count := max(min(share/worthy, int64(cmp.Or(limits.Workers, runtime.GOMAXPROCS(0)))), 1)
	return encode.Options{
		Codec: f.codec, Encoders: int(count), Memory: max(min(share/count, encode.MostMemory), encode.LeastMemory), Spill: limits.Spill,
	}
}

func (f *format) Memory(limits output.Limits) (once, each int64) {
	options := f.options(limits)
	once = int64(options.Encoders)*options.Memory + encode.WriterMemory
	if f.schema != nil {
		return once + encode.RowCopies*limits.MaxRecord, encode.BuilderMemory
	}
	// These rows are encoded after the last task, so a long one has the room for the tasks' records.
	return once + columnMemory(limits) + converterMemory, encode.TapeMemory
}

func (f *format) NewEncoder(ctl *control.Control, limits output.Limits) output.Encoder {
	options := f.options(limits)
	r := &run{control: ctl, limits: limits, options: options, pool: encode.NewPool(ctl.Context(), options), writing: make(chan struct{}, 1)}
	ctl.OnShutDown(r.stopWriting)
	if f.schema != nil {
		return &declared{r, f.schema}
	}
	return &inferred{run: r, format: f, tables: map[string]*table{}}
}

// run is what the files of a run share. They are encoded one after the other.
type run struct {
	control *control.Control
	limits  output.Limits
	options encode.Options
	pool    *encode.Pool
	writing chan struct{} // is full during a write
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

func (*declared) Defers() bool  { return false }
func (*declared) Finish() error { return nil }

func (d *declared) NewFile(_ string, _ func() output.Header, create func() (io.WriteCloser, error)) io.WriteCloser {
	return d.newFile(d.schema(), create)
}
