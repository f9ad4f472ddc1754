package parquet

import "github.com/mrbatch/mrbatch/internal/query/vector"

// A leaf reads the levels and values of one column chunk.
type leaf struct {
	*field
	chunk  chunk
	unread int64 // values in the pages after this one

	page                     header
	left                     int  // of its values, NULLs included
	opened, valuesBegun      bool // its levels, and its first value, have been read
	body                     body
	definitions, repetitions levelRun
	values
	dictionary dictionary

	// These describe the last read.
	hasNulls bool // and then scratch has its definition levels
	coded    bool // it set codes, and left the vector's values to gather
	bytes    int  // of the strings that it set

	textShare int // about how many bytes of strings a read may give
	maxValue  int
	warn      func(string) // or nil, once it has been called
	spool     *spool       // that takes the chunk if a page is beyond its share, or nil
	spooled   bool
	scratch   *scratch
	memory    *allowance
}

// scratch is what the leaves of a reader use in turn.
type scratch struct {
	codes, levels [vector.MaxRows]uint32
	ints          [vector.MaxRows]int64
	plain         [8 * vector.MaxRows]byte
	current       *leaf // which a failure is blamed on
}

type dictionary struct {
	values  *vector.Vector
	size    int // or -1 if there is none; it is the code of NULL
	room    int
	longest int
	text    []byte
}

// read sets up to n rows from at, within one page, and returns how many. If the
// page has a dictionary it sets their codes in place of their values. Strings
// are valid until the next call.
func (l *leaf) read(v *vector.Vector, codes []uint32, at, n int) int {
	l.scratch.current = l
	if l.nextPage(); !l.opened {
		l.openPage()
	}
	n = min(n, l.left)
	before, beforeAt := l.definitions.hybrid, l.definitions.copied.at
	levels, count := l.scratch.levels[:n], n
	if l.hasNulls = l.definition > 0 && !l.definitions.skipRepeats(l.definition, n); l.hasNulls {
		count = l.readDefinitions(levels)
	}
	got := count
	l.coded, l.bytes = l.page.encoding.usesDictionary() && l.dictionary.size >= 0, 0
	switch {
	case count == 0:
	case l.coded:
		l.readCodes(codes[at : at+count])
	default:
		got = l.decode(v, at, count)
	}
	if got < count {
		n = l.rowsOf(levels, got)
		if l.definition > 0 {
			l.definitions.hybrid, l.definitions.copied.at = before, beforeAt
			l.definitions.skip(n)
		}
	}
	l.left -= n
	if l.hasNulls = got < n; l.hasNulls {
		l.spread(v, codes, at, levels[:n], got)
	} else if v.HasNulls() {
		clear(v.Nulls[at : at+n])
	}
	return n
}

// readDefinitions returns how many of the levels have a value.
func (l *leaf) readDefinitions(levels []uint32) (count int) {
	present := l.definition
	if l.definitions.read(levels) > present {
		damaged("a definition level is above %d", present)
	}
	for _, level := range levels {
		if level == present {
			count++
		}
	}
	return count
}

// rowsOf returns how many levels hold the first count values.
func (l *leaf) rowsOf(levels []uint32, count int) (n int) {
	for ; count > 0; n++ {
		if !l.hasNulls || levels[n] == l.definition {
			count--
		}
	}
	return n
}

func (l *leaf) readCodes(codes []uint32) {
	if !l.valuesBegun {
		l.beginValues()
	}
	if code := l.codes.read(codes); int(code) >= l.dictionary.size {
		damaged("a page refers to entry %d of a dictionary of %d", code, l.dictionary.size)
	}
}

// spread moves count values apart to their rows, and marks the others NULL.
func (l *leaf) spread(v *vector.Vector, codes []uint32, at int, levels []uint32, count int) {
	v.SetNull(at)
	nulls, present := v.Nulls[at:][:len(levels)], l.definition
	for i, level := range levels {
		nulls[i] = level != present
	}
	switch {
	case l.coded:
		spread(codes[at:], nulls, count, uint32(l.dictionary.size))
	case len(v.Strs) > 0:
		spread(v.Strs[at:], nulls, count, "")
	case len(v.Floats) > 0:
		spread(v.Floats[at:], nulls, count, 0)
	default:
		if spread(v.Ints[at:], nulls, count, 0); v.IsWide() {
			spread(v.Highs[at:], nulls, count, 0)
		}
	}
}

func spread[T any](values []T, nulls []bool, count int, null T) {
	for i := len(nulls) - 1; i >= count; i-- {
		if nulls[i] {
			values[i] = null
		} else {
			count--
			values[i] = values[count]
		}
	}
}

// gather sets some rows to the entries of their codes.
func (l *leaf) gather(v *vector.Vector, codes []uint32, rows []int32) {
	switch d := l.dictionary.values; {
	case len(d.Strs) > 0:
		gather(v.Strs, d.Strs, codes, rows)
	case len(d.Floats) > 0:
		gather(v.Floats, d.Floats, codes, rows)
	case d.IsWide() || v.IsWide():
		for _, i := range rows {
			v.SetInt128(int(i), d.Int128(int(codes[i])))
		}
	default:
		gather(v.Ints, d.Ints, codes, rows)
	}
}

func gather[T any](dst, entries []T, codes []uint32, rows []int32) {
	if first, end := int(rows[0]), int(rows[len(rows)-1])+1; end-first == len(rows) {
		codes = codes[first:end]
		dst = dst[first:][:len(codes)]
		for i, code := range codes {
			dst[i] = entries[code]
		}
		return
	}
	codes = codes[:len(dst)]
	for _, i := range rows {
		dst[i] = entries[codes[i]]
	}
}

// skip passes n values of a leaf that is not repeated. It may overwrite v and codes.
// A page that is passed whole is not read.
func (l *leaf) skip(v *vector.Vector, codes []uint32, n int64) {
	l.scratch.current = l
	for n > 0 {
		if l.nextPage(); n >= int64(l.left) {
			n, l.left = n-int64(l.left), 0
			continue
		}
		if !l.opened {
			l.openPage()
		}
		if l.canSkipValues() && (l.definition == 0 || l.definitions.skipRepeats(l.definition, int(n))) {
			l.skipValues(int(n))
			l.left -= int(n)
			return
		}
		v.Reset(v.Len())
		n -= int64(l.read(v, codes, 0, int(min(n, int64(v.Len())))))
	}
}
