package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

var (
	joinedTest   = lazyPattern(`(?i)(?:\s+(and|or)\s+|\s*(&&|\|\||[,;])\s*|\s+([&|])\s+)([\pL\d_.:-]+\s*(?:[=~<>]|![=~]).*)$`)
	alternatives = lazyPattern(`(?i)\s+or\s+|\s*(?:\|\|?|,)\s*`)
	statusClass  = lazyPattern(`^\d+[xX]+$`)
	period       = lazyPattern(`^\d{4}(-Q\d|-\d\d(-\d\d)?)?$`)
)

// shellQuote shows text as it would be typed.
func shellQuote(text string) string {
	if strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c == '\'' }) {
		return quote(text)
	}
	return "'" + text + "'"
}

// misspelling returns the way to write what a condition seems to mean in the
// syntax of another language, or "". isColumn says what may be a column's name.
func (c *Condition) misspelling(isColumn func(string) bool) string {
	value, name := string(c.value), c.column.spec
	if c.quoted || value == "" {
		return ""
	}
	if match := joinedTest().FindStringSubmatch(value); match != nil {
		if second, err := ParseCondition(match[4]); err == nil && isColumn(second.column.name) {
			first := strings.TrimSuffix(c.text, match[0])
			if joiner := strings.ToLower(match[1] + match[2] + match[3]); joiner != "or" && joiner[0] != '|' {
				return fmt.Sprintf("for both tests, write --where %s --where %s", shellQuote(first), shellQuote(match[4]))
			}
			return c.eitherAdvice()
		}
	}
	meant := map[string]string{"=>": ">=", "=<": "<=", "=!": "!=", "<>": "!=", "===": "=", "!==": "!=", "~=": "~"}[c.operator+value[:1]]
	if meant != "" && !strings.Contains(value, ">") || meant != "" && value[0] == '>' {
		return "write " + shellQuote(name+meant+strings.TrimSpace(value[1:]))
	}
	return ""
}

// eitherAdvice turns a=1 or a=2 into one regular expression.
func (c *Condition) eitherAdvice() string {
	var values []string
	for _, text := range alternatives().Split(c.text, -1) {
		part, err := ParseCondition(text)
		if err != nil || part.column.name != c.column.name || !part.isEquality() || !part.passes[1] {
			return "tests cannot be joined by \"or\", but a regular expression can list values, as in 'COL~^(a|b)$'"
		}
		values = append(values, regexp.QuoteMeta(string(part.value)))
	}
	return "for either value, write " + c.asPattern("^("+strings.Join(values, "|")+")$")
}

func (c *Condition) isEquality() bool { return c.pattern == nil && c.passes[0] == c.passes[2] }

// asPattern spells a test like c, which is = or !=, with a regular expression.
func (c *Condition) asPattern(pattern string) string {
	if c.passes[1] {
		return shellQuote(c.column.spec + "~" + pattern)
	}
	return shellQuote(c.column.spec + "!~" + pattern)
}

// advise returns the end of a warning if a test can hardly mean what it does,
// given the first values of its column. The row serves only to read those.
func (r *Row) advise(t *test, texts []string) string {
	value := string(t.value)
	some := func(holds func() bool) bool {
		return slices.ContainsFunc(texts, func(text string) bool {
			r.texts[t.column], r.scratch = []byte(text), r.scratch[:0]
			return holds()
		})
	}
	if t.asNumber || t.asTime {
		return r.adviseOnTime(t, some)
	}
	matches := func() bool {
		order, _ := r.compare(t)
		return order == 0
	}
	if some(matches) {
		return ""
	}
	advice := t.misspelling(func(name string) bool {
		_, numbered := column{name: name}.position()
		return numbered || sameName(name, t.Condition.column.name) || r.source.Find(name) >= 0 || r.source.Find(strings.Split(name, ".")[0]) >= 0
	})
	if advice == "" && t.isEquality() && value != "" {
		advice = cmp.Or(r.adviseOnBlank(t), r.adviseOnType(t, some), r.adviseOnText(t, texts))
	}
	if advice == "" {
		return ""
	}
	return fmt.Sprintf("compares with the text %s; %s", quote(value), advice)
}

func (r *Row) adviseOnBlank(t *test) string {
	value, format := string(t.value), r.source.Format
	if format == Log && value == "-" || (format == JSONL || format == Parquet) && value == "null" && !t.quoted || slices.Contains(r.source.table.values.nulls, value) {
		return "that is read as blank, so write " + shellQuote(t.Condition.column.spec+t.operator)
	}
	return ""
}

