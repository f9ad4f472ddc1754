package output

import (
	"bytes"
	"io"
	"os"

	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// Rejects is the file that takes the bad records, compressed as its name says.
//
// Bad records look like any other data, so a name that was meant as an input cannot
// always be refused. A local file that no run is known to have written is kept instead.
type Rejects struct {
	name    string
	control *control.Control
	file    storage.PendingFile
	codec   compress.Codec
	w       io.Writer
	encoder io.Closer

	written  *xxhash.Digest
	oldStart []byte // of a file that may be data
}

// CreateRejects starts the file.
func (s Store) CreateRejects(name string) (*Rejects, error) {
	codec, err := codecFor(name)
	if err != nil {
		return nil, err
	}
	file, err := s.createFile(name)
	if err != nil {
		return nil, err
	}
	r := &Rejects{name: name, control: s.Control, file: file, codec: codec, written: xxhash.New(), oldStart: s.readStart(name)}
	r.w = io.MultiWriter(file, r.written)
	if codec != compress.None {
		encoder := codec.NewWriter(r.w, 1)
		r.w, r.encoder = encoder, encoder
	}
	return r, nil
}

// readStart returns nil unless name is a regular file that can be read, and would be replaced.
func (s Store) readStart(name string) []byte {
	system, _ := s.Systems.For(name)
	if info, err := system.Stat(s.Control.Context(), name); err != nil || !info.Mode().IsRegular() || disk.IsMarked(name) || disk.IsInherited(name) {
		return nil
	}
	f, err := system.Open(s.Control.Context(), name)
	if err != nil {
		return nil
	}
	defer f.Close()
	start := make([]byte, 4<<10)
	n, _ := f.ReadAt(start, 0)
	return bytes.TrimPrefix(start[:n], []byte(byteOrderMark))
}

// CheckHeader refuses to replace a file that opens with an input's header, which bad records never do.
func (r *Rejects) CheckHeader(input string, header []byte) error {
	if len(bytes.TrimSpace(header)) > 0 && bytes.HasPrefix(r.oldStart, header) {
		return control.ConfigErrorf("--rejects %s has the header of %s, so it is data and not earlier rejects; was the flag's own FILE left out?", r.name, input)
	}
	return nil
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
	if err := storage.Prepare(r.file); err != nil {
		return writeError(r.name, err)
	}
	path, replaces := storage.LocalTarget(r.file)
	if replaces && r.mayBeData(path) {
		kept, err := disk.Backup(path)
		if err != nil {
			return writeError(r.name, err)
		}
		r.control.Warn("--rejects replaces " + r.name + ", which no run is known to have written; it is kept as " + kept)
	}
	if err := r.file.Commit(); err != nil {
		return writeError(r.name, err)
	}
	if replaces {
		disk.Mark(path)
	}
	return nil
}

// mayBeData reports whether replacing a file would lose something.
func (r *Rejects) mayBeData(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || disk.IsMarked(path) {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return true
	}
	defer f.Close()
	old := xxhash.New()
	_, err = io.Copy(old, f)
	return err != nil || old.Sum64() != r.written.Sum64()
}
