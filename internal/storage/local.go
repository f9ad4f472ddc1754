package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// localFS is the machine's own file system.
type localFS struct{}

func (localFS) Stat(_ context.Context, path string) (fs.FileInfo, error) { return os.Stat(path) }

func (localFS) List(_ context.Context, dir string) iter.Seq2[fs.FileInfo, error] {
	return func(yield func(fs.FileInfo, error) bool) {
		for name, err := range namesIn(dir) {
			var info fs.FileInfo
			if err == nil {
				// A hidden entry is never read, so it may as well be a broken link.
				stat := os.Stat
				if IsHidden(name) {
					stat = os.Lstat
				}
				if info, err = stat(dir + string(os.PathSeparator) + name); err != nil {
					if IsHidden(name) {
						continue
					}
					err = fmt.Errorf("%s: %w", name, disk.Cause(err))
				}
			}
			if !yield(info, err) {
				return
			}
		}
	}
}

// namesIn reads a directory in batches, as it may be huge.
func namesIn(dir string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		f, err := os.Open(dir)
		if err != nil {
			yield("", disk.Cause(err))
			return
		}
		defer f.Close()
		for {
			names, err := f.Readdirnames(256)
			for _, name := range names {
				if !yield(name, nil) {
					return
				}
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield("", disk.Cause(err))
				}
				return
			}
		}
	}
}

func (localFS) Open(ctx context.Context, path string) (ReadFile, error) { return disk.Open(ctx, path) }

// statIfAny returns nil for a path that does not exist.
func statIfAny(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}

func (localFS) CreateFile(ctx context.Context, path string, opts CreateOptions) (PendingFile, error) {
	target, inherited, err := disk.Resolve(path)
	if err != nil {
		return nil, err
	}
	old, err := statIfAny(target)
	switch {
	case err != nil:
		return nil, err
	case old != nil && old.IsDir() || strings.HasSuffix(path, "/"):
		return nil, errors.New("it is a directory (-O writes part files into one)")
	case inherited || old != nil && !old.Mode().IsRegular():
		f, err := disk.Append(ctx, target)
		return device{f}, err
	case old != nil:
		// Renaming would replace a file that the user has no right to change.
		f, err := disk.Append(context.Background(), target)
		if err != nil {
			return nil, err
		}
		f.Close()
	}
	staging, err := disk.Stage(ctx, target)
	if err != nil {
		return nil, err
	}
	var f *disk.File
	if old != nil {
		err = staging.CheckReplace(old)
	}
	if err == nil {
		f, err = staging.Create("")
	}
	if err != nil {
		staging.Remove()
		return nil, err
	}
	return &localFile{stagedFile: stagedFile{f, staging, opts.Sync || old != nil}}, nil
}

// device is a device or pipe, which can only be written to as it is.
type device struct{ *disk.File }

func (d device) Commit() error { return d.Close() }
func (d device) Abort()        { d.Close() }

type stagedFile struct {
	*disk.File
	staging *disk.Staging
	sync    bool
}

func (f stagedFile) Close() error { return f.staging.Finish(f.File, f.sync) }

type localFile struct {
	stagedFile
	prepared bool
	old      fs.FileInfo
}

func (f *localFile) prepare() (err error) {
	if f.prepared {
		return nil
	}
	f.prepared = true
	if f.old, err = statIfAny(f.staging.Target()); err == nil {
		f.sync = f.sync || f.old != nil
		err = f.Close()
	}
	if err != nil || f.old == nil {
		return err
	}
	return f.staging.Inherit(f.old)
}

func (f *localFile) Commit() error {
	if err := f.prepare(); err != nil {
		return err
	}
	return f.staging.Publish(f.old, f.sync)
}

// Prepare does all of a commit that can be done ahead, where the file system has
// such a step, so that outputs which belong together seldom fail apart.
func Prepare(pending interface{ Commit() error }) error {
	if local, ok := pending.(interface{ prepare() error }); ok {
		return local.prepare()
	}
	if remote, ok := pending.(interface{ Prepare() error }); ok {
		return remote.Prepare()
	}
	return nil
}

// LocalTarget is the local file that a commit replaces or creates, if it does.
func LocalTarget(file PendingFile) (path string, isLocal bool) {
	if local, ok := file.(*localFile); ok {
		return local.staging.Target(), true
	}
	return "", false
}

func (f *localFile) Abort() { f.staging.Remove() }

type localDir struct {
	staging  *disk.Staging
	target   string
	opts     CreateOptions
	prepared bool
	old      fs.FileInfo
}

func (localFS) CreateDir(ctx context.Context, path string, opts CreateOptions) (PendingDir, error) {
	target, _, err := disk.Resolve(path)
	if err != nil {
		return nil, err
	}
	// Staging comes first: it clears up after a killed run even if this one is refused.
	staging, err := disk.Stage(ctx, target)
	if err != nil {
		return nil, err
	}
	d := &localDir{staging: staging, target: target, opts: opts}
	old, err := d.replaced()
	if err == nil && old != nil {
		err = staging.CheckReplace(old)
	}
	if err == nil {
		d.opts.Sync = opts.Sync || old != nil
		err = staging.Mkdir("")
	}
	if err != nil {
		staging.Remove()
		return nil, err
	}
	return d, nil
}

// replaced describes the directory that a commit would replace, if it may.
func (d *localDir) replaced() (fs.FileInfo, error) {
	old, err := statIfAny(d.target)
	switch {
	case old == nil:
		return nil, err
	case !old.IsDir():
		return nil, errors.New("it exists and is not a directory")
	case !d.opts.Overwrite:
		return nil, errors.New("it already exists (--overwrite replaces a directory of part files)")
	}
	return old, CheckReplaceable(func(folder string) iter.Seq2[fs.FileInfo, error] {
		return func(yield func(fs.FileInfo, error) bool) {
			dir := filepath.Join(d.target, folder)
			for name, err := range namesIn(dir) {
				var info fs.FileInfo
				if err == nil {
					info, err = os.Lstat(filepath.Join(dir, name))
				}
				if !yield(info, err) {
					return
				}
			}
		}
	})
}

func (d *localDir) Create(name string) (io.WriteCloser, error) {
	for end, c := range name {
		if c != '/' {
			continue
		}
		if err := d.staging.Mkdir(name[:end]); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	f, err := d.staging.Create(name)
	return stagedFile{f, d.staging, d.opts.Sync}, err
}

func (d *localDir) prepare() (err error) {
	if d.prepared {
		return nil
	}
	d.prepared = true
	if d.old, err = d.replaced(); err != nil || d.old == nil {
		return err
	}
	return d.staging.Inherit(d.old)
}

func (d *localDir) Commit() error {
	if err := d.prepare(); err != nil {
		return err
	}
	return d.staging.Publish(d.old, d.opts.Sync)
}

func (d *localDir) Abort() { d.staging.Remove() }
