package sort

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mrbatch/mrbatch/jobs/internal/flagfile"
	"github.com/mrbatch/mrbatch/jobs/internal/sort/linekey"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// A randomSource is where -R gets its seed.
type randomSource struct {
	path string // empty for a new seed in every run
	cfg  *mr.Config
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

// locate notes the run's file systems. Tasks on a cluster would each make up
// a seed of their own and part equal keys, so there it must be a file they share.
func (s *randomSource) locate(cfg *mr.Config, onCluster bool) error {
	s.cfg = cfg
	if scheme, _, isURL := strings.Cut(s.path, "://"); onCluster && (!isURL || cfg.FileSystems[scheme] == nil) {
		return tool.Usagef("on a cluster, all tasks of -R need the same seed: give --random-source a file on HDFS, of 16 bytes or more")
	}
	return nil
}

func (s *randomSource) seed(ctx context.Context) (seed linekey.Seed, err error) {
	if s.path == "" {
		_, err = rand.Read(seed[:])
		return seed, err
	}
	err = flagfile.Read(ctx, s.cfg, "--random-source", s.path, func(file io.Reader) error {
		switch _, err := io.ReadFull(file, seed[:]); {
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("--random-source %s is too short: it needs %d bytes", s.path, len(seed))
		case err != nil:
			return flagfile.Error("--random-source", s.path, err)
		}
		return nil
	})
	return seed, err
}
