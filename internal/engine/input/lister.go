package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/files"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// lister builds a listing, and refuses at once whatever cannot be read.
type lister struct {
	*Listing
	*Reader
	system storage.FileSystem
	// unlisted is the memory of the files that are only counted, once the list
	// has outgrown its share.
	unlisted int64
	start    [compress.HeaderSize]byte
}

// List finds the files of paths, or standard input if there are none.
func (r *Reader) List(paths []string) (*Listing, error) {
	l := lister{Listing: &Listing{names: []byte{0}}, Reader: r}
	if len(paths) == 0 {
		paths = []string{stdinName}
	}
	l.paths, l.entries = paths, make([]listed, 0, len(paths))
	for arg, path := range paths {
		r.opts.Systems.Prefetch(r.control.Context(), arg, len(paths), func(i int) string { return paths[i] })
		if err := l.addPath(arg, path); err != nil {
			return nil, err
		}
	}
	l.names = bytes.Clone(l.names) // without its room to grow
	return l.Listing, l.checkFits()
}

// isFull counts a file instead, if the list and those found for it have outgrown their share.
func (l *lister) isFull(found []listed, name string) bool {
	if l.unlisted > 0 || l.Memory()+int64(cap(found)*listedSize) > l.opts.Memory/2 {
		l.unlisted += int64(len(name) + 1 + listedSize)
	}
	return l.unlisted > 0
}

func (l *lister) checkFits() error {
	if l.unlisted == 0 {
		return nil
	}
	// While it is built, the list may have half of the memory, and grows in steps.
	return &memory.Error{What: "the list of input files", Need: 2*l.opts.Memory + 5*l.unlisted + l.Decoders.Memory()}
}

// skips reports whether a name in a directory is hidden, and warns if the user may not expect that.
func (l *lister) skips(prefix, name string) bool {
	if strings.HasPrefix(name, "_") && !slices.Contains([]string{storage.SuccessMarker, "_temporary", "_logs", "_partition.lst", "_metadata", "_common_metadata"}, name) {
		l.control.Warn(fmt.Sprintf("%s%s was skipped, as its name starts with _ (name it as an input to read it)", prefix, name))
	}
	return storage.IsHidden(name)
}

func displayName(name string) string {
	if name == stdinName {
		return "standard input"
	}
	return name
}

func readError(name string, err error) error {
	if short, ok := errors.AsType[*memory.Error](err); ok {
		return short
	}
	return fmt.Errorf("cannot read %s: %w", displayName(name), disk.Cause(err))
}

func (l *lister) addPath(arg int, path string) (err error) {
	if l.opts.OnCluster && !strings.Contains(path, "://") {
		return control.ConfigErrorf("the job reads %s, which is not on the cluster", path)
	}
	if path == stdinName {
		return l.addStdin(arg)
	}
	if l.system, err = l.opts.Systems.For(path); err != nil {
		return err
	}
	info, err := l.system.Stat(l.control.Context(), path)
	if _, isURL := storage.Scheme(path); isURL && err != nil && strings.ContainsAny(path, "*?[") {
		return l.addRemoteMatches(arg, path)
	}
	if err != nil && l.expandsPatterns {
		if matches := expand(path); len(matches) > 0 {
			return l.addMatches(arg, matches)
		}
	}
	if err != nil {
		return readError(path, err)
	}
	return l.addFound(arg, path, info, listed{name: givenByName, folderID: uint32(arg)})
}

func (l *lister) addFound(arg int, path string, info fs.FileInfo, e listed) error {
	if info.IsDir() {
		return l.addDir(arg, path, []fs.FileInfo{info})
	}
	if _, err := l.check(path, info, ""); err != nil {
		return err
	}
	e.size = sizeOf(info)
	return l.add(e, path)
}

func (l *lister) addFolder(prefix string, arg int) uint32 {
	l.folders, l.prefixes = append(l.folders, folder{prefix, arg}), l.prefixes+len(prefix)
	return uint32(len(l.folders) - 1)
}

func sizeOf(info fs.FileInfo) int64 {
	if info.Mode().IsRegular() {
		return info.Size()
	}
	return UnknownSize
}

// addStdin treats a redirected file like any other, so that it splits.
func (l *lister) addStdin(arg int) error {
	if l.opts.Stdin == nil {
		return control.ConfigErrorf("the input is standard input, but Stdin is not set")
	}
	e := listed{size: UnknownSize, name: givenByName, folderID: uint32(arg)}
	if f, ok := l.opts.Stdin.(*os.File); ok && l.stdin == nil {
		if info, err := f.Stat(); err == nil {
			if _, err := l.check(displayName(stdinName), info, ""); err != nil {
				return err
			}
		}
		if err := l.claimStdin(f, &e); err != nil {
			return readError(stdinName, err)
		}
	}
	l.append(e)
	return nil
}

