package dfs

import (
	"crypto/cipher"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// The library copies all that it is given, so it gets one packet at a time.
const packetSize = 64 << 10

// A Writer writes a new file, which others can see meanwhile. See [Path.Stage] for one that they cannot.
type Writer struct {
	path Path
	mu   sync.Mutex
	file *hdfs.FileWriter // nil once closed

	cipher    cipher.Stream // nil outside an encryption zone
	encrypted []byte
}

// Create makes a file that does not exist, in a directory that does.
func (p Path) Create() (*Writer, error) {
	cl := p.cluster
	file, err := cl.rpc.CreateFile(p.place, cl.replicas, cl.blockSize, 0o666&^cl.umask)
	if err != nil {
		return nil, p.fail("create", err)
	}
	info, err := p.Stat()
	if err != nil {
		return nil, err
	}
	key, err := p.key(info)
	if err != nil {
		return nil, err
	}
	w := &Writer{path: p, file: file}
	if key != nil {
		w.cipher, w.encrypted = key.streamAt(0), make([]byte, packetSize)
	}
	return w, nil
}

func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file == nil {
		return 0, w.path.fail("write", fs.ErrClosed)
	}
	written := 0
	for packet := range slices.Chunk(p, packetSize) {
		if w.cipher != nil {
			w.cipher.XORKeyStream(w.encrypted, packet)
			packet = w.encrypted[:len(packet)]
		}
		n, err := w.file.Write(packet)
		if written += n; err != nil {
			return written, w.fail(err)
		}
	}
	return written, nil
}

// Close returns once the datanodes hold all the data and the namenode knows it.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file == nil {
		return w.path.fail("write", fs.ErrClosed)
	}
	err := w.file.Close()
	giveUp := time.Now().Add(laterAnswersWithin)
	for wait := time.Millisecond; hdfs.IsErrReplicating(err) && time.Now().Before(giveUp); wait = min(2*wait, time.Second) {
		time.Sleep(wait)
		err = w.file.Close()
	}
	if err != nil {
		return w.fail(err)
	}
	w.file = nil
	return nil
}

// Abandon drops the connections of a Writer that is not closed, and leaves the file
// unfinished. It may be called while another goroutine writes.
func (w *Writer) Abandon() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file != nil {
		_ = w.file.Abandon() // fails if no block is open; the file is about to be removed anyway
		w.file = nil
	}
}

func (w *Writer) fail(err error) error {
	if errors.Is(err, hdfs.ErrWritePipelineFailed) {
		return &fs.PathError{Op: "write", Path: w.path.String(), Err: fmt.Errorf("a datanode failed: %s", err.Error())}
	}
	return w.path.fail("write", err)
}
