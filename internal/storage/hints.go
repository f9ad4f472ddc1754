package storage

import (
	"context"
	"io"
	"io/fs"
	"iter"
)

// Hints let a file system on which every request takes long make fewer, or several
// at once. They never change what is read.

// as finds an optional method of a file system, or of the plugin that it wraps.
func as[T any](system FileSystem) (T, bool) {
	if wrapper, ok := system.(interface{ Plugin() any }); ok {
		found, ok := wrapper.Plugin().(T)
		return found, ok
	}
	found, ok := system.(T)
	return found, ok
}

// Prefetch is called before each of count files is opened, in order. It lets the
// file system start on those that follow the current one.
func (s Systems) Prefetch(ctx context.Context, current, count int, path func(index int) string) {
	const ahead = 16
	first := current + ahead
	if current == 0 {
		first = 1
	}
	for index := first; index <= current+ahead && index < count; index++ {
		name := path(index)
		if scheme, isURL := Scheme(name); isURL {
			if remote, ok := as[interface{ Prefetch(context.Context, string) }](s[scheme]); ok {
				remote.Prefetch(ctx, name)
			}
		}
	}
}

// ListPrefix is List, except that it may leave out the names that do not start with prefix.
func ListPrefix(ctx context.Context, system FileSystem, dir, prefix string) iter.Seq2[fs.FileInfo, error] {
	type prefixLister interface {
		ListPrefix(ctx context.Context, dir, prefix string) iter.Seq2[fs.FileInfo, error]
	}
	if remote, ok := as[prefixLister](system); ok {
		return remote.ListPrefix(ctx, dir, prefix)
	}
	return system.List(ctx, dir)
}

// Expect says that a stretch of a file is about to be read, and perhaps not what follows it.
func Expect(file io.ReaderAt, offset, length int64) {
	if remote, ok := file.(interface{ Expect(offset, length int64) }); ok {
		remote.Expect(offset, length)
	}
}
