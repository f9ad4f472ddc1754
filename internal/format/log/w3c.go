package log

import (
	"bytes"
	"slices"
	"strings"
)

// w3cColumns gives W3C's fields their usual names. The keys are in lower case.
var w3cColumns = map[string]string{
	"c-ip": "client", "cs-username": "user", "cs-host": "vhost", "cs(host)": "vhost", "cs-method": "method",
	"cs-uri": "url", "cs-uri-stem": "path", "cs-uri-query": "query", "cs-version": "protocol", "cs-protocol-version": "protocol",
	"sc-status": "status", "sc-bytes": "bytes", "cs(referer)": "referer", "cs(referrer)": "referer", "cs(user-agent)": "agent",
}

// zeekAliases are the usual names of Zeek's fields, which keep their own.
var zeekAliases = map[string]string{
	"id.orig_h": "client", "username": "user", "host": "vhost", "uri": "url", "status_code": "status",
	"response_body_len": "bytes", "referrer": "referer", "user_agent": "agent",
}

// cutFieldsDirective returns the names in W3C's `#Fields: a b` or Zeek's `#fields→a→b`.
func cutFieldsDirective(line []byte) (names []byte, ok bool) {
	const length = len("#fields:")
	if len(line) <= length || !bytes.EqualFold(line[:length-1], []byte("#fields")) || line[length-1] != ':' && line[length-1] != '\t' {
		return nil, false
	}
	return trimBlanks(line[length:]), true
}

// sectionFormat reads a file whose # lines name the columns of the lines below.
func sectionFormat() *Format {
	f := newFormat("a log with a #Fields line", nil)
	f.open, f.Sections = true, &Sections{lines: map[string]string{}}
	f.misfit.Reason = "the line does not have the fields that the #Fields line above it names" + otherFormat
	f.newParser = func(s *Scanner) parser { return &sectionParser{s: s, unnamed: faultOfNoNames} }
	return f
}

type sectionParser struct {
	s         *Scanner
	directive []byte
	zeek      bool
	names     []string // as the directive has them
	unnamed   *Fault   // why there are none
	places    []int    // of each column among the names, or None

	// The places of the fields that are checked or combined, or None.
	date, time, client, status, path, query, url int
	// The columns that are made of other fields.
	timeColumn, urlColumn, pathColumn int

	values [][]byte

	// What the first lines have shown.
	aliases             [][2]string // a second name, and the column's
	makesTime, makesURL bool
}

// takeDirective reports whether the line is one, or a comment.
func (p *sectionParser) takeDirective(line []byte) bool {
	line = bytes.TrimPrefix(line, []byte("\uFEFF"))
	if len(line) == 0 || line[0] != '#' {
		return false
	}
	if _, ok := cutFieldsDirective(line); ok {
		p.setNames(line)
		if p.s.learning {
			p.learnNames(p.s.format)
		}
	}
	return true
}

func (p *sectionParser) setNames(directive []byte) {
	if p.names != nil && bytes.Equal(directive, p.directive) {
		return
	}
	p.directive, p.names = append(p.directive[:0], directive...), nil
	names, ok := cutFieldsDirective(directive)
	if !ok || len(names) == 0 {
		return
	}
	p.zeek, p.names = directive[len("#fields")] == '\t', strings.Fields(string(names))
	if p.zeek {
		p.names = strings.Split(string(names), "\t")
	}
	f := p.s.format
	p.places = slices.Repeat([]int{None}, f.columns)
	find := map[string]int{}
	for place, name := range slices.Backward(p.names) {
		find[p.usualName(name)] = place + 1
	}
	numbers := f.numbers()
	for place, name := range p.names {
		if usual := p.usualName(name); !p.zeek && find[usual] == place+1 {
			p.place(numbers, usual, place)
		}
		p.place(numbers, name, place)
	}
	p.date, p.time, p.client, p.status = find["date"]-1, find["time"]-1, find["client"]-1, find["status"]-1
	p.path, p.query, p.url = find["path"]-1, find["query"]-1, find["url"]-1
	if p.zeek {
		p.date, p.time, p.query = None, find["ts"]-1, None
	}
	column := func(name string, made bool) int {
		if column, ok := numbers[name]; ok && made {
			return column
		}
		return None
	}
	p.timeColumn = column("time", p.time != None && (p.zeek || p.date != None))
	p.urlColumn = column("url", p.url == None && p.path != None && !p.zeek)
	p.pathColumn = column("path", p.path == None && p.url != None)
}

func (p *sectionParser) place(numbers map[string]int, name string, place int) {
	if column, ok := numbers[name]; ok && p.places[column] == None {
		p.places[column] = place
	}
}

func (p *sectionParser) usualName(name string) string {
	table := w3cColumns
	if p.zeek {
		table = zeekAliases
	}
	if usual, ok := table[strings.ToLower(name)]; ok {
		return usual
	}
	if strings.EqualFold(name, "date") || strings.EqualFold(name, "time") {
		return strings.ToLower(name)
	}
	return name
}

