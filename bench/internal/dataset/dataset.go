// Package dataset makes the benchmarks' input files, and keeps them for the
// next run. A file is generated, or repeats the user's own, and is stored under
// a name that changes with whatever it was made from.
package dataset

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/internal/gen"
)

const seed = 1

// A Store is a directory of input files.
type Store struct {
	Dir string
	// Own names files or directories that stand in for a kind of generated data.
	Own map[string][]string
}

// DefaultDir is in the user's cache directory.
func DefaultDir() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	return filepath.Join(cache, "mrbatch", "bench")
}

// Path returns a file of about size bytes, of one of gen's kinds or one of [Shapes].
// A kind that ends in .gz is such a file, compressed.
func (s Store) Path(kind string, size int64) (string, error) {
	if plain, ok := strings.CutSuffix(kind, ".gz"); ok {
		return s.gzipped(plain, size)
	}
	write := func(w io.Writer, size int64) error { return gen.Write(w, kind, size, seed) }
	if line, ok := shapes[kind]; ok {
		write = func(w io.Writer, size int64) error { return writeShape(w, line, size) }
	}
	origin := xxhash.New()
	if own := s.Own[kind]; len(own) > 0 {
		files, err := list(own, origin)
		if err != nil {
			return "", err
		}
		write = func(w io.Writer, size int64) error { return repeat(w, files, size) }
	}
	if err := write(origin, 64<<10); err != nil {
		return "", err
	}
	path, err := filepath.Abs(filepath.Join(s.Dir, fmt.Sprintf("%s-%d-%08x", kind, size, uint32(origin.Sum64()))))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, create(path, func(w io.Writer) error { return write(w, size) })
}

func (s Store) gzipped(kind string, size int64) (string, error) {
	plain, err := s.Path(kind, size)
	if err != nil {
		return "", err
	}
	path := plain + ".gz"
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, create(path, func(w io.Writer) error {
		file, err := os.Open(plain)
		if err != nil {
			return err
		}
		defer file.Close()
		packed := gzip.NewWriter(w)
		_, err = io.Copy(packed, file)
		return errors.Join(err, packed.Close())
	})
}

// create makes the file appear whole or not at all.
func create(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	buffered := bufio.NewWriterSize(file, 1<<20)
	if err := errors.Join(write(buffered), buffered.Flush(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// list finds the files in or below paths, and describes each to origin.
func list(paths []string, origin io.Writer) ([]string, error) {
	var files []string
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := os.Stat(path)
			if err == nil && info.Mode().IsRegular() {
				files = append(files, path)
				fmt.Fprintln(origin, path, info.Size(), info.ModTime().UnixNano())
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// repeat writes the files' lines, over and over, until it has written size bytes.
func repeat(w io.Writer, files []string, size int64) error {
	for size > 0 {
		before := size
		for _, path := range files {
			written, err := copyLines(w, path, size)
			if err != nil {
				return err
			}
			size -= written
		}
		if size == before {
			return errors.New("the files that were given hold no text")
		}
	}
	return nil
}

// copyLines drops the byte-order mark, and leaves no white space but LF and the
// space, so that every program has its quickest way to the same lines and words.
func copyLines(w io.Writer, path string, limit int64) (written int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 1<<30)
	var line []byte
	for written < limit && lines.Scan() {
		line = append(append(line[:0], lines.Bytes()...), '\n')
		for i, c := range line {
			if c == '\t' || c == '\v' || c == '\f' || c == '\r' {
				line[i] = ' '
			}
		}
		if written == 0 {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		if _, err := w.Write(line); err != nil {
			return written, err
		}
		written += int64(len(line))
	}
	return written, lines.Err()
}
