package log

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// A response is what follows the time in a Common or Combined line.
type response struct {
	gap         []byte // between the time and the request; set by findOddRequest
	requestText []byte
	status      []byte
	tail        []byte // what follows the status

	size, referer, agent, extras []byte
}

// cutAfterTime follows findRequest, and cuts and checks the wanted parts. Those
// that do not fit are blank.
func (p *combinedParser) cutAfterTime(wanted part, plain bool) (fault *Fault) {
	if wanted&requestPart != 0 {
		p.request.cut(p.requestText)
		if p.request.method == nil && (bytes.Contains(p.requestText, []byte(`" "`)) || !plain && len(p.gap) > 0 && has(p.requestText, '/')) {
			fault = faultOfRequest
		}
	}
	if !plain {
		if odd := p.checkStatus(); odd != nil {
			ended := len(p.status) == 0
			p.response = response{}
			if ended || wanted&(statusPart|afterStatus) != 0 {
				return odd
			}
		}
	}
	runsOn := mayRunOn(p.tail, 0) && p.tailHoldsLine()
	if wanted&afterStatus != 0 {
		if odd := p.cutTail(wanted, !runsOn); odd != nil {
			return odd
		}
	}
	if runsOn && fault == nil {
		return faultOfRunOn
	}
	return fault
}

// findRequest reports whether the line goes on plainly: ` "request" 200`.
func (p *combinedParser) findRequest() (plain bool) {
	line, start := p.line, p.close+len(`] "`)
	if p.requestLength == 0 && start < len(line) {
		p.requestLength = max(bytes.IndexByte(line[start:], '"'), 0)
	}
	end := start + p.requestLength
	if !goesOnPlainly(line, start, end) {
		p.findOddRequest()
		return false
	}
	p.requestText, p.status, p.tail = line[start:end], line[end+2:end+5:end+5], line[end+5:]
	return true
}

// goesOnPlainly takes the place of a request, up to the first quote from its start.
func goesOnPlainly(line []byte, start, end int) bool {
	if end == start || end+5 > len(line) {
		return false
	}
	// These are the request's last three bytes, its quote, a space and the status.
	w := binary.LittleEndian.Uint64(line[end-3:end+5]) ^ 0x30303020_225c0000
	return binary.LittleEndian.Uint16(line[start-2:start]) == ' '|'"'<<8 && w&0xff0000 != 0 &&
		(w|(w>>32+0x7676767f)<<32)&0x80808080_00000000 == 0 && (end+5 == len(line) || line[end+5] == ' ')
}

func (p *combinedParser) findOddRequest() {
	gap, text, _ := bytes.Cut(p.line[p.close+1:], []byte(`"`))
	end := requestEnd(text)
	p.gap, p.requestText = trimBlanks(gap), text[:end]
	p.status, p.tail = cutWord(text[min(end+1, len(text)):])
}

// requestEnd finds the quote that closes a request: the first that follows a
// protocol or that a status follows, and an escaped one only if there is no other.
func requestEnd(text []byte) int {
	fallback := len(text)
	for at, c := range text {
		if c != '"' {
			continue
		}
		after := text[at+1:]
		spaced := len(after) > 0 && after[0] == ' '
		// A status is short: looking no further keeps this loop linear.
		word, _ := cutWord(after[:min(len(after), 8)])
		switch {
		case spaced && (isStatus(word) || isDash(word)):
			if !isEscaped(text, at) {
				return at
			}
			fallback = min(fallback, at)
		case (spaced || len(after) == 0) && at >= 8 && string(text[at-8:at-3]) == "HTTP/":
			return at
		}
	}
	return fallback
}

// checkStatus judges a line that does not go on plainly.
func (p *combinedParser) checkStatus() *Fault {
	if len(p.status) == 0 {
		return faultOfEnd
	}
	// If the status may stand before the request, what follows that may be the bytes.
	for word, rest := cutWord(p.gap); len(word) > 0; word, rest = cutWord(rest) {
		if isStatus(word) {
			return faultOfStatus
		}
	}
	switch {
	case isStatus(p.status) || isDash(p.status):
		p.status = undash(p.status)
		return nil
	case isDigits(p.status) && len(trimBlanks(p.tail)) == 0:
		return faultOfEnd
	}
	return faultOfStatus
}

// cutTail cuts what follows the status, as far as it is wanted.
func (p *combinedParser) cutTail(wanted part, check bool) (fault *Fault) {
	if digits := leadingDigits(p.tail[min(1, len(p.tail)):]); wanted&afterStatus == bytesPart && digits > 0 && (digits+1 == len(p.tail) || p.tail[digits+1] == ' ') {
		p.size = p.tail[1 : digits+1]
		return nil
	}
	size, quoted, rest := cutField(p.tail)
	p.size = size
	if check && !isDigits(size) && (quoted || len(size) > 0 && !isDash(size)) {
		p.size, p.referer, p.agent, p.extras = nil, nil, nil, nil
		if wanted&afterStatus == bytesPart && isDash(size) {
			return nil
		}
		return faultOfBytes
	}
	if check && isDash(size) && len(trimBlanks(rest)) > 0 && isBlankAfterPrefixes(p.line[:p.open]) {
		// Envoy opens with the time, and has flags where others have the bytes.
		p.size, p.referer, p.agent, p.extras = nil, nil, nil, nil
		return faultOfBytes
	}
	if wanted&(headersPart|extrasPart) == 0 {
		return nil
	}
	var refererQuoted, agentQuoted bool
	p.referer, refererQuoted, rest = cutField(rest)
	p.agent, agentQuoted, p.extras = cutField(rest)
	if refererQuoted && agentQuoted || !check || wanted&headersPart == 0 {
		return nil
	}
	// Without quotes, a referer must look like one, and an agent be the last word.
	if !refererQuoted && len(undash(p.referer)) > 0 && !bytes.Contains(p.referer, []byte("://")) ||
		!agentQuoted && len(undash(p.agent)) > 0 && (refererQuoted || isNumber(p.agent) || len(trimBlanks(p.extras)) > 0) {
		p.referer, p.agent = nil, nil
		return faultOfHeaders
	}
	return nil
}

// mayRunOn reports whether another line may start in this one's count of bytes, as
// when a line end was lost. Nearly always a space is the first of eight bytes
// there that is not a digit. The status ends at tail.
func mayRunOn(line []byte, tail int) bool {
	if len(line)-tail < clock.LogTimeLength {
		return false
	}
	w := binary.LittleEndian.Uint64(line[tail+1 : tail+9])
	return byte(w>>(bits.TrailingZeros64(^w&0x1010101010101010|w&0x4040404040404040)&56)) != ' '
}

func (p *combinedParser) tailHoldsLine() bool {
	if size, _ := cutWord(p.tail); isDash(size) || leadingDigits(size) == len(size) {
		return false
	}
	second, at := combinedParser{s: p.s}, p.s.Time
	holds := second.parse(p.tail) && second.typical()
	p.s.Time = at
	return holds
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
