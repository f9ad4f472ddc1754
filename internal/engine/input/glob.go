package input

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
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
	first := strings.IndexAny(pattern, "*?[")
	if first < 0 {
		return nil, nil
	}
	pattern = filepath.ToSlash(pattern)
	dir := pattern[:strings.LastIndexByte(pattern[:first], '/')+1]
	g := globber{Reader: r, system: system, deep: strings.Contains(pattern, "**")}
	err = g.match(dir, strings.Split(strings.TrimRight(pattern[len(dir):], "/"), "/"), 0)
	slices.SortFunc(g.found, func(a, b string) int { return comparePaths([]byte(a), []byte(b)) })
	return slices.Compact(g.found), err
}

type globber struct {
	*Reader
	system storage.FileSystem
	deep   bool // the pattern reaches every file itself, so it matches no directory
	found  []string
}

// match finds parts in dir, which is empty or ends in a slash.
func (g *globber) match(dir string, parts []string, depth int) error {
	if depth > maxDepth {
		return readError(dir, fmt.Errorf("directories are nested more than %d deep", maxDepth))
	}
	part, rest := parts[0], parts[1:]
	if part == "**" {
		if len(rest) == 0 {
			rest = []string{"*"}
		}
		if err := g.match(dir, rest, depth); err != nil {
			return err
		}
		part, rest = "*", append([]string{"**"}, rest...)
	}
	var inner []string
	literal := part[:strings.IndexAny(part+"*", `*?[\`)]
	for info, err := range storage.ListPrefix(g.control.Context(), g.system, cmp.Or(dir, "."), literal) {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err = cmp.Or(err, g.control.Err()); err != nil {
			return readError(dir, err)
		}
		name := info.Name()
		matches, err := path.Match(strings.ReplaceAll(part, "[!", "[^"), name)
		switch {
		case err != nil:
			return control.ConfigErrorf("%q is not a valid pattern", part)
		case !matches || storage.IsHidden(name) && !storage.IsHidden(part):
		case len(rest) > 0 && info.IsDir():
			inner = append(inner, dir+name+"/")
		case len(rest) == 0 && (!g.deep || !info.IsDir()):
			g.found = append(g.found, dir+name)
		}
	}
	for _, dir := range inner {
		if err := g.match(dir, rest, depth+1); err != nil {
			return err
		}
	}
	return nil
}
