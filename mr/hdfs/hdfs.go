// Package hdfs lets jobs read and write hdfs:// paths.
//
//	tool.Main(command, tool.WithFileSystem("hdfs", hdfs.New()))
//
// A path is hdfs://HOST:PORT/PATH, hdfs://NAMESERVICE/PATH, or hdfs:///PATH for
// the default cluster. Hadoop's configuration is read from HADOOP_CONF_DIR, and
// the user from HADOOP_USER_NAME, or under Kerberos from kinit's tickets or a
// task's delegation token. No Java is needed.
//
// Workers read their splits from the datanodes in parallel. Output is written
// under a hidden name beside its place, and appears by a rename.
package hdfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"strings"
	"sync"

	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/storage/dfs"
	"github.com/mrbatch/mrbatch/mr"
)

// New returns the file system for [mr.Config.FileSystems]. It connects to a
// cluster when a path first names it, and stays connected.
func New() mr.FileSystem { return &fileSystem{} }

// No method needs its context: each wait has a time limit, and a run that is cancelled leaves a blocked call behind.
type fileSystem struct{ client dfs.Client }

func (f *fileSystem) Stat(_ context.Context, url string) (fs.FileInfo, error) {
	path, err := f.client.Resolve(url)
	if err != nil {
		return nil, err
	}
	return path.StatFlushed()
}

func (f *fileSystem) List(_ context.Context, url string) iter.Seq2[fs.FileInfo, error] {
	dir, err := f.client.Resolve(url)
	if err != nil {
		return func(yield func(fs.FileInfo, error) bool) { yield(nil, err) }
	}
	return dir.EntriesFlushed()
}

func (f *fileSystem) Open(_ context.Context, url string) (mr.ReadFile, error) {
	path, err := f.client.Resolve(url)
	if err != nil {
		return nil, err
	}
	file, err := path.Open()
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (f *fileSystem) CreateFile(_ context.Context, url string, opts mr.CreateOptions) (mr.PendingFile, error) {
	target, err := f.client.Resolve(url)
	if err != nil {
		return nil, err
	}
	p, err := stage(target, func(old fs.FileInfo) error {
		switch {
		case old.IsDir():
			return errors.New("it is a directory (-O writes part files into one)")
		case !opts.Overwrite:
			return fs.ErrExist
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	writer, err := p.Create("")
	if err != nil {
		p.Abort()
		return nil, err
	}
	return pendingFile{p, writer, sync.OnceValue(writer.Close)}, nil
}

func (f *fileSystem) CreateDir(_ context.Context, url string, opts mr.CreateOptions) (mr.PendingDir, error) {
	target, err := f.client.Resolve(url)
	if err != nil {
		return nil, err
	}
	p, err := stage(target, func(old fs.FileInfo) error {
		switch {
		case !old.IsDir():
			return errors.New("it exists and is not a directory")
		case !opts.Overwrite:
			return errors.New("it already exists (--overwrite replaces a directory of part files)")
		}
		return storage.CheckReplaceable(func(folder string) iter.Seq2[fs.FileInfo, error] { return target.Join(folder).Entries() })
	})
	if err != nil {
		return nil, err
	}
	if err := p.staging.New().Mkdir(); err != nil {
		p.Abort()
		return nil, err
	}
	return p, nil
}

// pending is an output that is not yet in its place.
type pending struct {
	target     dfs.Path
	staging    *dfs.Staging
	mayReplace func(old fs.FileInfo) error

	mu      sync.Mutex
	writers []*dfs.Writer
}

func stage(target dfs.Path, mayReplace func(old fs.FileInfo) error) (*pending, error) {
	// Staging comes first: it clears up after a killed run even if this one is refused.
	staging, err := target.Stage()
	if err != nil {
		return nil, err
	}
	p := &pending{target: target, staging: staging, mayReplace: mayReplace}
	if _, err := p.replaces(); err != nil {
		p.Abort()
		return nil, err
	}
	return p, nil
}

// replaces reports whether the target exists, and fails if it must stay.
func (p *pending) replaces() (bool, error) {
	old, err := p.target.Stat()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, p.mayReplace(old)
}

// Location lets the tasks of a job on a cluster write their parts into the directory.
func (p *pending) Location() string { return p.staging.New().String() }

func (p *pending) Create(name string) (io.WriteCloser, error) {
	if folder, _, inFolder := strings.Cut(name, "/"); inFolder {
		if err := p.staging.New().Join(folder).MkdirAll(); err != nil {
			return nil, err
		}
	}
	writer, err := p.staging.New().Join(name).Create()
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.writers = append(p.writers, writer)
	return writer, nil
}

// Prepare does all that can fail before the rename, so that a run's outputs appear together.
func (p *pending) Prepare() error {
	if replace, err := p.replaces(); err != nil || !replace {
		return err
	}
	return p.staging.Prepare()
}

func (p *pending) Commit() error {
	replace, err := p.replaces()
	if err != nil {
		return err
	}
	return p.staging.Commit(replace)
}

func (p *pending) Abort() {
	p.mu.Lock()
	writers := p.writers
	p.writers = nil
	p.mu.Unlock()
	go func() { // a writer may be waiting for a datanode
		for _, writer := range writers {
			writer.Abandon()
		}
	}()
	p.staging.Abort()
}

type pendingFile struct {
	*pending
	io.Writer
	finish func() error // closes the Writer once
}

func (f pendingFile) Prepare() error {
	if err := f.finish(); err != nil {
		return err
	}
	return f.pending.Prepare()
}

func (f pendingFile) Commit() error {
	if err := f.finish(); err != nil {
		return err
	}
	return f.pending.Commit()
}
