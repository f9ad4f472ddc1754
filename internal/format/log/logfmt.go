package log

import "slices"

// logfmtFormat reads lines such as `level=info msg="a b" ms=3`. A key without a
// value is true, and of repeated keys the last counts.
func logfmtFormat() *Format {
	f := newFormat("a logfmt file", nil)
	f.open = true
	f.newParser = func(s *Scanner) parser {
		return &logfmtParser{s: s, numbers: s.format.numbers(), values: make([]logfmtValue, s.format.columns)}
	}
	return f
}

type logfmtValue struct {
	text   []byte
	quoted bool
	line   int // which line it is from, so that none need clear them all
}

type logfmtParser struct {
	s       *Scanner
	numbers map[string]int
	values  []logfmtValue
	line    int

	pairs, bareKeys int
	more            bool
}

var trueText = []byte("true")

func (p *logfmtParser) parse(line []byte) bool {
	p.line++
	p.pairs, p.bareKeys, p.more = 0, 0, false
	names, next := p.s.format.Names, 0
	for line = trimBlanks(line); len(line) > 0; line = trimBlanks(line) {
		key, value, rest, ok := cutPair(line)
		bare := len(key)+len(rest) == len(line)
		if !ok || bare && p.pairs == 0 {
			return false
		}
		line = rest
		if bare {
			p.bareKeys++
		} else {
			p.pairs++
		}
		// Lines mostly have their keys in one order.
		column, known := next, next < len(names) && names[next] == string(key)
		if !known {
			column, known = p.numbers[string(key)]
		}
		if known && column < len(p.values) {
			value.line, next = p.line, column+1
			p.values[column] = value
		}
		p.more = p.more || (!known || column >= len(names)) && len(value.text) > 0
	}
	// More words than pairs is prose.
	return p.pairs > 0 && p.pairs >= p.bareKeys
}

// cutPair cuts the `key=value`, `key="value"` or `key` that opens text.
func cutPair(text []byte) (key []byte, value logfmtValue, rest []byte, ok bool) {
	n := 0
	for n < len(text) && text[n] > ' ' && text[n] != '=' && text[n] != '"' {
		n++
	}
	key, rest, value.text = text[:n], text[n:], trueText
	switch {
	case len(rest) > 1 && rest[0] == '=' && rest[1] == '"':
		end := closingQuote(rest[2:])
		if end < 0 {
			return nil, value, nil, false
		}
		value.text, value.quoted, rest = rest[2:2+end], true, rest[3+end:]
	case len(rest) > 0 && rest[0] == '=':
		end := 1
		for end < len(rest) && !isBlank(rest[end]) {
			end++
		}
		value.text, rest = rest[1:end], rest[end:]
	}
	return key, value, rest, n > 0 && (len(rest) == 0 || isBlank(rest[0]))
}

func (p *logfmtParser) field(column int) []byte {
	switch value := &p.values[column]; {
	case value.line != p.line:
		return nil
	case value.quoted && has(value.text, '\\'):
		return p.s.unescape(value.text, true)
	default:
		return value.text
	}
}

func (p *logfmtParser) holdsMore() bool { return p.more }

// typical reports whether the line is not just one field of a table, or a URL.
func (p *logfmtParser) typical() bool {
	key, value, _, _ := cutPair(trimBlanks(p.s.body))
	separated := slices.ContainsFunc([]byte(",;|&"), func(c byte) bool { return !value.quoted && has(value.text, c) })
	return isName(key[min(1, len(key)-1):]) && !has(key, ',') && (p.pairs > 1 || !separated)
}

func (p *logfmtParser) learn(f *Format) {
	for line := trimBlanks(p.s.body); len(line) > 0; line = trimBlanks(line) {
		var key []byte
		key, _, line, _ = cutPair(line)
		f.addName(key, p.numbers)
	}
}

// finish lets a job that asks for the time find it under its other usual keys.
func (p *logfmtParser) finish(f *Format) {
	for _, key := range []string{"ts", "timestamp", "t"} {
		if column := slices.Index(f.Names, key); column >= 0 {
			f.alias("time", column)
		}
	}
}

// addName adds a column to Names, and to numbers, unless that has it.
func (f *Format) addName(name []byte, numbers map[string]int) {
	if _, known := numbers[string(name)]; !known && len(f.Names) < maxColumns {
		numbers[string(name)] = len(f.Names)
		f.Names = append(f.Names, string(name))
		f.columns++
	}
}
