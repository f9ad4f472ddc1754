package traffic

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/mrbatch/mrbatch/mr/table"
)

// cutFields fills fields from line, and returns how many it has. Where three
// tabs separate them, the URL may hold spaces.
func cutFields(line []byte, fields *[4][]byte) (count int) {
	for at := 0; at < len(line); at++ {
		start := at
		at = fieldEnd(line, at)
		if at > start {
			if count < len(fields) {
				fields[count] = line[start:at]
			}
			count++
		}
	}
	if count <= len(fields) || bytes.Count(line, []byte("\t")) != len(fields)-1 {
		return count
	}
	for i := range fields {
		fields[i], line, _ = bytes.Cut(line, []byte("\t"))
		if fields[i] = bytes.Trim(fields[i], " "); len(fields[i]) == 0 {
			return count
		}
	}
	return len(fields)
}

// fieldEnd returns the offset of the first tab or space from at on, or the length.
func fieldEnd(line []byte, at int) int {
	const ones = 0x0101010101010101
	for ; at+8 <= len(line); at += 8 {
		w := binary.LittleEndian.Uint64(line[at:])
		if blanks := (w - ones*'!') &^ w & (ones * 0x80); blanks != 0 { // the lowest is a space or below
			at += bits.TrailingZeros64(blanks) / 8
			break
		}
	}
	for at < len(line) && line[at] != ' ' && line[at] != '\t' {
		at++
	}
	return at
}

func parseBytes(text []byte) (uint64, bool) {
	number, isNumber := table.ParseNumber(text)
	n, whole := number.Int64()
	return uint64(n), isNumber && whole && n >= 0
}

var endsHostPart = [256]bool{'/': true, '?': true, '#': true, '@': true, ':': true, ']': true}

// host returns the host of a URL, whose scheme may be missing.
func host(url []byte) []byte {
	start, colon, bracket := 0, -1, -1
	end := 0
scan:
	for ; end < len(url); end++ {
		if !endsHostPart[url[end]] {
			continue
		}
		switch url[end] {
		case '/':
			afterScheme := start == 0 && colon == end-1 && end+1 < len(url) && url[end+1] == '/'
			if !afterScheme {
				break scan
			}
			end++
			start, colon = end+1, -1
		case '?', '#':
			break scan
		case '@':
			start, colon, bracket = end+1, -1, -1
		case ':':
			colon = end
		case ']':
			bracket = end
		}
	}
	switch {
	case bracket > start && url[start] == '[':
		return url[start+1 : bracket]
	case colon >= 0:
		return url[start:colon]
	}
	return url[start:end]
}
