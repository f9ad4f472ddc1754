package hdfs_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func TestDatanodeThatIsDownIsAvoided(t *testing.T) {
	s := newSession(t)
	text := s.ok("gen records 3MiB")
	s.write("in", text)
	defer s.control("restart")
	s.control("stop datanode")
	for i := range 12 {
		s.ok(fmt.Sprint("fs put in @", i))
	}
	s.ok("sort @11 --reducers 4 -O @out")
	s.prints("sort @out", s.ok("sort in"))
}

// start runs a command on a pipe. The function that it returns ends the input, and requires success.
func (s *session) start(line string) (stdin io.Writer, finish func()) {
	s.t.Helper()
	var stderr bytes.Buffer
	cmd := s.Command(s.words(line)...)
	cmd.Stderr = &stderr
	pipe, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		s.t.Fatal("cannot start", err)
	}
	return pipe, func() {
		s.t.Helper()
		if _, err := pipe.Close(), cmd.Wait(); err != nil {
			s.t.Fatalf("%s: %v: %s", line, err, &stderr)
		}
	}
}

// TestWriteWaits upsets the cluster for two seconds in the middle of a file.
func TestWriteWaits(t *testing.T) {
	for _, test := range []struct {
		name, upset, repair string
		options             []string
	}{
		{"for block reports", "hold reports", "restart", nil},
		{"for a standby to take over", "standby", "activate 1", []string{"--ha"}},
		{"after the active one stops", "stop namenode", "activate 1", []string{"--ha"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newSession(t, test.options...)
			half := s.ok("gen records 5MiB")
			defer s.control("restart")
			stdin, finish := s.start("fs put - @out")
			_, _ = io.WriteString(stdin, half) // finish tells of a failure
			s.control(test.upset)
			written := make(chan struct{})
			go func() {
				defer close(written)
				_, _ = io.WriteString(stdin, half)
			}()
			select {
			case <-written:
				t.Error("the writer ended while the cluster was upset")
			case <-time.After(2 * time.Second):
			}
			s.control(test.repair)
			<-written
			finish()
			s.prints("fs cat @out", half+half)
		})
	}
}

func TestRunBeginsDuringFailover(t *testing.T) {
	s := newSession(t, "--ha")
	s.write("a", "one\n")
	s.ok("fs put a @")
	defer s.control("restart")
	s.control("standby")
	_, finish := s.start("wordcount @a -O @out")
	s.with("dfs_client_failover_max_attempts=3").fails("fs ls @", "is on standby; the namenode at")
	for _, line := range []string{"fs ls @", "wordcount @a -O @interrupted"} {
		cmd := s.Command(s.words(line)...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		kill := time.AfterFunc(30*time.Second, func() { _ = cmd.Process.Kill() })
		if _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait(); !kill.Stop() {
			t.Errorf("%s waits on after an interrupt", line)
		}
	}
	s.control("activate 1")
	finish()
	s.prints("sort @out", "one\t1\n")
	if listing := s.ok("fs ls @"); strings.Contains(listing, ".mrbatch") {
		t.Errorf("the directory holds:\n%s", listing)
	}
}
