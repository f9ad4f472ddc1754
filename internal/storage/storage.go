// Package storage is where a run's files are kept. A [FileSystem] reads inputs, and
// writes outputs that appear whole or not at all. [Systems] chooses one by a path's
// scheme, and the machine's own for a path that has none.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"strings"
)

// FileSystem and its types are as package mr describes them to users.
type FileSystem interface {
	Stat(ctx context.Context, path string) (fs.FileInfo, error)
	List(ctx context.Context, dir string) iter.Seq2[fs.FileInfo, error]
	Open(ctx context.Context, path string) (ReadFile, error)
	CreateFile(ctx context.Context, path string, opts CreateOptions) (PendingFile, error)
	CreateDir(ctx context.Context, path string, opts CreateOptions) (PendingDir, error)
}

// ReadFile is an open input. A regular file is read only with ReadAt, by
// several goroutines at once; anything else only with Read.
type ReadFile interface {
	io.ReadCloser
	io.ReaderAt
}

// CreateOptions say how an output is committed.
type CreateOptions struct {
	Overwrite bool // replace what is there
	Sync      bool // reach stable storage before it appears
}

// PendingFile is a file that appears whole or not at all.
type PendingFile interface {
	io.Writer
	Commit() error
	Abort()
}

// PendingDir is a directory that appears whole or not at all.
type PendingDir interface {
	Create(name string) (io.WriteCloser, error)
	Commit() error
	Abort()
}

// SuccessMarker is the empty file that says that a directory is whole.
const SuccessMarker = "_SUCCESS"

// NullFolder is the value of a key=value folder that stands for NULL, as in Hive.
const NullFolder = "__HIVE_DEFAULT_PARTITION__"

// IsOutputName reports whether a name is one that a job, here or under Hadoop,
// leaves in its output directory.
func IsOutputName(name string) bool {
	if checked, ok := strings.CutSuffix(name, ".crc"); ok {
		name = strings.TrimPrefix(checked, ".")
	}
	number, ok := strings.CutPrefix(name, "part-")
	number = strings.TrimPrefix(strings.TrimPrefix(number, "r-"), "m-")
	number, _, _ = strings.Cut(number, ".")
	return name == SuccessMarker || ok && len(number) >= 5 && strings.Trim(number, "0123456789") == ""
}

// IsHidden reports whether a name in a directory is left out of the input.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// Scheme is what stands before "://" in a path, if it is a URL.
func Scheme(path string) (scheme string, isURL bool) {
	scheme, _, found := strings.Cut(path, "://")
	return scheme, found && !strings.ContainsAny(scheme, `/\`)
}

// CheckNoKeys refuses a text that holds s3://KEY:SECRET@BUCKET, and does not repeat it.
// Paths are shown in messages and reports. No bucket's name has a colon.
func CheckNoKeys(text string) error {
	for _, url := range strings.Split(text, "s3://")[1:] {
		if at := strings.IndexAny(url, ":/ '\""); at >= 0 && url[at] == ':' && strings.Contains(url[at:], "@") {
			return errors.New("an s3:// path must not hold keys; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE")
		}
	}
	return nil
}

// Systems are file systems by their schemes.
type Systems map[string]FileSystem

// For returns the file system that serves a path.
func (s Systems) For(path string) (FileSystem, error) {
	scheme, isURL := Scheme(path)
	if !isURL {
		return localFS{}, nil
	}
	if err := CheckNoKeys(path); err != nil {
		return nil, err
	}
	if system := s[scheme]; system != nil {
		return system, nil
	}
	return nil, fmt.Errorf("%s: this program has no file system for %s://", path, scheme)
}

// CheckReplaceable refuses a directory that holds anything but what one run writes:
// part files and, beside its marker, folders of them, which may be nested if they
// are named key=value. A folder with a marker of its own is another run's. list yields the entries of the directory, or of a folder in it.
func CheckReplaceable(list func(folder string) iter.Seq2[fs.FileInfo, error]) error {
	refuse := func(name string) error {
		return fmt.Errorf("it holds %q, and --overwrite replaces only a directory of part files", name)
	}
	var folders []string
	marked := false
	for entry, err := range list("") {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			folders = append(folders, entry.Name())
		case !IsOutputName(entry.Name()):
			return refuse(entry.Name())
		}
		marked = marked || entry.Name() == SuccessMarker
	}
	for len(folders) > 0 {
		folder := folders[len(folders)-1]
		folders = folders[:len(folders)-1]
		if !marked {
			return refuse(folder)
		}
		for entry, err := range list(folder) {
			if err != nil {
				return err
			}
			if name := entry.Name(); entry.IsDir() && strings.Contains(folder, "=") && strings.Contains(name, "=") {
				folders = append(folders, folder+"/"+name)
			} else if entry.IsDir() || !IsOutputName(name) || name == SuccessMarker {
				return refuse(folder + "/" + name)
			}
		}
	}
	return nil
}
