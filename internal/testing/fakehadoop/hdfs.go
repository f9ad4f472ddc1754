package fakehadoop

import (
	"context"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"strings"

	"github.com/mrbatch/mrbatch/mr"
)

// FileSystem keeps hdfs:/// in a local directory.
type FileSystem string

func (f FileSystem) local(url string) string { return string(f) + strings.TrimPrefix(url, "hdfs://") }

// Stat implements [mr.FileSystem].
func (f FileSystem) Stat(_ context.Context, url string) (fs.FileInfo, error) {
	return os.Stat(f.local(url))
}

// Open implements [mr.FileSystem].
func (f FileSystem) Open(_ context.Context, url string) (mr.ReadFile, error) {
	return os.Open(f.local(url))
}

// List implements [mr.FileSystem].
func (f FileSystem) List(_ context.Context, url string) iter.Seq2[fs.FileInfo, error] {
	return func(yield func(fs.FileInfo, error) bool) {
		entries, err := os.ReadDir(f.local(url))
		if err != nil {
			yield(nil, err)
		}
		for _, entry := range entries {
			if !yield(entry.Info()) {
				return
			}
		}
	}
}

type pending struct {
	*os.File
	system FileSystem
	url    string
}

// CreateFile implements [mr.FileSystem].
func (f FileSystem) CreateFile(_ context.Context, url string, _ mr.CreateOptions) (_ mr.PendingFile, err error) {
	p := pending{system: f, url: url}
	p.File, err = os.OpenFile(f.local(p.Location()), os.O_CREATE|os.O_WRONLY|os.O_EXCL, 0o777)
	return p, err
}

// CreateDir implements [mr.FileSystem].
func (f FileSystem) CreateDir(_ context.Context, url string, _ mr.CreateOptions) (mr.PendingDir, error) {
	p := pending{system: f, url: url}
	return p, os.Mkdir(f.local(p.Location()), 0o777)
}

func (p pending) Location() string { return p.url + ".pending" }
func (p pending) Abort()           { _ = os.RemoveAll(p.system.local(p.Location())) }

func (p pending) Create(name string) (io.WriteCloser, error) {
	if folder := path.Dir(name); folder != "." {
		if err := os.MkdirAll(p.system.local(p.Location()+"/"+folder), 0o777); err != nil {
			return nil, err
		}
	}
	return os.Create(p.system.local(p.Location() + "/" + name))
}

func (p pending) Commit() error {
	p.Close()
	return os.Rename(p.system.local(p.Location()), p.system.local(p.url))
}
