package shell

import (
	"io"
	"io/fs"
	"iter"
)

// A place is a path on HDFS or S3. Its methods fail with a [*fs.PathError] that holds its URL.
type place interface {
	String() string
	Base() string
	Stat() (fs.FileInfo, error)
	// Entries yields what a directory holds, in name order.
	Entries() iter.Seq2[fs.FileInfo, error]

	join(name string) place
	isRoot() bool
	// holdsAnyName reports whether a file can be put into the directory before that is made.
	holdsAnyName() bool
	// glob returns the place if it exists, or else what it matches as a pattern. No match is an error.
	glob() ([]place, error)
	open() (io.ReadCloser, error)
	stage(isDir, replace bool) (staging, error)
	mkdir(parents bool) error
	moveTo(target place) error
	remove(skipTrash bool) error
}

// A staging is a file or a directory that is being put together. Names lie below it, and "" is itself.
type staging interface {
	mkdir(name string) error
	write(name string, fill func(io.Writer) error) error
	Commit() error
	// Abort may be called again, and while a write is under way.
	Abort()
}
