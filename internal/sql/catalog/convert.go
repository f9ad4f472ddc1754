package catalog

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/cells"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A converter makes one column's values of its cells, for one worker.
type converter struct {
	cellReader
	shape   *shape // nil if the type is stated
	to      types.Type
	zone    *time.Location
	buf     []byte
	text    []byte
	members [][]string // the members of an object, at each depth
}

func (t *fileTable) newConverter(c *column, zone *time.Location) *converter {
	converter := &converter{cellReader: plainReader(), to: t.typeOf(c), zone: zone}
	if c.stated == nil && !t.allText {
		converter.shape = &c.shape
	}
	return converter
}

// convert sets some rows of v. It returns the first whose cell does not fit, or -1.
// The loops here read values as programs write them, and leave all others to set.
func (c *converter) convert(v *vector.Vector, column []string, rows []int32) int {
	switch kind := c.to.Kind; {
	case kind == types.Varchar && !c.json:
		for _, i := range rows {
			cell := column[i]
			if cell == "" {
				v.SetNull(int(i))
			} else if cells.IsEmpty(cell) {
				cell = ""
			}
			v.Strs[i] = cell
		}
	case kind == types.BigInt || kind == types.Decimal && c.to.Precision == 18 && c.plain:
		scale := int(c.to.Scale)
		for _, i := range rows {
			if n, ok := parseScaled(column[i], scale); ok {
				v.Ints[i] = n
			} else if !c.set(v, int(i), column[i]) {
				return int(i)
			}
		}
	case kind == types.Date && !c.json:
		for _, i := range rows {
			if days, ok := parseDate(column[i]); ok {
				v.Ints[i] = days
			} else if !c.set(v, int(i), column[i]) {
				return int(i)
			}
		}
	default:
		for _, i := range rows {
			if !c.setQuickly(v, int(i), column[i]) && !c.set(v, int(i), column[i]) {
				return int(i)
			}
		}
	}
	return -1
}

// setQuickly takes the strings of JSON, and times in ISO 8601.
func (c *converter) setQuickly(v *vector.Vector, i int, cell string) bool {
	if c.json {
		if len(cell) < 2 || cell[0] != '"' {
			return false
		}
		cell = cell[1 : len(cell)-1]
	}
	switch c.to.Kind {
	case types.Varchar:
		v.Strs[i] = cell
		return true
	case types.Date, types.Timestamp, types.TimestampTZ:
		if !isISO(cell) || !endsAsISO(cell) {
			return false
		}
		w, ok := types.ParseWritten(cell)
		if ok = ok && c.shape != nil && momentKind(w) <= c.shape.kind; ok {
			v.Ints[i], ok = w.As(c.to.Kind, c.zone)
		}
		return ok
	}
	return false
}

func (c *converter) set(v *vector.Vector, i int, cell string) bool {
	value, ok := c.value(cell)
	if ok {
		v.Set(i, value)
	}
	return ok
}

// value converts any cell. Its string is borrowed until the next.
func (c *converter) value(cell string) (types.Value, bool) {
	if cell == "" {
		return types.NullValue(c.to), true
	}
	if c.to.Kind == types.Varchar && !c.json {
		if cells.IsEmpty(cell) {
			cell = ""
		}
		return types.TextValue(cell), true
	}
	s := c.read(cell)
	switch {
	case s.blank:
		return types.NullValue(c.to), true
	case c.json && cell[0] == '"' && c.to.Kind == types.JSON:
		c.buf = types.AppendJSONString(c.buf[:0], cell[1:len(cell)-1])
		return types.Value{Type: c.to, Str: vector.View(c.buf)}, true
	case c.json && cell[0] == '"' && c.to.Kind == types.Varchar:
		return types.TextValue(cell[1 : len(cell)-1]), true
	case c.shape == nil:
		return c.statedValue(s, cell)
	case !c.shape.holds(s):
		return types.Value{}, false
	case c.to.IsNested():
		var ok bool
		c.buf, ok = c.appendMembers(c.buf[:0], c.shape, c.to, cell, 0)
		return types.Value{Type: c.to, Str: vector.View(c.buf)}, ok
	case c.shape.kind == object && strings.Contains(cell, ":"):
		return types.Value{}, false // the first object that is not empty
	}
	return c.scalarValue(s, c.to)
}

func (c *converter) scalarValue(s scalar, to types.Type) (types.Value, bool) {
	if to.Kind == types.JSON && c.json {
		return types.Value{Type: to, Str: s.text}, true
	}
	return types.Convert(types.TextValue(s.text), to, c.zone)
}

