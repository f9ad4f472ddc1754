package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestToolsFailOnABadBinary stands a script in for mrbatch.
func TestToolsFailOnABadBinary(t *testing.T) {
	if _, err := coreutils.version(); err != nil {
		t.Skip(err)
	}
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	for _, test := range []struct{ tool, script, want string }{
		{"compare --peers coreutils", "sort records.txt", ""},
		{"compare --peers coreutils", "sort -r records.txt", "coreutils: disagrees with mrbatch"},
		{"memory --memory 80MiB", "dd if=/dev/zero of=/dev/null bs=90000000 count=1", "over its cap"},
	} {
		dir := t.TempDir()
		binary := filepath.Join(dir, "mrbatch")
		must(t, os.WriteFile(binary, []byte("#!/bin/sh\n[ $1 = version ] || "+test.script+" >out\n"), 0o777))
		root := newRoot()
		root.SetOut(io.Discard)
		root.SetErr(io.Discard)
		root.SetArgs(append(strings.Fields(test.tool), "--workloads=sort-records", "--size=10kB", "--rounds=1", "--data", dir, "--mrbatch", binary))
		err := root.ExecuteContext(t.Context())
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s with %q: got %v, want %q", test.tool, test.script, err, test.want)
		}
	}
}
