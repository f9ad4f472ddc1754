package parquet

import (
	"encoding/binary"
	"math"
)

// delta decodes DELTA_BINARY_PACKED.
type delta struct {
	in               *window
	miniblocks, size int // in a block, and values in one of them
	left             int
	started          bool // the first value has been given
	last, least      int64

	widths   []byte // of the block's miniblocks
	next     int    // among them
	width    int
	packed   int // values left in the miniblock
	bit      int
	recorded window // see record
}

func (d *delta) begin(in *window) {
	const mostMiniblocks = 1 << 16
	block, miniblocks, count := in.uvarint(), in.uvarint(), in.uvarint()
	if miniblocks == 0 || miniblocks > mostMiniblocks || block == 0 || block > math.MaxInt32 || block%(8*miniblocks) != 0 || count > math.MaxInt32 {
		damaged("a page has %d differences in blocks of %d, of %d miniblocks each", count, block, miniblocks)
	}
	*d = delta{
		in: in, miniblocks: int(miniblocks), size: int(block / miniblocks), left: int(count),
		last: zigzag(in.uvarint()), widths: d.widths[:0], recorded: d.recorded,
	}
}

func (d *delta) nextMiniblock() {
	if d.next == len(d.widths) {
		d.least = zigzag(d.in.uvarint())
		d.widths, d.next = append(d.widths[:0], d.in.take(d.miniblocks)...), 0
	}
	d.width, d.next, d.packed = int(d.widths[d.next]), d.next+1, d.size
	if d.width > 64 {
		damaged("a page has differences of %d bits", d.width)
	}
}

// record is begin for numbers that other data follows. It copies them, and leaves in after them.
func (d *delta) record(in *window, memory *allowance) {
	d.begin(in)
	copied := d.recorded.buf[:0]
	for left := d.left - 1; left > 0; left -= d.size {
		if d.nextMiniblock(); d.next == 1 {
			var least [binary.MaxVarintLen64]byte
			copied = memory.extend(memory.extend(copied, binary.AppendVarint(least[:0], d.least)), d.widths)
		}
		copied = memory.extend(copied, in.take(d.size/8*d.width))
	}
	d.recorded = window{buf: copied}
	d.in, d.widths, d.next, d.packed = &d.recorded, d.widths[:0], 0, 0
}

func (d *delta) read(dst []int64) {
	if d.left -= len(dst); d.left < 0 {
		damaged("a page has fewer differences than values")
	}
	if !d.started && len(dst) > 0 {
		dst[0], d.started, dst = d.last, true, dst[1:]
	}
	for len(dst) > 0 {
		if d.packed == 0 {
			d.nextMiniblock()
		}
		n := min(d.packed, len(dst))
		bit, width, last, least := d.bit, d.width, d.last, d.least
		src := d.in.need((bit + n*width + 7) / 8)
		src = src[:cap(src)]
		mask := uint64(1)<<width - 1
		for i := range dst[:n] {
			word := binary.LittleEndian.Uint64(src[bit>>3:]) >> (bit & 7)
			if width > 56 {
				word |= uint64(src[bit>>3+8]) << (64 - bit&7)
			}
			last += least + int64(word&mask)
			dst[i], bit = last, bit+width
		}
		d.last, d.packed, d.bit, d.in.at, dst = last, d.packed-n, bit%8, d.in.at+bit/8, dst[n:]
	}
}

// lengths are those of strings, of which the next can be seen before it is taken.
type lengths struct {
	delta
	ahead []int64
	buf   [64]int64
}

func (l *lengths) peek() int {
	if len(l.ahead) == 0 {
		l.ahead = l.buf[:max(min(len(l.buf), l.left), 1)]
		l.read(l.ahead)
	}
	n := int(int32(l.ahead[0]))
	if n < 0 {
		damaged("a string's length is %d", n)
	}
	return n
}

func (l *lengths) drop() { l.ahead = l.ahead[1:] }
