package s3

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// abortWithin is how long a failed run waits for a request that clears up after it.
const abortWithin = 5 * time.Second

var errAborted = errors.New("the output was given up")

// A batch is the uploads of one output, which are completed or aborted together.
type batch struct {
	session *Session
	ctx     context.Context // ends with the first failure
	cancel  context.CancelCauseFunc
	sending sync.WaitGroup

	mu      sync.Mutex
	writers map[*writer]bool // whose uploads are not in the journal
	// The journal lists the uploads that are ready to be completed. They may be too many for memory.
	journal     *disk.File
	journalSize int64

	ending sync.Mutex // keeps Abort out of the middle of a commit
	ended  bool
}

func (s *Session) newBatch(ctx context.Context) (*batch, error) {
	if s.PartSize != 0 && (s.PartSize < leastPart || s.PartSize > largestPart) {
		return nil, errPartSize
	}
	journal, err := s.tempFile(ctx)
	if err != nil {
		return nil, err
	}
	b := &batch{session: s, writers: map[*writer]bool{}, journal: journal}
	b.ctx, b.cancel = context.WithCancelCause(ctx)
	return b, nil
}

// fail ends the batch unless err is nil, and returns its first cause.
func (b *batch) fail(p Path, err error) error {
	if err == nil {
		return nil
	}
	b.cancel(p.fail("write", err))
	return context.Cause(b.ctx)
}

func (b *batch) create(p Path) (*writer, error) {
	if err := p.check(); err != nil {
		return nil, p.fail("create", err)
	}
	w := &writer{batch: b, upload: upload{Path: p}, holds: 1}
	w.begin = sync.OnceValues(func() (string, error) {
		// An upload cannot be aborted until its name is known, so this request outlasts a failure.
		ctx, cancel := context.WithCancel(context.WithoutCancel(b.ctx))
		defer cancel()
		defer context.AfterFunc(b.ctx, func() { time.AfterFunc(abortWithin, cancel) })()
		id, err := b.session.begin(ctx, p, nil)
		b.mu.Lock()
		defer b.mu.Unlock()
		w.ID = id
		return id, err
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return nil, context.Cause(b.ctx)
	}
	b.writers[w] = true
	return w, nil
}

// release drops a hold on a writer, and after the last moves its upload to the journal. It needs the lock.
func (b *batch) release(w *writer) {
	if w.holds--; w.holds > 0 {
		return
	}
	record, _ := json.Marshal(w.upload) // of strings, which cannot fail
	if _, err := b.journal.WriteAt(record, b.journalSize); err != nil {
		_ = b.fail(w.Path, b.session.tempError(err))
		return
	}
	b.journalSize += int64(len(record))
	delete(b.writers, w)
}

// ready yields the uploads of the journal, once nothing is being sent.
func (b *batch) ready() iter.Seq2[upload, error] {
	return func(yield func(upload, error) bool) {
		records := json.NewDecoder(io.NewSectionReader(b.journal, 0, b.journalSize))
		for {
			var u upload
			err := records.Decode(&u)
			if err == io.EOF || !yield(u, b.session.tempError(err)) || err != nil { //nolint:errorlint // a wrapped EOF is a failure
				return
			}
		}
	}
}

// wait returns once the store holds every part of the closed writers.
func (b *batch) wait() error {
	b.sending.Wait()
	return context.Cause(b.ctx)
}

// commit runs publish, unless the batch has failed. No signal interrupts it.
func (b *batch) commit(publish func(context.Context) error) error {
	b.ending.Lock()
	defer b.ending.Unlock()
	if err := b.wait(); err != nil {
		return err
	}
	if len(b.writers) > 0 {
		return errors.New("a file of the output was not closed")
	}
	if err := publish(context.WithoutCancel(b.ctx)); err != nil {
		return err
	}
	b.end()
	return nil
}

// completeAll completes the uploads for which chosen says so.
func (b *batch) completeAll(ctx context.Context, chosen func(Path) bool) error {
	return each(ctx, b.ready(), func(ctx context.Context, u upload) error {
		if !chosen(u.Path) {
			return nil
		}
		return u.fail("write", b.session.complete(ctx, u))
	})
}

func (b *batch) end() {
	b.ended = true
	b.cancel(errAborted)
	_ = b.journal.Close() // nothing in it is needed
}

// Abort frees all that was not committed. It may be called again, and while a writer is at work.
func (b *batch) Abort() {
	b.cancel(errAborted)
	b.ending.Lock()
	defer b.ending.Unlock()
	if b.ended {
		return
	}
	defer b.end()
	b.mu.Lock()
	writers := slices.Collect(maps.Keys(b.writers))
	b.mu.Unlock()
	for _, w := range writers {
		w.discard()
	}
	b.sending.Wait() // a part that arrived after the abort would stay

	all := func(yield func(upload, error) bool) {
		for w := range b.writers {
			if !yield(w.upload, nil) {
				return
			}
		}
		b.ready()(yield)
	}
	// A store that leaves one request unanswered is not asked about the rest.
	_ = each(context.WithoutCancel(b.ctx), all, func(ctx context.Context, u upload) error {
		ctx, cancel := context.WithTimeout(ctx, abortWithin)
		defer cancel()
		b.session.abort(ctx, u)
		return ctx.Err()
	})
}
