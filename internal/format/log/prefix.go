package log

import "bytes"

// What the prefixes of a line can tell.
const (
	prefixTime = iota
	prefixHost
	prefixProgram
	prefixPID
	prefixContainer
	prefixPod
	prefixStream
	prefixParts
)

var prefixNames = [prefixParts]string{"time", "host", "program", "pid", "container", "pod", "stream"}

// maxPrefixes allows for kubectl's name and time before a syslog header, and one more.
const maxPrefixes = 4

// prefixColumn numbers these columns below None, apart from any format's own.
func prefixColumn(part int) int { return None - 1 - part }

type prefixFields [prefixParts][]byte

func (s *Scanner) prefixField(column int) []byte {
	if column == None {
		return nil
	}
	var prefix prefixFields
	prefix.cutAll(s.Record[:s.prefixLength()])
	if column == prefixColumn(prefixTime) {
		return s.withYear(prefix[prefixTime])
	}
	return prefix[None-1-column]
}

func isBlankAfterPrefixes(line []byte) bool {
	var prefix prefixFields
	return len(prefix.cutAll(line)) == 0
}

// cutAll returns a line without its prefixes.
func (p *prefixFields) cutAll(line []byte) []byte {
	for range maxPrefixes {
		rest, ok := p.cut(line)
		if !ok {
			break
		}
		line = trimLeft(rest)
	}
	return line
}

// cut returns what follows the prefix that opens a line, and notes its fields.
func (p *prefixFields) cut(line []byte) (rest []byte, ok bool) {
	if len(line) == 0 {
		return nil, false
	}
	if line[0] == '[' {
		return p.cutKubectl(line)
	}
	var header syslogHeader
	if header.cut(line) && len(header.program) > 0 {
		p[prefixTime], p[prefixHost], p[prefixProgram], p[prefixPID] = header.time, header.host, header.program, header.pid
		return header.message, true
	}
	if n := isoLength(line); n > 0 && n < len(line) && line[n] == ' ' {
		return p.cutTimestamp(line, n)
	}
	return p.cutCompose(line)
}

// cutKubectl cuts the `[pod/NAME/CONTAINER] ` of kubectl logs --prefix.
func (p *prefixFields) cutKubectl(line []byte) (rest []byte, ok bool) {
	word, rest := cutWord(line)
	names, ok := bytes.CutPrefix(word, []byte("[pod/"))
	if !ok || word[len(word)-1] != ']' {
		return nil, false
	}
	p[prefixPod], p[prefixContainer], _ = bytes.Cut(names[:len(names)-1], []byte("/"))
	return rest, true
}

// cutTimestamp cuts the time that --timestamps adds, and the `stdout F` that
// follows it in a container runtime's files. A P there marks part of a line,
// which is left to fit no format.
func (p *prefixFields) cutTimestamp(line []byte, length int) (rest []byte, ok bool) {
	p[prefixTime], rest = line[:length], line[length+1:]
	stream, afterStream := cutWord(rest)
	if tag, afterTag := cutWord(afterStream); string(tag) == "F" && (string(stream) == "stdout" || string(stream) == "stderr") {
		p[prefixStream], rest = stream, afterTag
	}
	return rest, true
}

// cutCompose cuts the `web-1  | ` of Docker Compose, which may be in colour, or
// Swarm's `web.1.id@node | `.
func (p *prefixFields) cutCompose(line []byte) (rest []byte, ok bool) {
	line = skipColour(line)
	n := leadingName(line)
	if n > 0 && n < len(line) && line[n] == '@' {
		n += 1 + leadingName(line[n+1:])
	}
	rest = trimLeft(skipColour(line[n:]))
	if n == 0 || len(rest) == 0 || rest[0] != '|' || len(rest) == len(line)-n || len(rest) > 1 && rest[1] != ' ' && rest[1] != escape {
		return nil, false
	}
	p[prefixContainer] = line[:n]
	return skipColour(trimLeft(rest[1:])), true
}

const escape = 0x1b

func skipColour(text []byte) []byte {
	const longest = 16
	if len(text) > 2 && text[0] == escape && text[1] == '[' {
		return text[bytes.IndexByte(text[:min(len(text), longest)], 'm')+1:]
	}
	return text
}
