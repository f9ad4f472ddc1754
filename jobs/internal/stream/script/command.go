// Package script runs a streaming job's commands, and holds up against the ones
// that misbehave.
//
// A [Process] is fed through Write, and hands what it prints to callbacks. Helper
// goroutines do nothing but block on its pipes. The callbacks run on the caller's
// goroutine whenever that has to wait, so a script may read and write in any
// order without a deadlock, and the caller needs no locks.
//
// Each process is in a group that ends when its task does, or this program.
package script

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// ErrNotFound says that no program has a name.
var ErrNotFound = errors.New("neither in the working directory nor on PATH")

// A Command is a program that has been found, and its arguments.
type Command struct {
	args []string // the first is an absolute path
	dir  string
}

// Split cuts a command line as Hadoop Streaming does, which is not as a shell
// does: a space ends a word, and so does each quote that opens or closes one.
func Split(line string) []string {
	var words []string
	var quote rune
	start := 0
	for i, r := range line {
		switch {
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote != 0 && r == quote:
			quote = 0
		case quote != 0 || r != ' ':
			continue
		}
		if i > start {
			words = append(words, line[start:i])
		}
		start = i + 1
	}
	if start < len(line) {
		words = append(words, line[start:])
	}
	return words
}

// Find looks for the program words[0] in dir, where it will run, and then on PATH.
// The error names what would keep it from starting.
func Find(words []string, dir string) (*Command, error) {
	path, err := locate(words[0], dir)
	if err != nil {
		return nil, err
	}
	args := append([]string{path}, words[1:]...)
	if runtime.GOOS == "windows" {
		return &Command{args, dir}, nil
	}
	if _, err := exec.LookPath(path); err != nil {
		return nil, fmt.Errorf("%s is not executable: it needs its run bit (chmod +x %[1]s)", words[0])
	}
	if err := checkFirstLine(path); err != nil {
		return nil, fmt.Errorf("%s %w", words[0], err)
	}
	return &Command{args, dir}, nil
}

func locate(name, dir string) (string, error) {
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(dir, name)
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Abs(path)
	}
	if filepath.Base(name) != name {
		return "", fmt.Errorf("there is no file %s", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is %w", name, ErrNotFound)
	}
	return path, nil
}

// checkFirstLine explains the faults that the system reports as "no such file".
func checkFirstLine(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return nil // a program need not be readable
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	line, _, _ := bytes.Cut(head, []byte{'\n'})
	interpreter, isScript := strings.CutPrefix(string(line), "#!")
	words := strings.Fields(interpreter)
	switch {
	case bytes.HasPrefix(line, []byte("\uFEFF#!")):
		return errors.New("has a byte-order mark before its #! line: save it without one")
	case !isScript || len(words) == 0:
		return nil
	case strings.HasSuffix(interpreter, "\r"):
		return errors.New("has a #! line that ends in CRLF, as on Windows: save it with LF line ends")
	}
	if _, err := os.Stat(words[0]); err != nil && filepath.IsAbs(words[0]) {
		return fmt.Errorf("names %s in its #! line, which is not there", words[0])
	}
	return nil
}
