// Package disk is the one door to local files: nameless temporary files,
// outputs that appear whole or not at all, and plain inputs. Every operation
// first passes a [Hook] carried by the context, so that a test can fail any of
// them without a setting in the public API.
package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
)

// Op names a file operation.
type Op string

// The operations that a Hook sees.
const (
	OpOpen   Op = "open"
	OpCreate Op = "create"
	OpRead   Op = "read"
	OpWrite  Op = "write"
	OpSync   Op = "sync"
	OpClose  Op = "close"
	OpRename Op = "rename"
)

// A Hook fails an operation by returning an error. It sees a read after the
// fact, and may change its data. The name of a temporary file is its directory.
type Hook func(op Op, name string, data []byte) error

type hookKey struct{}

// WithHook returns a context under which all file operations pass hook.
func WithHook(ctx context.Context, hook Hook) context.Context {
	return context.WithValue(ctx, hookKey{}, hook)
}

func hookOf(ctx context.Context) Hook {
	if hook, ok := ctx.Value(hookKey{}).(Hook); ok {
		return hook
	}
	return func(Op, string, []byte) error { return nil }
}

// File is an open file. Its errors are bare causes: the caller knows the name
// that means something to the user.
type File struct {
	os   *os.File
	name string
	hook Hook
}

// Open opens a file or pipe for reading.
func Open(ctx context.Context, name string) (*File, error) {
	return open(hookOf(ctx), OpOpen, name, func() (*os.File, error) { return openInput(name) })
}

// Temp creates a file in dir that disappears with its descriptor.
func Temp(ctx context.Context, dir string) (*File, error) {
	return open(hookOf(ctx), OpCreate, dir, func() (*os.File, error) { return createNameless(dir) })
}

func open(hook Hook, op Op, name string, do func() (*os.File, error)) (*File, error) {
	if err := hook(op, name, nil); err != nil {
		return nil, err
	}
	f, err := do()
	if err != nil {
		return nil, Cause(err)
	}
	return &File{os: f, name: name, hook: hook}, nil
}

// Cause strips the operation and path that package os puts around an error.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

func (f *File) Read(p []byte) (int, error) {
	n, err := f.os.Read(p)
	return f.afterRead(p[:n], err)
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.os.ReadAt(p, offset)
	return f.afterRead(p[:n], err)
}

func (f *File) afterRead(data []byte, err error) (int, error) {
	if injected := f.hook(OpRead, f.name, data); injected != nil {
		return 0, injected
	}
	return len(data), Cause(err)
}

func (f *File) Write(p []byte) (int, error) {
	if err := f.hook(OpWrite, f.name, p); err != nil {
		return 0, err
	}
	n, err := f.os.Write(p)
	return n, Cause(err)
}

// WriteAt implements io.WriterAt.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.hook(OpWrite, f.name, p); err != nil {
		return 0, err
	}
	n, err := f.os.WriteAt(p, offset)
	return n, Cause(err)
}

// Sync waits until the file is on stable storage.
func (f *File) Sync() error {
	if err := f.hook(OpSync, f.name, nil); err != nil {
		return err
	}
	return Cause(f.os.Sync())
}

// Close releases the descriptor, even when it reports an error.
func (f *File) Close() error {
	if err := f.os.Close(); err != nil {
		return Cause(err)
	}
	return f.hook(OpClose, f.name, nil)
}

// Punch gives a stretch of the file back to the file system, where it can.
func (f *File) Punch(offset, length int64) {
	punch(f.os, offset, length)
}
