package log

import (
	"bytes"
	"slices"
)

// nameBytes has the bytes of host names, and the star that masks part of one.
var nameBytes = func() (set [256]bool) {
	for c := range set {
		set[c] = c >= 0x80 || isLetter(byte(c)) || isDigit(byte(c)) || has([]byte("-._*"), byte(c))
	}
	return set
}()

func leadingName(text []byte) int {
	for i, c := range text {
		if !nameBytes[c] {
			return i
		}
	}
	return len(text)
}

func isName(text []byte) bool { return len(text) > 0 && leadingName(text) == len(text) }

// isHost reports whether text is a host name or an address, with or without a port.
func isHost(text []byte) bool {
	n := leadingName(text)
	if n == len(text) {
		return n > 0
	}
	return n > 0 && text[n] == ':' && isDigits(text[n+1:]) || bytes.HasPrefix(text, []byte("unix:")) || isIPv6(text)
}

// isIPv6 allows a port, after brackets or without them.
func isIPv6(text []byte) bool {
	if len(text) > 0 && text[0] == '[' {
		var port []byte
		var closed bool
		text, port, closed = bytes.Cut(text[1:], []byte("]"))
		if !closed || len(port) > 0 && (port[0] != ':' || !isDigits(port[1:])) {
			return false
		}
	}
	if isBareIPv6(text) {
		return true
	}
	last := bytes.LastIndexByte(text, ':')
	return last > 0 && isDigits(text[last+1:]) && isBareIPv6(text[:last])
}

// isBareIPv6 checks the shape that package netip does, which allocates for each failure.
func isBareIPv6(text []byte) bool {
	text, zone, zoned := bytes.Cut(text, []byte("%"))
	head, tail, shortened := bytes.Cut(text, []byte("::"))
	groups := 0
	for i, half := range [...][]byte{head, tail} {
		for more := len(half) > 0; more; groups++ {
			var group []byte
			group, half, more = bytes.Cut(half, []byte(":"))
			if !more && shortened == (i == 1) && ipv4Length(group) == len(group) && len(group) > 0 {
				groups++
			} else if len(group) == 0 || len(group) > 4 || slices.ContainsFunc(group, isNotHex) {
				return false
			}
		}
	}
	return (!zoned || isName(zone)) && (shortened && groups < 8 || !shortened && groups == 8)
}

func isNotHex(c byte) bool { return !isDigit(c) && c|0x20-'a' > 'f'-'a' }

// ipv4Length measures four numbers between dots that open text, or is 0.
func ipv4Length(text []byte) (n int) {
	for part := range 4 {
		digits := leadingDigits(text[n:])
		n += digits
		if digits == 0 || digits > 3 || part < 3 && (n == len(text) || text[n] != '.') {
			return 0
		}
		n++
	}
	return n - 1
}

// isAddress reports whether text is an IP address.
func isAddress(text []byte) bool {
	if n := ipv4Length(text); n > 0 {
		return n == len(text) || text[n] == ':' && isDigits(text[n+1:])
	}
	return has(text, ':') && isIPv6(text)
}
