package output

import (
	"fmt"
	"io"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// Store creates the outputs of a run, and removes those that are not committed when it shuts down.
type Store struct {
	Control *control.Control
	Systems storage.Systems
	Sync    bool
}

func (s Store) createFile(name string) (storage.PendingFile, compress.Codec, error) {
	codec, err := compress.ForWriting(name)
	if err != nil {
		return nil, codec, control.ConfigErrorf("%s: %v", name, err)
	}
	system, err := s.Systems.For(name)
	if err != nil {
		return nil, codec, err
	}
	file, err := system.CreateFile(s.Control.Context(), name, storage.CreateOptions{Overwrite: true, Sync: s.Sync})
	if err != nil {
		return nil, codec, writeError(name, err)
	}
	s.Control.OnShutDown(file.Abort)
	return file, codec, nil
}

func (s Store) createDir(name string, overwrite bool) (storage.PendingDir, error) {
	system, err := s.Systems.For(name)
	if err != nil {
		return nil, err
	}
	dir, err := system.CreateDir(s.Control.Context(), name, storage.CreateOptions{Overwrite: overwrite, Sync: s.Sync})
	if err != nil {
		return nil, writeError(name, err)
	}
	s.Control.OnShutDown(dir.Abort)
	return dir, nil
}

// Rejects is the file that takes the bad records, compressed as its name says.
type Rejects struct {
	name    string
	file    storage.PendingFile
	codec   compress.Codec
	w       io.Writer
	encoder io.Closer
}

// CreateRejects starts the file.
func (s Store) CreateRejects(name string) (*Rejects, error) {
	file, codec, err := s.createFile(name)
	if err != nil {
		return nil, err
	}
	r := &Rejects{name: name, file: file, codec: codec, w: file}
	if codec != compress.None {
		encoder := codec.NewWriter(file, 1)
		r.w, r.encoder = encoder, encoder
	}
	return r, nil
}

// Memory is what compressing the file takes.
func (r *Rejects) Memory() int64 { return r.codec.WriterMemory() }

func (r *Rejects) Write(records []byte) (int, error) {
	n, err := r.w.Write(records)
	return n, writeError(r.name, err)
}

// Commit puts the file in place.
func (r *Rejects) Commit() error {
	if r.encoder != nil {
		if err := r.encoder.Close(); err != nil {
			return writeError(r.name, err)
		}
	}
	return writeError(r.name, r.file.Commit())
}

func writeError(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case disk.IsFull(err):
		return fmt.Errorf("cannot write %s: %w (the output's disk is full; if temporary files share it, move them with -T)", name, disk.Cause(err))
	}
	return fmt.Errorf("cannot write %s: %w", name, disk.Cause(err))
}
