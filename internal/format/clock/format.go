package clock

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/decimal"
)

// A Format is one way to write times, which a user has named. Libraries for
// strptime allocate for each offset and each failure, and take 31 February for a
// day in March, so it is read here.
type Format struct {
	steps  []step // of a strftime pattern
	order  Order  // or the order of a date, however it is spelled
	serial bool   // or a spreadsheet's day numbers
	unit   Unit   // or else Unix time
}

// A step is a directive, such as 'Y', or else a byte that stands for itself.
type step struct{ directive, literal byte }

var namedFormats = map[string]Format{
	"unix": {unit: Seconds}, "unix_s": {unit: Seconds}, "unix_ms": {unit: Milliseconds},
	"unix_us": {unit: Microseconds}, "unix_ns": {unit: Nanoseconds}, "excel": {serial: true},
	"dmy": {order: DayFirst}, "mdy": {order: MonthFirst}, "ymd": {order: YearFirst}, "%s": {unit: Seconds},
}

var shorthands = map[byte]string{
	'F': "%Y-%m-%d", 'T': "%H:%M:%S", 'X': "%H:%M:%S", 'R': "%H:%M", 'D': "%m/%d/%y", 'x': "%m/%d/%y",
	'r': "%I:%M:%S %p", 'c': "%a %b %d %H:%M:%S %Y", 'v': "%d-%b-%Y", 'n': " ", 't': " ",
	'e': "%d", 'k': "%H", 'l': "%I", 'B': "%b", 'h': "%b", 'A': "%a", 'P': "%p", 'N': "%f", 'L': "%f",
}

// NewFormat returns the format for a strftime pattern, or for a name such as unix_ms.
func NewFormat(pattern string) (*Format, error) {
	if f, ok := namedFormats[pattern]; ok {
		return &f, nil
	}
	if !strings.Contains(pattern, "%") {
		return nil, errors.New("give a pattern such as '%d/%m/%Y %H:%M', or one of dmy, mdy, ymd, unix, unix_ms, unix_us, unix_ns and excel")
	}
	f := &Format{}
	if err := f.compile(strings.TrimSpace(pattern)); err != nil {
		return nil, err
	}
	has := func(directive byte) bool { return slices.Contains(f.steps, step{directive: directive}) }
	switch {
	case !has('Y') && !has('y'):
		return nil, errors.New("the pattern needs a year, %Y or %y")
	case has('d') && !has('m') && !has('b'):
		return nil, errors.New("the pattern has a day but no month, %m or %b (%M is the minute)")
	case has('I') && !has('p'):
		return nil, errors.New("%I needs %p, for AM or PM; the hour of the day is %H")
	}
	return f, nil
}

func (f *Format) compile(pattern string) error {
	for pattern != "" {
		if pattern[0] != '%' {
			f.steps, pattern = append(f.steps, step{literal: pattern[0]}), pattern[1:]
			continue
		}
		// Flags and widths say how to print, and reading takes all of those ways.
		if pattern = strings.TrimLeft(pattern[1:], "-_^#:0123456789"); pattern == "" {
			return errors.New("the pattern ends in a lone %")
		}
		directive := pattern[0]
		switch longhand, isShort := shorthands[directive]; {
		case isShort:
			pattern = longhand + pattern[1:]
		case directive == '%':
			f.steps, pattern = append(f.steps, step{literal: '%'}), pattern[1:]
		case strings.IndexByte("YymdjHIMSfpbazZ", directive) < 0:
			return fmt.Errorf("%%%.1s is not one of %%Y %%y %%m %%b %%d %%j %%a %%H %%I %%p %%M %%S %%f %%z %%Z %%F %%T", pattern)
		case slices.Contains(f.steps, step{directive: directive}):
			return fmt.Errorf("the pattern has %%%c twice (%%m is the month, and %%M the minute)", directive)
		default:
			f.steps, pattern = append(f.steps, step{directive: directive}), pattern[1:]
		}
	}
	return nil
}

// ParseFormat reads a time that is written in the format f.
func (c *Clock) ParseFormat(text []byte, f *Format) (at Instant, ok bool) {
	text = bytes.TrimSpace(text)
	switch {
	case f.steps != nil:
		return c.parsePattern(text, f.steps)
	case f.order == YearFirst && IsCompactDate(text):
		r := reader{text: text}
		return c.resolve(&spelling{date: date{r.digits(4), r.digits(2), r.digits(2)}})
	case f.order != 0:
		return c.ParseSpelled(text, f.order)
	case f.serial:
		return c.parseSerial(text)
	}
	n, ok := parseCount(text)
	at = n.in(f.unit)
	return at, ok && earliest <= at.Seconds && at.Seconds <= latest
}

// parseSerial reads days since 1899-12-30, to the millisecond. Spreadsheets
// disagree about the days before March 1900, which are refused.
func (c *Clock) parseSerial(text []byte) (Instant, bool) {
	const march1900, year1970, year10000 = 61, 25569, 2958466
	number, ok := decimal.Parse(text, '.')
	if !ok {
		number, ok = decimal.Parse(text, ',')
	}
	days := number.Float64()
	if !ok || days < march1900 || days >= year10000 {
		return Instant{}, false
	}
	wall := count{whole: int64(math.Round((days - year1970) * secondsPerDay * 1000))}.in(Milliseconds)
	return Instant{c.fromWall(wall.Seconds), wall.Nanos}, true
}

func (c *Clock) parsePattern(text []byte, steps []step) (Instant, bool) {
	r := &reader{text: text}
	s := spelling{date: date{month: 1, day: 1}}
	dayOfYear, afternoon := -1, -1
	for _, step := range steps {
		switch step.directive {
		case 0:
			if step.literal == ' ' {
				r.spaces()
			} else {
				r.need(step.literal)
			}
		case 'Y':
			s.year = r.digits(4)
		case 'y':
			s.year = fullYear(r.digits(2), 2)
		case 'm':
			s.month = r.padded(2)
		case 'b':
			s.month = r.monthName()
		case 'd':
			s.day = r.padded(2)
		case 'j':
			dayOfYear = r.padded(3)
		case 'a':
			r.failed = !r.weekday() || r.failed
		case 'H', 'I':
			s.hour = r.padded(2)
		case 'p':
			hours, ok := r.meridiem()
			afternoon, r.failed = hours, r.failed || !ok
		case 'M':
			s.minute = r.padded(2)
		case 'S':
			s.second = r.padded(2)
		case 'f':
			s.nanos = r.fraction()
		default:
			before := r.at
			s.readZone(r)
			r.failed = r.failed || r.at == before
		}
	}
	if afternoon >= 0 {
		r.failed = r.failed || s.hour > 12+afternoon || s.hour == 24
		s.hour = s.hour%12 + afternoon
	}
	if dayOfYear >= 0 {
		year := s.year
		s.date = civilFromDays(daysFromCivil(year, 1, 1) + int64(dayOfYear-1))
		r.failed = r.failed || s.year != year
	}
	if !r.done() {
		return Instant{}, false
	}
	return c.resolve(&s)
}

// padded takes a number of up to so many digits, which a space may pad.
func (r *reader) padded(most int) int {
	r.take(' ')
	n, digits := r.number(most)
	r.failed = r.failed || digits == 0
	return n
}
