package input

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/mrbatch/mrbatch/internal/compress"
)

// mayAwait reports whether the first bytes of a pipe can be waited for. The writer of a
// named pipe may fill others before or after it, and a terminal waits for the user.
func (u *unpacker) mayAwait(name string) bool {
	var info fs.FileInfo
	if name != stdinName {
		info, _ = os.Stat(name)
	} else if f, ok := u.opts.Stdin.(*os.File); ok {
		info, _ = f.Stat()
	}
	if info != nil && info.Mode()&fs.ModeCharDevice != 0 {
		return false
	}
	if name == stdinName {
		if u.stdin != nil || u.tookStdin {
			return false
		}
		u.tookStdin = true
	}
	named := name != stdinName && name != "/dev/stdin" && !strings.HasPrefix(name, "/dev/fd/") && !strings.HasPrefix(name, "/proc/self/fd/")
	first := !u.sawPipe
	u.sawPipe, u.sawNamed = true, u.sawNamed || named
	return first || !u.sawNamed
}

// addPipe lists a pipe, or what it holds.
func (u *unpacker) addPipe(files *Listing, file File, e listed) error {
	s := &source{File: file}
	s.users.Store(1)
	stream, err := u.openRaw(files, s)
	if err != nil {
		return readError(file.Name, err)
	}
	p := &pipe{stream: stream, source: s, kept: make([]byte, 0, compress.HeaderSize)}
	u.control.OnShutDown(p.close)
	codec, err := u.identify(file.Name, p)
	inner := compress.None
	if err == nil && codec.IsStream() {
		p.kept, p.at = append(make([]byte, 0, codec.ReadAhead(p.kept)), p.kept...), 0
		u.pipeMemory += int64(cap(p.kept))
		inner, err = u.lookInside(file.Name, codec, p)
	}
	p.at, p.last = 0, true
	switch {
	case err != nil:
		return readError(file.Name, err)
	case codec.IsArchive() || codec == compress.Parquet || inner != compress.None:
		defer p.close()
		return u.addStream(file, codec, inner, p, 0)
	}
	if u.pipes == nil {
		u.pipes = map[int]*pipe{}
	}
	u.pipes[len(u.entries)] = p
	u.keep(e)
	return nil
}

var errLookedEnough = errors.New("no more of the pipe can be kept")

// pipe is an open stream whose start can be read again.
type pipe struct {
	stream io.Reader
	source *source
	kept   []byte
	at     int
	err    error // that stream gave after kept
	last   bool  // this reading is the last, so nothing more is kept
}

// close may be called again, and from another goroutine.
func (p *pipe) close() { p.source.release() }

func (p *pipe) Read(buf []byte) (int, error) {
	switch {
	case p.at < len(p.kept):
		n := copy(buf, p.kept[p.at:])
		p.at += n
		return n, nil
	case p.err != nil:
		return 0, p.err
	case p.last:
		return p.stream.Read(buf)
	case p.at == cap(p.kept):
		return 0, errLookedEnough
	}
	var n int
	n, p.err = p.stream.Read(buf[:min(len(buf), cap(p.kept)-p.at)])
	p.kept, p.at = append(p.kept, buf[:n]...), p.at+n
	return n, p.err
}
