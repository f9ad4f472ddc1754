package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mrbatch/mrbatch/internal/compress"
)

// maxNesting is how many archives, or compressed files, may lie around a file.
const maxNesting = 8

// unpacker replaces the archives in a listing with their files.
type unpacker struct {
	lister
	// unread are the entries as they were listed, from the current one on. The new
	// entries overwrite the old until an archive makes them more.
	unread    []listed
	tookStdin bool
	sawPipe   bool
	sawNamed  bool // a pipe with a name of its own
}

func (u *unpacker) keep(e listed) {
	if n := len(u.entries); n < cap(u.entries) && len(u.unread) > 1 && &u.entries[:n+1][n] == &u.unread[1] {
		u.entries = slices.Clip(u.entries)
	}
	u.append(e)
}

// Unpack completes a listing, before the memory is planned and the jobs see it. It waits for
// the first bytes of pipes, and looks into compressed files. The files of an archive are copied
// to a temporary file, so that they have their numbers from the start, and split like any other.
func (r *Reader) Unpack(l *Listing) error {
	if l.unpacked {
		return nil
	}
	u := unpacker{lister: lister{Listing: l, Reader: r}}
	files := &Listing{entries: l.entries, folders: l.folders, paths: l.paths, names: l.names, stdin: l.stdin}
	l.entries, l.bytes, l.piped, l.unpacked = l.entries[:0], 0, 0, true
	for index, e := range files.entries {
		u.unread = files.entries[index:]
		if !e.packed && e.size != UnknownSize {
			u.keep(e)
			continue
		}
		file := files.File(index)
		var err error
		switch {
		case e.packed:
			err = u.addStored(files, file, e)
		case u.mayAwait(file.Name):
			err = u.addPipe(files, file, e)
		default:
			codec, _ := compress.ByName(file.Name)
			l.Decoders.Add(codec, nil, r.opts.Memory)
			u.keep(e)
		}
		if err = cmp.Or(err, r.control.Err()); err != nil {
			return err
		}
	}
	r.weighParquet(l)
	return u.checkFits()
}

func (u *unpacker) addStored(files *Listing, file File, e listed) error {
	s := &source{File: file}
	s.users.Store(1)
	defer s.release()
	if _, err := u.openRaw(files, s); err != nil {
		return readError(file.Name, err)
	}
	return u.addFile(file, e, s.raw, 0)
}

// addFile lists a regular file, or what it holds.
func (u *unpacker) addFile(file File, e listed, data io.ReaderAt, depth int) error {
	whole := func() io.Reader { return &section{data, 0, e.size} }
	codec, err := u.identify(file.Name, whole())
	inner := compress.None
	if err == nil {
		inner, err = u.lookInside(file.Name, codec, whole())
	}
	switch {
	case err != nil:
		return readError(file.Name, err)
	case codec == compress.Zip:
		return u.addArchive(file, depth, func() ([]listed, error) { return u.extractZip(file.Name, data, e.size) })
	case codec == compress.Tar || inner != compress.None:
		return u.addStream(file, codec, inner, whole(), depth)
	}
	e.setCodec(codec)
	u.keep(e)
	return nil
}

// identify reads the start of a file, and counts the decompressor that it needs.
func (u *unpacker) identify(name string, data io.Reader) (compress.Codec, error) {
	n, _, err := fill(data, u.start[:])
	if err != nil {
		return compress.None, err
	}
	codec, err := u.detect(name, u.start[:n])
	u.Decoders.Add(codec, u.start[:n], u.opts.Memory)
	return codec, err
}

// lookInside tells what a compressed file holds.
func (u *unpacker) lookInside(name string, codec compress.Codec, data io.Reader) (compress.Codec, error) {
	// The plan will refuse a decompressor that does not fit.
	if !codec.IsStream() || u.Decoders.Memory()+u.Memory() > u.opts.Memory-1<<20 {
		return compress.None, nil
	}
	n := 0
	// A failure is left to the reading of the file, which meets it again.
	_ = u.decompress(codec, data, func(text io.Reader) (err error) {
		n, _, err = fill(text, u.start[:])
		return err
	})
	return u.detectContent(name, u.start[:n])
}

func (u *unpacker) decompress(codec compress.Codec, data io.Reader, read func(io.Reader) error) error {
	if !codec.IsStream() {
		return read(data)
	}
	decoder := u.decoders.take(codec)
	defer u.decoders.give(codec, decoder)
	text, err := decoder.Reset(codec, data, u.Decoders.Readers[codec])
	if err != nil {
		return err
	}
	return read(text)
}

// addStream lists what an archive holds that is read from its start, a file that is packed twice,
// or Parquet that cannot be read at random.
func (u *unpacker) addStream(file File, codec, inner compress.Codec, data io.Reader, depth int) error {
	if codec == compress.Tar || inner == compress.Tar {
		return u.addArchive(file, depth, func() (members []listed, err error) {
			err = u.decompress(codec, data, func(archive io.Reader) (err error) {
				members, err = u.extractTar(file.Name, archive)
				return err
			})
			return members, err
		})
	}
	e := listed{folderID: u.addFolder(file.Name, file.Arg)}
	err := u.mayUnpack(depth)
	if err == nil {
		err = u.decompress(codec, data, func(text io.Reader) error { return u.store(&e, text) })
	}
	if err != nil {
		return readError(file.Name, err)
	}
	return u.addMember(file, e, depth)
}

// addArchive lists the files that extract stores, in the order of a directory's.
func (u *unpacker) addArchive(file File, depth int, extract func() ([]listed, error)) error {
	if err := u.mayUnpack(depth); err != nil {
		return readError(file.Name, err)
	}
	members, err := extract()
	if err != nil {
		return readError(file.Name, err)
	}
	slices.SortStableFunc(members, func(a, b listed) int { return comparePaths(u.base(a), u.base(b)) })
	id := u.addFolder(file.Name+"/", file.Arg)
	for i, e := range members {
		if i+1 < len(members) && bytes.Equal(u.base(e), u.base(members[i+1])) {
			u.control.Warn(fmt.Sprintf("%s holds %s more than once; only the last is read", displayName(file.Name), u.base(e)))
			continue
		}
		e.folderID = id
		if err := u.addMember(File{Name: file.Name + "/" + string(u.base(e)), Arg: file.Arg}, e, depth); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) addMember(file File, e listed, depth int) error {
	if err := cmp.Or(u.control.Err(), u.extracted.flush()); err != nil {
		return err
	}
	return u.addFile(file, e, u.extracted.open(e), depth+1)
}

func (u *unpacker) mayUnpack(depth int) error {
	switch {
	case u.opts.OnCluster:
		return errors.New("a cluster's tasks cannot read an archive, or a file that is compressed twice, as compressed Parquet is; unpack it")
	case depth >= maxNesting:
		return fmt.Errorf("archives are nested more than %d deep", maxNesting)
	}
	return nil
}

// comparePaths orders each directory's names, with a subdirectory's files in its place.
func comparePaths(a, b []byte) int {
	for len(a) > 0 && len(b) > 0 {
		var nameA, nameB []byte
		nameA, a, _ = bytes.Cut(a, []byte("/"))
		nameB, b, _ = bytes.Cut(b, []byte("/"))
		if order := bytes.Compare(nameA, nameB); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}
