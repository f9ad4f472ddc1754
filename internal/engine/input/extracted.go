package input

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// extracted is the nameless temporary file that holds the files of archives, end to end.
type extracted struct {
	control *control.Control
	dir     string
	file    *disk.File
	buffer  *bufio.Writer
	size    int64
	offsets []int64
}

// store copies a file to the temporary one, and makes e stand for the copy.
func (u *unpacker) store(e *listed, content io.Reader) error {
	x := &u.extracted
	if x.file == nil {
		x.control, x.dir = u.control, cmp.Or(u.opts.TempDir, os.TempDir())
		file, err := disk.Temp(u.control.Context(), x.dir)
		if err != nil {
			return x.describe(err)
		}
		u.control.OnShutDown(func() { file.Close() })
		x.file, x.buffer = file, bufio.NewWriterSize(x, 64<<10)
	}
	size, err := x.buffer.ReadFrom(content)
	e.size, e.stamp, e.extracted = size, Stamp(len(x.offsets)), true
	x.offsets, x.size = append(x.offsets, x.size), x.size+size
	return err
}

func (x *extracted) Write(p []byte) (int, error) {
	n, err := x.file.Write(p)
	return n, cmp.Or(x.control.Err(), x.describe(err))
}

func (x *extracted) flush() error { return x.buffer.Flush() }

func (x *extracted) open(e listed) io.ReaderAt {
	return io.NewSectionReader(x.file, x.offsets[e.stamp], e.size)
}

func (x *extracted) describe(err error) error {
	switch {
	case err == nil:
		return nil
	case disk.IsFull(err):
		return fmt.Errorf("temporary directory %s is full: %w (archives are unpacked there; choose another with -T)", x.dir, err)
	}
	return fmt.Errorf("temporary directory %s: %w (archives are unpacked there; choose another with -T)", x.dir, err)
}
