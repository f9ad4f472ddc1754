package sort

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/mrbatch/mrbatch/jobs/internal/flagfile"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

const (
	// listBlock is how much of a list is kept in one string, and so the longest name.
	listBlock = 64 << 10
	// longestList bounds how far a list that does not fit is read to tell its size.
	longestList = 1 << 30
	// perName is a name's string header. The engine's own entry takes as much again.
	perName = 16
)

// A fileList is what --files0-from reads: names that end in NUL.
type fileList struct {
	path   string
	blocks []string // of whole names, each with its NUL
	count  int64
	text   int64 // bytes
}

// memory is what the names hold of the heap. The allocator rounds a block up by an eighth at most.
func (l *fileList) memory() int64 { return l.text + l.text/8 + l.count*perName }

// fits reports whether the list takes at most half of the engine's memory, as a directory's may.
func (l *fileList) fits(memory int64) bool { return l.need() <= memory }

func (l *fileList) need() int64 { return 2 * (l.memory() + l.count*perName) }

// load makes the names the inputs of the run.
func (l *fileList) load(cfg *mr.Config, onCluster bool) error {
	switch {
	case l.path == "":
		return tool.Usagef("--files0-from needs a file, or - for standard input")
	case len(cfg.Inputs) > 0:
		return tool.Usagef("--files0-from names all the inputs, so %q cannot be given too", cfg.Inputs[0])
	case onCluster:
		return tool.Usagef("a cluster's tasks cannot read the list of --files0-from: name the files, or their directory")
	}
	var err error
	if read := func(source io.Reader) error { return l.read(source, cfg.Memory) }; l.path == "-" {
		err = read(cfg.Stdin)
	} else {
		err = flagfile.Read(context.Background(), cfg, "--files0-from", l.path, read)
	}
	if err != nil {
		return err
	}
	if l.count == 0 {
		return l.errorf("the list is empty")
	}
	if !l.fits(cfg.Memory) {
		return &mr.MemoryError{What: "the list of input files", Need: l.need()}
	}
	cfg.Inputs = make([]string, 0, l.count)
	for _, block := range l.blocks {
		for name := range strings.SplitSeq(block[:len(block)-1], "\x00") {
			cfg.Inputs = append(cfg.Inputs, name)
		}
	}
	if l.count == 1 && strings.Contains(cfg.Inputs[0], "\n") && !exists(cfg.Inputs[0]) {
		return l.errorf("%s", endInNUL)
	}
	return nil
}

const endInNUL = "each name must end in NUL, as from find -print0, not in a line break"

// read keeps the names while they fit in memory, and after that only counts them.
func (l *fileList) read(source io.Reader, memory int64) error {
	reader := bufio.NewReaderSize(source, listBlock)
	block := make([]byte, 0, listBlock)
	keep := func() {
		if len(block) > 0 && l.fits(memory) {
			l.blocks = append(l.blocks, string(block))
		}
		block = block[:0]
	}
	for {
		name, err := reader.ReadSlice(0)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return l.errorf("name %d is longer than any path; %s", l.count+1, endInNUL)
		case err != nil && !errors.Is(err, io.EOF):
			return flagfile.Error("--files0-from", l.path, err)
		case len(name) == 0:
			keep()
			return nil
		}
		name = bytes.TrimSuffix(name, []byte{0})
		if len(block)+len(name) >= listBlock {
			keep()
		}
		block = append(append(block, name...), 0)
		l.count++
		l.text += int64(len(name) + 1)
		switch {
		case len(name) == 0:
			return l.errorf("name %d is empty", l.count)
		case l.path == "-" && string(name) == "-":
			return l.errorf("name %d is -, but standard input holds the list", l.count)
		case l.memory() > longestList:
			return l.errorf("the list takes more than 1 GiB; name the files' directories instead")
		case err != nil: // the last name needs no NUL
			keep()
			return nil
		}
	}
}

func (l *fileList) errorf(format string, args ...any) error {
	return tool.Usagef("--files0-from %s: "+format, append([]any{l.path}, args...)...)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