// adviseOnType notices a number or a time that the column spells in another way.
func (r *Row) adviseOnType(t *test, some func(func() bool) bool) string {
	c, value := t.Condition.column, string(t.value)
	if c.as != 0 {
		return ""
	}
	respell := func(suffix string) string { return shellQuote(c.name + ":" + suffix + t.operator + value) }
	number, isNumber := ParseNumber(t.value)
	if isNumber && some(func() bool { n, ok := r.Number(t.column); return ok && n.Compare(number) == 0 }) {
		return "to compare numbers, write " + respell("num")
	}
	_, isTime := r.clock.ParseSpelled(t.value, clock.AnyOrder)
	isPeriod := period().MatchString(value)
	spelledOtherwise := func() bool {
		at, ok := r.instant(t.column)
		if !ok || at.NearEpoch() && !r.isDate(t.column) || isNumber && !r.isDate(t.column) {
			return false
		}
		return !slices.Equal(shape(r.Text(t.column)), shape(t.value))
	}
	switch {
	case !isTime && !isPeriod || !some(spelledOtherwise):
		return ""
	case strings.Contains(value, "Q"):
		return "for the whole quarter, write " + respell("quarter")
	case isPeriod && len(value) == len("2024"):
		return "for the whole year, write " + respell("year")
	case isPeriod && len(value) == len("2024-03"):
		return "for the whole month, write " + respell("month")
	case !strings.Contains(value, ":"):
		return "for the whole day, write " + respell("day")
	case strings.Count(value, ":") == 1:
		return "for the whole minute, write " + respell("minute")
	}
	return "to compare times, write " + respell("time")
}

// shape returns text without its digits and the names of months.
func shape(text []byte) []byte {
	return slices.DeleteFunc(slices.Clone(text), func(c byte) bool { return c-'0' <= 9 || c|0x20-'a' < 26 })
}

// adviseOnText notices wildcards, lists, another case, and the name of a column.
func (r *Row) adviseOnText(t *test, texts []string) string {
	value := string(t.value)
	someMatch := func(pattern string) bool {
		compiled, err := regexp.Compile(pattern)
		return err == nil && slices.ContainsFunc(texts, compiled.MatchString)
	}
	literal := regexp.QuoteMeta(value)
	glob := "^" + strings.NewReplacer(`\*`, ".*", "%", ".*").Replace(literal) + "$"
	glob = strings.TrimSuffix(strings.TrimPrefix(glob, "^.*"), ".*$")
	items := alternatives().Split(strings.Trim(value, "()[]"), -1)
	for i, item := range items {
		items[i] = regexp.QuoteMeta(unquote(item))
	}
	list := "^(" + strings.Join(items, "|") + ")$"
	switch {
	case statusClass().MatchString(value) && someMatch(`^\d+$`):
		return "for any digit in place of x, write " + t.asPattern("^"+strings.NewReplacer("x", ".", "X", ".").Replace(value)+"$")
	case strings.Contains(value, "*") && !someMatch(`\*`), strings.Trim(value, "%") != value && !someMatch("%"):
		return "there are no wildcards, so write " + t.asPattern(glob)
	case len(items) > 1 && (someMatch(list) || !someMatch(alternatives().String())):
		return "for a list of values, write " + t.asPattern(list)
	case someMatch("(?i)^" + literal + "$"):
		return "to ignore case, write " + t.asPattern("(?i)^"+literal+"$")
	case someMatch(`^\s*` + literal + `\s*$`):
		return "to ignore the spaces around a field, write " + t.asPattern(`^\s*`+literal+`\s*$`)
	case !t.quoted && r.source.Find(value) >= 0 && !sameName(value, t.Condition.column.name):
		return fmt.Sprintf("it cannot compare with the column of that name; if the text is meant, write %s", shellQuote(t.Condition.column.spec+t.operator+`"`+value+`"`))
	}
	return ""
}

// adviseOnTime notices a date that is meant for all of its day, and a time that no
// cut can equal.
func (r *Row) adviseOnTime(t *test, some func(func() bool) bool) string {
	c, v := t.Condition.column, &r.values[t.column]
	switch {
	case !t.asTime || t.asNumber:
	case t.isEquality() && v.cut(r.clock, t.time.Seconds) != t.time.Seconds:
		start := r.printTime(v.as, clock.Instant{Seconds: v.cut(r.clock, t.time.Seconds)})
		return "compares with a time that the cut never gives; write " + shellQuote(c.spec+t.operator+string(start))
	case t.passes[0] && t.passes[1] || t.isEquality():
		withinDay := func() bool {
			at, ok := r.instant(t.column)
			return ok && r.clock.Day(at.Seconds) != at.Seconds
		}
		if len(t.value) == len("2024-03-01") && period().Match(t.value) && some(withinDay) {
			return "compares with the midnight that starts that day; for the whole day, write " + shellQuote(c.name+":day"+t.operator+string(t.value))
		}
	}
	return ""
}
