package inflate

// codeLengthOrder is the order in which a block's header gives the lengths of the code for code lengths.
const codeLengthOrder = "\x10\x11\x12\x00\x08\x07\x09\x06\x0a\x05\x0b\x04\x0c\x03\x0d\x02\x0e\x01\x0f"

// beginBlock reads a block's header (RFC 1951, section 3.2.3).
func (d *decoder) beginBlock() error {
	const stored, fixed, dynamic = 0, 1, 2
	header, err := d.in.take(3)
	if err != nil {
		return err
	}
	d.lastBlock, d.state = header&1 != 0, inCodedBlock
	switch header >> 1 {
	case stored:
		return d.beginStored()
	case fixed:
		d.useFixedCodes()
		return nil
	case dynamic:
		return d.readCodes()
	}
	return d.corrupt()
}

func (d *decoder) endBlock() {
	if d.state = betweenBlocks; d.lastBlock {
		d.state = ended
	}
}

func (d *decoder) beginStored() error {
	d.in.align()
	size, err := d.in.take(32)
	if err != nil {
		return err
	}
	if uint16(size) != ^uint16(size>>16) {
		return d.corrupt()
	}
	d.state, d.storedLeft = inStoredBlock, int(uint16(size))
	return nil
}

// fixedTables are the stretches that repeat in the tables of the fixed codes. They
// are kept because short members switch to those codes and back all the time.
type fixedTables struct {
	literals  [1 << 9]entry
	distances [1 << 5]entry
}

func (d *decoder) useFixedCodes() {
	if d.hasFixedCodes {
		return
	}
	if d.fixed.literals[0] == 0 {
		d.buildFixedTables()
	}
	repeat(d.literals[:1<<literalRootBits], d.fixed.literals[:])
	repeat(d.distances[:1<<distanceRootBits], d.fixed.distances[:])
	d.hasFixedCodes = true
}

func repeat(table, stretch []entry) {
	for n := copy(table, stretch); n < len(table); n *= 2 {
		copy(table[n:], table[:n])
	}
}

// buildFixedTables follows RFC 1951, section 3.2.6.
func (d *decoder) buildFixedTables() {
	const literals = literalSymbols + 2
	var lengths [literals + distanceSymbols + 2]uint8
	for symbol := range lengths {
		switch {
		case symbol >= literals:
			lengths[symbol] = 5
		case symbol < 144 || symbol >= 280:
			lengths[symbol] = 8
		case symbol < 256:
			lengths[symbol] = 9
		default:
			lengths[symbol] = 7
		}
	}
	d.buildTables(lengths[:literals], lengths[literals:])
	copy(d.fixed.literals[:], d.literals[:])
	copy(d.fixed.distances[:], d.distances[:])
}

func (d *decoder) buildTables(literals, distances []uint8) bool {
	return buildTable(d.literals[:], literalRootBits, literals, d.alphabets.literals[:]) &&
		buildTable(d.distances[:], distanceRootBits, distances, d.alphabets.distances[:])
}

// readCodes follows RFC 1951, section 3.2.7.
func (d *decoder) readCodes() error {
	counts, err := d.in.take(14)
	if err != nil {
		return err
	}
	literals, distances, codeLengths := 257+counts&31, 1+counts>>5&31, 4+counts>>10
	if literals > literalSymbols || distances > distanceSymbols {
		return d.corrupt()
	}
	var first [len(codeLengthOrder)]uint8
	for i := range codeLengths {
		length, err := d.in.take(3)
		if err != nil {
			return err
		}
		first[codeLengthOrder[i]] = uint8(length)
	}
	var table [1 << codeLengthRootBits]entry
	if !buildTable(table[:], codeLengthRootBits, first[:], d.alphabets.codeLengths[:]) {
		return d.corrupt()
	}
	var lengths [literalSymbols + distanceSymbols]uint8
	if err := d.readLengths(lengths[:literals+distances], &table); err != nil {
		return err
	}
	d.hasFixedCodes = false
	if !d.buildTables(lengths[:literals], lengths[literals:literals+distances]) {
		return d.corrupt()
	}
	return nil
}

// readLengths fills lengths, which must be zero.
func (d *decoder) readLengths(lengths []uint8, table *[1 << codeLengthRootBits]entry) error {
	const repeatLast, manyZeros = 16, 18
	in := &d.in
	for i := 0; i < len(lengths); {
		if in.count < codeLengthRootBits {
			in.refill()
		}
		e := table[in.bits%uint64(len(table))]
		if e.width() > in.count {
			return in.missing()
		}
		in.drop(e.width())
		symbol := e.base()
		if e&isStop != 0 || symbol == repeatLast && i == 0 {
			return d.corrupt()
		}
		if symbol < repeatLast {
			lengths[i] = uint8(symbol)
			i++
			continue
		}
		least, extraBits := 3, uint(2+symbol-repeatLast)
		if symbol == manyZeros {
			least, extraBits = 11, 7
		}
		extra, err := in.take(extraBits)
		if err != nil {
			return err
		}
		end := i + least + int(extra)
		if end > len(lengths) {
			return d.corrupt()
		}
		for ; symbol == repeatLast && i < end; i++ {
			lengths[i] = lengths[i-1]
		}
		i = end
	}
	return nil
}
