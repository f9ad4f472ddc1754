// Package files knows every file of a run, and refuses a run that would lose one.
//
// Each output is claimed in a [Set] before any input is listed, and each input is
// checked as it is listed. Files are compared by identity, so another spelling or a
// link changes nothing; one that does not exist yet, by the place that it will have.
package files

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// Kind says what an output does to the file that was there.
type Kind int

const (
	// Result replaces a file when the run has succeeded, so that may be an input.
	Result Kind = iota
	// Directory is a Result that takes with it all that it held.
	Directory
	// Stream is written to through a descriptor that was opened for the run.
	Stream
	// Rejects replaces a file with a few of the input's records.
	Rejects
	// Report replaces an earlier one, which a directory's reader does not want.
	Report
)

// An Output is a file that the run writes.
type Output struct {
	Role string // as messages name it, such as "--stats"
	Kind Kind
	Path string      // empty for a Stream that has none
	Info fs.FileInfo // of a Stream; otherwise the set finds it
}

func (o Output) String() string { return strings.TrimSpace(o.Role + " " + o.Path) }

type claim struct {
	Output
	place string // the path without links, or a clean URL
}

// Set is the outputs of a run. The zero value is empty. Inputs are checked one at a time.
type Set struct {
	claims  []claim
	refused atomic.Bool
}

type setKey struct{}

// WithSet returns a context under which a run knows of the outputs that its program adds.
func WithSet(ctx context.Context, set *Set) context.Context {
	return context.WithValue(ctx, setKey{}, set)
}

// TakeSet returns the context's set or a new one, and a context without it for the job's own code.
func TakeSet(ctx context.Context) (context.Context, *Set) {
	set, found := ctx.Value(setKey{}).(*Set)
	if !found {
		return ctx, &Set{}
	}
	return context.WithValue(ctx, setKey{}, nil), set
}

// Refused reports whether two roles have met in one file. Nothing may be written then.
func (s *Set) Refused() bool { return s.refused.Load() }

func (s *Set) refuse(format string, args ...any) error {
	s.refused.Store(true)
	return control.ConfigErrorf(format, args...)
}

// placeOf is "" for a path that cannot be written, which creating it will explain.
func placeOf(name string) string {
	if scheme, isURL := storage.Scheme(name); isURL {
		if scheme == "s3" { // where a//b and a/./b are other keys than a/b
			return strings.TrimSuffix(name, "/")
		}
		return scheme + "://" + path.Clean(name[len(scheme)+len("://"):])
	}
	place, _, err := disk.Resolve(name)
	if parent := filepath.Dir(filepath.Clean(name)); err != nil && parent != filepath.Clean(name) && placeOf(parent) != "" {
		place = filepath.Join(placeOf(parent), filepath.Base(name))
	}
	return filepath.ToSlash(place)
}

// ClaimResults claims where the rows and the bad records go. Any of the paths may be empty.
func (s *Set) ClaimResults(file, dir, rejects string, stdout io.Writer) error {
	outputs := []Output{{Role: "-o", Path: file}, {Role: "-O", Kind: Directory, Path: dir}, {Role: "--rejects", Kind: Rejects, Path: rejects}}
	if f, ok := stdout.(interface{ Stat() (fs.FileInfo, error) }); ok && file+dir == "" {
		info, _ := f.Stat()
		outputs = append(outputs, Output{Role: "standard output", Kind: Stream, Info: info})
	}
	for _, o := range outputs {
		if err := s.Claim(o); err != nil {
			return err
		}
	}
	return nil
}

// Claim adds an output, in place of any that had its role, unless it meets another.
func (s *Set) Claim(o Output) error {
	s.claims = slices.DeleteFunc(s.claims, func(c claim) bool { return c.Role == o.Role })
	c := claim{Output: o}
	if o.Path != "" {
		c.Info, _ = os.Stat(o.Path)
		c.place = placeOf(o.Path)
		if o.Kind != Directory && disk.IsInherited(o.Path) {
			c.Kind = Stream
		}
	}
	// Any number of roles may share a terminal, a pipe or a device.
	if c.Info == nil && c.place == "" || c.Info != nil && !c.Info.Mode().IsRegular() && !c.Info.IsDir() {
		return nil
	}
	for _, other := range s.claims {
		switch {
		case c.Kind == Stream && other.Kind == Stream:
		case c.is(other.place, other.Info):
			return s.refuse("%v and %v are the same file", c, other)
		case other.holds(c):
			return s.refuse("%v is inside %v, which holds only the result; give it a place beside that", c, other)
		case c.holds(other):
			return s.refuse("%v is inside %v, which holds only the result; give it a place beside that", other, c)
		}
	}
	s.claims = append(s.claims, c)
	return nil
}

func (c claim) is(place string, info fs.FileInfo) bool {
	return os.SameFile(c.Info, info) || c.place != "" && c.place == place
}

func (c claim) holds(other claim) bool {
	if c.Kind != Directory {
		return false
	}
	for place := other.place; strings.Contains(place, "/"); {
		place = place[:strings.LastIndexByte(place, '/')]
		if info, _ := os.Stat(place); c.is(place, info) {
			return true
		}
	}
	return false
}

// An Input is a file or directory that the run is about to list.
type Input struct {
	Name string // its path, or how messages name it
	Info fs.FileInfo
	In   string // the directory in which it was found, if it was not named
}

// Check refuses an input that an output would destroy. It may also say that the
// input is to be skipped, and give a warning.
func (s *Set) Check(in Input) (skip bool, warning string, err error) {
	var place string // needed only where a file system tells no identity
	if _, isURL := storage.Scheme(in.Name); isURL {
		place = placeOf(in.Name)
	}
	for _, c := range s.claims {
		if !c.is(place, in.Info) {
			continue
		}
		switch found := in.In != ""; {
		case c.Kind == Directory:
			return found, "", nil
		case c.Kind == Report && found:
			return true, in.Name + " was skipped, as " + c.Role + " writes it", nil
		case c.Kind == Report || c.Kind == Rejects:
			return false, "", s.refuse("%s is an input, and %s would replace it", in.Name, c.Role)
		case c.Kind == Result && found:
			warning = in.Name + " is the output, and is also read as input (if an earlier run wrote it, give -o a place outside " + in.In + ")"
		case c.Kind == Stream && !found && in.Info.Size() == 0:
			warning = in.Name + " is empty, and is also " + c.Role + "; the shell's > empties a file before the run, and -o does not"
		}
	}
	return false, warning, nil
}

// Refresh finds the outputs that have been created since they were claimed.
func (s *Set) Refresh() {
	for i, c := range s.claims {
		if c.Info == nil {
			s.claims[i].Info, _ = os.Stat(c.Path)
		}
	}
}
