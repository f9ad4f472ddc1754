package encode

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/mrbatch/mrbatch/spill"
)

const (
	tapeBlock = 32 << 10
	// TapeMemory is what a [Tape] holds while it is written and read.
	TapeMemory = 10 * tapeBlock
)

// A Tape keeps bytes in a temporary file, which it makes at the first write.
type Tape struct {
	ctx     context.Context
	options spill.Options

	mu   sync.Mutex
	file *spill.File
}

// NewTape returns an empty tape, which lasts until ctx ends.
func NewTape(ctx context.Context, options spill.Options) *Tape {
	options.BlockSize = tapeBlock
	t := &Tape{ctx: ctx, options: options}
	context.AfterFunc(ctx, t.close)
	return t
}

func (t *Tape) Write(data []byte) (n int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := context.Cause(t.ctx); err != nil {
		return 0, err
	}
	if t.file == nil {
		if t.file, err = spill.Create(t.ctx, t.options); err != nil {
			return 0, err
		}
	}
	for piece := range slices.Chunk(data, tapeBlock-64) { // a longer record is not compressed
		t.file.Add(nil, piece)
	}
	return len(data), t.file.Err()
}

// Cut returns what has been written since the last call.
func (t *Tape) Cut() (r Recording, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err = context.Cause(t.ctx); err == nil && t.file != nil {
		r.run, err = t.file.Finish()
	}
	return r, err
}

func (t *Tape) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.file != nil {
		t.file.Close()
	}
}

// A Recording is a stretch of a [Tape].
type Recording struct{ run *spill.Run }

// CopyTo may be called once.
func (r Recording) CopyTo(w io.Writer) error {
	if r.run == nil {
		return nil
	}
	defer r.run.Discard()
	reader := r.run.NewReader(0, make([]byte, r.run.BufferSize()), make([]byte, tapeBlock))
	for {
		block, err := reader.Block()
		for err == nil && len(block) > 0 {
			_, start, end := spill.CutRecord(block)
			_, err = w.Write(block[start:end])
			block = block[end:]
		}
		if errors.Is(err, io.EOF) && len(block) == 0 {
			return nil
		} else if err != nil {
			return err
		}
	}
}
