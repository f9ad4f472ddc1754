package yarn

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"sync"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/mr"
)

// A store is a directory on HDFS that all tasks see. A file in it is whole or
// absent, and a second attempt at a task replaces the files of the first.
type store struct {
	ctx    context.Context
	system mr.FileSystem
	url    string
}

func (s store) path(name string) string { return s.url + "/" + name }

// at is another directory of the same file system.
func (s store) at(url string) store { return store{s.ctx, s.system, url} }

// makeScratch makes a pending directory that is never committed, and so is hidden and private.
func (s store) makeScratch(name string) (_ store, remove func(), err error) {
	dir, err := s.system.CreateDir(s.ctx, s.path(name), mr.CreateOptions{})
	if err != nil {
		return store{}, nil, err
	}
	shared, ok := dir.(cluster.Shared)
	if !ok {
		dir.Abort()
		return store{}, nil, errors.New("the file system is not that of package hdfs")
	}
	return s.at(shared.Location()), dir.Abort, nil
}

// makeFolder makes a directory, unless it is there.
func (s store) makeFolder(name string) error {
	if _, err := s.system.Stat(s.ctx, s.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	dir, err := s.system.CreateDir(s.ctx, s.path(name), mr.CreateOptions{})
	if err != nil {
		return err
	}
	defer dir.Abort()
	return dir.Commit()
}

func (s store) create(name string) (mr.PendingFile, error) {
	return s.system.CreateFile(s.ctx, s.path(name), mr.CreateOptions{Overwrite: true})
}

func (s store) write(name string, fill func(io.Writer) error) error {
	file, err := s.create(name)
	if err != nil {
		return err
	}
	defer file.Abort()
	if err := fill(file); err != nil {
		return err
	}
	return file.Commit()
}

func (s store) writeText(name, text string) error {
	return s.write(name, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func (s store) read(name string, use func(io.Reader) error) error {
	return s.readURL(s.path(name), use)
}

func (s store) readURL(url string, use func(io.Reader) error) error {
	file, err := s.system.Open(s.ctx, url)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(io.NewSectionReader(file, 0, math.MaxInt64))
}

func (s store) copyTo(w io.Writer, name string) error {
	return s.read(name, func(r io.Reader) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// save keeps what a task has to say. JSON would change text that is not UTF-8, as in a bad record or a counter's name.
func save[T any](s store, name string, value T) error {
	return s.write(name, func(w io.Writer) error { return gob.NewEncoder(w).Encode(value) })
}

func load[T any](s store, name string) (value T, err error) {
	if err := s.read(name, func(r io.Reader) error { return gob.NewDecoder(r).Decode(&value) }); err != nil {
		return value, fmt.Errorf("a task's report cannot be read: %w", err)
	}
	return value, nil
}

// taskOutput is the file system of a task. Its output directory is one that the
// coordinator has made and will commit, so the task only adds files to it.
type taskOutput struct{ mr.FileSystem }

func (t taskOutput) CreateDir(ctx context.Context, url string, _ mr.CreateOptions) (mr.PendingDir, error) {
	return &sharedDir{store: store{ctx, t.FileSystem, url}}, nil
}

type sharedDir struct {
	store
	mu    sync.Mutex
	files []mr.PendingFile
}

func (d *sharedDir) Create(name string) (io.WriteCloser, error) {
	file, err := d.create(name)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.files = append(d.files, file)
	return committedOnClose{file}, nil
}

func (d *sharedDir) Commit() error { return nil }

func (d *sharedDir) Abort() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, file := range d.files {
		file.Abort()
	}
}

type committedOnClose struct{ mr.PendingFile }

func (c committedOnClose) Close() error { return c.Commit() }
