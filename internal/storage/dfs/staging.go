package dfs

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"time"
)

// Staging is a hidden place beside a target, in which the target's next version is put together.
//
//	.out.mrbatch/RANDOM/new    becomes out, by one rename
//	.out.mrbatch/old           the directory that it replaces, for a moment
//
// The outer name is fixed, so that a run finds what a killed one left. The
// inner one is random, so that of two runs at once the earlier fails, and
// neither can publish the other's work.
type Staging struct {
	target, outer, inner Path

	mu       sync.Mutex // keeps Abort out of the middle of Commit
	prepared bool
	removed  bool
}

// Stage prepares to make or replace p, whose parent must exist.
func (p Path) Stage() (*Staging, error) {
	if p.place == "/" {
		return nil, p.fail("create", fs.ErrExist)
	}
	parent, err := p.Dir().Stat()
	if err != nil {
		return nil, err
	}
	if status(parent).GetEcPolicy() != nil {
		return nil, p.fail("create", errErasureCoded)
	}
	if old, err := p.Stat(); err == nil && old.IsDir() && isEncrypted(old) {
		if zone, err := p.zone(); err != nil || zone == p.place {
			return nil, cmp.Or(err, p.fail("create", errZoneRoot))
		}
	}
	const longestName = 255 // the namenode's default limit, in bytes
	const suffix = ".mrbatch"
	name := "." + p.Base()
	outer := p.Dir().Join(strings.ToValidUTF8(name[:min(len(name), longestName-len(suffix))], "") + suffix)
	s := &Staging{target: p, outer: outer, inner: outer.Join(rand.Text())}
	if err := s.clear(); err != nil {
		return nil, err
	}
	if err := p.cluster.rpc.MkdirAll(s.inner.place, 0o700); err != nil {
		return nil, p.fail("create", err)
	}
	return s, nil
}

// clear removes what an earlier run left. If that was killed between its two renames, the old output returns.
func (s *Staging) clear() error {
	if _, err := s.old().Stat(); err == nil {
		if _, err := s.target.Stat(); errors.Is(err, fs.ErrNotExist) {
			if err := s.old().Rename(s.target); err != nil {
				return err
			}
		}
	}
	return s.outer.RemoveAll()
}

func (s *Staging) old() Path { return s.outer.Join("old") }

// New is where the caller makes the file or directory that Commit publishes.
func (s *Staging) New() Path { return s.inner.Join("new") }

// Prepare gives New the permissions of what it is to replace. Commit does that if it is not done.
func (s *Staging) Prepare() error {
	if s.prepared {
		return nil
	}
	old, err := s.target.Stat()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	fresh, err := s.New().Stat()
	if err == nil {
		err = inherit(entry{s.New(), fresh}, entry{s.target, old})
	}
	s.prepared = err == nil
	return err
}

// Commit moves New to the target. An existing target is an error unless replace is set.
func (s *Staging) Commit(replace bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if replace {
		if err := s.Prepare(); err != nil {
			return err
		}
	}
	existing, err := s.target.Stat()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = s.New().Rename(s.target)
	case err != nil:
	case !replace:
		err = s.target.fail("create", fs.ErrExist)
	case existing.IsDir():
		err = s.replaceDir()
	default:
		err = s.New().Rename(s.target)
	}
	if err == nil {
		s.remove()
	}
	return err
}

// replaceDir takes two steps, because HDFS cannot exchange two names.
func (s *Staging) replaceDir() error {
	if err := s.target.Rename(s.old()); err != nil {
		return err
	}
	if err := s.New().Rename(s.target); err != nil {
		_ = s.old().Rename(s.target) // or else the next run does it
		return err
	}
	_ = s.old().RemoveAll() // likewise
	return nil
}

// Abort removes the staging. It does not wait long for a namenode that is
// silent, since the next run to the same target clears up too.
func (s *Staging) Abort() {
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.remove()
	}()
	select {
	case <-done:
	case <-time.After(firstAnswerWithin):
	}
}

func (s *Staging) remove() {
	if !s.removed && s.inner.RemoveAll() == nil {
		_ = s.outer.Remove() // not empty if another run has begun
	}
	s.removed = true
}
