package input

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// expand returns the paths that a pattern stands for under Windows, whose shells leave
// that to each program. Only * and ? are special, and case does not matter.
func expand(pattern string) []string {
	volume := filepath.VolumeName(pattern)
	first := strings.IndexAny(pattern[len(volume):], "*?")
	if first < 0 {
		return nil
	}
	// The names before the first wildcard are opened as they are, not searched for.
	dir, _ := filepath.Split(pattern[:len(volume)+first])
	var glob strings.Builder
	glob.WriteString(strings.ReplaceAll(dir, "[", "[[]"))
	for _, c := range pattern[len(dir):] {
		if lower, upper := unicode.ToLower(c), unicode.ToUpper(c); lower != upper || c == '[' {
			glob.WriteString("[" + string(lower) + string(upper) + "]")
		} else {
			glob.WriteRune(c)
		}
	}
	matches, _ := filepath.Glob(glob.String()) // no bracket is left open
	// As in a shell, a wildcard does not stand for a leading dot.
	dotted := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	return slices.DeleteFunc(matches, func(match string) bool { return dotted(match) && !dotted(pattern) })
}

// addMatches lists the files of a pattern as those of one input, like a directory's.
func (l *lister) addMatches(arg int, matches []string) error {
	for _, path := range matches {
		info, err := os.Stat(path)
		if err != nil {
			return readError(path, err)
		}
		if err := l.addFound(arg, path, info, listed{folderID: l.addFolder(path, arg)}); err != nil {
			return err
		}
	}
	return nil
}
