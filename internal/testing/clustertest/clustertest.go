// Package clustertest is for the tests that scripts/cluster/with-cluster runs
// against a real HDFS and YARN. Without that script they are skipped.
package clustertest

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Running reports whether there is a cluster.
func Running() bool { return os.Getenv("MRBATCH_TEST_CLUSTER") != "" }

// Has reports whether the cluster was started with an option of with-cluster, such as "--ha".
func Has(option string) bool {
	return slices.Contains(strings.Fields(os.Getenv("MRBATCH_TEST_CLUSTER_OPTIONS")), option)
}

// Require skips the test if there is no cluster with these options.
func Require(t *testing.T, options ...string) {
	t.Helper()
	if !Running() || slices.ContainsFunc(options, func(option string) bool { return !Has(option) }) {
		t.Skipf("%s runs this test", strings.Join(append([]string{"scripts/cluster/with-cluster"}, options...), " "))
	}
}

// Control sends a command to the cluster, and returns its answer. Control.java lists them.
func Control(t *testing.T, command string) string {
	t.Helper()
	conn, err := net.Dial("tcp", os.Getenv("MRBATCH_TEST_CLUSTER"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintln(conn, command)
	answer, err := bufio.NewReader(conn).ReadString('\n')
	if err != nil || strings.HasPrefix(answer, "failed") {
		t.Fatalf("%s: %q, %v", command, answer, err)
	}
	return strings.TrimSpace(answer)
}

// NewDir returns the URL of a directory that does not exist yet.
func NewDir() string { return "hdfs:///tmp/test-" + rand.Text()[:8] }

// A Program is a command with its environment.
type Program struct {
	Path string
	Env  []string // beyond the test's own
}

// Build compiles mrbatch, as its users get it.
func Build(t *testing.T) Program {
	t.Helper()
	return BuildIn(t, t.TempDir())
}

// BuildIn is Build into a directory that outlasts the test. It compiles nothing if the program there is current.
func BuildIn(t *testing.T, dir string) Program {
	t.Helper()
	path := filepath.Join(dir, "mrbatch")
	if out, err := exec.Command("go", "build", "-o", path, "github.com/mrbatch/mrbatch/cmd/mrbatch").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return Program{Path: path}
}

// With returns the program with one more NAME=VALUE, which overrules earlier ones.
func (p Program) With(setting string) Program {
	return Program{p.Path, append(slices.Clone(p.Env), setting)}
}

// Command prepares a run.
func (p Program) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(p.Path, args...)
	cmd.Env = append(os.Environ(), p.Env...)
	return cmd
}

// Run returns what the program printed, and its exit status.
func (p Program) Run(args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	cmd := p.Command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		return "", err.Error(), -1
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// Succeeds returns the stdout of a run that must succeed.
func (p Program) Succeeds(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, status := p.Run(args...)
	if status != 0 {
		t.Fatalf("%q: status %d: %s", args, status, stderr)
	}
	return stdout
}

// Fails requires an exit status, and a last line on stderr that holds cause.
func (p Program) Fails(t *testing.T, status int, cause string, args ...string) {
	t.Helper()
	_, stderr, got := p.Run(args...)
	lines := strings.Split(strings.TrimSpace(stderr), "\n")
	if got != status || !strings.Contains(lines[len(lines)-1], cause) {
		t.Errorf("%q: got status %d and %q, want %d and %q", args, got, stderr, status, cause)
	}
}
