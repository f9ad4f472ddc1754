package input

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/compress/inflate"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
)

// extractTar stores the files of a tar archive, or of several that were joined. It reads
// to the very end, where a decompressor checks its sum.
func (u *unpacker) extractTar(name string, data io.Reader) (members []listed, err error) {
	buffered := bufio.NewReaderSize(data, 64<<10)
	for {
		if err := skipZeros(buffered); errors.Is(err, io.EOF) {
			return members, nil
		} else if err != nil {
			return nil, err
		}
		for archive := tar.NewReader(buffered); ; {
			header, err := archive.Next()
			if errors.Is(err, io.EOF) {
				break
			}
			if err == nil && header.Typeflag != tar.TypeXGlobalHeader {
				mode := header.FileInfo().Mode()
				if header.Typeflag == tar.TypeLink {
					mode |= fs.ModeSymlink
				}
				members, err = u.extract(members, name, header.Name, mode, func() (io.ReadCloser, error) { return io.NopCloser(archive), nil })
			}
			if errors.Is(err, io.ErrUnexpectedEOF) {
				return nil, errors.New("the tar archive ends early; the file is cut short")
			} else if err != nil {
				return nil, err
			}
		}
	}
}

// skipZeros moves to the next byte that is not zero, or returns io.EOF.
func skipZeros(file *bufio.Reader) error {
	for {
		if _, err := file.Peek(1); err != nil {
			return err
		}
		next, _ := file.Peek(file.Buffered())
		rest := bytes.TrimLeft(next, "\x00")
		_, _ = file.Discard(len(next) - len(rest)) // they are buffered
		if len(rest) > 0 {
			return nil
		}
	}
}

// extractZip stores the files of a zip archive.
func (u *unpacker) extractZip(name string, data io.ReaderAt, size int64) (members []listed, err error) {
	index := &zipIndex{file: data, size: size, room: u.opts.Memory/2 - u.Memory()}
	archive, err := zip.NewReader(index, size)
	switch {
	case index.need > index.room:
		return nil, &memory.Error{What: "the list of input files", Need: 2*(index.need+u.Memory()) + u.opts.Memory}
	case errors.Is(err, zip.ErrFormat):
		return nil, errors.New("it is not a whole zip archive; the file is cut short or damaged")
	case err != nil:
		return nil, err
	case slices.ContainsFunc(archive.File, marksDocument):
		return nil, compress.ErrSpreadsheet
	}
	index.read = true
	inflater := &inflate.Reader{Format: inflate.Raw}
	archive.RegisterDecompressor(zip.Deflate, func(member io.Reader) io.ReadCloser {
		_ = inflater.Reset(member) // there is no header to refuse
		return io.NopCloser(inflater)
	})
	for _, file := range archive.File {
		members, err = u.extract(members, name, strings.ReplaceAll(file.Name, `\`, "/"), file.Mode(), func() (io.ReadCloser, error) {
			const encrypted = 1
			if file.Flags&encrypted != 0 {
				return nil, errors.New("it is encrypted; unpack the archive first")
			} else if file.Method != zip.Store && file.Method != zip.Deflate {
				return nil, fmt.Errorf("zip's compression method %d is not supported; unpack the archive first", file.Method)
			}
			return file.Open()
		})
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

// marksDocument reports whether a member is one that Office Open XML or OpenDocument requires.
func marksDocument(file *zip.File) bool {
	return file.Name == "[Content_Types].xml" || file.Name == "META-INF/manifest.xml"
}

// zipIndex stops the reading of an archive's index if that would not fit. The index
// is at the end, so the offset of a read tells how large it is.
type zipIndex struct {
	file             io.ReaderAt
	size, room, need int64
	read             bool
}

func (z *zipIndex) ReadAt(p []byte, offset int64) (int, error) {
	const heapPerByte = 8 // an entry of 50 bytes becomes structures of 300
	if !z.read {
		z.need = max(z.need, heapPerByte*(z.size-offset))
	}
	if z.need > z.room {
		return 0, io.ErrShortBuffer
	}
	return z.file.ReadAt(p, offset)
}

// extract stores a member and appends it to members, unless a directory would leave it out.
func (u *unpacker) extract(members []listed, archive, name string, mode fs.FileMode, open func() (io.ReadCloser, error)) ([]listed, error) {
	name = path.Clean("/" + name)[1:]
	prefix := archive + "/"
	for part := range strings.SplitSeq(name, "/") {
		if part == "__MACOSX" || u.skips(prefix, part) {
			return members, nil
		}
		prefix += part + "/"
	}
	switch {
	case mode.IsDir():
		return members, nil
	case !mode.IsRegular():
		u.control.Warn(fmt.Sprintf("%s/%s was skipped, as it is a link or a device in an archive", archive, name))
		return members, nil
	case u.isFull(members, name):
		return members, nil
	}
	e := listed{name: uint32(len(u.names))}
	u.names = append(append(u.names, name...), 0)
	content, err := open()
	if err == nil {
		err = cmp.Or(u.store(&e, content), content.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return append(members, e), nil
}
