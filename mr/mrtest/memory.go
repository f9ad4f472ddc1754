package mrtest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/mrbatch/mrbatch/mr"
)

const scheme = "mem"

// memoryFS serves a test's files, and is also the one output directory.
type memoryFS struct {
	inputs fstest.MapFS

	mu      sync.Mutex
	outputs map[string]*memoryFile
}

type memoryFile struct{ strings.Builder }

func (*memoryFile) Close() error { return nil }

func nameOf(url string) string { return path.Clean(strings.TrimPrefix(url, scheme+"://")) }

func (m *memoryFS) Stat(_ context.Context, url string) (fs.FileInfo, error) {
	return m.inputs.Stat(nameOf(url))
}

func (m *memoryFS) List(_ context.Context, url string) iter.Seq2[fs.FileInfo, error] {
	return func(yield func(fs.FileInfo, error) bool) {
		entries, err := m.inputs.ReadDir(nameOf(url))
		if err != nil {
			yield(nil, err)
		}
		for _, entry := range entries {
			if !yield(entry.Info()) {
				return
			}
		}
	}
}

func (m *memoryFS) Open(_ context.Context, url string) (mr.ReadFile, error) {
	file, err := m.inputs.Open(nameOf(url))
	if err != nil {
		return nil, err
	}
	return file.(mr.ReadFile), nil // the engine opens no directory
}

func (m *memoryFS) CreateFile(context.Context, string, mr.CreateOptions) (mr.PendingFile, error) {
	return nil, errors.New("the files of a test are only for reading")
}

func (m *memoryFS) CreateDir(context.Context, string, mr.CreateOptions) (mr.PendingDir, error) {
	m.outputs = map[string]*memoryFile{}
	return m, nil
}

func (m *memoryFS) Create(name string) (io.WriteCloser, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.outputs[name] = &memoryFile{}
	return m.outputs[name], nil
}

func (*memoryFS) Commit() error { return nil }
func (*memoryFS) Abort()        {}

func (m *memoryFS) parts() (parts []string, named map[string]string) {
	named = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(m.outputs)) {
		if folder, _, inFolder := strings.Cut(name, "/"); inFolder {
			named[folder] += m.outputs[name].String()
		} else if strings.HasPrefix(name, "part-") {
			parts = append(parts, m.outputs[name].String())
		}
	}
	return parts, named
}
