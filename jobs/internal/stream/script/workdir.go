package script

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// A TempDir makes directories that are removed even if this program is killed.
// The zero value makes them in the system's temporary directory.
type TempDir struct {
	Parent  string
	root    string
	unwatch func()
}

// Mkdir makes a directory, and returns its absolute path.
func (t *TempDir) Mkdir(name string) (path string, err error) {
	if t.root == "" {
		if path, err = os.MkdirTemp(t.Parent, "mrbatch-stream-"); err != nil {
			return "", fmt.Errorf("cannot make a temporary directory (-T chooses where): %w", err)
		}
		if t.root, err = filepath.Abs(path); err != nil {
			return "", errors.Join(err, os.Remove(path))
		}
		if t.unwatch, err = removeOnDeath(t.root); err != nil {
			return "", err
		}
	}
	path = filepath.Join(t.root, name)
	return path, os.Mkdir(path, 0o700)
}

// Remove deletes all that was made.
func (t *TempDir) Remove() {
	if t.root != "" {
		_ = os.RemoveAll(t.root)
	}
	if t.unwatch != nil {
		t.unwatch()
	}
}

// WorkDir returns a directory for scripts to run in. It shows what the current
// one holds, and each of files (name to path) by its name. Those whose names are
// among programs are executable, as under Hadoop. Where all that is already true
// of the current directory, it returns "" for that; otherwise it makes one of links.
func (t *TempDir) WorkDir(files map[string]string, programs map[string]bool) (string, error) {
	ready := true
	lacksRunBit := map[string]bool{}
	for name, path := range files {
		file, err := os.Stat(path)
		if err != nil {
			return "", fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
		}
		if programs[name] && file.Mode().IsRegular() {
			_, err := exec.LookPath(filepath.Dir(path) + string(filepath.Separator) + filepath.Base(path))
			lacksRunBit[name] = err != nil
		}
		here, err := os.Stat(name)
		ready = ready && err == nil && os.SameFile(file, here) && !lacksRunBit[name]
	}
	if ready {
		return "", nil
	}
	dir, err := t.Mkdir("work")
	if err != nil {
		return "", err
	}
	for name, path := range files {
		place := link
		if lacksRunBit[name] {
			place = copyExecutable
		}
		if err := place(path, filepath.Join(dir, name)); err != nil {
			return "", err
		}
	}
	entries, _ := os.ReadDir(".") // the job's own files are enough if it cannot be listed
	for _, entry := range entries {
		if err := link(entry.Name(), filepath.Join(dir, entry.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return dir, nil
}

func link(from, to string) error {
	target, err := filepath.Abs(from)
	if err != nil {
		return err
	}
	return os.Symlink(target, to)
}

func copyExecutable(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
