package accesslog

import (
	"bytes"
	"strconv"
	"strings"
)

// The positions of a log's columns. Trailing fields go on from Extra.
const (
	VHost = iota
	Client
	User
	Time
	Method
	URL
	Path
	Protocol
	Status
	Bytes
	Referer
	Agent
	Extra
)

// Names returns the names of a log's columns, with that many trailing fields.
func Names(extras int) []string {
	names := strings.Fields("vhost client user time method url path protocol status bytes referer agent")
	for i := range extras {
		names = append(names, "extra"+strconv.Itoa(i+1))
	}
	return names
}

// Field returns a column of a line that has a time, valid until the next line.
// A lone dash is blank.
func (s *Scanner) Field(column int) []byte {
	var text []byte
	switch {
	case column < Time:
		text = origin(s.Record[:s.open])[column]
	case column == Time:
		return s.Record[s.open+1 : s.close]
	case !s.Whole() && column >= Status:
	case column == Status:
		text = s.status
	case column < Status:
		text = s.requestPart(column)
	default:
		quoted, rest := false, s.tail
		for range column - Status {
			text, quoted, rest = cutField(rest)
		}
		if quoted {
			text = s.unescape(text)
		}
	}
	if len(text) == 1 && text[0] == '-' {
		return nil
	}
	return text
}

// Extras returns how many fields follow the agent.
func (s *Scanner) Extras() int {
	if !s.Whole() {
		return 0
	}
	fields := 0
	for rest := bytes.TrimRight(s.tail, " "); len(rest) > 0; fields++ {
		_, _, rest = cutField(rest)
	}
	return max(fields-(Extra-Bytes), 0)
}

// origin cuts the text before the time into virtual host, client and user.
func origin(text []byte) (parts [Time][]byte) {
	first, rest := cutAddresses(text)
	second, afterSecond := cutAddresses(rest)
	third, afterThird := cutWord(afterSecond)
	// With four words or more, either a host comes first or the user has a
	// space. The ident is all but always a dash, and never an address.
	if fourth, _ := cutWord(afterThird); len(fourth) > 0 && (string(third) == "-" || bytes.ContainsAny(second, ".:")) {
		parts = [Time][]byte{first, second, afterThird}
	} else {
		parts = [Time][]byte{nil, first, afterSecond}
	}
	if parts[User] = bytes.TrimSpace(parts[User]); string(parts[User]) == `""` {
		parts[User] = nil // how Apache writes an empty name
	}
	return parts
}

// cutAddresses returns the first of a list such as "a, b", which proxies make.
func cutAddresses(text []byte) (first, rest []byte) {
	first, rest = cutWord(text)
	for word := first; len(word) > 0 && word[len(word)-1] == ','; {
		word, rest = cutWord(rest)
	}
	if comma := bytes.IndexByte(first, ','); comma >= 0 {
		first = first[:comma]
	}
	return first, rest
}

// requestPart returns a part of "GET /a?b HTTP/1.1". What is not a request, such
// as a TLS handshake sent to a plain port, has no parts.
func (s *Scanner) requestPart(column int) []byte {
	method, url := cutWord(s.request)
	for _, c := range method {
		if c|0x20-'a' > 'z'-'a' && c != '-' && c != '_' {
			return nil
		}
	}
	var protocol []byte
	url = bytes.TrimRight(url, " ")
	if space := bytes.LastIndexByte(url, ' '); space >= 0 && bytes.HasPrefix(url[space+1:], []byte("HTTP/")) {
		url, protocol = url[:space], url[space+1:]
	}
	if url = bytes.Trim(url, " "); protocol == nil && bytes.IndexByte(url, '/') < 0 {
		return nil
	}
	switch column {
	case Method:
		return method
	case Protocol:
		return protocol
	case Path:
		if query := bytes.IndexByte(url, '?'); query >= 0 {
			url = url[:query]
		}
	}
	return s.unescape(url)
}

// cutField returns the first word or quoted field of text. A quote closes only
// at the end of a word, and a line may be cut off before it does.
func cutField(text []byte) (field []byte, quoted bool, rest []byte) {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	if len(text) == 0 || text[0] != '"' {
		field, rest = cutWord(text)
		return field, false, rest
	}
	text = text[1:]
	for at := 0; ; at++ {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			return text, true, nil
		}
		at += n
		if (at+1 == len(text) || text[at+1] == ' ') && !isEscaped(text, at) {
			return text[:at], true, text[at+1:]
		}
	}
}

// unescape undoes \" and \\. Escapes such as \x16 stay: they stand for bytes
// that are not text.
func (s *Scanner) unescape(text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	start := len(s.scratch)
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (text[i+1] == '"' || text[i+1] == '\\') {
			i++
		}
		s.scratch = append(s.scratch, text[i])
	}
	return s.scratch[start:]
}
