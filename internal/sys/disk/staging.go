package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
)

var errBusy = errors.New("another run is writing to it")

// Staging is a hidden, locked directory beside an output, in which the output
// is built. Its name follows from the output's, so the next run finds and
// removes one that a killed run left.
type Staging struct {
	target string
	dir    string
	hook   Hook

	mu     sync.Mutex
	lock   *os.File // nil once removed
	opened map[*File]bool
}

// Stage claims the staging directory for target.
func Stage(ctx context.Context, target string) (*Staging, error) {
	name := fmt.Sprintf(".mrbatch-%016x", xxhash.Sum64String(filepath.Base(target)))
	s := &Staging{target: target, dir: filepath.Join(filepath.Dir(target), name), hook: hookOf(ctx), opened: map[*File]bool{}}
	if err := s.hook(OpCreate, s.dir, nil); err != nil {
		return nil, err
	}
	if err := os.Mkdir(s.dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, Cause(err)
	}
	var err error
	if s.lock, err = lockDir(s.dir); err != nil {
		return nil, Cause(err)
	}
	s.restoreOld()
	if err := errors.Join(os.RemoveAll(s.fresh()), os.RemoveAll(s.old())); err != nil {
		s.Remove()
		return nil, Cause(err)
	}
	return s, nil
}

func (s *Staging) fresh() string { return filepath.Join(s.dir, "new") }
func (s *Staging) old() string   { return filepath.Join(s.dir, "old") }

// restoreOld undoes a two-step replacement that stopped half-way.
func (s *Staging) restoreOld() {
	if _, err := os.Lstat(s.target); errors.Is(err, fs.ErrNotExist) {
		_ = os.Rename(s.old(), s.target) // mostly there is nothing to restore
	}
}

// Mkdir makes the output itself a directory if name is empty, or else a
// directory within it.
func (s *Staging) Mkdir(name string) error {
	return Cause(os.Mkdir(filepath.Join(s.fresh(), name), 0o777))
}

// Create makes the output file itself if name is empty, or else a file in the
// output directory.
func (s *Staging) Create(name string) (*File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lock == nil { // the directory may be another run's by now
		return nil, fs.ErrClosed
	}
	path := filepath.Join(s.fresh(), name)
	f, err := open(s.hook, OpCreate, path, func() (*os.File, error) {
		return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	})
	if err == nil {
		s.opened[f] = true
	}
	return f, err
}

// Finish closes a file made by Create, after syncing it if asked.
func (s *Staging) Finish(f *File, sync bool) error {
	if sync {
		if err := f.Sync(); err != nil {
			return err
		}
	}
	s.mu.Lock()
	delete(s.opened, f)
	s.mu.Unlock()
	return f.Close()
}

// CheckReplace refuses a target that a rename is known not to replace.
func (s *Staging) CheckReplace(old fs.FileInfo) error {
	if err := checkRenamable(s.target, old); err != nil || !old.IsDir() || !isOnOverlay(s.target) {
		return err
	}
	// Only trying tells whether a directory of an overlay can be moved.
	if err := os.Rename(s.target, s.old()); err != nil {
		return fmt.Errorf("it is in a lower layer of an overlay, and cannot be replaced in one step (%w); remove it first", Cause(err))
	}
	return Cause(os.Rename(s.old(), s.target))
}

// Inherit gives the output the owner and permissions of what it will replace, as
// far as it may, and never gives anyone more access.
func (s *Staging) Inherit(replaced fs.FileInfo) error {
	if fresh, err := os.Stat(s.fresh()); err == nil && fresh.IsDir() && replaced.IsDir() {
		if err := copyAccessWithin(s.fresh(), s.target); err != nil {
			return err
		}
	}
	return copyAccess(s.fresh(), s.target, replaced)
}

// Target is the place of the output.
func (s *Staging) Target() string { return s.target }

// Publish moves the output into place, over what it replaces, which is nil when there is nothing.
func (s *Staging) Publish(replaced fs.FileInfo, sync bool) error {
	if sync {
		syncEntries(s.fresh())
	}
	if err := s.hook(OpRename, s.target, nil); err != nil {
		return err
	}
	if err := s.rename(replaced != nil && replaced.IsDir()); err != nil {
		return Cause(err)
	}
	if sync {
		syncEntries(filepath.Dir(s.target))
	}
	s.Remove()
	return nil
}

func (s *Staging) rename(overDirectory bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lock == nil {
		return fs.ErrClosed
	}
	if overDirectory {
		if exchange(s.fresh(), s.target) {
			return nil
		}
		if err := os.Rename(s.target, s.old()); err != nil {
			return err
		}
		defer s.restoreOld()
	}
	return os.Rename(s.fresh(), s.target)
}

// syncEntries makes a directory's names durable. Many file systems cannot, and
// the data itself is synced apart, so an error is no failure.
func syncEntries(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		f.Close()
	}
}

// Remove deletes whatever is staged. It may be called again, and while another
// goroutine is still writing.
func (s *Staging) Remove() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lock == nil {
		return
	}
	for f := range s.opened {
		f.os.Close()
	}
	removeLocked(s.dir, s.lock)
	s.lock = nil
}

// Resolve follows symbolic links at the end of path, even to a file that does
// not exist yet. inherited reports a path such as /dev/stdout, which stands for
// an open descriptor and so cannot be replaced.
func Resolve(path string) (target string, inherited bool, err error) {
	const maxLinks = 40
	for range maxLinks {
		dir, base := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
		parent := filepath.Clean(dir)
		if dir, err = filepath.EvalSymlinks(dir + "."); errors.Is(err, fs.ErrNotExist) {
			return "", false, fmt.Errorf("its parent directory %s is missing", parent)
		} else if err != nil {
			return "", false, Cause(err)
		}
		path = filepath.Join(dir, base)
		if strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/fd/") {
			return path, true, nil
		}
		link, err := os.Readlink(path)
		if err != nil {
			path, err = filepath.Abs(path)
			return path, false, err
		}
		if path = link; !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link
		}
	}
	return "", false, errors.New("too many levels of symbolic links")
}

// Append opens a device, pipe or inherited descriptor for writing.
func Append(ctx context.Context, name string) (*File, error) {
	return open(hookOf(ctx), OpCreate, name, func() (*os.File, error) {
		if f := duplicate(name); f != nil {
			return f, nil
		}
		return os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	})
}

// IsInherited reports whether path stands for an open descriptor, as /dev/stderr does.
func IsInherited(path string) bool {
	_, inherited, _ := Resolve(path)
	return inherited
}
