package log

import (
	"bytes"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// A kind is what a field may hold. A dash, for nothing, may stand for any but the
// line's time.
type kind uint8

// Between quotes, the kinds up to requestKind may hold anything.
const (
	textKind    kind = iota // anything
	restKind                // all that is left of the line
	wordKind                // no blanks
	pathKind                // a word that opens with a slash
	decodedKind             // a path in which %20 has become a space
	queryKind               // a word that may be empty
	listKind                // words between ", " or " : ", as nginx lists its tries
	requestKind             // GET / HTTP/1.1, or whatever else was sent
	userKind                // words, but not those of the fields before it
	hostKind                // an address or a host name
	clientsKind             // a list of those
	statusKind
	numberKind
	numbersKind // a list of numbers
	methodKind
	logTimeKind   // 10/Nov/2024:12:11:55 +0000
	timeKind      // a word that is a time with its date
	unixKind      // a count since 1970, in the unit that the step's layout names
	formattedKind // a time in the step's layout
)

func (k kind) isPath() bool { return k == pathKind || k == decodedKind }
func (k kind) isTime() bool { return k >= logTimeKind }

func (k kind) holdsSpaces() bool {
	return k <= restKind || k == decodedKind || k == listKind || k == requestKind || k == userKind || k == clientsKind || k == numbersKind || k == formattedKind
}

// accepts reports whether value is of the step's kind, and sets the scanner's
// time if it is that.
func (p *templateParser) accepts(step *step, value []byte) bool {
	if step.kind <= restKind || step.quoted && step.kind <= requestKind {
		return true
	}
	// nginx writes nothing for a dash unless its escapes are the default.
	blank := isDash(value) || len(value) == 0 && (step.kind <= userKind || step.quoted || p.template.escapes != backslashes)
	if blank {
		return !step.isTime
	}
	switch step.kind {
	case wordKind, pathKind, queryKind:
		return isWord(value)
	case decodedKind:
		return isWord(value) || value[0] == '/'
	case listKind:
		return isList(value, isWord)
	case requestKind:
		var r request
		r.cut(value)
		return isWord(value) && r.method == nil && !isMethod(value) || r.protocol != nil
	case userKind:
		return isUser(value)
	case hostKind:
		return isHost(value)
	case clientsKind:
		return isList(value, isHost)
	case statusKind:
		return isStatus(value) || string(value) == "-1" // HAProxy's, where there was no response
	case numberKind:
		return isNumber(value)
	case numbersKind:
		return isList(value, func(item []byte) bool { return isNumber(item) || isDash(item) })
	case methodKind:
		return isMethod(value)
	}
	var at clock.Instant
	var ok bool
	if step.layout != nil {
		at, ok = p.s.clock.ParseFormat(value, step.layout)
	} else {
		at, ok = p.s.clock.ParseWritten(value)
	}
	if step.isTime {
		p.s.Time = at
	}
	return ok
}

func isWord(text []byte) bool { return !has(text, ' ') && !has(text, '\t') }

// isUser reports whether a name with spaces in it has no dash or address among its words.
func isUser(text []byte) bool {
	for word, rest := cutWord(text); len(word) > 0 && len(word) < len(text); word, rest = cutWord(rest) {
		if isDash(word) || isAddress(word) {
			return false
		}
	}
	return true
}

func isMethod(text []byte) bool {
	for _, c := range text {
		if !isLetter(c) && c != '-' && c != '_' {
			return false
		}
	}
	return len(text) > 0
}

// isList reports whether text is items between "," or ", " or " : ".
func isList(text []byte, isItem func([]byte) bool) bool {
	for {
		end := bytes.IndexAny(text, ", ")
		if end < 0 {
			return len(text) > 0 && isItem(text)
		}
		if end == 0 || !isItem(text[:end]) {
			return false
		}
		switch rest := text[end:]; {
		case hasShape(rest, " : "):
			text = rest[3:]
		case hasShape(rest, ", "):
			text = rest[2:]
		case rest[0] == ',':
			text = rest[1:]
		default:
			return false
		}
	}
}
