package input

import (
	"errors"
	"strings"

	"github.com/mrbatch/mrbatch/internal/storage"
)

// isDir is the size of a directory among the entries of another.
const isDir = -2

// addRemoteMatches expands a pattern in a URL, which no shell can do.
func (l *lister) addRemoteMatches(arg int, pattern string) error {
	matches, err := l.Glob(pattern)
	if err != nil {
		return err
	}
	if len(matches) == 0 {
		return readError(pattern, errors.New("nothing matches the pattern"))
	}
	ctx := l.control.Context()
	for i, path := range matches {
		l.opts.Systems.Prefetch(ctx, i, len(matches), func(i int) string { return matches[i] })
		info, err := l.system.Stat(ctx, path)
		if err != nil {
			return readError(path, err)
		}
		dir := path[:strings.LastIndexByte(path, '/')+1]
		if len(l.folders) == 0 || l.folders[len(l.folders)-1] != (folder{dir, arg}) {
			l.addFolder(strings.Clone(dir), arg)
		}
		if l.isFull(nil, path[len(dir):]) {
			continue
		}
		e := listed{name: uint32(len(l.names)), folderID: uint32(len(l.folders) - 1)}
		l.names = append(append(l.names, path[len(dir):]...), 0)
		if err := l.addFound(arg, path, info, e); err != nil {
			return err
		}
	}
	return nil
}

// prefetchFound is called before each entry of a directory is inspected.
func (l *lister) prefetchFound(prefix string, found []listed, current int) {
	if _, isURL := storage.Scheme(prefix); isURL {
		l.opts.Systems.Prefetch(l.control.Context(), current, len(found), func(i int) string { return prefix + string(l.base(found[i])) })
	}
}

// prefetchListed is called before a listed file is opened.
func (r *Reader) prefetchListed(files *Listing, s *source) {
	if _, isURL := storage.Scheme(s.Name); isURL {
		r.opts.Systems.Prefetch(r.control.Context(), s.Index, files.Len(), func(i int) string {
			if files.entries[i].extracted {
				return ""
			}
			return files.name(i)
		})
	}
}
