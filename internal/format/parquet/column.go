package parquet

import "github.com/mrbatch/mrbatch/internal/query/vector"

// A column fills one vector of a batch, a part at a time, and passes the rows that are not asked for.
type column struct {
	v      *vector.Vector
	leaves []*leaf
	nested assembler
	codes  []uint32

	base     int64 // the first row of the batch that v is for
	next     int64 // the first row that has not been read
	gathered int   // the row of v before which codes have become values
}

func (c *column) isFlat() bool { return c.nested.cursors == nil }

// isCoded reports whether the part that was loaded last has codes.
func (c *column) isCoded() bool { return c.isFlat() && c.leaves[0].coded }

func (c *column) start() {
	c.base, c.next = -1, 0
	for i := range c.nested.cursors {
		cursor := &c.nested.cursors[i]
		cursor.at, cursor.n = 0, 0
		clear(cursor.repeatedFor[:])
	}
}

// load reads a part of a batch of size rows, which begins at from and ends at to or before. It returns that end.
func (c *column) load(base int64, size, from, to int) int {
	first := base + int64(from)
	if c.next > first {
		return min(int(c.next-base), to)
	}
	if c.next < first || c.base != base {
		c.v.Reset(size)
		c.base, c.gathered = base, 0
	}
	if passed := first - c.next; c.isFlat() {
		if passed > 0 {
			c.leaves[0].skip(c.v, c.codes, passed)
			c.v.Reset(size)
		}
		to = from + c.leaves[0].read(c.v, c.codes, from, to-from)
	} else {
		c.nested.skip(passed)
		to = from + c.nested.read(c.v, from, to-from)
	}
	c.next = base + int64(to)
	return to
}

// gather gives values to rows, which end before to and have been loaded.
func (c *column) gather(rows []int32, to int) {
	if c.isCoded() && c.gathered < to {
		c.leaves[0].gather(c.v, c.codes, rows)
		c.gathered = to
	}
}

// mostText bounds the bytes of the strings in n of the rows that were loaded last.
func (c *column) mostText(n int) int {
	switch l := c.leaves[0]; {
	case len(c.v.Strs) == 0:
		return 0
	case !c.isFlat():
		return len(c.nested.text)
	case l.coded:
		return n * l.dictionary.longest
	default:
		return l.bytes
	}
}

// finish checks what can be checked only at the end of a row group.
func (c *column) finish(rows int64) {
	for _, l := range c.leaves {
		l.scratch.current = l
		l.leavePage()
	}
	for i := range c.nested.cursors {
		if c.next == rows && !c.nested.cursors[i].ended() {
			damaged("its pages have more rows than its row group")
		}
	}
}
