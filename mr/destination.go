package mr

import (
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/ordered"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// OutputFormat puts the rows of each output file into a container.
type OutputFormat interface {
	// Extension is added to the names of part files.
	Extension() string
	// Wrap is called for each file. The writer that it returns is given the
	// rows' text in order, in pieces cut anywhere, and then closed; it must not
	// close w. It may hold about 2 MiB.
	Wrap(w io.Writer) (io.WriteCloser, error)
}

const outputFormatMemory = 2 << 20

// destination is where a run's rows go: standard output, a file or a directory.
type destination struct {
	run    *run
	name   string
	single io.Writer
	dir    PendingDir
	commit func() error
	codec  compress.Codec
	header func() *rowHeader
	width  atomic.Int64 // of the first row, to name unnamed columns
	bare   bool         // the header is left to the coordinator of a job on a cluster
}

// openDestination claims the output at once, so that a bad one fails before the work.
func (r *run) openDestination() (*destination, error) {
	cfg := &r.cfg
	d := &destination{run: r, name: "standard output", single: cfg.Stdout, commit: func() error { return nil }}
	d.header = sync.OnceValue(func() *rowHeader { return newRowHeader(r.stages[len(r.stages)-1].header()) })
	r.meter.update(func(s *Stats) { s.PartBytes = make([]int64, cfg.Reducers) })
	if cfg.OutputFormat != nil {
		r.demands.encoder = outputFormatMemory
		if cfg.Reducers > 1 || cfg.OutputDir != "" && r.stages[0].taskPart != nil {
			r.demands.encoder = 0
			r.demands.perWorker += outputFormatMemory // each may be writing another part
		}
	}
	switch {
	case cfg.Output != "":
		file, err := r.createFile(cfg.Output)
		if err != nil {
			return nil, err
		}
		d.name, d.single, d.commit, d.codec = cfg.Output, file.PendingFile, file.commit, file.codec
		r.demands.encoder += d.codec.WriterMemory()
	case cfg.OutputDir != "":
		d.name = cfg.OutputDir
		system, err := r.fileSystem(d.name)
		if err != nil {
			return nil, err
		}
		if d.dir, err = system.CreateDir(r.ctx, d.name, CreateOptions{Overwrite: cfg.Overwrite, Sync: cfg.Sync}); err != nil {
			return nil, writeError(d.name, err)
		}
		r.onShutDown(d.dir.Abort)
		d.commit = d.commitDir
	}
	return d, nil
}

func (d *destination) commitDir() error {
	if extra := d.run.cfg.ExtraFiles; extra != nil {
		if err := d.copyFiles(extra); err != nil {
			return err
		}
	}
	marker, err := d.dir.Create(successMarker)
	if err == nil {
		err = marker.Close()
	}
	if err == nil {
		err = d.dir.Commit()
	}
	return writeError(d.name, err)
}

func (d *destination) copyFiles(from fs.FS) error {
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

func (d *destination) copyFile(from fs.FS, name string) error {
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

// namedFile is a pending file whose Commit and name go together.
type namedFile struct {
	PendingFile
	name  string
	codec compress.Codec
}

func (r *run) createFile(name string) (*namedFile, error) {
	codec, err := compress.ForWriting(name)
	if err != nil {
		return nil, &ConfigError{name + ": " + err.Error()}
	}
	system, err := r.fileSystem(name)
	if err != nil {
		return nil, err
	}
	file, err := system.CreateFile(r.ctx, name, CreateOptions{Overwrite: true, Sync: r.cfg.Sync})
	if err != nil {
		return nil, writeError(name, err)
	}
	r.onShutDown(file.Abort)
	return &namedFile{file, name, codec}, nil
}

func (f *namedFile) commit() error { return writeError(f.name, f.Commit()) }

func writeError(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case disk.IsFull(err):
		return fmt.Errorf("cannot write %s: %w (the output's disk is full; if temporary files share it, move them with -T)", name, disk.Cause(err))
	}
	return fmt.Errorf("cannot write %s: %w", name, disk.Cause(err))
}

// partFile is one output file. It opens at its first write, so that however
// many parts there are, only those being written hold a descriptor.
type partFile struct {
	dest    *destination
	index   int
	w       io.Writer
	closers []io.Closer // outermost last
}

func (d *destination) part(index int) *partFile {
	return &partFile{dest: d, index: d.run.firstPart + index}
}

func (p *partFile) name() string {
	cfg := &p.dest.run.cfg
	name := fmt.Sprintf("part-r-%05d", p.index)
	if cfg.PartName != nil {
		name = cfg.PartName(p.index)
	}
	if cfg.OutputFormat != nil {
		name += cfg.OutputFormat.Extension()
	}
	return name
}

func (p *partFile) open() error {
	d, r := p.dest, p.dest.run
	p.w = d.single
	if d.dir != nil {
		file, err := d.dir.Create(p.name())
		if err != nil {
			return err
		}
		p.wrap(file)
	}
	if d.codec != compress.None {
		p.wrap(d.codec.NewWriter(p.w, r.plan.lanes))
	}
	if r.cfg.OutputFormat != nil {
		container, err := r.cfg.OutputFormat.Wrap(p.w)
		if err != nil {
			return err
		}
		p.wrap(container)
	}
	if !r.sawText.Load() || d.bare {
		return nil
	}
	return p.write(d.header().encode(r.cfg.Format, int(d.width.Load())))
}

func (p *partFile) wrap(w io.WriteCloser) { p.w, p.closers = w, append(p.closers, w) }

func (p *partFile) write(data []byte) error {
	if p.w == nil {
		if err := p.open(); err != nil {
			return err
		}
	}
	if len(data) == 0 {
		return nil
	}
	n, err := p.w.Write(data)
	p.count(n)
	return err
}

func (p *partFile) count(bytes int) {
	p.dest.run.meter.update(func(s *Stats) {
		s.OutputBytes += int64(bytes)
		s.PartBytes[p.index] += int64(bytes)
	})
}

func (p *partFile) Write(data []byte) (int, error) {
	return len(data), writeError(p.dest.name, p.write(data))
}

func (p *partFile) close() error {
	if p.w == nil && p.dest.dir != nil && p.dest.run.cfg.SkipEmptyParts {
		return nil
	}
	err := p.write(nil)
	for i := len(p.closers) - 1; i >= 0 && err == nil; i-- {
		err = p.closers[i].Close()
	}
	return writeError(p.dest.name, err)
}

// sliceQueue gives each slice its turn in its part's file.
type sliceQueue struct {
	mu    sync.Mutex
	merge *sortmerge.Merge
	pool  *ordered.Pool
	out   *destination
	file  *partFile
	lane  *ordered.Lane
}

// next also returns, with a part's last slice, the function that closes the part.
func (q *sliceQueue) next(worker int) (slice *sortmerge.Slice, turn *ordered.Turn, closePart func() error, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if slice, err = q.merge.Next(worker); slice == nil {
		return nil, nil, nil, err
	}
	if q.file == nil {
		q.file = q.out.part(slice.Part)
		q.lane = q.pool.NewLane(q.file)
	}
	if slice.Last {
		closePart, q.file = q.file.close, nil
	}
	return slice, q.lane.Next(), closePart, nil
}
