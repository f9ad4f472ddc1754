package log

import (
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
	kind  kind
	after []byte
	// openers are the bytes that can follow where a path does, and no text.
	openers string
	quoted  bool
	// spaces is how many spaces the value is sure to hold.
	spaces int
	// loose is set for a last field whose spaces may belong to an earlier one.
	loose  bool
	isTime bool // it is the line's time
	layout *clock.Format

	shortcut             shortcut
	afterWord, afterMask uint64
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
	line     []byte
	spans    []span // of its steps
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
	p.spans, p.trial = make([]span, longest), make([]span, longest)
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
	p.line, p.cutFor = line, None
	for _, t := range p.templates {
		p.template = t
		if hasPrefix(line, t.lead) && p.matchEarliest(t, line) {
			return true, t.steps[0].kind != textKind
		}
	}
	for _, t := range p.templates {
		p.template = t
		if hasPrefix(line, t.lead) && p.matchUniquely() {
			return true, false
		}
	}
	return false, false
}

func (p *templateParser) value(step int) []byte {
	return p.line[p.spans[step].start:p.spans[step].end]
}

func (p *templateParser) field(column int) []byte {
	t := p.template
	source := t.sources[column]
	if source.step == None {
		return nil
	}
	text := p.value(source.step)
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
		text = p.s.joinURL(text, undash(p.value(query)))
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
		p.request.cut(p.value(source.step))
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
