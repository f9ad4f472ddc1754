package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A sampleReport gathers what a job would be told of the sample's rows. A nil one drops it.
type sampleReport struct {
	warnings []string
	bad      int
	firstBad string
}

func (r *sampleReport) warn(message string) {
	if r != nil && !slices.Contains(r.warnings, message) {
		r.warnings = append(r.warnings, message)
	}
}

func (r *sampleReport) reject(reason string) {
	if r != nil {
		r.bad, r.firstBad = r.bad+1, cmp.Or(r.firstBad, reason)
	}
}

// A columnSummary counts the kinds of value in a column.
type columnSummary struct {
	filled, integers, numbers, times int
	examples                         []string
	odd                              string // the first value that is neither a number nor a time
}

// summarize returns a summary for each column, and the number of rows in the head.
func (s *source) summarize(head sample) (summaries []columnSummary, rows int) {
	summaries, s.sampled = make([]columnSummary, len(s.columns)), &sampleReport{}
	for row := range s.sampleRows(head) {
		rows++
		row.clearNulls()
		for i := range summaries {
			if !row.Blank(i) {
				summaries[i].add(row, i)
			}
		}
	}
	return summaries, rows
}

func (c *columnSummary) add(row *Row, i int) {
	c.filled++
	c.addExample(row, i)
	number, isNumber := row.Number(i)
	// Any number could be a count of seconds, so only a log's format makes one a time.
	if !isNumber || row.source.Types[i].IsTime() {
		if _, isTime := row.Time(i); isTime {
			c.times++
			return
		}
	}
	if !isNumber {
		if c.odd == "" {
			c.odd = showValue(row.texts[i])
		}
		return
	}
	c.numbers++
	if _, whole := number.Int64(); whole {
		c.integers++
	}
}

func (c *columnSummary) addExample(row *Row, i int) {
	const mostExamples = 3
	if len(c.examples) < mostExamples {
		if example := showValue(row.Text(i)); !slices.Contains(c.examples, example) {
			c.examples = append(c.examples, example)
		}
	}
}

func (c *columnSummary) kind() string {
	const most = 0.8
	switch filled := float64(c.filled); {
	case c.filled == 0:
		return "blank"
	case c.integers == c.filled:
		return "integer"
	case c.numbers == c.filled:
		return "number"
	case c.times == c.filled:
		return "time"
	case c.odd != "" && float64(c.numbers) >= most*filled:
		return "number, but for " + c.odd
	case c.odd != "" && float64(c.times) >= most*filled:
		return "time, but for " + c.odd
	}
	return "text"
}

func showValue(value []byte) string {
	const longest = 30
	text := string(value[:min(len(value), 4*longest+1)])
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "..."
	}
	if quoted := strconv.Quote(text); len(quoted) != len(text)+2 || strings.Contains(text, ",") || text != strings.TrimSpace(text) {
		return quoted
	}
	return text
}
