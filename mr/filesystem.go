package mr

import (
	"context"
	"io"
	"io/fs"
	"iter"

	"github.com/mrbatch/mrbatch/internal/storage"
)

// FileSystem is a place for input and output. Its paths are whole URLs, as
// the user gave them, with "/" and a name added for each level below. The
// engine puts the path into error messages. It is used concurrently.
type FileSystem interface {
	// Stat follows symbolic links.
	Stat(ctx context.Context, path string) (fs.FileInfo, error)
	// List yields the entries of a directory in any order, as Stat would describe them.
	List(ctx context.Context, dir string) iter.Seq2[fs.FileInfo, error]
	Open(ctx context.Context, path string) (ReadFile, error)
	// CreateFile starts a file that stays hidden until it is committed.
	CreateFile(ctx context.Context, path string, opts CreateOptions) (PendingFile, error)
	// CreateDir starts a directory that stays hidden until it is committed. One
	// that exists is replaced only if it holds nothing but files whose names pass
	// [IsOutputName] and, beside a _SUCCESS, folders of such parts.
	CreateDir(ctx context.Context, path string, opts CreateOptions) (PendingDir, error)
}

// ReadFile is an open input. A regular file is read only with ReadAt, by
// several goroutines at once; anything else only with Read.
type ReadFile interface {
	io.ReadCloser
	io.ReaderAt
}

// CreateOptions say how an output is committed.
type CreateOptions struct {
	Overwrite bool // replace what is there
	Sync      bool // reach stable storage before it appears
}

// PendingFile is a file that appears whole or not at all.
type PendingFile interface {
	io.Writer
	Commit() error
	// Abort removes what is pending. It is always called, after Commit too,
	// and perhaps while another goroutine is still writing.
	Abort()
}

// PendingDir is a directory that appears whole or not at all.
type PendingDir interface {
	// Create may be called concurrently. The name of a [Sink]'s part is its folder,
	// "/" and the file; the folder is to be made as needed.
	// After a failure the files are not
	// closed, and are left to Abort.
	Create(name string) (io.WriteCloser, error)
	Commit() error
	// Abort is as in [PendingFile].
	Abort()
}

// IsOutputName reports whether a name is one that a job, here or under Hadoop,
// leaves in its output directory.
func IsOutputName(name string) bool { return storage.IsOutputName(name) }

// OutputFormat puts the rows of each output file into a container.
type OutputFormat interface {
	// Extension is added to the names of part files.
	Extension() string
	// Wrap is called for each file. The writer that it returns is given the
	// rows' text in order, in pieces cut anywhere, and then closed; it must not
	// close w. It may hold about 2 MiB.
	Wrap(w io.Writer) (io.WriteCloser, error)
}
