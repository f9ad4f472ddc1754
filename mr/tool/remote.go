package tool

import (
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/mr"
)

// fileSystemFlags are those of the file systems that have any.
func (p *plugins) fileSystemFlags() *pflag.FlagSet {
	flags := newFlagSet()
	flags.SortFlags = false
	for _, scheme := range slices.Sorted(maps.Keys(p.fileSystems)) {
		if system, ok := p.fileSystems[scheme].(interface{ DefineFlags(*pflag.FlagSet) }); ok {
			system.DefineFlags(flags)
		}
	}
	return flags
}

// checkNoKeys refuses a command line that reports could not show.
func checkNoKeys() error {
	for _, arg := range os.Args {
		if err := storage.CheckNoKeys(arg); err != nil {
			return Usagef("%w", err)
		}
	}
	return nil
}

// A remoteFile is a small file on a plugin's file system. No signal cancels its
// requests, since a run that is stopped is reported too.
type remoteFile struct {
	system        mr.FileSystem
	path, tempDir string
}

// remoteFileAt returns nil for a path that no plugin serves.
func remoteFileAt(path string, cfg mr.Config) *remoteFile {
	if scheme, isURL := storage.Scheme(path); isURL && cfg.FileSystems[scheme] != nil {
		return &remoteFile{cfg.FileSystems[scheme], path, cfg.TempDir}
	}
	return nil
}

// start returns the first bytes, or none if they cannot be read: writing will say what is wrong.
func (f *remoteFile) start(size int) io.Reader {
	ctx, end := storage.BeginRun(context.Background(), f.tempDir)
	defer end()
	start, n := make([]byte, size), 0
	if file, err := f.system.Open(ctx, f.path); err == nil {
		defer file.Close()
		n, _ = file.ReadAt(start, 0)
	}
	return bytes.NewReader(start[:n])
}

// replace commits what write gives. With a nil write it only finds out whether it could.
func (f *remoteFile) replace(write func(io.Writer) error) error {
	ctx, end := storage.BeginRun(context.Background(), f.tempDir)
	defer end()
	file, err := f.system.CreateFile(ctx, f.path, mr.CreateOptions{Overwrite: true})
	if err != nil {
		return err
	}
	defer file.Abort()
	if write == nil {
		return nil
	}
	if err := write(file); err != nil {
		return err
	}
	return file.Commit()
}
