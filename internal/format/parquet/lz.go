package parquet

import "encoding/binary"

// Snappy and LZ4 compress a page as one block, which their libraries decode only
// whole. These decoders can stop at any byte, and need only the recent ones.

// matches is where such a decoder has stopped.
type matches struct {
	literal        int // bytes that are still to come from the page,
	length, offset int // and then from so far back

	token    int   // of the LZ4 sequence whose match has not been read, or -1
	blockEnd int64 // of the LZ4 block
	framed   int   // bytes of Hadoop's frame, as of which the next one begins
}

// resume goes on with a literal or a match, and reports whether there was one.
func (b *body) resume(length int) bool {
	m := &b.matches
	switch room := length - len(b.buf); {
	case m.literal > 0:
		literal := b.stored.some(min(m.literal, room))
		b.buf, m.literal = append(b.buf, literal...), m.literal-len(literal)
	case m.length > 0:
		n, from := min(m.length, room), len(b.buf)-m.offset
		m.length -= n
		for end := len(b.buf) + n; len(b.buf) < end; {
			b.buf = append(b.buf, b.buf[from:min(len(b.buf), from+end-len(b.buf))]...)
		}
	default:
		return false
	}
	return true
}

func (b *body) unsnappy(length int) bool {
	m, dropped := &b.matches, b.produced-len(b.buf)
	if b.produced == 0 {
		*m = matches{}
		size, n := binary.Uvarint(b.stored.peek(min(binary.MaxVarintLen32, b.stored.left())))
		if n <= 0 || size != uint64(b.size) {
			damaged("a page's snappy data has %d bytes, and its header says %d", size, b.size)
		}
		b.stored.take(n)
	}
	for len(b.buf) < length {
		if b.resume(length) {
			continue
		}
		end, used := snappyRun(b.buf[:length], b.stored.peek(1), len(b.buf))
		b.buf = b.buf[:end]
		if b.stored.in.take(used); end == length {
			break
		}
		b.snappyTag()
		switch {
		case m.length > 0 && (m.offset == 0 || m.offset > dropped+len(b.buf)):
			damaged("a page's snappy data refers to bytes before its start")
		case m.length > 0 && m.offset > len(b.buf):
			return false
		}
	}
	return true
}

func (b *body) snappyTag() {
	m, tag := &b.matches, int(b.stored.take(1)[0])
	switch n := tag >> 2; tag & 3 {
	case 0:
		if n >= 60 {
			n = littleEndian(b.stored.take(n - 59))
		}
		m.literal = n + 1
	case 1:
		m.length, m.offset = 4+n&7, tag>>5<<8|littleEndian(b.stored.take(1))
	case 2:
		m.length, m.offset = n+1, littleEndian(b.stored.take(2))
	default:
		m.length, m.offset = n+1, littleEndian(b.stored.take(4))
	}
}

func littleEndian(b []byte) (n int) {
	for i, c := range b {
		n |= int(c) << (8 * i)
	}
	return n
}

// margin is how near to the end of either buffer the quick loops come. A match of 64 bytes may be written as 128.
const margin = 128

// snappyRunGo decodes ordinary tags into dst from d on. It stops at any other, and near either end.
func snappyRunGo(dst, src []byte, d int) (end, used int) {
	s := 0
	for s+margin <= len(src) && d+margin <= len(dst) {
		tag := binary.LittleEndian.Uint32(src[s:])
		n, offset, size := int(tag>>2&63)+1, int(tag>>8&0xffff), 3
		switch tag & 3 {
		case 0:
			if n > 60 {
				return d, s
			}
			if move16(dst[d:], src[s+1:]); n > 16 {
				copy(dst[d:d+n], src[s+1:])
			}
			d, s = d+n, s+1+n
			continue
		case 1:
			n, offset, size = 4+int(tag>>2&7), int(tag&0xe0<<3|tag>>8&0xff), 2
		case 3:
			return d, s
		}
		if offset == 0 || offset > d {
			return d, s
		}
		repeat(dst, d, offset, n)
		d, s = d+n, s+size
	}
	return d, s
}

func move16(dst, src []byte) { *(*[16]byte)(dst) = [16]byte(src) }

// repeat copies n bytes from offset before d, and may write 15 more.
func repeat(dst []byte, d, offset, n int) {
	switch end := d + n; {
	case offset >= min(n, 16):
		for ; d < end; d += 16 {
			move16(dst[d:], dst[d-offset:])
		}
	default:
		for ; d < end; d++ {
			dst[d] = dst[d-offset]
		}
	}
}

func (b *body) unLZ4(length int) {
	m, dropped := &b.matches, b.produced-len(b.buf)
	if b.produced == 0 {
		*m = matches{token: -1, blockEnd: b.stored.end}
		// Early writers gave a bare block the codec of Hadoop's frames. A block begins
		// with a literal, and so would state a frame of 256 MiB at least.
		if b.codec == hadoopLZ4Codec && b.stored.peek(1)[0] < 0x10 {
			m.blockEnd = b.stored.in.offset
		}
	}
	for len(b.buf) < length {
		switch {
		case b.resume(length):
		case b.stored.in.offset >= m.blockEnd:
			if dropped+len(b.buf) == m.framed {
				m.framed += int(binary.BigEndian.Uint32(b.stored.take(4)))
			}
			size := binary.BigEndian.Uint32(b.stored.take(4))
			m.token, m.blockEnd = -1, b.stored.in.offset+int64(size)
		case m.token >= 0:
			m.offset = littleEndian(b.stored.take(2))
			m.length, m.token = 4+b.lz4Length(m.token&15), -1
			if m.offset == 0 || m.offset > len(b.buf) {
				damaged("a page's LZ4 data refers to bytes before its start")
			}
		default:
			src := b.stored.peek(1)
			end, used := lz4Run(b.buf[:length], src[:min(int64(len(src)), m.blockEnd-b.stored.in.offset)], len(b.buf))
			b.buf = b.buf[:end]
			b.stored.in.take(used)
			m.token = int(b.stored.take(1)[0])
			m.literal = b.lz4Length(m.token >> 4)
		}
	}
}

func (b *body) lz4Length(n int) int {
	for more := n == 15; more; {
		c := b.stored.take(1)[0]
		n, more = n+int(c), c == 255
	}
	return n
}

// lz4Run is to short sequences as snappyRunGo is to tags.
func lz4Run(dst, src []byte, d int) (end, used int) {
	s := 0
	for s+margin <= len(src) && d+margin <= len(dst) {
		literal, n := int(src[s]>>4), int(src[s]&15)
		offset := int(binary.LittleEndian.Uint16(src[s+1+literal:]))
		if literal == 15 || n == 15 || offset == 0 || offset > d+literal {
			break
		}
		move16(dst[d:], src[s+1:])
		repeat(dst, d+literal, offset, n+4)
		d, s = d+literal+n+4, s+literal+3
	}
	return d, s
}
