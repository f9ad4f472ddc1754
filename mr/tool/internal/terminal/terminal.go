// Package terminal shares stderr between messages and a line of progress.
//
// The line is redrawn in place and the cursor is left at its start, so whatever
// comes next, be it a warning, the output or the echo of Ctrl-C, needs only one
// erasure to find a clean screen. The cursor is never hidden and no mode is set,
// so even SIGKILL leaves the terminal usable.
package terminal

import (
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// eraseLine also erases below, where a window that was narrowed has wrapped the line.
const eraseLine = "\r\x1b[J"

// A Screen writes messages, and progress where that is wanted. It is safe for concurrent use.
type Screen struct {
	mu    sync.Mutex
	out   io.Writer
	width func() int
	now   func() time.Time
	meter *meter // nil while progress is hidden
	drawn bool
}

// New returns a Screen on stderr, with progress hidden.
func New(stderr *os.File) *Screen {
	return &Screen{out: stderr, now: time.Now, width: func() int {
		if width, _, err := term.GetSize(int(stderr.Fd())); err == nil && width > 0 {
			return width
		}
		return 80
	}}
}

// Is reports whether f is a terminal.
func Is(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// CanRedraw reports whether f is a terminal that can erase a line.
func CanRedraw(f *os.File) bool {
	return Is(f) && os.Getenv("TERM") != "dumb" && enableEscapes(f)
}

// ShowProgress makes [Screen.Progress] draw from now on.
func (s *Screen) ShowProgress() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.meter = newMeter(s.now())
}

// HideProgress erases the line of progress and draws no more.
func (s *Screen) HideProgress() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.write("")
	s.meter = nil
}

// Progress redraws the line, unless it is hidden or was drawn a moment ago.
func (s *Screen) Progress(step Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.meter == nil || !s.meter.advance(step, s.now()) {
		return
	}
	// The last column stays empty, as some terminals wrap when it is filled.
	_, _ = io.WriteString(s.out, "\r"+s.meter.line(s.width()-1)+"\x1b[J\r")
	s.drawn = true
}

// Println writes message as one line, above the progress.
func (s *Screen) Println(message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.write(Printable(message) + "\n")
}

func (s *Screen) write(text string) {
	if s.drawn {
		text, s.drawn = eraseLine+text, false
	}
	if text != "" {
		_, _ = io.WriteString(s.out, text) // there is nowhere to report a failure
	}
}

// Printable spells out control characters and stray bytes, so that text from a
// file can neither break a message in two nor command the terminal.
func Printable(text string) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r != '\t' && unicode.IsControl(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.Quote(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}
