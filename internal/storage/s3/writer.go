package s3

import (
	"context"
	"fmt"
	"io/fs"
	"sync"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// partsAtOnce is how many parts a session sends at a time. A writer waits for its turn.
const partsAtOnce = 8

// A writer cuts one object into parts. Each waits in a temporary file until it has been
// sent, so that it takes no memory and can be sent again.
type writer struct {
	batch *batch
	begin func() (id string, err error) // makes its request once

	writing          sync.Mutex
	part             *disk.File // or nil
	inPart, finished int64      // bytes, in this part and in earlier ones
	closed           bool

	// Under the batch's lock:
	upload
	holds int // one until it is closed, and one for each part that is being sent
}

func (w *writer) Write(p []byte) (n int, err error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	session := w.batch.session
	for err = w.check(); err == nil && n < len(p); {
		if w.part == nil {
			if w.part, err = session.tempFile(w.batch.ctx); err != nil {
				break
			}
		}
		room := session.partSize(w.finished) - w.inPart
		var wrote int
		wrote, err = w.part.Write(p[n : n+int(min(room, int64(len(p)-n)))])
		n, w.inPart, err = n+wrote, w.inPart+int64(wrote), session.tempError(err)
		if err == nil && int64(wrote) == room {
			err = w.send()
		}
	}
	return n, w.batch.fail(w.Path, err)
}

func (w *writer) check() error {
	if w.closed {
		return fs.ErrClosed
	}
	return context.Cause(w.batch.ctx)
}

// send hands the part to a goroutine.
func (w *writer) send() error {
	b, session := w.batch, w.batch.session
	if len(w.ETags) == mostParts {
		return fmt.Errorf("an object has at most %d parts; give a larger --s3-part-size, up to 5GiB, or write several with -O", mostParts)
	}
	select {
	case session.parts <- struct{}{}:
	case <-b.ctx.Done():
		return context.Cause(b.ctx)
	}
	part, size := w.part, w.inPart
	w.part, w.inPart, w.finished = nil, 0, w.finished+size
	b.mu.Lock()
	defer b.mu.Unlock()
	w.ETags, w.holds = append(w.ETags, ""), w.holds+1
	number := len(w.ETags)
	b.sending.Go(func() {
		defer func() { <-session.parts }()
		defer part.Close()
		id, err := w.begin()
		var etag string
		if err == nil {
			etag, err = session.sendPart(b.ctx, w.Path, id, number, part, size)
		}
		_ = b.fail(w.Path, err) // the next write or the commit reports it
		b.mu.Lock()
		defer b.mu.Unlock()
		w.ETags[number-1] = etag
		b.release(w)
	})
	return nil
}

// Close starts to send the last part, and does not wait for it.
func (w *writer) Close() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	err := w.check()
	if err == nil && w.inPart > 0 {
		err = w.send()
	}
	if err != nil {
		return w.batch.fail(w.Path, err)
	}
	w.closed = true
	w.batch.mu.Lock()
	defer w.batch.mu.Unlock()
	w.batch.release(w)
	return nil
}

// discard drops the part that is being filled, once the batch has ended.
func (w *writer) discard() {
	w.writing.Lock()
	defer w.writing.Unlock()
	if w.part != nil {
		_ = w.part.Close()
		w.part = nil
	}
}
