package shell

import (
	"fmt"
	"io"
	"io/fs"

	"github.com/mrbatch/mrbatch/internal/storage/dfs"
)

type hdfsPlace struct{ dfs.Path }

func (p hdfsPlace) join(name string) place { return hdfsPlace{p.Join(name)} }
func (p hdfsPlace) isRoot() bool           { return p.Path == p.Dir() }
func (p hdfsPlace) holdsAnyName() bool     { return false }

func (p hdfsPlace) glob() (places []place, err error) {
	matches, err := p.Glob()
	for _, match := range matches {
		places = append(places, hdfsPlace{match})
	}
	return places, err
}

func (p hdfsPlace) open() (io.ReadCloser, error) { return p.Open() }

func (p hdfsPlace) mkdir(parents bool) error {
	if parents {
		return p.MkdirAll()
	}
	return p.Mkdir()
}

func (p hdfsPlace) moveTo(target place) error {
	if to, ok := target.(hdfsPlace); ok {
		return p.Rename(to.Path)
	}
	return acrossSystems(p, target)
}

func acrossSystems(source, target place) error {
	return &fs.PathError{Op: "move", Path: source.String(), Err: fmt.Errorf("%s is on another file system; use get and put", target)}
}

func (p hdfsPlace) remove(skipTrash bool) error {
	if skipTrash {
		return p.RemoveAll()
	}
	return p.Discard()
}

func (p hdfsPlace) stage(_, replace bool) (staging, error) {
	s, err := p.Stage()
	return hdfsStaging{s, replace}, err
}

type hdfsStaging struct {
	*dfs.Staging
	replace bool
}

func (s hdfsStaging) mkdir(name string) error { return s.New().Join(name).Mkdir() }
func (s hdfsStaging) Commit() error           { return s.Staging.Commit(s.replace) }

func (s hdfsStaging) write(name string, fill func(io.Writer) error) error {
	out, err := s.New().Join(name).Create()
	if err != nil {
		return err
	}
	defer out.Abandon()
	if err := fill(out); err != nil {
		return err
	}
	return out.Close()
}
