package log

import (
	"bytes"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// A template is a format string, as the steps that take a line apart.
type template struct {
	lead     []byte // the text before the first field
	steps    []step
	sources  []source // of each column of the format
	required int      // a line may end after so many steps
	dialect
}

// A dialect is how a program writes the values in its format.
type dialect struct {
	escapes escaping
	// absolute is set if a request may name a host, which is then not part of its path.
	absolute bool
	// truncates is set if a long line is cut off inside its last field.
	truncates bool
}

type escaping uint8

const (
	backslashes escaping = iota // \" or \x22
	jsonEscapes
	noEscapes
)

// A step is one field, and the text that follows it.
type step struct {
	kind   kind
	after  []byte
	opener byte // if nothing follows, what the next field opens with
	quoted bool
	// spaces is how many spaces the value is sure to hold.
	spaces int
	// loose is set for a last field whose spaces may belong to an earlier one.
	loose  bool
	isTime bool // it is the line's time
	layout *clock.Format
}

// A source says where a column comes from.
type source struct {
	step int // or None
	view view
}

// A view is a part of a field.
type view uint8

const (
	asWritten view = iota
	requestMethod
	requestURL
	requestPath
	requestProtocol
	urlPath
	firstAddress
	withQuery // the field is a path, and the template has a query too
	status
	timeText
)

type templateParser struct {
	s         *Scanner
	templates []*template
	timed     bool

	template *template // the one that the line has
	values   [][]byte
	request  request
	cutFor   int // the step whose request is cut
	search
}

func newTemplateParser(s *Scanner, templates []*template) *templateParser {
	p := &templateParser{s: s, templates: templates, timed: s.format.Time >= 0}
	longest := 0
	for _, t := range templates {
		longest = max(longest, len(t.steps))
	}
	p.values, p.trial = make([][]byte, longest), make([][]byte, longest)
	return p
}

// parse refuses a line that fits only because a field took in what Docker or
// syslog put before it. The scanner then tries it without that.
func (p *templateParser) parse(line []byte) bool {
	fits, plainly := p.match(line)
	if plainly || !fits {
		return fits
	}
	var prefix prefixFields
	body := prefix.cutAll(line)
	if len(body) == len(line) {
		return true
	}
	if fits, _ := p.match(body); fits {
		return false
	}
	fits, _ = p.match(line)
	return fits
}

// match first ends each field at the earliest place. Only if that fails does it
// search for the one way in which the line can be read.
func (p *templateParser) match(line []byte) (fits, plainly bool) {
	p.cutFor = None
	for _, t := range p.templates {
		p.template = t
		if hasPrefix(line, t.lead) && p.matchEarliest(line[len(t.lead):]) {
			return true, t.steps[0].kind != textKind
		}
	}
	for _, t := range p.templates {
		p.template = t
		if hasPrefix(line, t.lead) && p.matchUniquely(line[len(t.lead):]) {
			return true, false
		}
	}
	return false, false
}

func (p *templateParser) matchEarliest(text []byte) bool {
	steps := p.template.steps
	values := p.values[:len(steps)]
	for i := range steps {
		step := &steps[i]
		end := p.earliestEnd(step, text)
		if end < 0 {
			return false
		}
		values[i], text = text[:end], text[end:]
		switch after := step.after; {
		case len(after) == 1 && len(text) > 0 && text[0] == after[0]:
			text = text[1:]
		case hasPrefix(text, after):
			text = text[len(after):]
		default:
			clear(values[i+1:])
			return p.template.mayEnd(i, text)
		}
	}
	return len(text) == 0
}

// hasPrefix is quicker than a call for the few bytes between two fields.
func hasPrefix(text, prefix []byte) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i, c := range prefix {
		if text[i] != c {
			return false
		}
	}
	return true
}

// mayEnd reports whether a line may end with rest after a step's value: the
// fields from there on are ones that older lines lack.
func (t *template) mayEnd(step int, rest []byte) bool {
	closing, _, _ := bytes.Cut(t.steps[step].after, []byte(" "))
	return step+1 >= t.required && step+1 < len(t.steps) && bytes.Equal(rest, closing)
}

// earliestEnd returns the length of the step's value if it is a usual one, or -1.
func (p *templateParser) earliestEnd(step *step, text []byte) int {
	var end int
	switch {
	case step.kind == statusKind && len(text) >= 3 && isStatus(text[:3]):
		return 3
	case step.kind == logTimeKind && step.isTime && len(text) >= clock.LogTimeLength:
		if seconds, ok := p.s.clock.ParseLog(text[:clock.LogTimeLength]); ok {
			p.s.Time = clock.Instant{Seconds: seconds}
			return clock.LogTimeLength
		}
	case step.kind == numberKind:
		end = leadingDigits(text)
	case step.kind == hostKind:
		end = leadingName(text)
	}
	if end > 0 && end < len(text) && len(step.after) > 0 && text[end] == step.after[0] {
		return end
	}
	if step.quoted {
		end = bytes.IndexByte(text, '"')
		if end > 0 && text[end-1] == '\\' {
			end = closingQuote(text)
		}
		if end < 0 || step.kind <= requestKind {
			return end
		}
	} else {
		end = step.nextEnd(text, 0)
	}
	if end < 0 || step.loose && has(text[:end], ' ') || !p.accepts(step, text[:end]) {
		return -1
	}
	return end
}

// nextEnd returns the first place from an offset on where the value may end, or -1.
// The end of the text is the last such place.
func (s *step) nextEnd(text []byte, from int) int {
	if from > len(text) {
		return -1
	}
	if from == 0 {
		for range s.spaces {
			from += 1 + bytes.IndexByte(text[from:], ' ')
		}
	}
	next := s.opener
	if len(s.after) > 0 {
		next = s.after[0]
	}
	if from < len(text) && next != 0 {
		// Most values that are neither quoted nor numbers are a dash.
		if from+1 < len(text) && text[from] != next && text[from+1] == next {
			return from + 1
		}
		if n := bytes.IndexByte(text[from:], next); n >= 0 {
			return from + n
		}
	}
	return len(text)
}

func (p *templateParser) field(column int) []byte {
	t := p.template
	source := t.sources[column]
	if source.step == None {
		return nil
	}
	text := p.values[source.step]
	switch source.view {
	case asWritten:
	case status:
		if len(text) != 3 {
			return nil
		}
		return text
	case timeText:
		return text
	case firstAddress:
		text = firstOfList(text)
	case urlPath:
		text = withoutQuery(text)
	case withQuery:
		query := slices.IndexFunc(t.steps, func(s step) bool { return s.kind == queryKind })
		text = p.s.joinURL(text, undash(p.values[query]))
	default:
		text = p.requestPart(source)
	}
	switch {
	case t.escapes == noEscapes || !has(text, '\\'):
		return undash(text)
	case t.escapes == jsonEscapes:
		return p.s.unescape(text, true)
	case t.steps[source.step].quoted:
		return p.s.unescapeQuoted(text)
	}
	return p.s.unescapeBare(text)
}

func (p *templateParser) requestPart(source source) []byte {
	if p.cutFor != source.step {
		p.cutFor = source.step
		p.request.cut(p.values[source.step])
	}
	switch source.view {
	case requestMethod:
		return p.request.method
	case requestURL:
		return p.request.url
	case requestProtocol:
		return p.request.protocol
	}
	if p.template.absolute {
		return withoutHost(withoutQuery(p.request.url))
	}
	return withoutQuery(p.request.url)
}