// learnNames adds the current names to the format's.
func (p *sectionParser) learnNames(f *Format) {
	numbers, given := f.numbers(), map[string]bool{}
	for _, name := range p.names {
		usual := p.usualName(name)
		shown, other := usual, name
		if p.zeek || given[usual] {
			shown, other = name, usual
		}
		given[usual] = true
		f.addName([]byte(shown), numbers)
		p.aliases = append(p.aliases, [2]string{other, shown})
	}
	p.makesTime = p.makesTime || p.time != None && (p.zeek || p.date != None)
	p.makesURL = p.makesURL || given["url"] || given["path"] && !p.zeek
	f.Title = "a W3C log"
	if p.zeek {
		f.Title = "a Zeek log"
	}
}

// finish adds the columns that a whole row leaves out, which are numbered last.
func (p *sectionParser) finish(f *Format) {
	for _, alias := range p.aliases {
		if column := slices.Index(f.Names, alias[1]); column >= 0 {
			f.alias(alias[0], column)
		}
	}
	for _, made := range []struct {
		name string
		can  bool
	}{{"time", p.makesTime}, {"url", p.makesURL}, {"path", p.makesURL}} {
		if _, known := f.Column(made.name); made.can && !known {
			f.addOther(made.name)
		}
	}
	if p.makesTime {
		f.Time, _ = f.Column("time")
	}
}

func (p *sectionParser) parse(line []byte) bool {
	if p.names == nil {
		return false
	}
	p.values = p.values[:0]
	if p.zeek || has(line, '\t') {
		p.cutAtTabs(line)
	} else {
		p.cutAtSpaces(line)
	}
	return len(p.values) == len(p.names) && p.holds(p.client, isHost) && p.holds(p.status, isStatusOrNone) &&
		p.holds(p.date, opensWithDigit) && p.holds(p.time, opensWithDigit)
}

// isStatusOrNone allows the 0 that stands for a request without a response.
func isStatusOrNone(text []byte) bool { return isStatus(text) || string(text) == "0" }
func opensWithDigit(text []byte) bool { return isDigit(text[0]) }

func (p *sectionParser) holds(place int, check func([]byte) bool) bool {
	return place == None || len(undash(p.values[place])) == 0 || check(p.values[place])
}

func (p *sectionParser) cutAtTabs(line []byte) {
	for more := true; more && len(p.values) <= len(p.names); {
		var value []byte
		value, line, more = bytes.Cut(line, []byte("\t"))
		if !p.zeek && len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
			value = p.undouble(value[1 : len(value)-1])
		}
		p.values = append(p.values, value)
	}
}

func (p *sectionParser) cutAtSpaces(line []byte) {
	for line = trimBlanks(line); len(line) > 0 && len(p.values) <= len(p.names); line = trimLeft(line) {
		var value []byte
		if end := doubledQuoteEnd(line); end > 0 {
			value, line = p.undouble(line[1:end]), line[end+1:]
		} else {
			value, line = cutWord(line)
		}
		p.values = append(p.values, value)
	}
}

// doubledQuoteEnd finds the end of a string in which a quote is written twice, or is 0.
func doubledQuoteEnd(text []byte) int {
	for at := 1; text[0] == '"' && at < len(text); at++ {
		switch {
		case text[at] != '"':
		case at+1 == len(text) || text[at+1] == ' ':
			return at
		case text[at+1] == '"':
			at++
		default:
			return 0
		}
	}
	return 0
}

func (p *sectionParser) undouble(text []byte) []byte {
	s, start := p.s, len(p.s.scratch)
	for at := 0; at < len(text); at++ {
		s.scratch = append(s.scratch, text[at])
		if text[at] == '"' && at+1 < len(text) && text[at+1] == '"' {
			at++
		}
	}
	return s.scratch[start:]
}

func (p *sectionParser) value(place int) []byte {
	if place == None || p.zeek && string(p.values[place]) == "(empty)" {
		return nil
	}
	if p.zeek {
		return undash(p.s.unescapeBare(p.values[place]))
	}
	return undash(p.values[place])
}

func (p *sectionParser) field(column int) []byte {
	switch column {
	case p.timeColumn:
		return p.timeText()
	case p.urlColumn:
		return p.s.joinURL(p.value(p.path), p.value(p.query))
	case p.pathColumn:
		return withoutQuery(p.value(p.url))
	}
	return p.value(p.places[column])
}

// timeText joins W3C's date and time, which are in UTC.
func (p *sectionParser) timeText() []byte {
	date, ofDay := p.value(p.date), p.value(p.time)
	if len(date) == 0 || len(ofDay) == 0 {
		return ofDay
	}
	s, start := p.s, len(p.s.scratch)
	s.scratch = append(append(append(append(s.scratch, date...), 'T'), ofDay...), 'Z')
	return s.scratch[start:]
}

func (p *sectionParser) holdsMore() bool {
	filled := 0
	for place := range p.values {
		filled += min(len(p.value(place)), 1)
	}
	for _, place := range p.places[:len(p.s.format.Names)] {
		filled -= min(len(p.value(place)), 1)
	}
	return filled > 0
}
