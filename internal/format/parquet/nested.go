package parquet

import (
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// cursorRows is how many values of a leaf are decoded ahead of a nested column.
const cursorRows = 128

// A cursor goes through a leaf's values one at a time.
type cursor struct {
	*leaf
	v                    *vector.Vector
	codes                [cursorRows]uint32
	defined, repeatedFor [cursorRows]uint32 // the levels
	at, n                int
}

func (c *cursor) ended() bool { return c.at == c.n && c.left == 0 && c.unread == 0 }

// levels returns those of the current value.
func (c *cursor) levels() (definition, repetition uint32) {
	if c.at == c.n {
		c.refill()
	}
	return c.defined[c.at], c.repeatedFor[c.at]
}

func (c *cursor) refill() {
	c.v.Reset(cursorRows)
	c.at, c.n = 0, c.read(c.v, c.codes[:], 0, cursorRows)
	if c.coded {
		c.gather(c.v, c.codes[:], vector.All(c.n))
	}
	if c.hasNulls {
		copy(c.defined[:], c.scratch.levels[:c.n])
	} else {
		fill(c.defined[:c.n], c.definition)
	}
	if c.repetition > 0 {
		c.repetitions.read(c.repeatedFor[:c.n])
	}
}

// An assembler makes lists, structs and maps from the values of their leaves.
type assembler struct {
	name    string
	shape   *shape
	cursors []cursor
	text    []byte
	held    int // of text, in the allowance
	start   int // of the row in it
}

// read sets up to n rows from at, and returns how many. They are valid until the next call.
func (a *assembler) read(v *vector.Vector, at, n int) (count int) {
	first := a.cursors[0].leaf
	for a.text = a.text[:0]; count < n && len(a.text) <= first.textShare; count++ {
		a.start = len(a.text)
		a.value(a.shape, 0)
		// A whole value lacks the marks that enclose an element.
		if element := a.text[a.start:]; len(element) == 1 {
			v.SetNull(at + count)
			v.Strs[at+count] = ""
		} else {
			v.Strs[at+count] = vector.View(element[1 : len(element)-1])
		}
	}
	return count
}

func (a *assembler) skip(n int64) {
	for range n {
		a.text, a.start = a.text[:0], 0
		a.value(a.shape, 0)
	}
}

// value appends a value, whose leaves all begin at a level of repetition.
func (a *assembler) value(s *shape, repetition uint32) {
	cursors := a.cursors[s.first-a.shape.first : s.end-a.shape.first]
	first := &cursors[0]
	definition, _ := first.levels()
	switch {
	case definition < s.definition:
		a.text = types.AppendNullElement(a.text)
		pass(cursors, repetition)
	case s.children == nil:
		a.text = types.AppendElement(a.text, first.v.Value(first.at))
		pass(cursors, repetition)
	case s.t.Kind == types.Struct:
		a.text = types.OpenElement(a.text)
		for _, child := range s.children {
			a.value(child, repetition)
		}
		a.text = types.CloseElement(a.text)
	case definition == s.definition:
		a.text = types.CloseElement(types.OpenElement(a.text))
		pass(cursors, repetition)
	default:
		a.text = types.OpenElement(a.text)
		a.value(s.children[0], repetition)
		for !first.ended() {
			if definition, repetition = first.levels(); repetition < s.repetition {
				break
			}
			if definition <= s.definition {
				damaged("a list goes on with an element that is not there")
			}
			a.value(s.children[0], s.repetition)
		}
		a.text = types.CloseElement(a.text)
	}
	if len(a.text)-a.start > first.maxValue {
		tooLong(a.name, first.maxValue)
	}
	if cap(a.text) > a.held {
		first.memory.take(cap(a.text) - a.held)
		a.held = cap(a.text)
	}
}

// pass goes past a value of each cursor.
func pass(cursors []cursor, want uint32) {
	for i := range cursors {
		c := &cursors[i]
		if _, repetition := c.levels(); repetition != want {
			c.scratch.current = c.leaf
			damaged("a repetition level is %d where it must be %d", repetition, want)
		}
		c.at++
	}
}
