package output

import (
	"errors"
	"fmt"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// Store creates the outputs of a run, and removes those that are not committed when it shuts down.
type Store struct {
	Control *control.Control
	Systems storage.Systems
	Sync    bool
	Limits  Limits
}

func codecFor(name string) (compress.Codec, error) {
	codec, err := compress.ForWriting(name)
	if err != nil {
		return codec, control.ConfigErrorf("%s: %v", name, err)
	}
	return codec, nil
}

func (s Store) createFile(name string) (storage.PendingFile, error) {
	system, err := s.Systems.For(name)
	if err != nil {
		return nil, err
	}
	file, err := system.CreateFile(s.Control.Context(), name, storage.CreateOptions{Overwrite: true, Sync: s.Sync})
	if err != nil {
		return nil, writeError(name, err)
	}
	s.Control.OnShutDown(file.Abort)
	return file, nil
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

func writeError(name string, err error) error {
	switch _, isShort := errors.AsType[*memory.Error](err); {
	case err == nil, isShort:
		return err
	case disk.IsFull(err):
		return fmt.Errorf("cannot write %s: %w (the output's disk is full; if temporary files share it, move them with -T)", name, disk.Cause(err))
	}
	return fmt.Errorf("cannot write %s: %w", name, disk.Cause(err))
}
