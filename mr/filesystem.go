package mr

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strings"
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
	// that exists is replaced only if all its names pass [IsOutputName].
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
	// Create may be called concurrently. After a failure the files are not
	// closed, and are left to Abort.
	Create(name string) (io.WriteCloser, error)
	Commit() error
	// Abort is as in [PendingFile].
	Abort()
}

const successMarker = "_SUCCESS"

// IsOutputName reports whether a name is one that a job, here or under Hadoop,
// leaves in its output directory.
func IsOutputName(name string) bool {
	if checked, ok := strings.CutSuffix(name, ".crc"); ok {
		name = strings.TrimPrefix(checked, ".")
	}
	number, ok := strings.CutPrefix(name, "part-")
	number = strings.TrimPrefix(strings.TrimPrefix(number, "r-"), "m-")
	number, _, _ = strings.Cut(number, ".")
	return name == successMarker || ok && len(number) >= 5 && strings.Trim(number, "0123456789") == ""
}

func (r *run) fileSystem(path string) (FileSystem, error) {
	scheme, _, ok := strings.Cut(path, "://")
	if !ok || strings.ContainsAny(scheme, `/\`) {
		return localFS{}, nil
	}
	if system := r.cfg.FileSystems[scheme]; system != nil {
		return system, nil
	}
	return nil, fmt.Errorf("%s: this program has no file system for %s://", path, scheme)
}
