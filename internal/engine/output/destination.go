// Package output writes a run's rows, so that they appear whole or not at all.
//
// A task formats its rows in [Rows]. They go, in turn, to a [Part] of a [Table],
// which adds the header, a container and compression. The [Destination] holds
// those files back until it is committed.
package output

import (
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/storage"
)

// Container wraps each output file. Package mr describes it as OutputFormat.
type Container interface {
	Extension() string
	Wrap(w io.Writer) (io.WriteCloser, error)
}

// ContainerMemory is what the writer of a Container may hold.
const ContainerMemory = 2 << 20

// Options say where the rows go. The fields are those of mr.Config.
type Options struct {
	File, Dir      string
	Stdout         io.Writer
	Overwrite      bool
	Format         Format
	TSVHeader      bool
	Container      Container
	PartName       func(part int) string
	SkipEmptyParts bool
	ExtraFiles     fs.FS
}

// Destination is where a run's rows go: standard output, a file or a directory.
type Destination struct {
	opts    Options
	control *control.Control
	meter   *metrics.Meter
	name    string
	single  io.Writer
	file    storage.PendingFile
	dir     storage.PendingDir
	codec   compress.Codec
	encoder Encoder // of a Columnar container, or nil
}

// Open claims the output at once, so that a bad one fails before the work.
func (s Store) Open(opts Options, meter *metrics.Meter) (d *Destination, err error) {
	d = &Destination{opts: opts, control: s.Control, meter: meter, name: "standard output", single: opts.Stdout}
	if columnar, ok := opts.Container.(Columnar); ok {
		d.encoder = columnar.NewEncoder(s.Control, s.Limits)
	}
	switch {
	case opts.File != "":
		if d.codec, err = d.codecFor(opts.File); err == nil {
			d.file, err = s.createFile(opts.File)
		}
		d.name, d.single = opts.File, d.file
	case opts.Dir != "":
		d.dir, err = s.createDir(opts.Dir, opts.Overwrite)
		d.name = opts.Dir
	}
	return d, err
}

func (d *Destination) codecFor(name string) (compress.Codec, error) {
	if d.encoder == nil {
		return codecFor(name)
	}
	extension := d.opts.Container.Extension()
	if codec, err := compress.ByName(name); (err != nil || codec != compress.None) && !strings.EqualFold(path.Ext(name), extension) {
		return compress.None, control.ConfigErrorf("%s: a %s file compresses its own pages, and cannot be read inside another format", name, extension)
	}
	return compress.None, nil
}

// Dir is the pending directory, or nil.
func (d *Destination) Dir() storage.PendingDir {
	if d.dir != nil && d.encoder != nil && d.encoder.Defers() {
		// Without its location, other processes cannot write parts, whose types might differ.
		return struct{ storage.PendingDir }{d.dir}
	}
	return d.dir
}

// Grow lets a [Columnar] container take of the memory that the run can spare, and returns how much.
func (d *Destination) Grow(spare func() int64) int64 {
	if d.encoder == nil {
		return 0
	}
	return d.encoder.Grow(spare())
}

// EncoderMemory is what each goroutine that compresses the output holds.
func (d *Destination) EncoderMemory() int64 { return d.codec.WriterMemory() }

// Prepare leaves as little as it can for Commit to fail at.
func (d *Destination) Prepare() error {
	switch {
	case d.file != nil:
		return writeError(d.name, storage.Prepare(d.file))
	case d.dir != nil:
		return d.prepareDir()
	}
	return nil
}

// Commit puts a prepared output in place.
func (d *Destination) Commit() error {
	switch {
	case d.file != nil:
		return writeError(d.name, d.file.Commit())
	case d.dir != nil:
		return writeError(d.name, d.dir.Commit())
	}
	return nil
}

func (d *Destination) prepareDir() error {
	if d.encoder != nil {
		if err := d.encoder.Finish(); err != nil {
			return writeError(d.name, err)
		}
	}
	if extra := d.opts.ExtraFiles; extra != nil {
		if err := d.copyFiles(extra); err != nil {
			return err
		}
	}
	marker, err := d.dir.Create(storage.SuccessMarker)
	if err == nil {
		err = marker.Close()
	}
	if err == nil {
		err = storage.Prepare(d.dir)
	}
	return writeError(d.name, err)
}

func (d *Destination) copyFiles(from fs.FS) error {
	entries, err := fs.ReadDir(from, ".")
	if err != nil {
		return writeError(d.name, err)
	}
	for _, entry := range entries {
		if err := d.copyFile(from, entry.Name()); err != nil {
			return writeError(d.name+"/"+entry.Name(), err)
		}
	}
	return nil
}

func (d *Destination) copyFile(from fs.FS, name string) error {
	in, err := from.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := d.dir.Create(name)
	if err != nil {
		return err
	}
	if _, err := io.Copy(out, in); err != nil {
		return err
	}
	return out.Close()
}
