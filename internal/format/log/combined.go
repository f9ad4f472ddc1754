package log

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// The columns of the Common and Combined formats. Trailing fields go on from
// firstExtra.
const (
	vhostColumn = iota
	clientColumn
	userColumn
	timeColumn
	methodColumn
	urlColumn
	pathColumn
	protocolColumn
	statusColumn
	bytesColumn
	refererColumn
	agentColumn
	firstExtra
)

// Combined returns the Common and Combined formats of web servers:
//
//	[vhost] client ident user [time] "request" status bytes "referer" "agent" extra...
//
// A line is anchored on its time in brackets, and then on the quote that a
// status follows. Spaces in a user or a URL, and quotes that the server did not
// escape, therefore shift nothing. Each part of a line is cut and checked only
// if a column in it is asked for.
func Combined() *Format {
	f := newFormat("an access log", strings.Fields("vhost client user time method url path protocol status bytes referer agent"))
	f.Time, f.Advice, f.extras = timeColumn, otherFormat, true
	f.misfit.Reason = "not an access log line: it has no time such as [17/May/2015:10:05:03 +0000]" + otherFormat
	f.newParser = func(s *Scanner) parser { return &combinedParser{s: s} }
	return f
}

func extraColumn(name string) (column int, ok bool) {
	const mostExtras = 1000
	number, ok := strings.CutPrefix(strings.ToLower(name), "extra")
	if n, err := strconv.Atoi(number); ok && err == nil && n > 0 && n <= mostExtras {
		return firstExtra + n - 1, true
	}
	return None, false
}

// A part is a set of a line's columns that are right or wrong together.
type part uint8

const (
	originPart  part = 1 << iota // vhost and client
	userPart                     // user
	requestPart                  // method to protocol
	statusPart                   // status
	bytesPart                    // bytes
	headersPart                  // referer and agent
	extrasPart                   // all after them

	afterStatus = bytesPart | headersPart | extrasPart
	afterTime   = requestPart | statusPart | afterStatus
)

func partOf(column int) part {
	if column < 0 {
		return 0
	}
	return [...]part{
		originPart, originPart, userPart, 0, requestPart, requestPart, requestPart, requestPart,
		statusPart, bytesPart, headersPart, headersPart, extrasPart,
	}[min(column, firstExtra)]
}

var (
	faultOfOrigin  = &Fault{"what stands before the time is not a client's address or host name, an ident and a user" + otherFormat, SomeColumns}
	faultOfRequest = &Fault{`the time is not followed by a request such as "GET / HTTP/1.1"` + otherFormat, SomeColumns}
	faultOfStatus  = &Fault{"the request is not followed by a status of three digits" + otherFormat, SomeColumns}
	faultOfBytes   = &Fault{"the status is not followed by a count of bytes" + otherFormat, SomeColumns}
	faultOfHeaders = &Fault{"the bytes are not followed by a referer and an agent in quotes" + otherFormat, SomeColumns}
	faultOfEnd     = &Fault{"the line ends before its status" + otherFormat, CutShort}
	faultOfRunOn   = &Fault{"two lines have run together, in the first one's bytes; only the first is read", NextLine}
)

type combinedParser struct {
	s             *Scanner
	line          []byte
	open, close   int // the brackets around the time
	requestLength int // up to its first quote, which may lie past the line; 0 if not known

	// What is cut out of the line, if a selection needs it.
	origin  [timeColumn][]byte
	request request
	response
}

// longestTime is more than any time takes.
const longestTime = 48

// parseOutlined is parse for a line whose first bracket opens the usual time.
func (p *combinedParser) parseOutlined(line []byte, o outline) bool {
	open := int(o.open)
	end := open + 1 + clock.LogTimeLength
	if open == maxOpen || end >= len(line) || line[end] != ']' {
		return false
	}
	p.line, p.open, p.close, p.requestLength = line, open, end, int(o.request%maxRequest)
	seconds, ok := p.s.clock.ParseLog(line[open+1 : end])
	if ok {
		p.s.Time = clock.Instant{Seconds: seconds}
	}
	return ok
}

func (p *combinedParser) parse(line []byte) bool {
	p.line, p.requestLength = line, 0
	for from := 0; ; {
		n := bytes.IndexByte(line[from:], '[')
		if n < 0 {
			return false
		}
		from += n + 1
		if end := from + clock.LogTimeLength; end < len(line) && line[end] == ']' {
			if seconds, ok := p.s.clock.ParseLog(line[from:end]); ok {
				p.open, p.close, p.s.Time = from-1, end, clock.Instant{Seconds: seconds}
				return true
			}
		}
		if n = bytes.IndexByte(line[from:min(from+longestTime, len(line))], ']'); n >= 0 {
			if at, ok := p.parseOtherTime(line[from : from+n]); ok {
				p.open, p.close, p.s.Time = from-1, from+n, at
				return true
			}
		}
	}
}

