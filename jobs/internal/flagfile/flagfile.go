// Package flagfile reads a file that a flag names, such as a query or a list of
// inputs, from this machine or from one of the run's file systems.
package flagfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/mr"
)

// Read opens a file for the length of a call to read, whose error it returns as it is.
func Read(ctx context.Context, cfg *mr.Config, flag, path string, read func(io.Reader) error) error {
	scheme, isURL := storage.Scheme(path)
	system := cfg.FileSystems[scheme]
	if !isURL || system == nil {
		file, err := os.Open(path) // which may be a pipe or a device
		if err != nil {
			return Error(flag, path, err)
		}
		defer file.Close()
		return read(file)
	}
	ctx, end := storage.BeginRun(ctx, cfg.TempDir)
	defer end()
	file, err := system.Open(ctx, path)
	if err != nil {
		return Error(flag, path, err)
	}
	defer file.Close()
	return read(io.NewSectionReader(file, 0, math.MaxInt64))
}

// Error reports that the file cannot be read, and names it only once.
func Error(flag, path string, err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return fmt.Errorf("cannot read %s %s: %w", flag, path, err)
}
