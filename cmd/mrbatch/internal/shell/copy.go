package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/storage/s3"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// A tree lists what one copy holds, parents first. Its first item is the source itself, with the name "".
type tree []item

type item struct {
	name  string // below the source, with slashes
	isDir bool
	size  int64 // -1 if unknown
}

// A transfer copies the files of one tree, and shows how far it has come.
type transfer struct {
	*session
	label       string
	done, total int64
	buffer      []byte
}

func (s *session) newTransfer(label string, items tree) *transfer {
	t := &transfer{session: s, label: label, buffer: make([]byte, 256<<10)}
	for _, it := range items {
		t.total += it.size
	}
	return t
}

func (t *transfer) copy(to io.Writer, from io.Reader) error {
	for t.ctx.Err() == nil {
		n, readErr := from.Read(t.buffer)
		if _, err := to.Write(t.buffer[:n]); err != nil {
			return err
		}
		t.done += int64(n)
		t.Progress(t.label, t.done, t.total)
		if readErr == io.EOF {
			return nil
		} else if readErr != nil {
			return readErr
		}
	}
	return context.Cause(t.ctx)
}

func (t *transfer) download(to io.Writer, from place) error {
	file, err := from.open()
	if err != nil {
		return err
	}
	defer file.Close()
	return t.copy(to, file)
}

// checkTarget refuses what exists, unless force lets a file replace a file.
func checkTarget(target string, existing fs.FileInfo, source tree, force bool) error {
	switch {
	case existing == nil:
		return nil
	case !existing.Mode().IsRegular() || source[0].isDir:
		return fmt.Errorf("%s exists; remove it first", target)
	case !force:
		return fmt.Errorf("%s exists; -f replaces it", target)
	}
	return nil
}

func defineCat(flags *pflag.FlagSet) tool.Action {
	return action(flags, 1, func(s *session, args []string) error {
		paths, err := s.expand(args...)
		if err != nil {
			return err
		}
		t := s.newTransfer("", nil)
		s.Progress = func(string, int64, int64) {} // it would mix with the text
		for _, path := range paths {
			if err := t.download(s.Stdout, path); err != nil {
				return err
			}
		}
		return nil
	})
}

func definePut(flags *pflag.FlagSet) tool.Action {
	force := flags.BoolP("force", "f", false, "replace a file that exists")
	return action(flags, 2, func(s *session, args []string) error {
		sources := args[:len(args)-1]
		trees := make([]tree, len(sources))
		for i, source := range sources {
			var err error
			if trees[i], err = localTree(source); err != nil {
				return err
			}
		}
		placeOf, err := s.remoteTarget(args[len(args)-1], len(sources))
		if err != nil {
			return err
		}
		for i, source := range sources {
			absolute, err := filepath.Abs(source) // gives "." a name
			if err != nil {
				return err
			}
			name := filepath.Base(absolute)
			if source == "-" {
				name = "" // so that a directory is refused as the target
			}
			if err := s.put(source, trees[i], placeOf(name), *force); err != nil {
				return err
			}
		}
		return nil
	})
}

// checkLocal explains what the system would report as a missing directory named "s3:".
func checkLocal(path string) error {
	if strings.HasPrefix(path, s3.Scheme) {
		return fmt.Errorf("%s is not local; put copies from this machine, and get copies to it", path)
	}
	return nil
}

func localTree(source string) (tree, error) {
	if source == "-" {
		return tree{{size: -1}}, nil
	}
	switch info, err := os.Stat(source); {
	case err != nil:
		return nil, cmp.Or(checkLocal(source), err)
	case info.Mode().IsRegular():
		return tree{{size: info.Size()}}, nil
	case !info.IsDir():
		return tree{{size: -1}}, nil
	}
	items := tree{{isDir: true}}
	err := fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(source, name)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, disk.Cause(err))
		case name == ".":
			return nil
		case entry.IsDir():
			items = append(items, item{name: name, isDir: true})
			return nil
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is neither a file, a link to one, nor a directory", path)
		}
		items = append(items, item{name: name, size: info.Size()})
		return nil
	})
	return items, err
}

