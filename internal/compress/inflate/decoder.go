package inflate

import "compress/flate"

type state uint8

const (
	betweenBlocks state = iota
	inStoredBlock
	inCodedBlock
	ended
)

// decoder decodes the blocks of one member after another. It can stop at any byte of output.
type decoder struct {
	in    input
	start int64 // of the member's first block, in the input

	state         state
	lastBlock     bool
	hasFixedCodes bool
	storedLeft    int

	// A match that is decoded and not yet copied. A distance of 0 stands for a code that is not valid.
	length, distance int

	literals  [literalTableSize]entry // and lengths
	distances [distanceTableSize]entry
	alphabets alphabets
	fixed     fixedTables
	history   history
}

func (d *decoder) begin() {
	if d.alphabets.literals[0] == 0 {
		d.alphabets.fill()
	}
	d.start, d.state, d.length, d.history.size = d.in.offset(), betweenBlocks, 0, 0
}

func (d *decoder) corrupt() error { return flate.CorruptInputError(d.in.offset() - d.start) }

// read fills out, unless the member ends first.
func (d *decoder) read(out []byte, fast loop) (at int, err error) {
	for at < len(out) && err == nil {
		switch d.state {
		case betweenBlocks:
			err = d.beginBlock()
		case inStoredBlock:
			at, err = d.readStored(out, at)
		case inCodedBlock:
			at, err = d.readCoded(out, at, fast)
		case ended:
			return at, nil
		}
	}
	d.history.add(out[:at])
	return at, err
}

func (d *decoder) readStored(out []byte, at int) (int, error) {
	n, err := d.in.readFull(out[at : at+min(d.storedLeft, len(out)-at)])
	if d.storedLeft -= n; d.storedLeft == 0 {
		d.endBlock()
	}
	return at + n, err
}

func (d *decoder) readCoded(out []byte, at int, fast loop) (_ int, err error) {
	for at < len(out) && err == nil && d.state == inCodedBlock {
		if d.length == 0 && len(out)-at >= outputMargin && len(d.in.buf)-d.in.at >= inputMargin {
			at = fast(d, out, at)
			d.in.bits &= 1<<d.in.count - 1
		}
		if d.length > 0 {
			at, err = d.copyMatch(out, at)
		} else if at < len(out) {
			at, err = d.step(out, at)
		}
	}
	return at, err
}

// step decodes one literal, match or end of block.
func (d *decoder) step(out []byte, at int) (int, error) {
	e, value, err := d.in.symbol(d.literals[:], literalRootBits)
	switch {
	case err != nil:
		return at, err
	case e&isLiteral != 0:
		out[at] = byte(value)
		return at + 1, nil
	case e&isStop == 0:
		d.length = value
		_, d.distance, err = d.in.symbol(d.distances[:], distanceRootBits)
		return at, err
	case value != endOfBlock:
		return at, d.corrupt()
	}
	d.endBlock()
	return at, nil
}

// copyMatch copies as much of the waiting match as fits.
func (d *decoder) copyMatch(out []byte, at int) (int, error) {
	if d.distance == 0 || d.distance-at > d.history.size {
		return at, d.corrupt()
	}
	n := min(d.length, len(out)-at)
	d.length -= n
	out = out[:at+n]
	if back := d.distance - at; back > 0 {
		at += copy(out[at:], d.history.bytes[d.history.size-back:d.history.size])
	}
	// A match that overlaps itself doubles with each copy.
	for from := at - d.distance; at < len(out); {
		at += copy(out[at:], out[from:at])
	}
	return at, nil
}
