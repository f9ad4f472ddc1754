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
}

func newText(r io.Reader, framing Framing, carry []byte) *text {
	return &text{r: r, framing: framing, carry: carry[:0]}
}

// next reads step bytes at a time into buf, until a record ends. When that
// takes more room, grow returns a larger buffer that starts with the same bytes.
func (t *text) next(buf []byte, step, maxRecord int, grow func(buf []byte, size int) ([]byte, error)) ([]byte, error) {
	buf = append(buf[:0], t.carry...)
	for {
		// Reading no further than the limit holds every record within it.
		old := len(buf)
		size := min(old+step, maxRecord+1)
		if size <= old {
			return nil, errTooLong
		}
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
		var last int
		t.state, _, last = t.framing.Scan(t.state, buf[old:])
		end := old + last
		switch {
		case ended && (len(buf) <= maxRecord || last >= 0):
			t.ended, end = true, len(buf)
		case last < 0 || end == 0:
			continue
		}
		t.carry = append(t.carry[:0], buf[end:]...)
		t.offset += int64(end)
		return buf[:end], nil
	}
}
