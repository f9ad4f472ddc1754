package tool

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// repeatAfter is how long further signals count as the first. timeout(1), for
// one, signals both its child and the child's group.
const repeatAfter = time.Second

// A signalError is the cause of a context that a signal cancelled.
type signalError struct{ signal syscall.Signal }

func (e *signalError) Error() string { return "stopped by a signal (" + e.signal.String() + ")" }
func (e *signalError) Unwrap() error { return context.Canceled }
func (e *signalError) status() int   { return 128 + int(e.signal) }

// watchSignals returns a context that the first signal to stop cancels. A later
// one ends the process at once, for when cleaning up is stuck.
func watchSignals() context.Context {
	// With a listener, a write to a closed stdout returns an error instead of
	// killing the process before it has cleaned up. Ignoring SIGPIPE would do that
	// too, but the job's child processes would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	stops := make(chan os.Signal, 1)
	signal.Notify(stops, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(stops, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		stop := &signalError{(<-stops).(syscall.Signal)}
		cancel(stop)
		first := time.Now()
		for range stops {
			if time.Since(first) > repeatAfter {
				os.Exit(stop.status())
			}
		}
	}()
	return ctx
}
