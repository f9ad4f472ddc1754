package input

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// A Stamp tells the file that was listed from one that has taken its place. It is a hash
// of the file's number and of its last listed bytes, which appending leaves as they are.
// The number alone would not do: it outlasts a truncation, and is reused after a deletion.
type Stamp uint32

const (
	// generated stands for a file that is shorter than it claims, as those in /sys are.
	generated Stamp = 1

	tailSize = 1 << 10
)

var (
	errShrank   = errors.New("it became shorter while it was being read, as in a log rotation")
	errGone     = errors.New("it was moved or deleted after the run began, as in a log rotation")
	errReplaced = errors.New("it was replaced or rewritten after the run began, as in a log rotation")

	tails = sync.Pool{New: func() any { return new([tailSize]byte) }}
)

func stampOf(file io.ReaderAt, number uint64, size int64) (Stamp, error) {
	buf := tails.Get().(*[tailSize]byte)
	defer tails.Put(buf)
	tail := section{file, max(size-tailSize, 0), size}
	n, err := tail.Read(buf[:])
	return stampOfTail(number, buf[:n]), err
}

func stampOfTail(number uint64, tail []byte) Stamp {
	var hash xxhash.Digest
	hash.ResetWithSeed(number)
	_, _ = hash.Write(tail)
	return Stamp(hash.Sum64())
}

// fileNumber is an inode's number or HDFS's file ID, or else 0.
func fileNumber(info fs.FileInfo) uint64 {
	if status, ok := info.Sys().(interface{ GetFileId() uint64 }); ok {
		return status.GetFileId()
	}
	return disk.Inode(info)
}

// localFile is an open file that can describe itself, whatever has become of its name.
type localFile interface {
	io.ReaderAt
	Stat() (fs.FileInfo, error)
}

// describe returns what is known now of an open file.
func (r *Reader) describe(system storage.FileSystem, name string, file io.ReaderAt) (fs.FileInfo, error) {
	if local, ok := file.(localFile); ok {
		return local.Stat()
	}
	return system.Stat(r.control.Context(), name)
}

// stamp returns the size and the stamp of a regular file that is being listed.
func stamp(file io.ReaderAt, info fs.FileInfo) (size int64, s Stamp, err error) {
	if info.Size() == 0 {
		return 0, 0, nil
	}
	s, err = stampOf(file, fileNumber(info), info.Size())
	if local, ok := file.(localFile); ok && errors.Is(err, errShrank) {
		now, statErr := local.Stat()
		if statErr == nil && now.Size() == info.Size() && now.ModTime().Equal(info.ModTime()) {
			return 0, generated, nil
		}
	}
	return info.Size(), s, err
}

// stampedFile fails a read unless the file is still the listed one after it.
type stampedFile struct {
	file   io.ReaderAt
	number uint64
	size   int64
	stamp  Stamp
}

func (f *stampedFile) check() error {
	now, err := stampOf(f.file, f.number, f.size)
	return cmp.Or(err, f.compare(now))
}

func (f *stampedFile) compare(now Stamp) error {
	if now != f.stamp {
		return errReplaced
	}
	return nil
}

func (f *stampedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	var changed error
	if tail := max(f.size-tailSize, 0); offset <= tail && offset+int64(n) >= f.size {
		changed = f.compare(stampOfTail(f.number, p[tail-offset:f.size-offset]))
	} else {
		changed = f.check()
	}
	if changed != nil {
		return 0, changed
	}
	return n, err
}

// verify returns a reader of the listed bytes of a file that has just been opened. A file on
// another system is checked only now: a request after each read would cost too much.
func (r *Reader) verify(system storage.FileSystem, name string, file io.ReaderAt, e listed) (io.ReaderAt, error) {
	info, err := r.describe(system, name, file)
	if err != nil {
		return nil, err
	}
	stamped := &stampedFile{file, fileNumber(info), e.size, e.stamp}
	if _, ok := file.(localFile); ok {
		return stamped, nil
	}
	return file, stamped.check()
}
