package input

import (
	"cmp"
	"errors"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/storage"
)

// Glob returns the paths that a pattern of *, ?, [] and ** stands for, in name
// order. A path that exists stands for itself. No wildcard matches a hidden name.
func (r *Reader) Glob(pattern string) ([]string, error) {
	if pattern == stdinName {
		return []string{pattern}, nil
	}
	system, err := r.opts.Systems.For(pattern)
	if err != nil {
		return nil, err
	}
	if _, err := system.Stat(r.control.Context(), pattern); !errors.Is(err, fs.ErrNotExist) && (err == nil || !strings.ContainsAny(pattern, "*?[")) {
		return []string{pattern}, nil // whose listing will report any other error
	}
	found, err := storage.Glob(filepath.ToSlash(pattern), false, func(dir, prefix string) iter.Seq2[fs.FileInfo, error] {
		return func(yield func(fs.FileInfo, error) bool) {
			for info, err := range storage.ListPrefix(r.control.Context(), system, cmp.Or(dir, "."), prefix) {
				if err = cmp.Or(err, r.control.Err()); err != nil {
					err = readError(dir, err)
				}
				if !yield(info, err) {
					return
				}
			}
		}
	})
	if errors.Is(err, path.ErrBadPattern) {
		return nil, control.ConfigErrorf("%v", err)
	}
	slices.SortStableFunc(found, func(a, b string) int { return comparePaths([]byte(a), []byte(b)) })
	return found, err
}
