package input

import (
	"errors"
	"io"
)

var errTooLong = errors.New("record too long")

// text cuts a stream into chunks of whole records.
type text struct {
	r       io.Reader
	framing Framing
	carry   []byte // the start of the next record
	state   int    // of the framing, after carry
	offset  int64  // of carry
	ended   bool
	tooLong bool // the next record is past the limit
}

func newText(r io.Reader, framing Framing, carry []byte) *text {
	return &text{r: r, framing: framing, carry: carry[:0]}
}

// next reads step bytes at a time into buf, until a record ends. When that
// takes more room, grow returns a larger buffer that starts with the same bytes.
func (t *text) next(buf []byte, step, maxRecord int, grow func(buf []byte, size int) ([]byte, error)) ([]byte, error) {
	buf = append(buf[:0], t.carry...)
	for !t.tooLong {
		old := len(buf)
		size := min(old+step, max(maxRecord+1, step))
		var err error
		if size > cap(buf) {
			if buf, err = grow(buf, size); err != nil {
				return nil, err
			}
		}
		n, ended, err := fill(t.r, buf[old:size])
		if err != nil {
			return nil, err
		}
		buf = buf[:old+n]
		end := t.lastEnd(buf, old, maxRecord)
		t.tooLong = len(buf)-end > maxRecord
		if ended && !t.tooLong {
			t.ended, end = true, len(buf)
		} else if end == 0 {
			continue
		}
		t.carry = append(t.carry[:0], buf[end:]...)
		t.offset += int64(end)
		return buf[:end], nil
	}
	return nil, errTooLong
}

// lastEnd scans buf from an offset, and returns where its records within the limit end.
// It looks no further than the limit past the last end, so it steps over no longer record.
func (t *text) lastEnd(buf []byte, from, maxRecord int) (end int) {
	for {
		to := min(len(buf), end+maxRecord+1)
		if to <= from {
			return end
		}
		var last int
		t.state, _, last = t.framing.Scan(t.state, buf[from:to])
		if last >= 0 {
			end = from + last
		}
		from = to
	}
}