// statedValue converts as CAST does, but knows how the file writes its numbers and times.
func (c *converter) statedValue(s scalar, cell string) (types.Value, bool) {
	switch {
	case c.to.Kind >= types.Date && c.to.Kind <= types.TimestampTZ && s.kind.isNumber():
		if moment, ok := c.readMoment(s.text); ok {
			s = moment
		}
	case c.to.Kind == types.Varchar:
		return types.TextValue(cell), true
	case c.to.Kind == types.JSON || c.to.Kind == types.Blob:
		s.text = cell
	case c.json && s.kind >= list:
		return types.Convert(types.Value{Type: types.JSON.Type(), Str: cell}, c.to, c.zone)
	}
	return c.scalarValue(s, c.to)
}

// appendMembers appends the elements of a JSON array, or the fields of an object.
func (c *converter) appendMembers(dst []byte, s *shape, to types.Type, json string, depth int) (_ []byte, ok bool) {
	if s.kind == list {
		element := s.element
		if element == nil {
			element = &shape{}
		}
		for _, member := range types.JSONMembers(json) {
			if dst, ok = c.appendMember(dst, element, to.Elem(), member, depth); !ok {
				return dst, false
			}
		}
		return dst, true
	}
	for len(c.members) <= depth {
		c.members = append(c.members, nil)
	}
	members := slices.Grow(c.members[depth][:0], len(s.fields))[:len(s.fields)]
	c.members[depth] = members
	clear(members)
	next := 0
	for name, member := range types.JSONMembers(json) {
		i := s.find(types.JSONText(name, &c.text), &next)
		if i < 0 {
			return dst, false
		}
		members[i] = member
	}
	for i, member := range members {
		if dst, ok = c.appendMember(dst, &s.fields[i].shape, to.Fields[i].Type, member, depth); !ok {
			return dst, false
		}
	}
	return dst, true
}

func (c *converter) appendMember(dst []byte, s *shape, to types.Type, json string, depth int) (_ []byte, ok bool) {
	if json == "" || json == "null" {
		return types.AppendElement(dst, types.NullValue(to)), true
	}
	member := readMember(json, &c.text)
	switch {
	case !s.holds(member):
		return dst, false
	case to.IsNested():
		// The members go between the two bytes that enclose a value without any.
		dst = types.AppendElement(dst, types.Value{Type: to})
		end := dst[len(dst)-1]
		dst, ok = c.appendMembers(dst[:len(dst)-1], s, to, json, depth+1)
		return append(dst, end), ok
	case to.Kind == types.JSON:
		member.text = json
	}
	value, ok := c.scalarValue(member, to)
	return types.AppendElement(dst, value), ok
}

// parseScaled reads a plain number of up to 18 digits, once it has so many after its point.
func parseScaled(s string, scale int) (n int64, ok bool) {
	negative := s != "" && s[0] == '-'
	if negative {
		s = s[1:]
	}
	whole := 0
	for ; whole < len(s) && s[whole]-'0' <= 9; whole++ {
		n = n*10 + int64(s[whole]-'0')
	}
	if whole == 0 || whole+scale > 18 || s[0] == '0' && whole > 1 {
		return 0, false
	}
	if whole < len(s) {
		fraction := s[whole+1:]
		if s[whole] != '.' || len(fraction) > scale || fraction == "" {
			return 0, false
		}
		for i := range len(fraction) {
			digit := fraction[i] - '0'
			if digit > 9 {
				return 0, false
			}
			n = n*10 + int64(digit)
		}
		scale -= len(fraction)
	}
	for ; scale > 0; scale-- {
		n *= 10
	}
	if negative {
		n = -n
	}
	return n, true
}

// parseDate reads 2006-01-02.
func parseDate(s string) (days int64, ok bool) {
	const zeros, dashes = 0x3030303030303030, ('-'^'0')<<32 | ('-'^'0')<<56
	if len(s) != len("2006-01-02") {
		return 0, false
	}
	// Digits become their values, and the two dashes zero.
	w := binary.LittleEndian.Uint64(vector.Bytes(s)) ^ zeros ^ dashes
	tens, ones := s[8]-'0', s[9]-'0'
	if (w|(w+0x0606060606060606))&0xf0f0f0f0f0f0f0f0|w&0xff0000ff00000000 != 0 || tens > 9 || ones > 9 {
		return 0, false
	}
	w = w*10 + w>>8
	year, month, day := uint32(w&0xff)*100+uint32(w>>16&0xff), uint32(w>>40&0xff), uint32(tens*10+ones)
	if year == 0 || month-1 > 11 || day == 0 || day > 28 && int(day) > types.DaysIn(int(year), int(month)) {
		return 0, false
	}
	// Years that start in March have their leap day last.
	if month <= 2 {
		year, month = year-1, month+12
	}
	const before1970 = 719469
	return int64(365*year+year/4-year/100+year/400+(153*(month-3)+2)/5+day) - before1970, true
}
