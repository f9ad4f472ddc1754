//go:build unix

package script

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// A watcher is a shell that reads a pipe from this process. The pipe ends when
// this process does, even by SIGKILL, and the rest of the shell's code then runs.
type watcher struct {
	cmd  *exec.Cmd
	pipe io.WriteCloser
}

func startWatcher(code string, args ...string) (*watcher, error) {
	cmd := exec.Command(shell, append([]string{"-c", "trap '' HUP INT TERM; " + code, "mrbatch-watcher"}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("starting the shell that cleans up after scripts: %w", err)
	}
	return &watcher{cmd, pipe}, nil
}

// stop kills the watcher with its process group, so that its code never runs.
func (w *watcher) stop() {
	_ = syscall.Kill(-w.cmd.Process.Pid, syscall.SIGKILL)
	_ = w.cmd.Wait()
}

// A group is a process group, led by a watcher that kills it.
type group struct {
	leader *watcher
	script *exec.Cmd
}

func newGroup() (*group, error) {
	// A program such as timeout(1) moves to a group of its own, so that goes too.
	leader, err := startWatcher(`read -r script; read -r _; kill -s KILL -- ${script:+-$script} 0`)
	if err != nil {
		return nil, err
	}
	return &group{leader: leader}, nil
}

func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.cmd.Process.Pid}
	if err := cmd.Start(); err != nil {
		return err
	}
	g.script = cmd
	_, _ = fmt.Fprintln(g.leader.pipe, cmd.Process.Pid) // fails if the script has killed its group already
	return nil
}

func (g *group) kill() {
	if g.leader == nil {
		return
	}
	if g.script != nil {
		_ = g.script.Process.Kill()
		_ = syscall.Kill(-g.script.Process.Pid, syscall.SIGKILL)
	}
	g.leader.stop()
	g.leader = nil
}

// removeOnDeath has dir removed if this process dies before it calls cancel.
func removeOnDeath(dir string) (cancel func(), err error) {
	w, err := startWatcher(`read -r _; rm -rf -- "$1"`, dir)
	if err != nil {
		return nil, err
	}
	return w.stop, nil
}
