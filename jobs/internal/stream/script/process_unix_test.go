//go:build unix

package script

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

// victimVariable makes the test binary a program that starts a script and waits to be killed.
const victimVariable = "SCRIPT_TEST_VICTIM"

func TestMain(m *testing.M) {
	if code := os.Getenv(victimVariable); code != "" {
		var temp TempDir
		_, _ = temp.Mkdir("work")
		_, _, err := run(context.Background(), code, "", 0)
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

func run(ctx context.Context, code, input string, timeout time.Duration) (stdout string, _ Outcome, _ error) {
	command, err := Find([]string{"sh", "-c", code}, "")
	if err != nil {
		return "", Outcome{}, err
	}
	p, err := command.Start(ctx, Options{
		Timeout: timeout,
		Stdout:  func(b []byte) error { stdout += string(b); return nil },
		Stderr:  func([]byte) error { return nil },
	})
	if err != nil {
		return "", Outcome{}, err
	}
	defer p.Close()
	if err := p.Write([]byte(input)); err != nil {
		return stdout, Outcome{}, err
	}
	outcome, err := p.Wait()
	return stdout, outcome, err
}

// A lifeline is a named pipe that scripts hold open. It ends when the last of them is dead.
type lifeline struct {
	hold    string // shell code that opens it
	started chan struct{}
	ended   chan struct{}
}

func newLifeline(t *testing.T) *lifeline {
	path := t.TempDir() + "/lifeline"
	if err := exec.Command("mkfifo", path).Run(); err != nil {
		t.Skip("mkfifo:", err)
	}
	l := &lifeline{"exec 3>'" + path + "'; ", make(chan struct{}), make(chan struct{})}
	go func() {
		defer close(l.ended)
		pipe, err := os.Open(path)
		if err != nil {
			t.Error(err)
			return
		}
		defer pipe.Close()
		_, _ = bufio.NewReader(pipe).ReadString('\n')
		close(l.started)
		_, _ = io.Copy(io.Discard, pipe)
	}()
	return l
}

func (l *lifeline) mustEnd(t *testing.T) {
	t.Helper()
	select {
	case <-l.ended:
	case <-time.After(30 * time.Second):
		t.Fatal("a process outlived its task")
	}
}

const family = "(trap '' TERM HUP; sleep 60 & echo >&3; wait) >/dev/null & "

func TestNoProcessOutlivesItsTask(t *testing.T) {
	t.Run("success", func(t *testing.T) {
		l := newLifeline(t)
		if _, outcome, err := run(t.Context(), l.hold+family, "", 0); err != nil || outcome.Lingered {
			t.Error(outcome, err)
		}
		l.mustEnd(t)
	})
	t.Run("cancelled", func(t *testing.T) {
		l := newLifeline(t)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-l.started; cancel() }()
		if _, _, err := run(ctx, l.hold+family+"wait", strings.Repeat("x", 1<<20), 0); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		l.mustEnd(t)
	})
	t.Run("holding stdout", func(t *testing.T) {
		l := newLifeline(t)
		stdout, outcome, err := run(t.Context(), l.hold+"(echo late; sleep 60) &", "", 0)
		if err != nil || !outcome.Lingered || stdout != "late\n" {
			t.Error(stdout, outcome, err)
		}
		l.mustEnd(t)
	})
}

func TestNothingOutlivesSIGKILL(t *testing.T) {
	for name, launch := range map[string]string{"in our group": "", "in its own": "timeout 60"} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("timeout"); err != nil && launch != "" {
				t.Skip(err)
			}
			l, temp := newLifeline(t), t.TempDir()
			victim := exec.Command(os.Args[0])
			victim.Env = append(os.Environ(), "TMPDIR="+temp, "FAMILY=cat; "+family+"wait",
				victimVariable+"="+l.hold+"exec "+launch+` sh -c "$FAMILY"`)
			if err := victim.Start(); err != nil {
				t.Fatal(err)
			}
			<-l.started
			_ = victim.Process.Kill()
			_ = victim.Wait()
			l.mustEnd(t)
			for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
				if left, _ := os.ReadDir(temp); len(left) == 0 {
					break
				} else if time.Now().After(deadline) {
					t.Fatal("left behind:", left)
				}
			}
		})
	}
}

func TestUnreadInputIsCountedExactly(t *testing.T) {
	const readOneLine = "read -r line"
	_, outcome, err := run(t.Context(), readOneLine, "a\n"+strings.Repeat("x", unreadAllowance), 0)
	if err != nil || outcome.Unread != unreadAllowance {
		t.Error(outcome, err)
	}
	for _, size := range []int{unreadAllowance + 1, 4 << 20} {
		if _, _, err := run(t.Context(), readOneLine, "a\n"+strings.Repeat("x", size), 0); !errors.Is(err, ErrStopped) {
			t.Error(size, err)
		}
	}
}

func TestOutputPutsOffTheTimeout(t *testing.T) {
	t.Parallel()
	const patient = "for i in 1 2 3 4 5 6 7 8 9 10 11 12; do sleep 0.2; echo >&2; done"
	if _, _, err := run(t.Context(), patient, "", 2*time.Second); err != nil {
		t.Error(err)
	}
}

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		`  cut  -f 1 `:           {"cut", "-f", "1"},
		`awk '{ print "a b" }'`:  {"awk", `{ print "a b" }`},
		`cut -d" " -f2 '' "open`: {"cut", "-d", " ", "-f2", "open"},
		"a\\ b\tc":               {`a\`, "b\tc"},
	} {
		if got := Split(line); !slices.Equal(got, want) {
			t.Errorf("%s: %q, want %q", line, got, want)
		}
	}
}
