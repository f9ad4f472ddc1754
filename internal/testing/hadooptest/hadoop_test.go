//go:build hadoop

package hadooptest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var mrbatchPath string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "hadooptest")
	check(err)
	defer os.RemoveAll(dir)
	mrbatchPath = filepath.Join(dir, "mrbatch")
	if output, err := exec.Command("go", "build", "-o", mrbatchPath, "../../../cmd/mrbatch").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, output))
	}
	m.Run()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func absolute(path string) string {
	path, err := filepath.Abs(path)
	check(err)
	return path
}

// java runs one of the programs in testdata, in dir.
func java(t *testing.T, dir, program string, args ...string) (stdout, stderr string) {
	t.Helper()
	cmd := exec.Command(absolute("../../../scripts/hadoop/hadoop"), append([]string{absolute("testdata/" + program)}, args...)...)
	var out, log bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &log
	cmd.Env = append(os.Environ(), "HADOOP_CONF_DIR=", "HADOOP_ROOT_LOGGER=WARN,console", "LC_ALL=C.UTF-8",
		"HADOOP_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, log.String())
	}
	return out.String(), log.String()
}

func mrbatch(dir string, args ...string) (stdout string, err error) {
	cmd := exec.Command(mrbatchPath, args...)
	var log bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &log, append(os.Environ(), "LC_ALL=C.UTF-8")
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, log.String())
	}
	return string(out), err
}

func writeFile(dir, name, content string) {
	path := filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, []byte(content), 0o666))
}

// difference describes where two texts part, or returns "".
func difference(ours, theirs string) string {
	if ours == theirs {
		return ""
	}
	at := 0
	for at < min(len(ours), len(theirs)) && ours[at] == theirs[at] {
		at++
	}
	from := max(0, at-40)
	return fmt.Sprintf("at byte %d we have %.120q and Hadoop has %.120q", at, ours[from:], theirs[from:])
}
