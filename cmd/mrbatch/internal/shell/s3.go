package shell

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"path"
	"strings"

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

func (p s3Place) glob() ([]place, error) {
	_, err := p.Stat()
	first := strings.IndexAny(p.Key, "*?[")
	if err == nil {
		return []place{p}, nil
	} else if first < 0 || !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	dir := p.Key[:strings.LastIndexByte(p.Key[:first], '/')+1]
	matches, listErr := p.at(dir).match(p.Key[len(dir):])
	if listErr != nil || matches != nil {
		return matches, listErr
	}
	return nil, err
}

// match finds a pattern in the directory p. One that ends in a slash matches only directories.
func (p s3Place) match(pattern string) (matches []place, _ error) {
	part, rest, goesOn := strings.Cut(pattern, "/")
	literal := part[:strings.IndexAny(part+"*", `*?[\`)]
	for entry, err := range p.store.List(p.ctx, p.Path, literal, "") {
		if err != nil {
			return nil, err
		}
		found := p.at(p.Key + entry.Name())
		if entry.IsDir() {
			found.Key += "/" // an object may have the same name
		}
		switch matched, _ := path.Match(part, entry.Name()); { // a malformed pattern matches nothing
		case !matched || goesOn && !entry.IsDir():
		case rest == "":
			matches = append(matches, found)
		default:
			inner, err := found.match(rest)
			if err != nil {
				return nil, err
			}
			matches = append(matches, inner...)
		}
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
