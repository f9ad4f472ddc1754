package encode

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A Builder takes rows apart into blocks, which a [Writer] makes a file of. The
// blocks of any number of builders of one schema may follow each other.
type Builder struct {
	schema     *Schema
	room       int // in a block
	maxRow     int
	leaves     []segment
	rows, size int
	header     header
	err        error
}

// NewBuilder returns a builder that refuses a row that takes much more than maxRow bytes.
func NewBuilder(schema *Schema, maxRow int) *Builder {
	room := blockSize - 1<<10 + leafRoom*len(schema.leaves) // so that a narrow block fits a page
	return &Builder{schema: schema, room: room, maxRow: min(maxRow, longestRow) + room, leaves: make([]segment, len(schema.leaves))}
}

// Add takes rows of the schema's columns, and writes to w the blocks that they fill.
func (b *Builder) Add(w io.Writer, columns []*vector.Vector, rows []int32) error {
	most, room := b.mostBytes(columns, rows), b.room
	if half := len(rows) / 2; most > room && half > 0 {
		if err := b.Add(w, columns, rows[:half]); err != nil {
			return err
		}
		return b.Add(w, columns, rows[half:])
	}
	if b.size+most > room {
		if err := b.Flush(w); err != nil {
			return err
		}
	}
	for i, column := range b.schema.columns {
		b.addColumn(column, columns[i], rows)
	}
	if b.rows += len(rows); b.size > b.maxRow {
		b.err = fmt.Errorf("a row takes more than %d bytes, and Parquet needs it whole: raise --max-record", b.maxRow-b.room)
	}
	if b.size > room || b.err != nil {
		return b.Flush(w)
	}
	return nil
}

// mostBytes bounds what rows add to a block.
func (b *Builder) mostBytes(columns []*vector.Vector, rows []int32) (size int) {
	const widest = 2 + 4 + 16 // levels, a length and a decimal
	for c, column := range b.schema.columns {
		v, leaves, weight := columns[c], column.end-column.first, 1
		switch {
		case column.children != nil:
			weight = widest * leaves
			size += weight * len(rows)
		case column.physical == fixedArray:
			size += widest * len(rows)
		default:
			size += 9 * len(rows)
		}
		if v.Physical() != types.Strings {
			continue
		}
		for _, i := range rows {
			if !v.IsNull(int(i)) {
				size += weight * len(v.Strs[i])
			}
		}
	}
	return size
}

func (b *Builder) addColumn(column *node, v *vector.Vector, rows []int32) {
	if column.children != nil || column.physical == fixedArray || column.of.Kind == types.Null {
		for _, i := range rows {
			value := v.Value(int(i))
			value.Null = value.Null || column.of.Kind == types.Null
			b.shred(column, value, 0)
		}
		return
	}
	s := &b.leaves[column.first]
	before := len(s.content) + len(s.defines)
	var present [vector.MaxRows]int32
	values := rows
	if v.HasNulls() {
		values = present[:0]
		for _, i := range rows {
			if !v.Nulls[i] {
				values = append(values, i)
			}
		}
	}
	if len(values) < len(rows) || len(s.defines) > 0 {
		s.defines = appendRepeated(s.defines, 1, s.entries-len(s.defines))
		for _, i := range rows {
			defined := byte(1)
			if v.IsNull(int(i)) {
				defined = 0
			}
			s.defines = append(s.defines, defined)
		}
	}
	if column.physical == byteArray && len(values) == 1 && len(v.Strs[values[0]]) > b.room { // which is flushed at once
		s.long = vector.Bytes(v.Strs[values[0]])
		s.content, b.size = binary.LittleEndian.AppendUint32(s.content, uint32(len(s.long))), b.size+len(s.long)
	} else {
		s.content = appendValues(s.content, column, v, values)
	}
	s.entries, s.count = s.entries+len(rows), s.count+len(values)
	b.size += len(s.content) + len(s.defines) - before
}

func appendValues(dst []byte, leaf *node, v *vector.Vector, rows []int32) []byte {
	if leaf.physical == byteArray {
		for _, i := range rows {
			dst = appendString(dst, v.Strs[i])
		}
		return dst
	}
	dst, words := extend(dst, 8*len(rows))
	if v.Physical() == types.Floats {
		for k, i := range rows {
			binary.LittleEndian.PutUint64(words[8*k:], floatWord(leaf, v.Floats[i]))
		}
		return dst
	}
	for k, i := range rows {
		binary.LittleEndian.PutUint64(words[8*k:], uint64(v.Ints[i]))
	}
	return dst
}

func appendString(dst []byte, s string) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(s))), s...)
}

