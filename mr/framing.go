package mr

import (
	"io"

	"github.com/mrbatch/mrbatch/internal/engine/input"
)

// HeadSize is how much of a file a [FrameFunc] and an [InputFormat] are shown.
const HeadSize = input.HeadSize

// FrameFunc looks at the start of a file's text, decoded and without its
// byte-order mark, and says where its records end. A head shorter than
// [HeadSize] is the whole text; it is borrowed for the call. Files are framed
// one at a time, in input order, except that empty ones are not.
type FrameFunc func(file File, head []byte) (Framing, error)

// ErrShortHead from a [FrameFunc] asks to be called again with twice as much
// of the text, up to [Config.MaxRecord]. Such a head is the whole text if its
// length is no multiple of [HeadSize]; a newline is added where it would be.
// Past the limit the run fails with the error, which may be wrapped to say why.
var ErrShortHead = input.ErrShortHead

// Framing finds the ends of records, so that a file can be split anywhere. It
// is a small state machine, in state 0 at the start of a record. It is used
// concurrently, and may carry what else a job knows about the file.
type Framing interface {
	// Skip is the number of leading bytes, within the head, that are not
	// records: titles and a header.
	Skip() int
	// States is the number of states. With just one, an end shows in a single
	// byte. With more, each split is scanned in every state that it could start
	// in, and the results are chained. With 0 the states are too many for that:
	// Scan then sees all that follows Skip once and in order, one call at a time,
	// and the tasks take turns to read.
	States() int
	// Scan reads data, which is cut anywhere, and returns the state after it and
	// the offsets just past the first and the last end of a record, or -1 for none.
	Scan(state int, data []byte) (next, first, last int)
}

// Lines is the framing of records that end in LF.
var Lines Framing = input.Lines

// EndedBy is the framing of records that end in any one of the given bytes.
func EndedBy(terminators string) Framing { return input.EndedBy(terminators) }

// InputFormat reads a container, known by its first bytes, as lines of text.
// It is used concurrently.
type InputFormat interface {
	// Recognizes is shown up to [HeadSize] bytes.
	Recognizes(head []byte) bool
	// Open returns the lines of the records that belong to the bytes from start
	// up to end; the splits of a file together have each record once. r reads
	// the file from start on, and past end. The reader may hold about 2 MiB
	// besides a record of up to maxRecord, and is closed if it is an io.Closer.
	Open(head []byte, r io.Reader, start, end, maxRecord int64) (io.Reader, error)
}
