package table

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Type is how a column is read, as the suffix of its name says.
type Type uint8

// The types. The zero Type is a column with no suffix.
const (
	Text   Type = iota + 1 // COL:text
	Num                    // COL:num
	Time                   // COL:time
	Minute                 // COL:minute, a time cut down to its minute
	Hour                   // COL:hour
	Day                    // COL:day
)

var suffixes = [...]string{Text: "text", Num: "num", Time: "time", Minute: "minute", Hour: "hour", Day: "day"}

// ParseColumn splits a column such as "time:day" into its name and type. A colon
// that no type follows is part of the name.
func ParseColumn(spec string) (name string, as Type) {
	if colon := strings.LastIndexByte(spec, ':'); colon >= 0 {
		if i := slices.Index(suffixes[:], spec[colon+1:]); i > 0 {
			return spec[:colon], Type(i)
		}
	}
	return spec, 0
}

// IsTime reports whether t is Time, Minute, Hour or Day.
func (t Type) IsTime() bool { return t >= Time }

// AppendTime appends a time as a column of this type prints it: a date for Day,
// and RFC 3339 otherwise, in the given zone. A nil zone is UTC.
func (t Type) AppendTime(dst []byte, at time.Time, zone *time.Location) []byte {
	if zone == nil {
		zone = time.UTC
	}
	if t == Day {
		return at.In(zone).AppendFormat(dst, time.DateOnly)
	}
	return at.In(zone).AppendFormat(dst, time.RFC3339Nano)
}

type column struct {
	name string
	as   Type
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
