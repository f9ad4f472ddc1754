package dfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"sync"

	"github.com/colinmarc/hdfs/v2"
)

// A Reader reads a file at any offset, from any number of goroutines.
//
// A datanode streams a block from an offset on, and a new stream costs a
// connection. So the Reader keeps the streams of recent reads open, and a read
// that goes on where another ended takes over its stream.
type Reader struct {
	path Path
	id   uint64
	size int64
	key  *fileKey // nil outside an encryption zone

	next int64 // of Read

	mu   sync.Mutex
	idle []stream // the longest unused first
}

type stream struct {
	*hdfs.FileReader
	offset int64
}

var errReplaced = errors.New("the file was replaced or cut short while it was being read")

// Open opens a file. One that is still being written ends where its writer has last flushed it.
func (p Path) Open() (*Reader, error) {
	file, err := p.cluster.rpc.Open(p.place)
	if err != nil {
		return nil, p.fail("open", err)
	}
	info := file.Stat()
	switch {
	case info.IsDir():
		return nil, p.fail("open", errors.New("is a directory"))
	case status(info).GetEcPolicy() != nil:
		return nil, p.fail("open", errErasureCoded)
	}
	r := &Reader{path: p, id: status(info).GetFileId(), idle: []stream{{file, 0}}}
	if r.size, err = p.flushedSize(); err != nil {
		return nil, err
	}
	if r.key, err = p.key(info); err != nil {
		return nil, err
	}
	return r, nil
}

// Read is for one goroutine. The file ends where it did when it was opened.
func (r *Reader) Read(p []byte) (int, error) {
	n, err := r.ReadAt(p, r.next)
	r.next += int64(n)
	return n, err
}

// ReadAt implements [io.ReaderAt].
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	want := int(max(0, min(int64(len(p)), r.size-offset)))
	if want > 0 {
		file := r.take(offset)
		if file == nil || r.read(file, p[:want], offset) != nil {
			// A datanode hangs up on a stream that is long idle, so only a new one's failure counts.
			if err := r.readAfresh(p[:want], offset); err != nil {
				return 0, err
			}
		}
		if r.key != nil {
			r.key.streamAt(offset).XORKeyStream(p[:want], p[:want])
		}
	}
	if want < len(p) {
		return want, io.EOF
	}
	return want, nil
}

func (r *Reader) readAfresh(p []byte, offset int64) error {
	file, err := r.path.cluster.rpc.Open(r.path.place)
	if err != nil {
		return r.path.fail("read", err)
	}
	if status(file.Stat()).GetFileId() != r.id {
		return r.path.fail("read", errReplaced)
	}
	// An empty read asks the namenode for the blocks, so that what fails after it is a datanode.
	if _, err := file.Read(nil); err != nil && err != io.EOF { //nolint:errorlint // it is never wrapped
		return r.path.fail("read", err)
	}
	if _, err := file.Seek(offset+int64(len(p)), io.SeekStart); err != nil {
		// The library's size is stale if the writer closed the file between those two calls.
		if now, err := r.path.Stat(); err == nil && now.Size() > file.Stat().Size() {
			return r.readAfresh(p, offset)
		}
		return r.path.fail("read", errReplaced)
	}
	if err := r.read(file, p, offset); err != nil {
		// The cause is not wrapped: a datanode that hangs up gives io.EOF, and that is not the file's end.
		cause := fmt.Errorf("no datanode delivers the block near byte %d: %s", offset, err.Error())
		return &fs.PathError{Op: "read", Path: r.path.String(), Err: cause}
	}
	return nil
}

// read fills p, and then keeps the stream; or fails, and closes it.
func (r *Reader) read(file *hdfs.FileReader, p []byte, offset int64) error {
	if _, err := file.ReadAt(p, offset); err != nil {
		_ = file.Close() // it has failed already
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, stream{file, offset + int64(len(p))})
	return nil
}

// take returns the stream that stands at offset; or an old one, if there are enough; or nil.
func (r *Reader) take(offset int64) *hdfs.FileReader {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.idle, func(s stream) bool { return s.offset == offset })
	if i < 0 {
		if len(r.idle) == 0 || r.idle[0].offset != 0 && len(r.idle) <= runtime.GOMAXPROCS(0) {
			return nil
		}
		i = 0
	}
	file := r.idle[i].FileReader
	r.idle = slices.Delete(r.idle, i, i+1)
	return file
}

// Close ends the streams.
func (r *Reader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.idle {
		_ = s.Close() // nothing was written
	}
	r.idle = nil
	return nil
}
