package tool

import (
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/internal/sys/host"
	"github.com/mrbatch/mrbatch/mr/tool/internal/terminal"
)

// stdout notes when its reader has gone, which tells "| head" from any other broken pipe.
type stdout struct {
	file   *os.File
	shared *terminal.Screen // set if progress is drawn on the same terminal
	closed atomic.Bool
}

func (s *stdout) Write(b []byte) (int, error) {
	if s.shared != nil {
		s.shared.HideProgress()
	}
	n, err := s.file.Write(b)
	if host.IsBrokenPipe(err) {
		s.closed.Store(true)
	}
	return n, err
}

// Stat lets the engine see that another output is the same file.
func (s *stdout) Stat() (fs.FileInfo, error) { return s.file.Stat() }

// interactive reports whether someone is watching stderr, with no later program
// of a pipeline, such as a pager, drawing on the same terminal.
func interactive() bool {
	info, err := os.Stdout.Stat()
	return terminal.Is(os.Stderr) && err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0
}

// showProgress starts to draw progress, until output comes to the terminal.
func (p *process) showProgress() {
	if !terminal.CanRedraw(os.Stderr) {
		return
	}
	p.screen.ShowProgress()
	if terminal.Is(os.Stdout) {
		p.stdout.shared = p.screen
	}
}
