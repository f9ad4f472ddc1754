package dfs

import (
	"errors"
	"io/fs"
	"iter"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"google.golang.org/protobuf/proto"

	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/storage/dfs/ipc"
)

// flushedSize returns what can be read of a file. While that is open, the namenode's length may be a block behind.
func (p Path) flushedSize() (int64, error) {
	request := ipc.Message{}.AddText(requestPath, p.place).AddUint(locateOffset, 0).AddUint(locateLength, 1)
	response, err := p.cluster.namenode.call("getBlockLocations", request)
	file := response.Get(responseValue)
	last := growingBlock(file)
	if last == nil {
		return int64(file.Uint(fileLength)), p.fail("open", err)
	}
	size, _, err := p.cluster.datanodes.flushedSize(last)
	return int64(last.Uint(blockOffset)) + size, p.fail("open", err)
}

// StatFlushed is Stat for a file that is to be read: its size is what [Path.Open] would find.
func (p Path) StatFlushed() (fs.FileInfo, error) {
	info, err := p.Stat()
	if err != nil || info.IsDir() {
		return info, err
	}
	return p.measure(status(info))
}

func (p Path) measure(status *hdfs.FileStatus) (fs.FileInfo, error) {
	size, err := p.flushedSize()
	if err == nil {
		status.Length = new(uint64(size))
	} else if !errors.Is(err, fs.ErrPermission) && status.GetEcPolicy() == nil { // Open refuses these
		return nil, err
	}
	return fileInfo{p.Base(), status}, nil
}

// EntriesFlushed is Entries with the sizes of StatFlushed, but for the hidden files that no job reads.
func (p Path) EntriesFlushed() iter.Seq2[fs.FileInfo, error] {
	return func(yield func(fs.FileInfo, error) bool) {
		for after, more := "", true; more; {
			// Only with the blocks' locations does a listing say which files are open.
			request := ipc.Message{}.AddText(requestPath, p.place).AddText(listAfter, after).AddUint(listLocations, 1)
			response, err := p.cluster.namenode.call("getListing", request)
			page := response.Get(responseValue)
			if err == nil && page == nil {
				err = fs.ErrNotExist
			}
			if err != nil {
				yield(nil, p.fail("list", err))
				return
			}
			for entry := range page.All(listingEntries) {
				info, err := p.describe(entry)
				if !yield(info, err) || err != nil {
					return
				}
				after = info.Name()
			}
			more = page.Uint(listingRemaining) > 0
		}
	}
}

func (p Path) describe(entry ipc.Message) (fs.FileInfo, error) {
	status := new(hdfs.FileStatus)
	if err := proto.Unmarshal(entry.Without(statusLocations), status); err != nil {
		return nil, p.fail("list", err)
	}
	name := string(status.GetPath())
	if entry.Get(statusLocations).Uint(fileIsOpen) != 0 && !storage.IsHidden(name) {
		return p.Join(name).measure(status)
	}
	return fileInfo{name, status}, nil
}

// fileInfo stands in for the library's, which only the library can make.
type fileInfo struct {
	name   string
	status *hdfs.FileStatus
}

func (f fileInfo) Name() string       { return f.name }
func (f fileInfo) Size() int64        { return int64(f.status.GetLength()) }
func (f fileInfo) ModTime() time.Time { return time.UnixMilli(int64(f.status.GetModificationTime())) }
func (f fileInfo) IsDir() bool        { return f.Mode().IsDir() }
func (f fileInfo) Sys() any           { return f.status }

func (f fileInfo) Mode() fs.FileMode {
	const directory, symlink = 1, 3
	mode := fs.FileMode(f.status.GetPermission().GetPerm()).Perm()
	switch f.status.GetFileType() { //nolint:exhaustive // a regular file has no bit
	case directory:
		mode |= fs.ModeDir
	case symlink:
		mode |= fs.ModeSymlink
	}
	return mode
}
