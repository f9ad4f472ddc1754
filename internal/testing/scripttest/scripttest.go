// Package scripttest runs command scripts, with the two commands that
// docs/development.md describes beside testscript's own.
package scripttest

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Main runs the tests, with each of programs on the PATH.
func Main(m *testing.M, programs map[string]func()) {
	// Under the race detector a program would otherwise sleep for a second as it exits.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0 "+os.Getenv("GORACE")); err != nil {
		panic(err)
	}
	testscript.Main(m, programs)
}

// Run runs each script in dir as a subtest.
func Run(t *testing.T, dir string) { RunWith(t, dir, nil) }

// RunWith calls setup before each script.
func RunWith(t *testing.T, dir string, setup func(*testscript.Env) error) {
	testscript.Run(t, testscript.Params{
		Setup:              setup,
		Dir:                dir,
		RequireUniqueNames: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"bytes": writeBytes,
		},
	})
}

// exits is "exits STATUS PROGRAM ARG...": exec, for a given exit status.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARG...")
	}
	status := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// writeBytes is "bytes FILE TEXT": it writes TEXT with Go's escapes, such as \r and \xff, undone.
func writeBytes(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: bytes FILE TEXT")
	}
	var data []byte
	for text := args[1]; text != ""; {
		r, multibyte, rest, err := strconv.UnquoteChar(text, 0)
		ts.Check(err)
		if text = rest; multibyte {
			data = append(data, string(r)...)
		} else {
			data = append(data, byte(r))
		}
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o666))
}
