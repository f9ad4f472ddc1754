package expr

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"unicode/utf8"
)

// matchesAtOnce bounds a list of matches, each of which takes some fifty bytes.
const matchesAtOnce = 4096

// matches yields the first or all of what re.FindAllStringSubmatchIndex would return.
func matches(re *regexp.Regexp, s string, all bool) iter.Seq[[]int] {
	count := 1
	if all {
		count = matchesAtOnce
	}
	return func(yield func([]int) bool) {
		first := re.FindAllStringSubmatchIndex(s, count)
		for _, match := range first {
			if !yield(match) {
				return
			}
		}
		if len(first) == matchesAtOnce {
			matchesAfter(re, s, first[len(first)-1][1], yield)
		}
	}
}

// matchesAfter yields those that follow a match with this end, which is not 0.
// Package regexp cannot start inside a text, so each search takes in the
// character before, which ^ and \b have to see.
func matchesAfter(re *regexp.Regexp, s string, end int, yield func([]int) bool) {
	parsed, err := syntax.Parse(re.String(), syntax.Perl) // which closes an open \Q
	if err == nil {
		re, err = regexp.Compile("(?s:.)(" + parsed.String() + ")")
	}
	if err != nil {
		fail(err)
	}
	for at := end; ; {
		_, before := utf8.DecodeLastRuneInString(s[:at])
		match := re.FindStringSubmatchIndex(s[at-before:])
		if match == nil {
			return
		}
		match = match[2:]
		for i, offset := range match {
			if offset >= 0 {
				match[i] += at - before
			}
		}
		if match[1] > end {
			at, end = match[1], match[1]
			if !yield(match) {
				return
			}
			continue
		}
		// An empty match right after another does not count.
		_, width := utf8.DecodeRuneInString(s[at:])
		if width == 0 {
			return
		}
		at += width
	}
}
