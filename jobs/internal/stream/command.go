package stream

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/mrbatch/mrbatch/jobs/internal/stream/script"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// commandMemory is what a task holds while it runs a script: the pipes' buffers,
// the input on its way to one, and short lines from them.
const commandMemory = script.Memory + 2*script.PieceSize + 4*shortLine

// commandFiles is the descriptors that starting a script takes: both ends of
// its three pipes and of one that reports a failed start, the process, and
// its watcher with the pipe to that.
const commandFiles = 11

// commands are a job's scripts, and what they have in common.
type commands struct {
	all            []*command
	dir            string
	timeout        time.Duration
	exitMatters    bool
	reporterPrefix []byte
	maxLine        int
	echo           io.Writer

	mu       sync.Mutex
	counters map[string]bool
}

// A command is the mapper, the combiner or the reducer.
type command struct {
	*commands
	role, line string
	words      []string
	program    *script.Command
	enough     int64 // the lines of output after which it may stop reading

	// Each kind of warning is given for the first task that deserves it.
	warnStderr, warnMalformed, warnUnread, warnLingered sync.Once
}

// add returns nil for no command line, or for the name of the identity's class.
func (c *commands) add(role, line, identity string) *command {
	if line == "" || hadoopClass(line) == identity {
		return nil
	}
	added := &command{commands: c, role: role, line: line, words: script.Split(line), enough: math.MaxInt64}
	c.all = append(c.all, added)
	return added
}

// find makes the working directory, and looks for each program.
func (c *commands) find(files map[string]string, temp *script.TempDir) (err error) {
	programs := map[string]bool{}
	for _, cmd := range c.all {
		if len(cmd.words) == 0 {
			return tool.Usagef("-%s is blank", cmd.role)
		}
		if name := filepath.Base(cmd.words[0]); sameFile(files[name], cmd.words[0]) {
			cmd.words[0] = name // a file that is shipped runs from the working directory
		}
		programs[filepath.Clean(cmd.words[0])] = true
	}
	if c.dir, err = temp.WorkDir(files, programs); err != nil {
		return err
	}
	for _, cmd := range c.all {
		if cmd.program, err = script.Find(cmd.words, c.dir); errors.Is(err, script.ErrNotFound) && isJavaClass(cmd.line) {
			return tool.Usagef("-%s %s is no program here, and as a class it needs Java", cmd.role, cmd.line)
		} else if err != nil {
			return fmt.Errorf("cannot run %s: %w", cmd, err)
		}
	}
	return nil
}

// isJavaClass goes by custom: only a class's name starts with a capital after its last dot.
func isJavaClass(line string) bool {
	name := line[strings.LastIndexByte(line, '.')+1:]
	return len(name) > 1 && unicode.IsUpper(rune(name[0])) && !strings.ContainsAny(line, " /")
}

func (c *command) String() string { return fmt.Sprintf("the %s %#q", c.role, c.line) }

// stdin gathers a script's input into large writes.
type stdin struct {
	process *script.Process
	buffer  []byte
}

func (s *stdin) record(w *wire, key, value []byte) error {
	if s.buffer = w.appendLine(s.buffer, key, value); len(s.buffer) < script.PieceSize-1<<10 {
		return nil
	}
	return s.flush()
}

func (s *stdin) lines(text []byte) error {
	if err := s.flush(); err != nil {
		return err
	}
	return s.process.Write(text)
}

func (s *stdin) flush() error {
	err := s.process.Write(s.buffer)
	s.buffer = s.buffer[:0]
	return err
}

