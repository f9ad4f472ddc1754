package parquet

import (
	"time"

	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A form is a way to make the text of a column's values.
type form uint8

const (
	asStored form = iota // they are text
	asScaled             // integers and decimals
	asDate
	asMicroseconds // timestamps that need no zone
	asNanoseconds
	asCounted // other values that are held in 64 bits
	asAny
)

// longText is the most that a cell keeps of its buffer from one batch to the next.
const longText = 4 << 10

// A cell makes the text of one pick.
type cell struct {
	values *vector.Vector
	form   form
	column int // of the batch
	path   []columnar.Step
	zone   *time.Location

	dates     *dates
	short     shortText
	text, key []byte
	last      int64 // the value of text, if that is not empty
}

func newCell(t types.Type, column int, path []columnar.Step, zone *time.Location) cell {
	c := cell{form: asAny, column: column, path: path, zone: zone}
	switch {
	case path != nil || t.IsNested():
	case t.Physical() == types.Strings:
		c.form = asStored
	case t.IsExact():
		c.form = asScaled
	case t.Kind == types.Date:
		c.form = asDate
	case t.Kind == types.Timestamp, t.Kind == types.TimestampTZ && (zone == nil || zone == time.UTC):
		c.form = asMicroseconds
	case t.Kind == types.TimestampNS:
		c.form = asNanoseconds
	case t.Physical() == types.Ints:
		c.form = asCounted
	}
	return c
}

func (c *cell) begin(b *vector.Batch) {
	if c.values = b.Cols[c.column]; cap(c.text) > longText {
		c.text = nil
	}
}

// stored keeps an empty string apart from NULL.
func stored(s string) []byte {
	if s == "" {
		return []byte{}
	}
	return vector.Bytes(s)
}

// write returns the text of a row that is not NULL, or nil if the path leads to one.
func (c *cell) write(row int) []byte {
	v := c.values
	switch {
	case c.form == asAny || v.IsWide():
		return c.writeAny(v.Value(row))
	case c.form == asScaled:
		return c.short.scaled(v.Ints[row], int(v.Type.Scale))
	case c.form == asDate:
		if text := c.dates.text(v.Ints[row]); text != nil {
			*(*[len(text)]byte)(c.short[:]) = *text // as another column may take its place
			return c.short[:len(text)]
		}
	case c.form == asNanoseconds:
		return c.short.timestamp(c.dates, v.Ints[row], 1e9, false)
	case c.form == asMicroseconds:
		if text := c.short.timestamp(c.dates, v.Ints[row], 1e6, v.Type.Kind == types.TimestampTZ); text != nil {
			return text
		}
	}
	// Neighbours are often equal in a column that a file is sorted or grouped by.
	if n := v.Ints[row]; n != c.last || len(c.text) == 0 {
		c.last, c.text = n, types.AppendText(c.text[:0], types.IntValue(v.Type, n), c.zone)
	}
	return c.text
}

func (c *cell) writeAny(v types.Value) []byte {
	for _, step := range c.path {
		if v = c.follow(v, step); v.Null {
			return nil
		}
	}
	switch {
	case v.Type.Kind == types.JSON && c.path != nil && c.path[len(c.path)-1].InDocument:
		return stored(types.JSONText(v.Str, &c.key))
	case v.Type.Physical() == types.Strings && !v.Type.IsNested():
		return stored(v.Str)
	}
	text := appendText(c.text[:0], v, c.zone)
	c.text = text[:0] // which is not that of last
	return text
}

// follow returns a struct's field, or the value that a map or a JSON object has for a key.
func (c *cell) follow(v types.Value, step columnar.Step) types.Value {
	found := types.Value{Null: true}
	switch v.Type.Kind {
	case types.Struct:
		rest := v.Str
		for _, field := range v.Type.Fields[:step.Field+1] {
			found, rest = types.NextElement(rest, field.Type)
		}
	case types.Map:
		for key, value := range v.Entries() {
			if c.key = appendText(c.key[:0], key, c.zone); string(c.key) == step.Key {
				found = value
			}
		}
	case types.JSON:
		if !types.ValidJSON(v.Str) {
			break
		}
		for name, value := range types.JSONMembers(v.Str) {
			if types.JSONText(name, &c.key) == step.Key {
				found = types.Value{Type: v.Type, Str: value, Null: value == "null" || value == ""}
			}
		}
	}
	return found
}
