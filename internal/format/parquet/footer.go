package parquet

import (
	"errors"
	"math"
	"unsafe"
)

// parse reads a FileMetaData. The numbers of fields, here and elsewhere, are those of parquet.thrift.
func (f *File) parse(t thrift) {
	for m := range t.root().fields() {
		switch m.id {
		case 2:
			if f.shapes != nil {
				damaged("it has two schemas")
			}
			f.parseSchema(m)
		case 4:
			n, group := m.list()
			f.hold(n * int64(unsafe.Sizeof(RowGroup{})) * 5 / 4) // as a slice grows
			for range n {
				f.addRowGroup(group)
			}
		case 6:
			name, _ := m.bytes(maxName)
			f.writer = string(name)
		case 7:
			f.parseOrders(m)
		case 8:
			fail(errEncrypted)
		}
	}
	if f.shapes == nil {
		damaged("it has no schema")
	}
}

// addRowGroup checks a row group's chunks, and notes where they are described.
func (f *File) addRowGroup(group member) {
	g := RowGroup{First: f.Rows, Offset: math.MaxInt64, described: group.offset}
	var chunks int
	var outside bool
	fewest, mostFlat := int64(math.MaxInt64), int64(0)
	for m := range group.fields() {
		switch m.id {
		case 1:
			n, element := m.list()
			if chunks = int(n); chunks != len(f.leaves) {
				damaged("a row group has %d columns, and the schema %d", n, len(f.leaves))
			}
			for _, leaf := range f.leaves {
				var c chunk
				c.parse(element, nil)
				outside = outside || c.start < int64(len(Magic)) || c.stored < 0 || c.stored > f.footerStart-c.start
				g.Offset, g.Bytes, fewest = min(g.Offset, c.start), g.Bytes+c.stored, min(fewest, c.values)
				f.describedTo = max(f.describedTo, c.start+c.stored, c.indexesEnd)
				leaf.demand = leaf.demand.Max(c.demand(leaf))
				if leaf.repetition == 0 {
					mostFlat = max(mostFlat, c.values)
				}
			}
		case 3:
			g.Rows = m.int()
		}
	}
	g.describedEnd = group.offset
	switch {
	case g.Rows == 0 && mostFlat == 0 || g.Rows > 0 && len(f.leaves) == 0:
	case chunks == 0 || g.Rows < 0 || g.Rows > fewest || g.Rows < mostFlat || g.Rows > math.MaxInt64-f.Rows:
		damaged("a row group claims %d rows, which is not what its columns have", g.Rows)
	case outside && f.footerStart == int64(len(Magic)):
		fail(errors.New("it has only a summary of other Parquet files, and no rows; read their directory"))
	case outside:
		damaged("a column of row group %d lies outside the file", len(f.RowGroups))
	default:
		f.RowGroups, f.Rows = append(f.RowGroups, g), f.Rows+g.Rows
	}
}

// parseOrders notes the leaves whose statistics are in the order of their types.
func (f *File) parseOrders(list member) {
	const typeDefined, ieee754 = 1, 2
	n, order := list.list()
	for i := range int(n) {
		for m := range order.fields() {
			if int(n) == len(f.leaves) {
				f.leaves[i].order = unknownOrder
				if m.id == typeDefined || m.id == ieee754 {
					f.leaves[i].order = typeOrder
				}
			}
		}
	}
}

// A chunk is one leaf's pages in a row group.
type chunk struct {
	start, stored, plain int64 // stored and plain are its sizes with and without compression
	values               int64 // NULLs included
	codec                codec
	dictionary           int64  // its stored size, or 0 if that is unknown
	encodings            uint32 // a bit for each
	indexesEnd           int64  // of its page indexes and its Bloom filter
}

// parse reads a ColumnChunk, and its statistics if there is a place for them.
func (c *chunk) parse(column member, stated *statedStatistics) {
	var dictionary, offsetIndexEnd, columnIndexEnd, bloomEnd int64
	for outer := range column.fields() {
		switch outer.id {
		case 4, 5: // an offset and a length, as are the next two
			offsetIndexEnd += outer.intOr(0)
		case 6, 7:
			columnIndexEnd += outer.intOr(0)
		case 8, 9:
			fail(errEncrypted)
		}
		if outer.id != 3 {
			continue
		}
		for m := range outer.fields() {
			switch m.id {
			case 2:
				n, element := m.list()
				for range n {
					c.encodings |= 1 << (element.int() & 31)
				}
			case 4:
				c.codec = codec(m.size())
			case 5:
				c.values = m.int()
			case 6:
				c.plain = m.int()
			case 7:
				c.stored = m.int()
			case 9:
				c.start = m.int()
			case 11:
				dictionary = m.int()
			case 12:
				if stated != nil {
					stated.parse(m)
				}
			case 14, 15:
				bloomEnd += m.intOr(0)
			}
		}
	}
	c.indexesEnd = max(offsetIndexEnd, columnIndexEnd, bloomEnd)
	// Some writers give 0 for a page that is not there.
	if dictionary >= int64(len(Magic)) && (dictionary < c.start || c.start == 0) {
		c.start, c.dictionary = dictionary, c.start-dictionary
	}
}
