package stream

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mrbatch/mrbatch/mr"
)

// localPath turns a file: URI into a path, and leaves anything else as it is.
// As in Hadoop, a % in it is no escape.
func localPath(name string) string {
	if rest, ok := strings.CutPrefix(name, "file:"); ok {
		return strings.TrimPrefix(rest, "//")
	}
	return name
}

// uriOf is the name that Hadoop would give a script for a file.
func uriOf(name string) string {
	if isURL(name) || name == "-" {
		return name
	}
	absolute, err := filepath.Abs(name)
	if err != nil {
		return name
	}
	return "file:" + filepath.ToSlash(absolute)
}

func isURL(name string) bool { return strings.Contains(name, "://") }

// expandInputs turns the values of -input into paths.
func expandInputs(lists []string, systems map[string]mr.FileSystem) (paths []string, err error) {
	for _, list := range lists {
		for _, item := range splitList(list) {
			item = localPath(item)
			if _, err := os.Lstat(item); err == nil || !isGlob(item) {
				paths = append(paths, item)
				continue
			}
			matches, err := glob(item, systems)
			if err != nil {
				return nil, fmt.Errorf("-input %s: %w", item, err)
			}
			paths = append(paths, matches...)
		}
	}
	return paths, nil
}

func glob(pattern string, systems map[string]mr.FileSystem) (matches []string, err error) {
	for _, choice := range expandBraces(strings.ReplaceAll(pattern, "[!", "[^")) {
		root, rest := "", choice
		if scheme, after, remote := strings.Cut(choice, "://"); remote {
			host, path, _ := strings.Cut(after, "/")
			root, rest = scheme+"://"+host+"/", path
		} else if strings.HasPrefix(choice, "/") {
			root = "/"
		}
		steps := strings.FieldsFunc(rest, func(r rune) bool { return r == '/' })
		if matches, err = appendMatches(matches, root, steps, systems); err != nil {
			return nil, err
		}
	}
	if len(matches) == 0 {
		return nil, errors.New("no file matches")
	}
	slices.Sort(matches)
	return slices.Compact(matches), nil
}

// appendMatches follows the steps of a pattern down from dir, which is empty or ends in a slash.
func appendMatches(matches []string, dir string, steps []string, systems map[string]mr.FileSystem) ([]string, error) {
	if len(steps) > 1 && !isGlob(steps[0]) {
		return appendMatches(matches, dir+steps[0]+"/", steps[1:], systems)
	}
	names, err := list(dir, systems)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || len(steps) == 0 {
		return matches, nil
	} else if err != nil {
		return nil, err
	}
	for _, name := range names {
		matched, err := path.Match(steps[0], name)
		switch {
		case !matched:
		case len(steps) > 1:
			matches, err = appendMatches(matches, dir+name+"/", steps[1:], systems)
		case name[0] != '_' && name[0] != '.':
			matches = append(matches, dir+name)
		}
		if err != nil {
			return nil, err
		}
	}
	return matches, nil
}

func list(dir string, systems map[string]mr.FileSystem) (names []string, err error) {
	scheme, _, remote := strings.Cut(dir, "://")
	if !remote {
		entries, err := os.ReadDir(dir + ".")
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names, err
	}
	if systems[scheme] == nil {
		return nil, fmt.Errorf("this program has no file system for %s://", scheme)
	}
	for info, err := range systems[scheme].List(context.Background(), dir) {
		if err != nil {
			return nil, err
		}
		names = append(names, info.Name())
	}
	return names, nil
}

// splitList cuts at the commas that are outside braces.
func splitList(list string) (items []string) {
	depth, start := 0, 0
	for i := 0; i < len(list); i++ {
		switch list[i] {
		case '{':
			depth++
		case '}':
			depth = max(depth-1, 0)
		case ',':
			if depth == 0 {
				items, start = append(items, list[start:i]), i+1
			}
		}
	}
	return append(items, list[start:])
}

// expandBraces turns a{b,c}d into abd and acd.
func expandBraces(pattern string) (patterns []string) {
	depth, open := 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				open = i
			}
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			for _, choice := range splitList(pattern[open+1 : i]) {
				patterns = append(patterns, expandBraces(pattern[:open]+choice+pattern[i+1:])...)
			}
			return patterns
		}
	}
	return []string{pattern}
}

func isGlob(path string) bool { return strings.ContainsAny(path, "*?[{") }
