package result

import (
	"fmt"
	"io"
	"sync"

	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

const heldBytes = 256 << 10

// A holdback keeps the first bytes from standard output, so that a query with a short result can start again.
type holdback struct {
	mu      sync.Mutex
	to      io.Writer
	holding bool
	held    []byte
	written bool
}

func (h *holdback) Write(data []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.holding && len(h.held)+len(data) <= heldBytes {
		h.held = append(h.held, data...)
		return len(data), nil
	}
	if err := h.flush(); err != nil {
		return 0, err
	}
	return h.to.Write(data)
}

func (h *holdback) flush() (err error) {
	if len(h.held) > 0 {
		_, err = h.to.Write(h.held)
	}
	h.holding, h.held, h.written = false, nil, true
	return err
}

func (h *holdback) release() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.flush(); err != nil {
		return fmt.Errorf("cannot write standard output: %w", disk.Cause(err))
	}
	return nil
}

func (h *holdback) retract() bool {
	if !h.mu.TryLock() {
		return false // a write is stuck
	}
	defer h.mu.Unlock()
	h.held = nil
	return !h.written
}
