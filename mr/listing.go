package mr

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// File is one input file.
type File struct {
	Name  string // as it was given or found; "-" for standard input
	Index int    // among all the files, in input order
	Arg   int    // which of the inputs it is, or was found in
	Size  int64  // as stored, or -1 for a pipe
}

const (
	stdinName   = "-"
	unknownSize = -1
	maxDepth    = 100
	listedSize  = int(unsafe.Sizeof(listed{}))
)

// listing is the files of an input. It is packed, as there may be millions.
type listing struct {
	entries  []listed
	folders  []folder
	paths    []string // as they were given
	names    []byte
	prefixes int // bytes in those of the folders
	bytes    int64
	piped    bool
	decoders compress.Needs
	stdin    *io.SectionReader
}

type listed struct {
	size     int64
	name     uint32 // offset in names, ended by NUL
	folderID uint32
}

// givenByName as a listed's name makes its folderID an index of paths.
const givenByName = math.MaxUint32

// folder is what the files of one directory have in common.
type folder struct {
	prefix string
	arg    int
}

func (l *listing) base(e listed) []byte {
	name := l.names[e.name:]
	return name[:bytes.IndexByte(name, 0)]
}

func (l *listing) appendName(dst []byte, index int) []byte {
	e := l.entries[index]
	if e.name == givenByName {
		return append(dst, l.paths[e.folderID]...)
	}
	return append(append(dst, l.folders[e.folderID].prefix...), l.base(e)...)
}

func (l *listing) name(index int) string { return string(l.appendName(make([]byte, 0, 256), index)) }

func (l *listing) file(index int) File {
	e := l.entries[index]
	arg := int(e.folderID)
	if e.name != givenByName {
		arg = l.folders[arg].arg
	}
	return File{Name: l.name(index), Index: index, Arg: arg, Size: e.size}
}

func (l *listing) memory() int64 {
	return int64(cap(l.names) + cap(l.entries)*listedSize + cap(l.folders)*int(unsafe.Sizeof(folder{})) + l.prefixes)
}

// knownTotal is 0 if any of the input is a pipe.
func (l *listing) knownTotal() int64 {
	if l.piped {
		return 0
	}
	return l.bytes
}

// lister builds a listing, and refuses at once whatever cannot be read.
type lister struct {
	*listing
	run                        *run
	system                     FileSystem
	output, outputDir, rejects fs.FileInfo
	// unlisted is the memory of the files that are only counted, once the list
	// has outgrown its share.
	unlisted int64
}

func (r *run) list(paths []string) (*listing, error) {
	l := lister{listing: &listing{names: []byte{0}}, run: r}
	l.output, _ = os.Stat(r.cfg.Output)
	l.outputDir, _ = os.Stat(r.cfg.OutputDir)
	l.rejects, _ = os.Stat(r.cfg.Rejects)
	if len(paths) == 0 {
		paths = []string{stdinName}
	}
	l.paths, l.entries = paths, make([]listed, 0, len(paths))
	for arg, path := range paths {
		if err := l.addPath(arg, path); err != nil {
			return nil, err
		}
	}
	if l.unlisted > 0 {
		// While it is built, the list may have half of the memory, and grows in steps.
		return nil, &MemoryError{What: "the list of input files", Need: 2*r.cfg.Memory + 5*l.unlisted + l.decoders.Memory()}
	}
	l.names = bytes.Clone(l.names) // without its room to grow
	return l.listing, nil
}

func displayName(name string) string {
	if name == stdinName {
		return "standard input"
	}
	return name
}

func readError(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w", displayName(name), disk.Cause(err))
}

func (l *lister) addPath(arg int, path string) (err error) {
	if l.run.driver != nil && !strings.Contains(path, "://") {
		return configErrorf("the job reads %s, which is not on the cluster", path)
	}
	if path == stdinName {
		return l.addStdin(arg)
	}
	if l.system, err = l.run.fileSystem(path); err != nil {
		return err
	}
	info, err := l.system.Stat(l.run.ctx, path)
	if err != nil {
		return readError(path, err)
	}
	if info.IsDir() {
		return l.addDir(arg, path, []fs.FileInfo{info})
	}
	if err := l.check(path, info); err != nil {
		return err
	}
	return l.add(listed{sizeOf(info), givenByName, uint32(arg)}, path)
}