func (s *session) put(source string, items tree, target place, force bool) error {
	existing, err := target.Stat()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := checkTarget(target.String(), existing, items, force); err != nil {
		return err
	}
	staging, err := target.stage(items[0].isDir, existing != nil)
	if err != nil {
		return err
	}
	defer staging.Abort()
	defer context.AfterFunc(s.ctx, staging.Abort)() // a read of stdin cannot be interrupted
	t := s.newTransfer("put "+target.Base(), items)
	for _, it := range items {
		if it.isDir {
			err = staging.mkdir(it.name)
		} else {
			err = t.upload(staging, it.name, filepath.Join(source, it.name))
		}
		if err != nil {
			return err
		}
	}
	return staging.Commit()
}

func (t *transfer) upload(to staging, name, source string) error {
	from := t.Stdin
	if source != "-" {
		file, err := os.Open(source)
		if err != nil {
			return err
		}
		defer file.Close()
		from = file
	}
	return to.write(name, func(out io.Writer) error { return t.copy(out, from) })
}

func defineGet(flags *pflag.FlagSet) tool.Action {
	force := flags.BoolP("force", "f", false, "replace a file that exists")
	return action(flags, 2, func(s *session, args []string) error {
		sources, err := s.expand(args[:len(args)-1]...)
		if err != nil {
			return err
		}
		last := args[len(args)-1]
		if err := checkLocal(last); err != nil {
			return err
		}
		info, err := os.Stat(last)
		into, err := goesInto(last, len(sources), info, err)
		if err != nil {
			return err
		}
		for _, source := range sources {
			target := last
			if into {
				if _, err := filepath.Localize(source.Base()); err != nil && !source.isRoot() {
					return unusableName(source)
				}
				target = filepath.Join(last, source.Base())
			}
			items, err := s.remoteTree(source)
			if err == nil {
				err = s.get(source, items, target, *force)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func unusableName(path place) error {
	return fmt.Errorf("%q: the name cannot be used on this system", path)
}

func (s *session) remoteTree(source place) (tree, error) {
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	items := tree{{isDir: info.IsDir(), size: info.Size()}}
	if !info.IsDir() {
		return items, nil
	}
	err = s.each(source, true, func(path place, info fs.FileInfo) error {
		name := strings.TrimPrefix(strings.TrimPrefix(path.String(), source.String()), "/")
		// A key with .. in it, or on Windows a backslash, could lead out of the target.
		if _, err := filepath.Localize(name); err != nil {
			return unusableName(path)
		}
		items = append(items, item{name, info.IsDir(), info.Size()})
		return nil
	})
	return items, err
}

func (s *session) get(source place, items tree, target string, force bool) error {
	onTarget := func(err error) error {
		if _, isRemote := errors.AsType[*fs.PathError](err); err == nil || isRemote {
			return err
		}
		return fmt.Errorf("%s: %w", target, err) // package disk gives bare causes
	}
	existing, err := os.Lstat(target)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := checkTarget(target, existing, items, force); err != nil {
		return err
	}
	staging, err := disk.Stage(s.ctx, target)
	if err != nil {
		return onTarget(err)
	}
	defer staging.Remove()
	t := s.newTransfer("get "+source.Base(), items)
	for _, it := range items {
		if it.isDir {
			err = staging.Mkdir(it.name)
		} else {
			err = t.save(staging, it.name, source.join(it.name), existing != nil)
		}
		if errors.Is(err, fs.ErrExist) { // as for an object and a folder of one name
			return fmt.Errorf("%s: something else in the copy has the same name; get it on its own", source.join(it.name))
		} else if err != nil {
			return onTarget(err)
		}
	}
	if existing != nil {
		if err := staging.Inherit(existing); err != nil {
			return onTarget(err)
		}
	}
	return onTarget(staging.Publish(existing, existing != nil))
}

func (t *transfer) save(staging *disk.Staging, name string, from place, sync bool) error {
	file, err := staging.Create(name)
	if err != nil {
		return err
	}
	if err := t.download(file, from); err != nil {
		return err
	}
	return staging.Finish(file, sync)
}
