package inflate

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
)

// input reads bits, the lowest of each byte first, out of a bufio.Reader's own buffer.
type input struct {
	bits  uint64 // zero above count
	count uint   // under 64
	buf   []byte // all that source holds
	at    int    // the first byte of buf that is not in bits

	source *bufio.Reader
	own    *bufio.Reader // for a stream that comes without a buffer
	passed int64         // the bytes before buf
	err    error         // from source, which counts only when a bit is missed
}

func (in *input) reset(compressed io.Reader) {
	source, buffered := compressed.(*bufio.Reader)
	if !buffered {
		if in.own == nil {
			in.own = bufio.NewReaderSize(nil, 16<<10)
		}
		source = in.own
		source.Reset(compressed)
	}
	*in = input{source: source, own: in.own}
}

// offset counts the bytes of which any bit has been taken.
func (in *input) offset() int64 { return in.passed + int64(in.at) - int64(in.count/8) }

// more reports whether buf has a byte left, after reading if it had none.
func (in *input) more() bool {
	if in.at == len(in.buf) && in.err == nil {
		_, _ = in.source.Discard(in.at) // they are buffered
		in.passed += int64(in.at)
		_, in.err = in.source.Peek(1)
		in.buf, _ = in.source.Peek(in.source.Buffered())
		in.at = 0
	}
	return in.at < len(in.buf)
}

// missing is the error for want of a bit.
func (in *input) missing() error {
	if in.err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		return io.ErrUnexpectedEOF
	}
	return in.err
}

// refill brings count to at least 56, if the stream has so much left.
func (in *input) refill() {
	if len(in.buf)-in.at >= 8 {
		word, count := binary.LittleEndian.Uint64(in.buf[in.at:]), in.count|56
		in.bits |= word << (in.count & 63) & (1<<(count&63) - 1)
		in.at += int(count-in.count) / 8
		in.count = count
		return
	}
	for in.count < 56 && in.more() {
		in.bits |= uint64(in.buf[in.at]) << in.count
		in.at++
		in.count += 8
	}
}

func (in *input) drop(n uint) {
	in.bits >>= n & 63
	in.count -= n
}

// take returns a number of up to 32 bits.
func (in *input) take(n uint) (uint32, error) {
	if in.count < n {
		if in.refill(); in.count < n {
			return 0, in.missing()
		}
	}
	value := in.bits & (1<<(n&63) - 1)
	in.drop(n)
	return uint32(value), nil
}

// symbol takes a code and its extra bits, and returns its entry and the value that they stand for.
func (in *input) symbol(table []entry, rootBits uint) (e entry, value int, err error) {
	if in.count < longestCode+mostExtraBits {
		in.refill()
	}
	if e = table[in.bits&(1<<(rootBits&63)-1)]; e&isLink != 0 {
		e = table[e.follow(in.bits>>(rootBits&63))]
	}
	if e.width() > in.count {
		return 0, 0, in.missing()
	}
	value = e.value(in.bits)
	in.drop(e.width())
	return e, value, nil
}

// align moves to the start of a byte, where the methods below must be called.
func (in *input) align() { in.drop(in.count % 8) }

func (in *input) readFull(p []byte) (n int, err error) {
	for ; n < len(p) && in.count > 0; n++ {
		p[n] = byte(in.bits)
		in.drop(8)
	}
	for n < len(p) {
		if !in.more() {
			return n, in.missing()
		}
		copied := copy(p[n:], in.buf[in.at:])
		in.at += copied
		n += copied
	}
	return n, nil
}

// peekByte returns io.EOF at the end of the stream.
func (in *input) peekByte() (byte, error) {
	if in.refill(); in.count == 0 {
		return 0, in.err
	}
	return byte(in.bits), nil
}

// skipZeros returns io.EOF if nothing else is left.
func (in *input) skipZeros() error {
	if in.bits != 0 {
		return nil
	}
	for in.count = 0; in.more(); in.at = len(in.buf) {
		if len(bytes.TrimLeft(in.buf[in.at:], "\x00")) > 0 {
			return nil
		}
	}
	return in.err
}
