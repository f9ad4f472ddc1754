package log

// Words returns the format that cuts a line at runs of spaces and tabs, as awk
// does. Every line fits, and has a column of any number.
func Words() *Format {
	f := newFormat("a file of fields", nil)
	f.everyLine = true
	f.newParser = func(s *Scanner) parser { return &wordParser{s: s} }
	return f
}

// NextWord returns the first of text's words, which is empty if there is none.
func NextWord(text []byte) (word, rest []byte) {
	start := 0
	for start < len(text) && isBlank(text[start]) {
		start++
	}
	end := start
	for end < len(text) && !isBlank(text[end]) {
		end++
	}
	return text[start:end], text[end:]
}

// A wordParser cuts only as far as it is asked to.
type wordParser struct {
	s      *Scanner
	rest   []byte
	column int // of the first word in rest
}

func (p *wordParser) parse(line []byte) bool {
	p.rest, p.column = line, 0
	return true
}

func (p *wordParser) field(column int) (word []byte) {
	if column < p.column {
		p.parse(p.s.Record)
	}
	for ; p.column <= column; p.column++ {
		word, p.rest = NextWord(p.rest)
		if len(word) == 0 {
			return nil
		}
	}
	return word
}
