package log

import (
	"bytes"
	"slices"
	"strings"
)

// A syslogHeader is a line in the form of RFC 5424, of RFC 3164, or of the files
// that rsyslog and journalctl write, which have either kind of time and no priority.
type syslogHeader struct {
	time, host, program, pid, message []byte
	id, data                          []byte
	priority                          int // or -1
}

func (h *syslogHeader) cut(line []byte) bool {
	h.priority = -1
	if len(line) > 0 && line[0] == '<' {
		n := leadingDigits(line[1:])
		if n == 0 || n > 3 || n+1 == len(line) || line[n+1] != '>' {
			return false
		}
		h.priority = 0
		for _, digit := range line[1 : n+1] {
			h.priority = h.priority*10 + int(digit-'0')
		}
		line = line[n+2:]
		if h.priority >= len(facilities)*len(severities) {
			return false
		}
		if rest, ok := bytes.CutPrefix(line, []byte("1 ")); ok {
			return h.cut5424(rest)
		}
	}
	iso := isoLength(line)
	n := max(iso, yearlessLength(line))
	if n == 0 || n == len(line) || line[n] != ' ' {
		return false
	}
	h.time, h.host, h.id, h.data = line[:n], nil, nil, nil
	host, rest := cutWord(line[n:])
	if len(host) > 0 && host[len(host)-1] == ':' {
		// A message that came by the local socket has no host.
		return h.cutTag(trimLeft(line[n:])) && (iso == 0 || h.priority >= 0 || len(h.pid) > 0)
	}
	if !isHost(host) || isLevel(host) {
		return false
	}
	h.host = host
	// Many programs open a line with an ISO time, so that alone is not syslog.
	return h.cutTag(trimLeft(rest)) || iso == 0 || h.priority >= 0
}

// isLevel reports whether a word is what a program's own log has after the time.
func isLevel(word []byte) bool {
	return len(word) <= 8 && slices.ContainsFunc(levels, func(level []byte) bool { return len(level) == len(word) && bytes.EqualFold(level, word) })
}

var levels = bytes.Fields([]byte("trace debug info notice warn warning error fatal critical stdout stderr"))

// cutTag cuts `program[pid]: message`. Without a tag, all is the message.
func (h *syslogHeader) cutTag(text []byte) bool {
	h.program, h.pid, h.message = nil, nil, text
	tag, rest := cutWord(text)
	// A name with spaces in it is known by the process number after it.
	const longestTag = 64
	if end := bytes.IndexByte(text[:min(len(text), longestTag)], ':'); end > len(tag) && text[end-1] == ']' && !has(tag, '[') {
		if open := bytes.IndexByte(text[:end], '['); open > 0 && text[open-1] != ' ' && isDigits(text[open+1:end-1]) {
			tag, rest = text[:end+1], text[end+1:]
		}
	}
	tag, colon := bytes.CutSuffix(tag, []byte(":"))
	program, pid := tag, []byte(nil)
	if open := bytes.LastIndexByte(tag, '['); open > 0 && tag[len(tag)-1] == ']' {
		program, pid = tag[:open], tag[open+1:len(tag)-1]
	}
	if len(program) == 0 || !colon && !isDigits(pid) || program[0] == '{' || has(program, '"') || has(program, '=') {
		return false
	}
	h.program, h.pid, h.message = program, pid, bytes.TrimPrefix(rest, []byte(" "))
	return true
}

func (h *syslogHeader) cut5424(text []byte) bool {
	for _, field := range [...]*[]byte{&h.time, &h.host, &h.program, &h.pid, &h.id} {
		word, rest := cutWord(text)
		if len(rest) == 0 {
			return false
		}
		*field, text = undash(word), rest[1:]
	}
	n := structuredDataLength(text)
	if isoLength(h.time) != len(h.time) || n == 0 || n < len(text) && text[n] != ' ' {
		return false
	}
	h.data, h.message = undash(text[:n]), bytes.TrimPrefix(text[min(n+1, len(text)):], []byte("\uFEFF"))
	return true
}

// structuredDataLength measures a dash, or elements such as [id name="value"].
func structuredDataLength(text []byte) (n int) {
	if len(text) > 0 && text[0] == '-' {
		return 1
	}
	for n < len(text) && text[n] == '[' {
		for ; n < len(text) && text[n] != ']'; n++ {
			if text[n] == '"' {
				n += 1 + closingQuote(text[n+1:])
			}
		}
		if n == len(text) {
			return 0
		}
		n++
	}
	return n
}

var (
	facilities = bytes.Fields([]byte(`kern user mail daemon auth syslog lpr news uucp cron authpriv ftp ntp audit alert clock
		local0 local1 local2 local3 local4 local5 local6 local7`))
	severities = bytes.Fields([]byte("emerg alert crit err warning notice info debug"))
)

// The first columns are in every file. The others need a priority.
const (
	syslogColumns     = "time host program pid message facility severity msgid structured_data"
	syslogFileColumns = 5
)

const syslogTitle = "a syslog file"

func syslogFormat() *Format {
	names := strings.Fields(syslogColumns)
	f := newFormat(syslogTitle, names[:syslogFileColumns])
	for _, name := range names[syslogFileColumns:] {
		f.addOther(name)
	}
	f.Time, f.Advice = 0, "; --log-format or --pattern can read columns out of its messages"
	f.newParser = func(s *Scanner) parser { return &syslogParser{s: s} }
	return f
}

type syslogParser struct {
	s *Scanner
	syslogHeader
}

func (p *syslogParser) parse(line []byte) bool { return p.cut(line) }

func (p *syslogParser) field(column int) []byte {
	switch column {
	case 0:
		return p.s.withYear(p.time)
	case 1:
		return p.host
	case 2:
		return p.program
	case 3:
		return p.pid
	case 4:
		return p.message
	}
	if p.priority < 0 {
		return nil
	}
	return [...][]byte{facilities[p.priority/8], severities[p.priority%8], p.id, p.data}[column-syslogFileColumns]
}

func (p *syslogParser) learn(f *Format) {
	f.Yearless = f.Yearless || yearlessLength(p.time) > 0
	if p.priority >= 0 && len(f.Names) == syslogFileColumns {
		f.Names = strings.Fields(syslogColumns)
	}
}
