package log

import (
	"errors"
	"regexp"
	"slices"
)

// Pattern returns the format whose columns are the named groups of a regular
// expression, which may match anywhere in a line. Of several groups with one
// name, the first that matched counts.
func Pattern(expression string) (*Format, error) {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	var names []string
	var groups [][]int // of each column
	for group, name := range pattern.SubexpNames() {
		if column := slices.Index(names, name); column >= 0 {
			groups[column] = append(groups[column], group)
		} else if name != "" {
			names, groups = append(names, name), append(groups, []int{group})
		}
	}
	if len(names) == 0 {
		return nil, errors.New(`name the groups that are columns, as in 'took (?P<ms>\d+)ms'`)
	}
	f := newFormat("the pattern", names)
	f.misfit.Reason = "the line does not match --pattern"
	f.newParser = func(s *Scanner) parser {
		return &patternParser{s: s, pattern: pattern, groups: groups, time: slices.Index(names, "time")}
	}
	return f, nil
}

type patternParser struct {
	s       *Scanner
	pattern *regexp.Regexp
	groups  [][]int
	time    int // the column of that name
	match   []int
}

func (p *patternParser) parse(line []byte) bool {
	p.match = p.pattern.FindSubmatchIndex(line)
	return p.match != nil
}

func (p *patternParser) group(column int) []byte {
	for _, group := range p.groups[column] {
		if start := p.match[2*group]; start >= 0 {
			return p.s.body[start:p.match[2*group+1]]
		}
	}
	return nil
}

func (p *patternParser) field(column int) []byte {
	if column == p.time {
		return p.s.withYear(p.group(column))
	}
	return p.group(column)
}

// learn takes a group named time for the log's time, if it holds a date and a
// time of day.
func (p *patternParser) learn(f *Format) {
	if p.time < 0 || f.Time != None {
		return
	}
	text := p.field(p.time)
	if _, ok := p.s.clock.ParseWritten(text); ok && has(text, ':') {
		f.Time, f.Yearless = p.time, yearlessLength(p.group(p.time)) > 0
	}
}
