// Package control lets any part of a run end it, warn its user and leave
// something to be cleaned up.
//
// A [Control] is a context with a first cause, and a lock under which the user's
// callbacks are called one at a time until the run is shut down.
package control

import (
	"context"
	"sync"
)

const maxWarnings = 100

// Control is safe for concurrent use.
type Control struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	warn   func(message string)

	mu       sync.Mutex // also serialises the callbacks
	over     bool
	warned   map[string]bool
	cleanups []func()
}

// New returns the control of a run that ends with ctx. warn may be nil.
func New(ctx context.Context, warn func(message string)) *Control {
	c := &Control{warn: warn, warned: map[string]bool{}}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	return c
}

// Context is cancelled when the run fails or ends.
func (c *Control) Context() context.Context { return c.ctx }

// Fail ends the run, unless err is nil. The first cause wins.
func (c *Control) Fail(err error) {
	if err != nil {
		c.cancel(err)
	}
}

// Err is the cause that ended the run, or nil.
func (c *Control) Err() error {
	if c.ctx.Err() == nil {
		return nil
	}
	return context.Cause(c.ctx)
}

// Callback runs a function of the user's, unless the run is shut down.
func (c *Control) Callback(call func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.over {
		call()
	}
}

// Warn passes a message on, once however often it is said.
func (c *Control) Warn(message string) {
	c.Callback(func() {
		if c.warn == nil || c.warned[message] || len(c.warned) > maxWarnings {
			return
		}
		c.warned[message] = true
		if len(c.warned) > maxWarnings {
			message = "further warnings are not shown"
		}
		c.warn(message)
	})
}

// OnShutDown registers the removal of a pending output, which must happen before
// the run returns, even if the goroutine that owns it is stuck.
func (c *Control) OnShutDown(cleanup func()) {
	c.mu.Lock()
	over := c.over
	c.cleanups = append(c.cleanups, cleanup)
	c.mu.Unlock()
	if over {
		cleanup()
	}
}

// ShutDown ends the callbacks, runs the clean-ups and cancels the context. It may be called again.
func (c *Control) ShutDown() {
	c.mu.Lock()
	cleanups := c.cleanups
	c.over, c.cleanups = true, nil
	c.mu.Unlock()
	for _, cleanup := range cleanups {
		cleanup()
	}
	c.cancel(nil)
}
