package jsonl

import (
	"encoding/binary"
	"math/bits"
)

const (
	maxLead   = 64 // a lead that is remembered is shorter than this
	leadWords = maxLead / 8
	maxLeads  = 128          // how many are, for one object
	reach     = maxLead + 24 // how far follow looks ahead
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
		l.words[i], l.masks[i] = word(&padded, 8*i), 1<<(8*(l.length-8*i))-1
	}
	if target != nil && len(target.columns) == 1 && len(target.inner) == 0 {
		l.column = target.columns[0]
	}
}

// followPortable reads members for as long as they have the expected leads, and
// values that are short plain strings or whole numbers. It lists the wanted ones
// in values. It stops before a lead, or else, with led, before a value.
func followPortable(leads []lead, data []byte, values *[maxLeads]found, slot, at int) (nextSlot, next, count int, led bool) {
	for ; slot < len(leads) && at+reach <= len(data); slot++ {
		l, text := &leads[slot], (*[reach]byte)(data[at:at+reach])
		differ := (word(text, 0)^l.words[0])&l.masks[0] | (word(text, 8)^l.words[1])&l.masks[1]
		start := l.length % maxLead
		for i := uint(2); 8*i < start; i++ {
			differ |= (word(text, 8*i) ^ l.words[i%leadWords]) & l.masks[i%leadWords]
		}
		if differ != 0 {
			break
		}
		low, high, end := word(text, start+1), word(text, start+9), start+1
		var after uint
		switch first := text[start]; {
		case first == '"':
			start, end = start+1, end+firstMark(stringStops(low), stringStops(high))
			if after = end + 1; text[end] != '"' {
				return slot, at + int(l.length), count, true
			}
		case first-'1' <= 8:
			end += firstMark(nonDigits(low), nonDigits(high))
			if after = end; text[end] != ',' && text[end] != '}' {
				return slot, at + int(l.length), count, true
			}
		default:
			return slot, at + int(l.length), count, true
		}
		if l.column >= 0 {
			values[count] = found{l.column, at + int(start), at + int(end)}
			count++
		} else if l.target != nil {
			return slot, at + int(l.length), count, true
		}
		at += int(after)
	}
	return slot, at, count, false
}

func word(text *[reach]byte, at uint) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// firstMark returns which of 16 bytes has the lowest mark, or 16.
func firstMark(low, high uint64) uint {
	if low != 0 {
		return uint(bits.TrailingZeros64(low)) / 8
	}
	return 8 + uint(bits.TrailingZeros64(high))/8
}
