// Package clock reads times, and cuts them down by the clock of a zone, without
// allocating. [Clock.Parse] tries the forms that programs write first, then Unix
// times, and then the spellings of people. A [Format] reads what is ambiguous.
package clock

import (
	"fmt"
	"math"
	"strings"
	"time"
	_ "time/tzdata" // for Windows and for containers without zone files
)

const secondsPerDay = 86400

// An Instant is a time counted from 1970-01-01T00:00:00Z.
type Instant struct {
	Seconds int64
	Nanos   int32
}

// A Clock works in one zone. It remembers its last answers, so it belongs to
// one goroutine.
type Clock struct {
	zone *time.Location

	offset   int64 // of the zone, for instants in [from, to)
	from, to int64

	day, dayStart int64 // a midnight on the wall, and when that day starts

	logDay      logDay
	logMidnight int64
	isoDay      [10]byte
	isoMidnight int64 // on the wall
}

// New returns a clock for zone.
func New(zone *time.Location) *Clock {
	return &Clock{zone: zone, day: math.MinInt64}
}

// LoadZone returns the zone with an IANA name, or an offset such as +08:00.
func LoadZone(name string) (*time.Location, error) {
	offset := strings.ToUpper(name)
	offset = strings.TrimPrefix(strings.TrimPrefix(offset, "UTC"), "GMT")
	if name != "" && (offset == "" || offset == "Z") {
		return time.UTC, nil
	}
	if len(offset) == 2 || len(offset) == 5 && offset[2] == ':' {
		offset = offset[:1] + "0" + offset[1:]
	}
	r := reader{text: []byte(offset)}
	if seconds, ok := r.zone(); ok && r.done() {
		return time.FixedZone(name, seconds), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" {
		return nil, fmt.Errorf("unknown time zone %q: give a name such as Asia/Shanghai, or an offset such as +08:00", name)
	}
	return zone, nil
}

// Time returns at in the clock's zone.
func (c *Clock) Time(at Instant) time.Time {
	return time.Unix(at.Seconds, int64(at.Nanos)).In(c.zone)
}

func (c *Clock) offsetAt(seconds int64) int64 {
	if seconds < c.from || seconds >= c.to {
		c.lookUp(seconds)
	}
	return c.offset
}

func (c *Clock) lookUp(seconds int64) {
	t := c.Time(Instant{Seconds: seconds})
	_, offset := t.Zone()
	c.offset, c.from, c.to = int64(offset), math.MinInt64, math.MaxInt64
	from, to := t.ZoneBounds()
	if !from.IsZero() {
		c.from = from.Unix()
	}
	if !to.IsZero() {
		c.to = to.Unix()
	}
}

// fromWall returns the instant at which the zone's clocks show wall. Where they
// show it twice it is the first, and where they skip it, it is as far after the
// jump as wall is after the last time shown.
func (c *Clock) fromWall(wall int64) int64 {
	before := c.offsetAt(wall - secondsPerDay)
	if c.offsetAt(wall-before) == before {
		return wall - before
	}
	if after := c.offset; c.offsetAt(wall-after) == after {
		return wall - after
	}
	return wall - before
}

func modulo(n, unit int64) int64 {
	rest := n % unit
	return rest + unit&(rest>>63)
}
