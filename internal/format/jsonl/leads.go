package jsonl

import (
	"encoding/binary"
	"math/bits"
)

const (
	maxLead   = 64 // a lead that is remembered is shorter than this
	leadWords = maxLead / 8
	maxLeads  = 128 // how many are, for one object
	maxFound  = 2 * maxLeads
	reach     = maxLead + 40 // how far follow looks ahead
)

// A lead is the text from the end of one value to the start of the next.
type lead struct {
	length       uint
	target       *node // nil if the value is not wanted
	column       int   // the one that takes the value, if nothing else is to be done, or -1
	words, masks [leadWords]uint64
}

// found is where a column's text lies in the data.
type found struct{ column, start, end int }

// endOfLine is the column of a found that holds the end of one line and the start of the next.
const endOfLine = -1

func (n *node) remember(slot int, text []byte, target *node) {
	if slot > len(n.leads) || slot == maxLeads || len(text) >= maxLead {
		return
	}
	if slot == len(n.leads) {
		n.leads = append(n.leads, lead{})
	}
	l := &n.leads[slot]
	*l = lead{length: uint(len(text)), column: -1, target: target}
	var padded [reach]byte
	copy(padded[:], text)
	for i := uint(0); 8*i < l.length; i++ {
		l.words[i], l.masks[i] = word(padded[:], int(8*i)), 1<<(8*(l.length-8*i))-1
	}
	if target != nil && len(target.columns) == 1 && len(target.inner) == 0 {
		l.column = target.columns[0]
	}
}

// followPortable reads members for as long as they have the expected leads, and
// plain values. It lists the wanted ones in values. With lines it goes on past
// the end of a line, for as long as values has room for another. It stops before
// a lead, or else, with led, before a value.
func followPortable(leads []lead, data []byte, values *[maxFound]found, slot, at int, lines bool) (nextSlot, next, count int, led bool) {
	for at+reach <= len(data) {
		text := (*[reach]byte)(data[at : at+reach])
		if slot >= len(leads) || !leads[slot].opens(text) {
			feed := 1
			if text[feed] == '\r' {
				feed++
			}
			if !lines || slot == 0 || text[0] != '}' || text[feed] != '\n' {
				break
			}
			values[count] = found{endOfLine, at + feed + 1, at + 1}
			slot, at, count = 0, at+feed+1, count+1
			if count >= maxFound-maxLeads {
				break
			}
			continue
		}
		l := &leads[slot]
		at += int(l.length)
		start, end, after := plainValue(data, at)
		if after == broken || l.target != nil && (l.column < 0 || data[at] == 'n') {
			return slot, at, count, true
		}
		if l.column >= 0 {
			values[count] = found{l.column, start, end}
			count++
		}
		slot, at = slot+1, after
	}
	return slot, at, count, false
}

func (l *lead) opens(text *[reach]byte) bool {
	differ := (word(text[:], 0)^l.words[0])&l.masks[0] | (word(text[:], 8)^l.words[1])&l.masks[1]
	for i := 2; 8*i < int(l.length%maxLead); i++ {
		differ |= (word(text[:], 8*i) ^ l.words[i]) & l.masks[i]
	}
	return differ == 0
}

// plainValue reads a string without escapes, a short number without an exponent,
// true, false or null. It returns where the text lies and where the value ends,
// which is broken for any other.
func plainValue(data []byte, at int) (start, end, after int) {
	switch data[at] {
	case '"':
		for end = at + 1; ; end += 8 {
			if stops := stringStops(word(data, end)); stops != 0 {
				if end += bits.TrailingZeros64(stops) / 8; data[end] != '"' || end+reach > len(data) {
					return 0, 0, broken
				}
				return at + 1, end, end + 1
			}
			if end+reach > len(data) {
				return 0, 0, broken
			}
		}
	case 't':
		end = skipWord(data, at, "true")
	case 'f':
		end = skipWord(data, at, "false")
	case 'n':
		end = skipWord(data, at, "null")
	default:
		end = skipPlainNumber(data, at)
	}
	return at, end, end
}

func skipPlainNumber(data []byte, at int) int {
	if data[at] == '-' {
		at++
	}
	switch first := data[at]; {
	case first-'1' <= 8:
		at += 1 + countDigits(data, at+1)
	case first == '0':
		at++
	default:
		return broken
	}
	if data[at] == '.' && data[at+1]-'0' <= 9 {
		at += 2 + countDigits(data, at+2)
	}
	if data[at] != ',' && data[at] != '}' {
		return broken
	}
	return at
}

// countDigits counts no more than 16.
func countDigits(data []byte, at int) int {
	if others := nonDigits(word(data, at)); others != 0 {
		return bits.TrailingZeros64(others) / 8
	}
	return 8 + bits.TrailingZeros64(nonDigits(word(data, at+8)))/8
}

func word(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }
