package dfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/mrbatch/mrbatch/internal/storage"
)

// A Path is a place on a cluster. Its methods fail with a [*fs.PathError] that holds its URL.
type Path struct {
	cluster *cluster
	place   string // clean and absolute
}

// String returns the URL.
func (p Path) String() string { return Scheme + p.cluster.authority + p.place }

// Base returns the last name.
func (p Path) Base() string { return path.Base(p.place) }

// Dir returns the parent.
func (p Path) Dir() Path { return Path{p.cluster, path.Dir(p.place)} }

// Join returns a descendant.
func (p Path) Join(name string) Path { return Path{p.cluster, path.Join(p.place, name)} }

func (p Path) fail(op string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: p.String(), Err: p.cluster.explain(err)}
}

// Stat describes p, with an [*hdfs.FileInfo].
func (p Path) Stat() (fs.FileInfo, error) {
	info, err := p.cluster.rpc.Stat(p.place)
	return info, p.fail("stat", err)
}

// Entries yields what a directory holds, in name order. It stops after an error.
func (p Path) Entries() iter.Seq2[fs.FileInfo, error] {
	const batch = 1000 // what a namenode sends at a time
	return func(yield func(fs.FileInfo, error) bool) {
		dir, err := p.cluster.rpc.Open(p.place)
		for err == nil {
			var entries []fs.FileInfo
			if entries, err = dir.Readdir(batch); err == io.EOF { //nolint:errorlint // a wrapped EOF is a lost connection
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
		}
		yield(nil, p.fail("list", err))
	}
}

// Glob returns p if it exists, or else what it matches as a pattern of [storage.Match]. No match is an error.
func (p Path) Glob() ([]Path, error) {
	_, err := p.Stat()
	if err == nil {
		return []Path{p}, nil
	}
	if !errors.Is(err, fs.ErrNotExist) || !strings.ContainsAny(p.place, "*?[") {
		return nil, err
	}
	parents, err := p.Dir().Glob()
	if err != nil {
		return nil, err
	}
	var matches []Path
	for _, parent := range parents {
		if info, err := parent.Stat(); err == nil && !info.IsDir() {
			continue
		}
		for entry, err := range parent.Entries() {
			if err != nil {
				return nil, err
			}
			if matched, _ := storage.Match(p.Base(), entry.Name()); matched { // a malformed pattern matches nothing
				matches = append(matches, parent.Join(entry.Name()))
			}
		}
	}
	if matches == nil {
		return nil, p.fail("stat", fs.ErrNotExist)
	}
	return matches, nil
}

// Mkdir makes a directory in one that exists.
func (p Path) Mkdir() error {
	return p.fail("mkdir", p.cluster.rpc.Mkdir(p.place, 0o777&^p.cluster.umask))
}

// MkdirAll makes a directory and its parents, unless it exists.
func (p Path) MkdirAll() error {
	return p.fail("mkdir", p.cluster.rpc.MkdirAll(p.place, 0o777&^p.cluster.umask))
}

// Rename moves p in one step. It replaces a file with a file, and an empty directory with a directory.
func (p Path) Rename(to Path) error {
	if to.cluster != p.cluster {
		return p.fail("move", fmt.Errorf("%s is on another cluster", to))
	}
	return p.fail("move", p.cluster.rpc.Rename(p.place, to.place))
}

// Remove deletes a file or an empty directory.
func (p Path) Remove() error { return p.fail("remove", p.cluster.rpc.Remove(p.place)) }

// RemoveAll deletes p, if it exists, with all that it holds.
func (p Path) RemoveAll() error { return p.fail("remove", p.cluster.rpc.RemoveAll(p.place)) }

// Discard is RemoveAll as Hadoop's shell does it: where the cluster keeps a trash, p moves there.
func (p Path) Discard() error {
	if !p.cluster.trash {
		return p.RemoveAll()
	}
	trash := Path{p.cluster, p.cluster.home()}.Join(".Trash")
	// Nothing can be moved out of an encryption zone, so each has a trash of its own.
	if zone, _ := p.Dir().zone(); zone != "" { // asking takes the right to list, which removing does not
		trash = Path{p.cluster, zone}.Join(".Trash").Join(p.cluster.identity.User)
	}
	if strings.HasPrefix(p.place+"/", trash.place+"/") {
		return p.RemoveAll()
	}
	to := trash.Join("Current").Join(p.place)
	if err := p.cluster.rpc.MkdirAll(to.Dir().place, 0o700); err != nil {
		return to.Dir().fail("mkdir", err)
	}
	if _, err := to.Stat(); err == nil {
		to.place += fmt.Sprint(time.Now().UnixMilli())
	}
	return p.Rename(to)
}

// The library would take the stripes of such a file for plain blocks.
var errErasureCoded = errors.New("erasure coding is not supported; use a directory with plain replication")

func status(info fs.FileInfo) *hdfs.FileStatus { return info.Sys().(*hdfs.FileStatus) }
