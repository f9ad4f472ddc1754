package log

import "bytes"

// A search tries every place at which each field may end. It serves the lines
// whose fields hold what also separates them, such as an agent without quotes.
type search struct {
	trial  []span
	found  int
	budget int // bytes that may still be looked at, which keeps the time linear
}

// matchUniquely reports whether there is just one way to read the line. If there are
// two, either might put a value in the wrong column.
func (p *templateParser) matchUniquely() bool {
	const passes, least = 64, 4096
	p.found, p.budget = 0, passes*len(p.line)+least
	p.try(0, len(p.template.lead))
	if p.found != 1 || p.budget < 0 {
		return false
	}
	// A way that came to nothing may have read another time.
	for i := range p.template.steps {
		if step := &p.template.steps[i]; step.isTime {
			return p.accepts(step, p.value(i))
		}
	}
	return true
}

func (p *templateParser) try(i, at int) {
	t, text := p.template, p.line[at:]
	step := &t.steps[i]
	for end := step.nextEnd(text, 0); end >= 0 && p.found < 2 && p.budget >= 0; end = step.nextEnd(text, end+1) {
		p.budget -= end + 1
		value, rest := text[:end], text[end:]
		last := i+1 == len(t.steps)
		goesOn := !last && bytes.HasPrefix(rest, step.after)
		cutOff := t.truncates && len(rest) == 0 && step.quoted && !has(value, '"')
		ends := last && bytes.Equal(rest, step.after) || !last && !goesOn && t.mayEnd(i, rest) || cutOff
		if (goesOn || ends) && p.accepts(step, value) && (!step.quoted || p.staysInQuotes(i, value)) {
			p.trial[i] = span{at, at + end}
			if ends {
				p.found++
				clear(p.spans[copy(p.spans, p.trial[:i+1]):])
			} else {
				p.try(i+1, at+end+len(step.after))
			}
		}
		if !step.kind.holdsSpaces() && bytes.Count(value, []byte(" ")) > step.spaces {
			return
		}
	}
}

// staysInQuotes reports whether each quote in a value is part of it, and not the
// end of it with another field to follow. Some servers do not escape quotes.
func (p *templateParser) staysInQuotes(i int, value []byte) bool {
	t := p.template
	separator := byte(' ')
	if after := t.steps[i].after; len(after) > 1 {
		separator = after[1]
	} else if i > 0 && len(t.steps[i-1].after) > 1 {
		before := t.steps[i-1].after
		separator = before[len(before)-2]
	}
	for at := range len(value) - 1 {
		if value[at] != '"' || value[at+1] != separator || t.escapes != noEscapes && isEscaped(value, at) {
			continue
		}
		if t.steps[i].kind != requestKind || !bytes.HasPrefix(value[at+2:], []byte("HTTP/")) {
			return false
		}
	}
	return true
}