func (l *lister) addFolder(prefix string, arg int) uint32 {
	l.folders, l.prefixes = append(l.folders, folder{prefix, arg}), l.prefixes+len(prefix)
	return uint32(len(l.folders) - 1)
}

func sizeOf(info fs.FileInfo) int64 {
	if info.Mode().IsRegular() {
		return info.Size()
	}
	return unknownSize
}

// addStdin treats a redirected file like any other, so that it splits.
func (l *lister) addStdin(arg int) error {
	if l.run.cfg.Stdin == nil {
		return configErrorf("the input is standard input, but Stdin is not set")
	}
	size := int64(unknownSize)
	if f, ok := l.run.cfg.Stdin.(*os.File); ok && l.stdin == nil {
		if info, err := f.Stat(); err == nil && sizeOf(info) > 0 {
			if at, err := f.Seek(0, io.SeekCurrent); err == nil && at < info.Size() {
				size = info.Size() - at
				l.stdin = io.NewSectionReader(f, at, size)
				if _, err := f.Seek(info.Size(), io.SeekStart); err != nil {
					return readError(stdinName, err)
				}
			}
		}
	}
	return l.add(listed{size, givenByName, uint32(arg)}, stdinName)
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

func (l *lister) addDir(arg int, dir string, parents []fs.FileInfo) error {
	const isDir = -2
	prefix := dir
	if !os.IsPathSeparator(dir[len(dir)-1]) {
		prefix += "/"
	}
	id := l.addFolder(prefix, arg)
	var found []listed
	for info, err := range l.system.List(l.run.ctx, dir) {
		if err = cmp.Or(err, l.run.failure()); err != nil {
			return readError(dir, err)
		}
		name := info.Name()
		if isHidden(name) {
			if name[0] == '_' && !slices.Contains([]string{successMarker, "_temporary", "_logs", "_partition.lst"}, name) {
				l.run.warn(fmt.Sprintf("%s%s was skipped, as its name starts with _ (name it as an input to read it)", prefix, name))
			}
			continue
		}
		if info.Mode().IsRegular() && os.SameFile(info, l.output) {
			l.run.warn(prefix + name + " is the output, and is also read as input (if an earlier run wrote it, give -o a place outside " + dir + ")")
		}
		e := listed{size: sizeOf(info), name: uint32(len(l.names)), folderID: id}
		if info.IsDir() {
			e.size = isDir
		} else if err := l.check(prefix+name, info); err != nil {
			return err
		} else if l.unlisted > 0 || l.memory()+int64(cap(found)*listedSize) > l.run.cfg.Memory/2 {
			l.unlisted += int64(len(name) + 1 + listedSize)
			continue
		}
		l.names, found = append(append(l.names, name...), 0), append(found, e)
	}
	slices.SortFunc(found, func(a, b listed) int { return bytes.Compare(l.base(a), l.base(b)) })
	l.entries = slices.Grow(l.entries, len(found))
	for _, e := range found {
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
	info, err := l.system.Stat(l.run.ctx, path)
	switch {
	case err != nil:
		return readError(path, err)
	case os.SameFile(info, l.outputDir) || path == strings.TrimRight(l.run.cfg.OutputDir, "/"):
		return nil
	case slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		l.run.warn(path + " was skipped, as it links back to a directory that holds it")
		return nil
	case len(parents) > maxDepth:
		return readError(path, fmt.Errorf("directories are nested more than %d deep", maxDepth))
	}
	return l.addDir(arg, path, append(parents, info))
}

func (l *lister) check(path string, info fs.FileInfo) error {
	if info.Mode().IsRegular() && os.SameFile(info, l.rejects) {
		return configErrorf("%s is an input, and --rejects would replace it", path)
	}
	return nil
}

func (l *lister) add(e listed, path string) error {
	codec, err := compress.ForReading(path)
	if err != nil {
		return readError(path, err)
	}
	var start []byte
	if codec == compress.Zstd && e.size > 0 {
		if start, err = l.readStart(path); err != nil {
			return readError(path, err)
		}
	}
	l.decoders.Add(codec, start, l.run.cfg.Memory)
	l.entries = append(l.entries, e)
	l.bytes += max(e.size, 0)
	l.piped = l.piped || e.size == unknownSize
	return nil
}

func (l *lister) readStart(path string) ([]byte, error) {
	f, err := l.system.Open(l.run.ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	start := make([]byte, compress.HeaderSize)
	n, err := f.ReadAt(start, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return start[:n], err
}
