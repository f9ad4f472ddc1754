package table

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Type is how a column is read, as the suffix of its name says.
type Type uint8

// The types. The zero Type is a column with no suffix.
const (
	Text    Type = iota + 1 // COL:text
	Num                     // COL:num
	Time                    // COL:time
	Minute                  // COL:minute, a time cut down to its minute
	Hour                    // COL:hour
	Day                     // COL:day
	Week                    // COL:week, which starts on a Monday
	Month                   // COL:month
	Quarter                 // COL:quarter
	Year                    // COL:year
)

var suffixes = [...]string{
	Text: "text", Num: "num", Time: "time", Minute: "minute", Hour: "hour", Day: "day",
	Week: "week", Month: "month", Quarter: "quarter", Year: "year",
}

// ParseColumn splits a column such as "time:day" into its name and type. A colon
// that no type follows is part of the name. A length such as :5m is a Time that is
// cut to that length, and one in days or weeks is a Day.
//
// A file may have a column whose whole name is such as "sales:year". That name
// comes before a length and the suffixes from :week on, and the column's place in
// [Layout.Types] then has no type.
func ParseColumn(spec string) (name string, as Type) {
	c := parseColumn(spec)
	return c.name, c.as
}

func parseColumn(spec string) column {
	colon := strings.LastIndexByte(spec, ':')
	if colon < 0 {
		return wholeName(spec)
	}
	c := column{spec: spec, name: spec[:colon]}
	if i := slices.Index(suffixes[:], spec[colon+1:]); i > 0 {
		c.as = Type(i)
		return c
	}
	const longest = 1 << 20 // of any unit
	suffix := spec[colon+1:]
	unitName := strings.TrimLeft(suffix, "0123456789")
	count, _ := strconv.ParseInt(strings.TrimSuffix(suffix, unitName), 10, 64)
	unit := map[string]int64{"s": 1, "m": 60, "min": 60, "h": 3600, "d": secondsPerDay, "w": 7 * secondsPerDay}[unitName]
	switch c.length = count * unit; {
	case c.length <= 0 || count > longest || c.name == "":
		return wholeName(spec)
	case unit >= secondsPerDay:
		c.as = Day
	default:
		c.as = Time
	}
	return c
}

// IsTime reports whether t is Time, or a cut of one.
func (t Type) IsTime() bool { return t >= Time }

// AppendTime appends a time as a column of this type prints it, in the given zone:
// 2024-03-01 for Day and Week, 2024-03 for Month, 2024-Q1 for Quarter, 2024 for
// Year, and RFC 3339 otherwise. A nil zone is UTC.
func (t Type) AppendTime(dst []byte, at time.Time, zone *time.Location) []byte {
	if zone == nil {
		zone = time.UTC
	}
	switch at = at.In(zone); t {
	case Day, Week:
		return at.AppendFormat(dst, time.DateOnly)
	case Month:
		return at.AppendFormat(dst, "2006-01")
	case Quarter:
		return append(at.AppendFormat(dst, "2006-Q"), '0'+byte(at.Month()+2)/3)
	case Year:
		return at.AppendFormat(dst, "2006")
	}
	return at.AppendFormat(dst, time.RFC3339Nano)
}

type column struct {
	spec   string // as it was given
	name   string
	as     Type
	length int64 // of a cut such as :5m, in seconds
}

func wholeName(spec string) column { return column{spec: spec, name: spec} }

// mayBeName reports whether the column's suffix gives way to a name that ends in it.
func (c column) mayBeName() bool { return c.as > Day || c.length != 0 }

// preferWholeNames takes "sales:year" for a name if the file has that name.
func (s *source) preferWholeNames(head sample) {
	for i, c := range s.columns {
		if c.mayBeName() && s.hasName(head, c.spec) {
			s.columns[i] = wholeName(c.spec)
		}
	}
}

func (s *source) hasName(head sample, name string) bool {
	member := name[strings.LastIndexByte(name, '.')+1:]
	if bytes.Contains(bytes.ToLower(head.text), []byte(strings.ToLower(strings.TrimSpace(member)))) {
		trial := &source{table: &Table{Options: s.table.Options, Columns: []string{name}}, columns: []column{wholeName(name)}, reader: s.reader}
		trial.table.Where = nil
		if trial.learn(head) == nil && (trial.Find(name) >= 0 || trial.table.known[name]) {
			return true
		}
	}
	return s.table.known[name]
}

// label names the column in a message.
func (c column) label() string {
	if _, numbered := c.position(); numbered {
		return "column " + c.name
	}
	return c.name
}

// position returns the column's place from 0, if it is given as a number.
func (c column) position() (int, bool) {
	n, err := strconv.ParseUint(c.name, 10, 31)
	return int(n) - 1, err == nil
}

func sameName(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

func findName(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(known string) bool { return sameName(known, name) })
}
