package shell

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"strings"

	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/storage/s3"
)

type s3Place struct {
	s3.Path
	ctx   context.Context
	store *s3.Session
}

func (p s3Place) at(key string) s3Place {
	p.Key = key
	return p
}

func (p s3Place) join(name string) place       { return p.at(p.Join(name).Key) }
func (p s3Place) isRoot() bool                 { return p.Key == "" }
func (p s3Place) holdsAnyName() bool           { return strings.HasSuffix(p.Key, "/") }
func (p s3Place) open() (io.ReadCloser, error) { return p.store.Open(p.ctx, p.Path) }
func (p s3Place) remove(bool) error            { return p.store.Remove(p.ctx, p.Path) }
func (p s3Place) Stat() (fs.FileInfo, error)   { return p.store.Client.Stat(p.ctx, p.Path) }

func (p s3Place) Entries() iter.Seq2[fs.FileInfo, error] {
	return p.store.List(p.ctx, p.Path, "", "/")
}

func (p s3Place) glob() (matches []place, _ error) {
	_, err := p.Stat()
	if err == nil {
		return []place{p}, nil
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	keys, listErr := storage.Glob(p.Key, true, func(dir, prefix string) iter.Seq2[fs.FileInfo, error] {
		return p.store.List(p.ctx, p.at(dir).Path, prefix, "")
	})
	if listErr != nil || keys == nil {
		return nil, cmp.Or(listErr, err)
	}
	for _, key := range keys {
		matches = append(matches, p.at(key))
	}
	return matches, nil
}

// mkdir needs no parents: a key makes its own.
func (p s3Place) mkdir(mayExist bool) error {
	switch info, err := p.Stat(); {
	case errors.Is(err, fs.ErrNotExist):
		return p.store.Mkdir(p.ctx, p.Path)
	case err == nil && (!mayExist || !info.IsDir()):
		return &fs.PathError{Op: "mkdir", Path: p.String(), Err: fs.ErrExist}
	default:
		return err
	}
}

func (p s3Place) moveTo(target place) error {
	if to, ok := target.(s3Place); ok {
		return p.store.Move(p.ctx, p.Path, to.Path)
	}
	return acrossSystems(p, target)
}

func (p s3Place) stage(isDir, replace bool) (staging, error) {
	if isDir {
		dir, err := p.store.CreateDir(p.ctx, p.Path, false)
		return s3Dir{dir}, err
	}
	file, err := p.store.CreateFile(p.ctx, p.Path, replace)
	return s3File{file}, err
}

type s3File struct{ *s3.PendingFile }

func (s3File) mkdir(string) error                                 { return fs.ErrInvalid }
func (f s3File) write(_ string, fill func(io.Writer) error) error { return fill(f) }

type s3Dir struct{ *s3.PendingDir }

// mkdir does nothing: on S3 a directory is there when it holds a file.
func (s3Dir) mkdir(string) error { return nil }

func (d s3Dir) write(name string, fill func(io.Writer) error) error {
	out, err := d.Create(name)
	if err != nil {
		return err
	}
	if err := fill(out); err != nil {
		return err
	}
	return out.Close()
}
