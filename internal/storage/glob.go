package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
)

// maxDepth is how deep directories may be nested, since links can make them endless.
const maxDepth = 100

// A Lister yields the entries of dir, which is empty or ends in a slash. It may leave
// out the names that do not start with prefix.
type Lister func(dir, prefix string) iter.Seq2[fs.FileInfo, error]

// Glob returns the paths that a pattern of *, ?, [] and ** matches, in byte order. A final
// slash matches only directories. Unless hidden is set, no wildcard matches a hidden name.
//
// A directory's path ends in a slash, since on S3 an object may have the same name.
// A malformed pattern gives [path.ErrBadPattern].
func Glob(pattern string, hidden bool, list Lister) ([]string, error) {
	first := strings.IndexAny(pattern, "*?[")
	if first < 0 {
		return nil, nil
	}
	dir := pattern[:strings.LastIndexByte(pattern[:first], '/')+1]
	g := globber{list: list, hidden: hidden, wantsDirs: !strings.Contains(pattern, "**")}
	g.wantsFiles = !g.wantsDirs || !strings.HasSuffix(pattern, "/")
	err := g.match(dir, strings.Split(strings.TrimRight(pattern[len(dir):], "/"), "/"), 0)
	slices.Sort(g.found)
	return slices.Compact(g.found), err
}

// Match is [path.Match], but takes [!a] for [^a], as shells and Hadoop do.
func Match(pattern, name string) (bool, error) {
	if strings.Contains(pattern, "[!") {
		pattern = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^").Replace(pattern)
	}
	return path.Match(pattern, name)
}

type globber struct {
	list   Lister
	hidden bool
	// A pattern with ** reaches every file itself, so it wants no directory.
	wantsFiles, wantsDirs bool
	found                 []string
}

func (g *globber) match(dir string, parts []string, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("%s: directories are nested more than %d deep", dir, maxDepth)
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
	for info, err := range g.list(dir, part[:strings.IndexAny(part+"*", `*?[\`)]) {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		name := info.Name()
		switch matches, err := Match(part, name); {
		case err != nil:
			return fmt.Errorf("%w %q", err, part)
		case !matches || !g.hidden && IsHidden(name) && !IsHidden(part):
		case info.IsDir() && len(rest) > 0:
			inner = append(inner, dir+name+"/")
		case info.IsDir() && g.wantsDirs:
			g.found = append(g.found, dir+name+"/")
		case !info.IsDir() && len(rest) == 0 && g.wantsFiles:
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
