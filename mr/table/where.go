package table

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/internal/format/decimal"
)

// A Condition is a test that a row must pass, made by [ParseCondition].
type Condition struct {
	text     string // as it was given
	column   column
	operator string
	quoted   bool // the value
	value    []byte
	pattern  *regexp.Regexp
	// passes says whether a field below, equal to and above the value passes. A
	// match of the pattern counts as equal.
	passes   [3]bool
	number   Number
	asNumber bool
	asTime   bool

	// Where the column's suffix may be part of its name, only a file tells which
	// reading holds, and so whether its fault matters.
	onWholeName *Condition
	fault       error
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
				value = strings.TrimSpace(value)
				c := Condition{text: strings.TrimSpace(text), operator: operator.text, passes: operator.passes, value: []byte(unquote(value))}
				c.column, c.quoted = parseColumn(strings.TrimSpace(text[:at])), len(c.value) < len(value) && !strings.Contains(string(c.value), value[:1])
				err := c.compileReadings()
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

func (c *Condition) compileReadings() error {
	if c.column.mayBeName() {
		whole := *c
		whole.column = wholeName(c.column.spec)
		whole.fault = whole.compile()
		c.onWholeName = &whole
	}
	c.fault = c.compile()
	if c.fault == nil || c.onWholeName != nil && c.onWholeName.fault == nil {
		return nil
	}
	if advice := c.misspelling(func(string) bool { return true }); advice != "" {
		return fmt.Errorf("%q is not one value; %s", c.value, advice)
	}
	return c.fault
}

func (c *Condition) compile() (err error) {
	operator := c.operator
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
		if w, ok := decimal.Split(c.value); ok && !w.Doubtful && !c.asNumber {
			c.number, c.asNumber = Number{w.Number()}, true
		}
	}
	if as != Num {
		at, isTime := clock.New(time.UTC).Parse(c.value)
		c.asTime = isTime && (!c.asNumber || !at.NearEpoch())
	}
	switch {
	case as.IsTime() && clock.IsYearOrMonth(c.value):
		if _, ok := readPeriod(clock.New(time.UTC), c.value, as); ok {
			return nil
		}
		return fmt.Errorf("%q could be a date or Unix seconds; write a date as 2024-03-01, or seconds as %s.0", c.value, c.value)
	case c.asNumber || c.asTime:
		return nil
	case as != Num && clock.Orders(c.value) != 0:
		return fmt.Errorf("%q does not show the order of day and month; write a date as 2024-03-01", c.value)
	case as == 0:
		return fmt.Errorf("%s needs a number or a time, and %q is neither; to compare text, write %s:text", operator, c.value, c.column.name)
	case as == Num:
		return fmt.Errorf("%q is not a number", c.value)
	}
	return fmt.Errorf("%q is not a time such as 2024-03-01 or 2024-03-01T10:00:00Z", c.value)
}

// converts reports whether the condition may read its column as numbers or times.
func (c *Condition) converts() bool { return c.asNumber || c.asTime || c.column.as.IsTime() }

// A test is a condition, as one task applies it.
type test struct {
	*Condition
	column int
	time   clock.Instant
	// equalsNumber makes = and != compare numbers, as the file says that the column holds them.
	equalsNumber bool
}

func (r *Row) newTest(c *Condition, column int) test {
	if c.onWholeName != nil && r.source.columns[column].as == 0 {
		c = c.onWholeName
	}
	t := test{Condition: c, column: column}
	if p := r.source.parquet; p != nil && p.picked[column].Kind == columnar.Number && c.column.as == 0 && c.isEquality() {
		own := *c
		own.number, t.equalsNumber = ParseNumber(c.value)
		t.Condition = &own
	}
	t.time, _ = r.clock.Parse(c.value)
	if c.column.as.IsTime() && clock.IsYearOrMonth(c.value) {
		t.time, _ = readPeriod(r.clock, c.value, c.column.as)
	}
	return t
}

// passes clears the nulls and applies the tests. A field that cannot be compared makes the row bad,
// unless another test leaves it out anyway.
func (r *Row) passes() bool {
	if r.source.table.values.nulls != nil {
		r.clearNulls()
	}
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
		text := r.texts[t.column]
		if as := r.values[t.column].as; as.IsTime() && !r.Blank(t.column) {
			at, ok := r.instant(t.column)
			if !ok {
				return 1, false
			}
			text = r.printTime(as, at)
		}
		if t.pattern.Match(text) {
			return 0, true
		}
		return 1, true
	}
	if t.equalsNumber {
		if number, ok := r.Number(t.column); ok {
			return number.Compare(t.number), true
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
		if at, ok := r.instant(t.column); ok && (!at.NearEpoch() || t.Condition.column.as != 0 || r.isDate(t.column)) {
			return at.Compare(t.time), true
		}
	}
	return 0, false
}