func floatWord(leaf *node, f float64) uint64 {
	if leaf.physical == float32s {
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}

// shred adds a value to the leaves of n. repeat is the depth of the list that it continues, or 0.
func (b *Builder) shred(n *node, v types.Value, repeat byte) {
	switch {
	case b.size > b.maxRow:
	case v.Null && n.repetition != optional:
		b.err = fmt.Errorf("the column %s has a map with a NULL key, which Parquet cannot hold", n.path[0])
	case v.Null:
		b.addLevels(n, repeat, n.defined-1)
	case n.children == nil:
		b.addLevels(n, repeat, n.defined)
		s := &b.leaves[n.first]
		before := len(s.content)
		s.content = b.appendValue(s.content, n, v)
		s.count++
		b.size += len(s.content) - before
	case !n.isList():
		for i, field := range v.Elements() {
			b.shred(n.children[i], field, repeat)
		}
	case v.Str == "":
		b.addLevels(n, repeat, n.defined)
	default:
		for _, element := range v.Elements() {
			b.shred(n.children[0], element, repeat)
			repeat = n.depth + 1
		}
	}
}

func (b *Builder) addLevels(n *node, repeat, defined byte) {
	for i := n.first; i < n.end; i++ {
		s := &b.leaves[i]
		if b.schema.leaves[i].depth > 0 {
			s.repeats = append(s.repeats, repeat)
		}
		s.defines = append(s.defines, defined)
		s.entries++
		b.size += 2
	}
}

func (b *Builder) appendValue(dst []byte, leaf *node, v types.Value) []byte {
	le, be := binary.LittleEndian, binary.BigEndian
	switch {
	case leaf.physical == byteArray:
		return appendString(dst, v.Str)
	case leaf.of.IsFloat():
		return le.AppendUint64(dst, floatWord(leaf, v.Float))
	case leaf.inWords():
		return le.AppendUint64(dst, v.Int.Lo)
	}
	dst = le.AppendUint32(dst, uint32(leaf.width))
	switch leaf.of.Kind {
	case types.UUID:
		for digits := range strings.SplitSeq(v.Str, "-") {
			dst, _ = hex.AppendDecode(dst, vector.Bytes(digits)) // the type admits nothing else
		}
		return dst
	case types.Interval:
		return b.appendInterval(dst, leaf, v)
	case types.HugeInt:
		if least, most := types.DecimalOf(types.MaxPrecision, 0).Range(); v.Int.Cmp(least) < 0 || v.Int.Cmp(most) > 0 {
			b.refuse(leaf, v, "numbers have at most 38 digits")
		}
	}
	return be.AppendUint64(be.AppendUint64(dst, uint64(v.Int.Hi)), v.Int.Lo)
}

func (b *Builder) appendInterval(dst []byte, leaf *node, v types.Value) []byte {
	span := types.Unpack(v.Int)
	days, millis := int64(span.Days), span.Micros/1000
	if millis > math.MaxUint32 { // intervals compare with days of 24 hours
		days, millis = days+span.Micros/types.Day, span.Micros%types.Day/1000
	}
	if min(int64(span.Months), days, span.Micros) < 0 || span.Micros%1000 != 0 || days > math.MaxInt32 {
		b.refuse(leaf, v, "intervals are whole milliseconds, and never negative")
	}
	le := binary.LittleEndian
	return le.AppendUint32(le.AppendUint32(le.AppendUint32(dst, uint32(span.Months)), uint32(days)), uint32(millis))
}

func (b *Builder) refuse(leaf *node, v types.Value, rule string) {
	if b.err == nil {
		b.err = fmt.Errorf("the column %s has %s, but Parquet's %s; cast it to VARCHAR", leaf.title(), types.AppendText(nil, v, nil), rule)
	}
}

// Flush writes the rows that are held, if any, as a block.
func (b *Builder) Flush(w io.Writer) error {
	if b.err != nil || b.rows == 0 {
		return b.err
	}
	size, entries, held := headerSize, 0, 0
	for i := range b.leaves {
		s := &b.leaves[i]
		if s.count == s.entries {
			s.defines = s.defines[:0]
		}
		size, entries = size+headerSize+len(s.repeats)+len(s.defines)+len(s.content)+len(s.long), max(entries, s.entries)
		held += cap(s.repeats) + cap(s.defines) + cap(s.content)
	}
	write := func(pieces ...[]byte) {
		for _, piece := range pieces {
			if b.err == nil && len(piece) > 0 {
				_, b.err = w.Write(piece)
			}
		}
	}
	b.header = newHeader(size, b.rows, entries)
	write(b.header[:])
	for i := range b.leaves {
		s := &b.leaves[i]
		b.header = newHeader(s.entries, s.count, len(s.content)+len(s.long))
		write(b.header[:], s.repeats, s.defines, s.content, s.long)
		*s = segment{repeats: s.repeats[:0], defines: s.defines[:0], content: s.content[:0]}
	}
	if held > 2*b.room {
		clear(b.leaves)
	}
	b.rows, b.size = 0, 0
	return b.err
}

// extend adds n bytes to dst, and returns them too.
func extend(dst []byte, n int) (all, added []byte) {
	all = slices.Grow(dst, n)[:len(dst)+n]
	return all, all[len(dst):]
}

func appendRepeated(dst []byte, c byte, n int) []byte {
	dst, added := extend(dst, n)
	for i := range added {
		added[i] = c
	}
	return dst
}
