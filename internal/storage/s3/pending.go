package s3

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"iter"
	"strings"
	"sync"

	"github.com/mrbatch/mrbatch/internal/storage"
)

// A PendingFile is an object that appears whole or not at all.
type PendingFile struct {
	*batch
	io.Writer
	close func() error
}

// CreateFile starts the upload at once, so that a refusal comes before the work.
func (s *Session) CreateFile(ctx context.Context, p Path, overwrite bool) (*PendingFile, error) {
	// A user who may only write cannot look, and is not stopped for that.
	switch old, err := s.Client.Stat(ctx, p); {
	case p.onlyFolder() || err == nil && old.IsDir():
		return nil, p.fail("create", errors.New("it is a directory (-O writes part files into one)"))
	case err == nil && !overwrite:
		return nil, p.fail("create", fs.ErrExist)
	case err != nil && !errors.Is(err, fs.ErrNotExist) && (!overwrite || !errors.Is(err, fs.ErrPermission)):
		return nil, err
	}
	b, w, err := s.startBatch(ctx, p)
	if err != nil {
		return nil, err
	}
	return &PendingFile{b, w, sync.OnceValue(w.Close)}, nil
}

// startBatch returns a batch in which the upload of p has begun.
func (s *Session) startBatch(ctx context.Context, p Path) (*batch, *writer, error) {
	b, err := s.newBatch(ctx)
	if err != nil {
		return nil, nil, p.fail("create", err)
	}
	w, err := b.create(p)
	if err == nil {
		_, err = w.begin()
	}
	if err != nil {
		b.Abort()
		return nil, nil, p.fail("create", err)
	}
	return b, w, nil
}

// Prepare sends the last part.
func (f *PendingFile) Prepare() error {
	if err := f.close(); err != nil {
		return err
	}
	return f.wait()
}

// Commit completes the upload, which replaces the object in one step.
func (f *PendingFile) Commit() error {
	if err := f.Prepare(); err != nil {
		return err
	}
	return f.commit(func(ctx context.Context) error { return f.completeAll(ctx, func(Path) bool { return true }) })
}

// A PendingDir is a folder whose objects stay invisible until it is committed.
type PendingDir struct {
	*batch
	path      Path
	overwrite bool
}

// CreateDir refuses at once a folder that may not be written.
func (s *Session) CreateDir(ctx context.Context, p Path, overwrite bool) (*PendingDir, error) {
	d := &PendingDir{path: p, overwrite: overwrite}
	if _, err := d.replaces(ctx, s.Client); err != nil {
		return nil, p.fail("create", err)
	}
	trial, _, err := s.startBatch(ctx, d.marker())
	if err != nil {
		return nil, err
	}
	trial.Abort()
	if d.batch, err = s.newBatch(ctx); err != nil {
		return nil, p.fail("create", err)
	}
	return d, nil
}

func (d *PendingDir) marker() Path { return d.path.Join(storage.SuccessMarker) }

// replaces reports whether the folder holds anything, and fails if that must stay.
func (d *PendingDir) replaces(ctx context.Context, c *Client) (bool, error) {
	if !d.path.onlyFolder() {
		if object, err := c.head(ctx, d.path); err == nil && object.size > 0 {
			return false, errors.New("it exists and is not a directory")
		}
	}
	list := func(folder string) iter.Seq2[fs.FileInfo, error] { return c.List(ctx, d.path.Join(folder), "", "/") }
	for _, err := range list("") {
		if err != nil {
			return false, err
		} else if !d.overwrite {
			return true, errors.New("it already exists (--overwrite replaces a directory of part files)")
		}
		return true, storage.CheckReplaceable(list)
	}
	return false, nil
}

// Create may be called concurrently.
func (d *PendingDir) Create(name string) (io.WriteCloser, error) {
	w, err := d.create(d.path.Join(name))
	if err != nil {
		return nil, err
	}
	return w, nil
}

// Prepare waits for the parts that are being sent.
func (d *PendingDir) Prepare() error { return d.wait() }

// Commit makes the objects appear, one by one. The marker of success is missing from before
// the first change until after the last.
func (d *PendingDir) Commit() error {
	return d.commit(func(ctx context.Context) error {
		replaces, err := d.replaces(ctx, d.session.Client)
		if err == nil && replaces {
			err = d.session.delete(ctx, d.marker())
		}
		if err != nil {
			return d.path.fail("create", err)
		}
		switch err = d.publish(ctx, replaces); {
		case err != nil && replaces:
			return d.path.fail("write", fmt.Errorf("%s; the directory now lacks %s, and may mix old parts with new", err.Error(), storage.SuccessMarker))
		case err != nil:
			_ = each(ctx, d.ready(), func(ctx context.Context, u upload) error { return d.session.delete(ctx, u.Path) }) // the first failure is the news
		}
		return err
	})
}

func (d *PendingDir) publish(ctx context.Context, replaces bool) error {
	if err := d.completeAll(ctx, func(p Path) bool { return p != d.marker() }); err != nil {
		return err
	}
	if replaces {
		if err := d.removeOld(ctx); err != nil {
			return err
		}
	}
	return d.completeAll(ctx, func(p Path) bool { return p == d.marker() })
}

// removeOld deletes the parts of an earlier run that no new one has replaced.
func (d *PendingDir) removeOld(ctx context.Context) error {
	seed, fresh := maphash.MakeSeed(), map[uint64]struct{}{}
	for u, err := range d.ready() {
		if err != nil {
			return err
		}
		fresh[maphash.String(seed, u.Key)] = struct{}{}
	}
	return each(ctx, d.session.below(ctx, d.path), func(ctx context.Context, object *info) error {
		p := Path{d.path.Bucket, object.name}
		marksSubfolder := strings.HasSuffix(p.Key, "/") && p.Key != d.path.prefix()
		if _, isFresh := fresh[maphash.String(seed, p.Key)]; isFresh || !marksSubfolder && !storage.IsOutputName(p.Base()) {
			return nil
		}
		return d.session.delete(ctx, p)
	})
}
