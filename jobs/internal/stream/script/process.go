package script

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	// PieceSize is the most that crosses a pipe in one call, and the best size for a Write.
	PieceSize = 128 << 10

	// Memory is what a Process holds.
	Memory = 2*PieceSize + 2*stderrPieceSize

	stderrPieceSize = 16 << 10

	// unreadAllowance is how much input a script may leave unread. Hadoop buffers
	// this much, and does not notice if its last write finds the script gone.
	unreadAllowance = 128 << 10

	// grace is how long a silent pipe is kept open after the script has exited.
	grace = 2 * time.Second
)

var (
	// ErrTimeout says that a script neither read nor wrote for Options.Timeout.
	ErrTimeout = errors.New("timed out")
	// ErrStopped says that a script exited with much of its input still to come.
	ErrStopped = errors.New("stopped reading")
)

// Options say how to run a command.
type Options struct {
	Env     []string
	Timeout time.Duration // 0 for none
	// Stdout and Stderr are called from Write and Wait, with bytes that they must not keep.
	Stdout, Stderr func([]byte) error
}

// An Outcome is how a script ended.
type Outcome struct {
	State  *os.ProcessState
	Unread int64 // bytes written to it that it never read
	// Lingered says that a process it started kept its stdout open, and was killed.
	Lingered bool
}

// A Process is a running command. It must be closed.
type Process struct {
	ctx     context.Context
	options Options
	cmd     *exec.Cmd
	group   *group
	timer   *time.Timer

	// stdin is the script's end of that pipe. Holding it too means that a write
	// never fails, and that what the script left can be counted.
	stdin   *os.File
	feed    chan []byte   // nil once stdin is closed
	written chan struct{} // one for each piece fed

	stdout, stderr source
	exited         chan struct{} // nil once outcome.State is set
	outcome        Outcome
	over           bool // nothing more will be read or printed
}

// Start runs the command.
func (c *Command) Start(ctx context.Context, options Options) (_ *Process, err error) {
	p := &Process{ctx: ctx, options: options, timer: time.NewTimer(grace)}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	var feeder *os.File
	if p.stdin, feeder, err = newPipe(); err != nil {
		return nil, err
	}
	p.feed, p.written = make(chan []byte), make(chan struct{}, 1)
	go writePieces(feeder, p.feed, p.written)

	stdout, err := p.stdout.open(PieceSize)
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	stderr, err := p.stderr.open(stderrPieceSize)
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	if p.group, err = newGroup(); err != nil {
		return nil, err
	}
	start := func(args []string) error {
		p.cmd = &exec.Cmd{Path: args[0], Args: args, Dir: c.dir, Env: options.Env, Stdin: p.stdin, Stdout: stdout, Stderr: stderr}
		return p.group.start(p.cmd)
	}
	// Java, like a shell, takes a text file with no #! line for a shell script.
	if err = start(c.args); errors.Is(err, syscall.ENOEXEC) {
		err = start(append([]string{shell}, c.args...))
	}
	if err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	p.exited = exited
	go func() {
		_ = p.cmd.Wait() // ProcessState has the result
		close(exited)
	}()
	return p, nil
}

const shell = "/bin/sh"

func writePieces(pipe *os.File, pieces <-chan []byte, written chan<- struct{}) {
	defer pipe.Close()
	for piece := range pieces {
		_, _ = pipe.Write(piece) // fails only once the Process is closed
		written <- struct{}{}
	}
}

// Write feeds b to the script. After ErrStopped, Wait tells how the script ended.
func (p *Process) Write(b []byte) error {
	for len(b) > 0 && !p.over {
		n := min(len(b), PieceSize)
		p.feed <- b[:n]
		if err := p.serve(); err != nil {
			return err
		}
		b = b[n:]
	}
	if p.outcome.Unread += int64(len(b)); p.outcome.Unread > unreadAllowance {
		return ErrStopped
	}
	return nil
}

// Wait ends the script's input and passes on the rest of its output. The outcome
// is valid if the error is nil or ErrStopped.
func (p *Process) Wait() (Outcome, error) {
	p.closeStdin()
	for !p.over {
		if err := p.serve(); err != nil {
			return p.outcome, err
		}
	}
	return p.outcome, p.Write(nil)
}

// serve passes on output until a piece of input has been written or the script is over.
func (p *Process) serve() (err error) {
	for rewind := true; err == nil; {
		if p.exited == nil && p.stdout.pieces == nil {
			return p.conclude()
		}
		if rewind {
			p.rewindTimer()
		}
		rewind = true
		select {
		case <-p.written:
			return nil
		case piece := <-p.stdout.pieces:
			err = p.stdout.deliver(piece, p.options.Stdout)
		case piece := <-p.stderr.pieces:
			err = p.stderr.deliver(piece, p.options.Stderr)
			rewind = p.exited != nil // a chatty leftover must not keep the task alive
		case <-p.exited:
			p.exited, p.outcome.State = nil, p.cmd.ProcessState
		case <-p.timer.C:
			if p.exited != nil {
				return ErrTimeout
			}
			p.outcome.Lingered = true
			return p.conclude()
		case <-p.ctx.Done():
			return context.Cause(p.ctx)
		}
	}
	return err
}

func (p *Process) rewindTimer() {
	switch {
	case p.exited == nil:
		p.timer.Reset(grace)
	case p.options.Timeout > 0:
		p.timer.Reset(p.options.Timeout)
	default:
		p.timer.Stop()
	}
}

// conclude kills what the script left behind, and empties its stdin and stderr.
func (p *Process) conclude() (err error) {
	p.over = true
	p.group.kill()
	if p.outcome.Unread, err = p.drainStdin(); err != nil {
		return fmt.Errorf("reading what it left of its input: %w", err)
	}
	for p.timer.Reset(grace); p.stderr.pieces != nil && err == nil; {
		select {
		case piece := <-p.stderr.pieces:
			err = p.stderr.deliver(piece, p.options.Stderr)
		case <-p.timer.C:
			return nil
		case <-p.ctx.Done():
			return context.Cause(p.ctx)
		}
	}
	return err
}

func (p *Process) closeStdin() {
	if p.feed != nil {
		close(p.feed)
		p.feed = nil
	}
}

// drainStdin also lets a blocked write finish, and give back the caller's bytes.
func (p *Process) drainStdin() (int64, error) {
	p.closeStdin()
	return io.Copy(io.Discard, p.stdin)
}

// Close kills the script and all that it started, if they still run.
func (p *Process) Close() {
	p.timer.Stop()
	if p.group != nil {
		p.group.kill()
	}
	if p.exited != nil {
		<-p.exited
	}
	if p.stdin != nil {
		_, _ = p.drainStdin()
		p.stdin.Close()
	}
	p.stdout.close()
	p.stderr.close()
}
