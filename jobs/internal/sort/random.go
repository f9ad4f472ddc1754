package sort

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/mrbatch/mrbatch/jobs/internal/sort/linekey"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// A randomSource is where -R gets its seed.
type randomSource struct {
	path   string        // empty for a new seed in every run
	system mr.FileSystem // nil for a local file
}

func (s *randomSource) setPath(path string) error {
	switch {
	case path == "":
		return errors.New("it is empty")
	case s.path != "" && s.path != path:
		return fmt.Errorf("the source is already %s", s.path)
	}
	s.path = path
	return nil
}

// locate finds the source's file system. Tasks on a cluster would each make up
// a seed of their own and part equal keys, so there it must be a file they share.
func (s *randomSource) locate(cfg *mr.Config, onCluster bool) error {
	if scheme, _, isURL := strings.Cut(s.path, "://"); isURL {
		s.system = cfg.FileSystems[scheme]
	}
	if onCluster && s.system == nil {
		return tool.Usagef("on a cluster, all tasks of -R need the same seed: give --random-source a file on HDFS, of 16 bytes or more")
	}
	return nil
}

func (s *randomSource) seed(ctx context.Context) (seed linekey.Seed, err error) {
	if s.path == "" {
		_, err = rand.Read(seed[:])
		return seed, err
	}
	err = s.read(ctx, seed[:])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return seed, fmt.Errorf("--random-source %s is too short: it needs %d bytes", s.path, len(seed))
	}
	if err != nil {
		return seed, readError("--random-source", s.path, err)
	}
	return seed, nil
}

func (s *randomSource) read(ctx context.Context, seed []byte) error {
	if s.system == nil {
		file, err := os.Open(s.path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.ReadFull(file, seed) // it may be a pipe or a device
		return err
	}
	file, err := s.system.Open(ctx, s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.ReadFull(io.NewSectionReader(file, 0, int64(len(seed))), seed)
	return err
}

// readError reports a file that a flag names, and names it only once.
func readError(flag, path string, err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return fmt.Errorf("cannot read %s %s: %w", flag, path, err)
}