// claimStdin takes the rest of a regular file, and leaves anything else to be read as a pipe.
func (l *lister) claimStdin(f *os.File, e *listed) error {
	info, statErr := f.Stat()
	at, seekErr := f.Seek(0, io.SeekCurrent)
	if statErr != nil || seekErr != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // reading it will say what is wrong
	}
	size, stamped, err := stamp(f, info)
	if err != nil || at >= size {
		return err
	}
	e.size, e.packed = size-at, true // Unpack finds out whether it is
	l.stdin = io.NewSectionReader(&stampedFile{f, fileNumber(info), size, stamped}, at, e.size)
	_, err = f.Seek(size, io.SeekStart)
	return err
}

func (l *lister) addDir(arg int, dir string, parents []fs.FileInfo) error {
	prefix := dir
	if !os.IsPathSeparator(dir[len(dir)-1]) {
		prefix += "/"
	}
	id := l.addFolder(prefix, arg)
	var found []listed
	for info, err := range l.system.List(l.control.Context(), dir) {
		if err = cmp.Or(err, l.control.Err()); err != nil {
			return readError(dir, err)
		}
		name := info.Name()
		if l.skips(prefix, name) {
			continue
		}
		if skip, err := l.check(prefix+name, info, dir); err != nil {
			return err
		} else if skip {
			continue
		}
		e := listed{size: sizeOf(info), name: uint32(len(l.names)), folderID: id}
		if info.IsDir() {
			e.size = isDir
		} else if l.isFull(found, name) {
			continue
		}
		l.names, found = append(append(l.names, name...), 0), append(found, e)
	}
	slices.SortFunc(found, func(a, b listed) int { return bytes.Compare(l.base(a), l.base(b)) })
	l.entries = slices.Grow(l.entries, len(found))
	for i, e := range found {
		l.prefetchFound(prefix, found, i)
		var err error
		if path := prefix + string(l.base(e)); e.size == isDir {
			err = l.addSubdir(arg, path, parents)
		} else {
			err = l.add(e, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) addSubdir(arg int, path string, parents []fs.FileInfo) error {
	info, err := l.system.Stat(l.control.Context(), path)
	switch {
	case err != nil:
		return readError(path, err)
	case slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		l.control.Warn(path + " was skipped, as it links back to a directory that holds it")
		return nil
	case len(parents) > maxDepth:
		return readError(path, fmt.Errorf("directories are nested more than %d deep", maxDepth))
	}
	return l.addDir(arg, path, append(parents, info))
}

// check holds an input against the outputs. dir is where it was found, or "" if it was named.
func (l *lister) check(name string, info fs.FileInfo, dir string) (skip bool, err error) {
	skip, warning, err := l.opts.Outputs.Check(files.Input{Name: name, Info: info, In: dir})
	if warning != "" {
		l.control.Warn(warning)
	}
	return skip, err
}

func (l *lister) add(e listed, path string) error {
	if e.size != UnknownSize {
		start, err := l.inspect(&e, path)
		if err != nil {
			return readError(path, err)
		}
		codec, err := l.detect(path, start)
		if err != nil {
			return readError(path, err)
		}
		l.Decoders.Add(codec, start, l.opts.Memory)
		e.setCodec(codec)
	}
	l.append(e)
	return nil
}

func (e *listed) setCodec(codec compress.Codec) {
	e.parquet = codec == compress.Parquet
	e.packed = codec != compress.None && !e.parquet
}

func (l *Listing) append(e listed) {
	l.entries = append(l.entries, e)
	l.bytes += max(e.size, 0)
	if e.size == UnknownSize {
		l.piped++
	}
}

// inspect stamps a regular file, and returns its first bytes.
func (l *lister) inspect(e *listed, path string) ([]byte, error) {
	f, err := l.system.Open(l.control.Context(), path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := l.describe(l.system, path, f)
	if err != nil {
		return nil, err
	}
	n, _, readErr := fill(&section{f, 0, info.Size()}, l.start[:])
	var contents io.ReaderAt = f
	if int64(n) == info.Size() {
		contents = bytes.NewReader(l.start[:n])
	}
	if e.size, e.stamp, err = stamp(contents, info); err != nil || e.size == 0 {
		return nil, err
	}
	return l.start[:n], cmp.Or(readErr, l.control.Err())
}
