package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// A Condition is a test that a row must pass, made by [ParseCondition].
type Condition struct {
	column  column
	value   []byte
	pattern *regexp.Regexp
	// passes says whether a field below, equal to and above the value passes. A
	// match of the pattern counts as equal.
	passes   [3]bool
	number   Number
	asNumber bool
	asTime   bool
}

// ParseCondition reads a test of the form COL OP VALUE. The operators = and !=
// compare text, ~ and !~ match a regular expression, and < <= > >= compare
// numbers or times, whichever VALUE is. A suffix on COL overrules that. Spaces
// around VALUE are dropped, and then a pair of quotes.
func ParseCondition(text string) (Condition, error) {
	operators := []struct {
		text   string
		passes [3]bool
	}{
		{"==", [3]bool{1: true}}, {"=~", [3]bool{1: true}}, {"!=", [3]bool{true, false, true}}, {"!~", [3]bool{true, false, true}},
		{"<=", [3]bool{true, true, false}}, {">=", [3]bool{false, true, true}},
		{"=", [3]bool{1: true}}, {"~", [3]bool{1: true}}, {"<", [3]bool{0: true}}, {">", [3]bool{2: true}},
	}
	for at := 1; at < len(text); at++ {
		for _, operator := range operators {
			if value, ok := strings.CutPrefix(text[at:], operator.text); ok {
				c := Condition{passes: operator.passes, value: []byte(unquote(strings.TrimSpace(value)))}
				c.column.name, c.column.as = ParseColumn(strings.TrimSpace(text[:at]))
				err := c.compile(operator.text)
				return c, err
			}
		}
	}
	return Condition{}, errors.New("write COL OP VALUE, where OP is one of = != ~ !~ < <= > >=")
}

func unquote(value string) string {
	if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
		return value[1:last]
	}
	return value
}

func (c *Condition) compile(operator string) (err error) {
	if strings.HasSuffix(operator, "~") {
		c.pattern, err = regexp.Compile(string(c.value))
		return err
	}
	as, ordering := c.column.as, strings.ContainsAny(operator, "<>")
	if as == Text || as == 0 && !ordering {
		return nil
	}
	if !as.IsTime() {
		c.number, c.asNumber = ParseNumber(c.value)
	}
	if as != Num {
		at, isTime := clock.New(time.UTC).Parse(c.value)
		c.asTime = isTime && (!c.asNumber || !at.NearEpoch())
	}
	switch {
	case as.IsTime() && clock.IsYearOrMonth(c.value):
		return fmt.Errorf("%q could be a date or Unix seconds; write a date as 2024-03-01, or seconds as %s.0", c.value, c.value)
	case c.asNumber || c.asTime:
		return nil
	case as == 0:
		return fmt.Errorf("%s needs a number or a time, and %q is neither; to compare text, write %s:text", operator, c.value, c.column.name)
	case as == Num:
		return fmt.Errorf("%q is not a number", c.value)
	}
	return fmt.Errorf("%q is not a time such as 2024-03-01 or 2024-03-01T10:00:00Z", c.value)
}

// A test is a condition, as one task applies it.
type test struct {
	*Condition
	column int
	time   clock.Instant
}

// passes applies the tests. A field that cannot be compared makes the row bad,
// unless another test leaves it out anyway.
func (r *Row) passes() bool {
	var unreadable *test
	for i := range r.tests {
		t := &r.tests[i]
		order, ok := r.compare(t)
		switch {
		case ok && t.passes[order+1]:
		case ok || r.Blank(t.column):
			return false
		case unreadable == nil:
			unreadable = t
		}
	}
	if unreadable != nil && unreadable.asNumber {
		r.Reject(r.Problem(unreadable.column, Num))
	} else if unreadable != nil {
		r.Reject(r.Problem(unreadable.column, Time))
	}
	return unreadable == nil
}

func (r *Row) compare(t *test) (order int, ok bool) {
	if t.pattern != nil {
		if t.pattern.Match(r.Text(t.column)) {
			return 0, true
		}
		return 1, true
	}
	if !t.asNumber && !t.asTime {
		return bytes.Compare(r.Text(t.column), t.value), true
	}
	if t.asNumber {
		if number, ok := r.Number(t.column); ok {
			return number.Compare(t.number), true
		}
	}
	if t.asTime {
		if at, ok := r.instant(t.column); ok && (!at.NearEpoch() || t.Condition.column.as != 0 || r.isWrittenTime(t.column)) {
			return cmp.Or(cmp.Compare(at.Seconds, t.time.Seconds), cmp.Compare(at.Nanos, t.time.Nanos)), true
		}
	}
	return 0, false
}