// parseOtherTime reads ISO 8601, and the time as Python's web servers write it.
func (p *combinedParser) parseOtherTime(text []byte) (clock.Instant, bool) {
	if len(text) == len("10/Nov/2024 12:11:55") && text[2] == '/' && isLetter(text[3]) && text[11] == ' ' {
		return p.s.clock.ParseOrdered(text, clock.AnyOrder)
	}
	return p.s.clock.ParseWritten(text)
}

func (p *combinedParser) pick(selection *Selection, texts [][]byte) (fault *Fault) {
	wanted := selection.parts
	var status []byte
	if wanted&afterTime != 0 {
		// A plain line's status needs no more work, and most jobs want no other part.
		line, start := p.line, p.close+len(`] "`)
		if end := start + p.requestLength; wanted&afterTime == statusPart && goesOnPlainly(line, start, end) && !mayRunOn(line, end+5) {
			status = line[end+2 : end+5 : end+5]
		} else {
			fault = p.cutAfterTime(wanted, p.findRequest())
			status = p.status
		}
	}
	if wanted&(originPart|userPart) != 0 && !p.cutOrigin(wanted) {
		fault = faultOfOrigin
	}
	for i, column := range selection.columns {
		switch column {
		case timeColumn:
			texts[i] = p.line[p.open+1 : p.close]
		case statusColumn:
			texts[i] = status
		default:
			texts[i] = p.field(column)
		}
	}
	return fault
}

// field returns a column that pick has cut. A lone dash is blank.
func (p *combinedParser) field(column int) []byte {
	var text []byte
	switch column {
	case vhostColumn, clientColumn:
		text = p.origin[column]
	case userColumn:
		text = p.s.unescapeBare(p.origin[userColumn])
	case methodColumn:
		text = p.request.method
	case urlColumn:
		text = p.s.unescapeQuoted(p.request.url)
	case pathColumn:
		text = p.s.unescapeQuoted(withoutQuery(p.request.url))
	case protocolColumn:
		text = p.request.protocol
	case bytesColumn:
		text = p.size
	case refererColumn:
		text = p.s.unescapeQuoted(p.referer)
	case agentColumn:
		text = p.s.unescapeQuoted(p.agent)
	default:
		if column < 0 {
			return p.s.prefixField(column)
		}
		text = p.extra(column - firstExtra)
	}
	return undash(text)
}

func (p *combinedParser) extra(n int) (text []byte) {
	quoted, rest := false, p.extras
	for range n + 1 {
		text, quoted, rest = cutField(rest)
	}
	if quoted {
		return p.s.unescapeQuoted(text)
	}
	return p.s.unescapeBare(text)
}

// countExtras returns how many fields follow the agent.
func (p *combinedParser) countExtras() (fields int) {
	p.cutAfterTime(extrasPart, p.findRequest())
	for rest := trimBlanks(p.extras); len(rest) > 0; fields++ {
		_, _, rest = cutField(rest)
	}
	return fields
}

func (p *combinedParser) holdsMore() bool {
	return len(p.extras) > 0 && firstExtra+p.countExtras() > len(p.s.format.Names)
}

func (p *combinedParser) learn(f *Format) {
	// Most lines end at their bytes or their agent, which shows at a glance.
	if p.findRequest() && endsByAgent(p.tail) {
		return
	}
	for width := firstExtra + p.countExtras(); len(f.Names) < width; {
		f.Names = append(f.Names, "extra"+strconv.Itoa(len(f.Names)-firstExtra+1))
	}
}

func endsByAgent(tail []byte) bool {
	rest := tail[min(1, len(tail)):]
	rest = rest[leadingDigits(rest):]
	if len(rest) < 3 || rest[0] != ' ' || rest[1] != '"' {
		return len(rest) == 0
	}
	end := 2 + bytes.IndexByte(rest[2:], '"')
	return hasShape(rest[end:], `" "`) && end+3+bytes.IndexByte(rest[end+3:], '"') == len(rest)-1
}

// typical reports whether the line could hardly be anything but a request in an
// access log, and not, say, a row of a table that quotes one.
func (p *combinedParser) typical() bool {
	return p.resembles() && bytes.Count(p.line[:p.open], []byte(" ")) >= 2
}

// isNoOther reports whether the line is typical, and in none of the formats that
// pass for this one: it has no prefix, and fewer extras than the ingress writes.
func (p *combinedParser) isNoOther() bool {
	const ingressExtras = 7
	before := p.line[:p.open]
	return string(before[leadingName(before):]) == " - - " && p.findRequest() && p.countExtras() < ingressExtras
}

// resembles reports whether the line has a request after its time.
func (p *combinedParser) resembles() bool {
	p.findRequest()
	if len(p.status) == 0 {
		return false
	}
	var prefix prefixFields
	before := p.line[:p.open]
	return !bytes.ContainsAny(before, "\t\"") || !bytes.ContainsAny(prefix.cutAll(before), "\t\"")
}
