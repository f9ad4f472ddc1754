//go:build unix

package tool

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestSignalsEndARunCleanly(t *testing.T) {
	for signal, want := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			cmd := exec.Command("alone", "-o", filepath.Join(dir, "out"))
			var stderr bytes.Buffer
			cmd.Stderr = &stderr
			stdin, err := cmd.StdinPipe()
			if err == nil {
				err = cmd.Start()
			}
			if err == nil {
				// This is more than a pipe holds, so the job is reading when the write returns.
				_, err = stdin.Write(bytes.Repeat([]byte("line\n"), 1<<18))
			}
			// timeout(1) signals twice.
			for i := 0; i < 2 && err == nil; i++ {
				err = cmd.Process.Signal(signal)
			}
			if err != nil {
				t.Error(err)
			}
			_ = cmd.Wait()
			left, _ := os.ReadDir(dir)
			if status := cmd.ProcessState.ExitCode(); status != want || stderr.Len() > 0 || len(left) > 0 {
				t.Errorf("status %d, want %d; stderr %q; left behind %v", status, want, &stderr, left)
			}
		})
	}
}

func TestClosedStdoutEndsQuietly(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	var stderr bytes.Buffer
	cmd := exec.Command("alone")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("a\n"), writer, &stderr
	if err := cmd.Run(); err != nil || stderr.Len() > 0 {
		t.Errorf("%v; stderr %q", err, &stderr)
	}
}