// run starts the command, has feed write its input, and passes each line of
// its output to use. Both are called on this goroutine.
func (c *command) run(t task, feed func(*stdin) error, use func(line []byte) error) error {
	log := &stderrLog{prefix: c.reporterPrefix, echo: c.echo, counters: map[string]*int64{}}
	stdout := &lineCutter{use: use, limit: c.maxLine, awaitRoom: t.awaitRoom}
	stderr := &lineCutter{use: log.add, limit: longestStderrLine, clip: true}
	process, err := c.program.Start(t.Context(), script.Options{Env: t.env, Timeout: c.timeout, Stdout: stdout.write, Stderr: stderr.write})
	if err != nil {
		return fmt.Errorf("cannot run %s: %w", c, err)
	}
	defer process.Close()

	in := &stdin{process: process, buffer: make([]byte, 0, script.PieceSize)}
	if err = feed(in); err == nil {
		err = in.flush()
	}
	if t.Context().Err() != nil {
		return nil // the input was cut short, and the run knows why
	}
	var outcome script.Outcome
	if err == nil || errors.Is(err, script.ErrStopped) {
		outcome, err = process.Wait()
	}
	_ = stderr.finish() // too many counters are caught below
	if outcome.State != nil && !outcome.State.Success() && c.exitMatters {
		err = errExit
	}
	if err == nil || errors.Is(err, script.ErrStopped) {
		err = cmp.Or(stdout.finish(), err)
	}
	if stdout.lines >= c.enough && (err == nil || errors.Is(err, script.ErrStopped)) {
		err, outcome.Unread = nil, 0
	}
	if err == nil {
		err = c.addCounters(t.Task, log.counters)
	}
	if err != nil {
		return c.explain(err, t, outcome, log)
	}
	c.warn(t.Task, outcome, log)
	return nil
}

var errExit = errors.New("bad exit status")

func (c *commands) addCounters(t *mr.Task, counters map[string]*int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, total := range counters {
		if c.counters[name] = true; len(c.counters) > mostCounters {
			return errManyCounters
		}
		t.Counter(printable(strings.Replace(name, ",", ".", 1))).Add(*total)
	}
	return nil
}

func (c *command) explain(err error, t task, outcome script.Outcome, log *stderrLog) error {
	var what, hint string
	switch {
	case errors.Is(err, errExit) && outcome.State.Exited():
		what = fmt.Sprintf("exited with status %d", outcome.State.ExitCode())
		hint = "if that is no failure, use -D " + exitKey + "=false"
	case errors.Is(err, errExit):
		what = fmt.Sprintf("was killed (%s)", outcome.State)
	case errors.Is(err, script.ErrStopped):
		what, hint = "exited before it had read all its input", "if that is meant, have it end with: cat >/dev/null"
	case errors.Is(err, script.ErrTimeout):
		what, hint = fmt.Sprintf("neither read nor wrote for %v", c.timeout), "-D "+timeoutKey+"=MILLISECONDS sets the limit"
	case errors.Is(err, errLongLine):
		what, hint = fmt.Sprintf("wrote a line longer than %d bytes", c.maxLine), "--max-record raises the limit"
	case errors.Is(err, errManyCounters):
		what = fmt.Sprintf("reported more than %d different counters", mostCounters)
	default:
		return err
	}
	message := fmt.Sprintf("%s %s, on %s", c, what, t.name)
	if hint != "" {
		message += " (" + hint + ")"
	}
	if len(log.status) > 0 {
		message += "; its last status: " + printable(string(log.status))
	}
	if log.messages > 0 {
		message += "; its stderr ends: " + log.ending()
	}
	return errors.New(message)
}

func (c *command) warn(t *mr.Task, outcome script.Outcome, log *stderrLog) {
	warn := func(once *sync.Once, text string) { once.Do(func() { t.Warn(c.String() + " " + text) }) }
	if log.messages > 0 && c.echo == nil {
		warn(&c.warnStderr, "wrote to stderr (-v shows it all), ending: "+log.ending())
	}
	if log.malformed != "" {
		warn(&c.warnMalformed, "wrote a line that is neither counter:GROUP,NAME,AMOUNT nor status:TEXT: "+printable(log.malformed))
	}
	if outcome.Unread > 0 {
		warn(&c.warnUnread, fmt.Sprintf("left %d bytes of its input unread", outcome.Unread))
	}
	if outcome.Lingered {
		warn(&c.warnLingered, "exited, but left a process that still held its stdout; that was killed, and could write no more")
	}
}
