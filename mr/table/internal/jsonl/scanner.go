// Package jsonl picks values out of JSON Lines, checking each line in full and
// allocating nothing.
//
// Lines mostly spell their names as the line before did. So for each member of
// an object the scanner remembers the bytes that led up to its value, such as
// `,"rate":`, and what that value was wanted for. Where the next line has the
// same bytes, two comparisons replace parsing and looking up the name.
package jsonl

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

// A Fault is what keeps a line from being read.
type Fault uint8

// The faults of a line.
const (
	Sound     Fault = iota
	NotObject       // it does not open with a brace
	Broken          // it is not valid JSON
	TooDeep         // it nests deeper than MaxDepth
)

const (
	maxLead   = 64 // a lead that is remembered is shorter than this
	leadWords = maxLead / 8
	maxLeads  = 128          // how many are, for one object
	reach     = maxLead + 24 // how far follow looks ahead
)

// A node is a path that is wanted, or that wanted ones go through.
type node struct {
	path    string // with a final dot, or empty for a whole line
	columns []int  // those that take this value
	inner   []int  // those that take a value inside it
	leads   []lead
}

// A lead is the text from the end of one value to the start of the next.
type lead struct {
	length       uint
	target       *node // nil if the value is not wanted
	column       int   // the one that takes the value, if nothing else is to be done, or -1
	words, masks [leadWords]uint64
}

// A Scanner reads lines that end in LF or NUL, and skips blank ones.
type Scanner struct {
	// Record is the current line, without its end.
	Record []byte
	// Fault says what is wrong with it.
	Fault Fault

	texts   [][]byte
	root    *node
	nodes   []*node
	scratch []byte
	data    []byte
	at      int
}

// NewScanner returns a scanner that sets texts[i] to the [Text] of the value at
// paths[i] in each line, or to nothing. In a path such as user.id, a dot either
// reaches into an object or is part of a name. Of repeated names the last counts.
func NewScanner(paths []string, texts [][]byte) *Scanner {
	s := &Scanner{texts: texts[:len(paths)], root: &node{}}
	for column, path := range paths {
		for i := range len(path) {
			if path[i] == '.' {
				outer := s.add(path[:i+1])
				outer.inner = append(outer.inner, column)
			}
		}
		leaf := s.add(path + ".")
		leaf.columns = append(leaf.columns, column)
	}
	return s
}

func (s *Scanner) add(path string) *node {
	for _, n := range s.nodes {
		if n.path == path {
			return n
		}
	}
	s.nodes = append(s.nodes, &node{path: path})
	return s.nodes[len(s.nodes)-1]
}

func (s *Scanner) find(parent *node, name []byte) *node {
	for _, n := range s.nodes {
		if len(n.path) == len(parent.path)+len(name)+1 && strings.HasPrefix(n.path, parent.path) &&
			n.path[len(parent.path):len(n.path)-1] == string(name) {
			return n
		}
	}
	return nil
}

// Reset starts on data, which holds whole lines. The last may lack its end.
func (s *Scanner) Reset(data []byte) { s.data, s.at = data, 0 }

// Next moves to the next line that is not blank.
func (s *Scanner) Next() bool {
	data, start := s.data, s.at
	at := start
	for ; at < len(data) && data[at] != '{'; at++ {
		switch data[at] {
		case '\n', 0:
			start = at + 1
		case ' ', '\t', '\r':
		default:
			return s.fail(start, NotObject)
		}
	}
	if at >= len(data) {
		return false
	}
	s.scratch = s.scratch[:0]
	for i := range s.texts {
		s.texts[i] = s.texts[i][:0]
	}
	switch at = s.object(s.root, at, 1); at {
	case broken:
		return s.fail(start, Broken)
	case tooDeep:
		return s.fail(start, TooDeep)
	}
	end := at
	if at < len(data) && data[at] != '\n' {
		if at = skipSpace(data, at); at < len(data) && data[at] != '\n' && data[at] != 0 {
			return s.fail(start, Broken)
		}
		for end = at; data[end-1] == '\r'; {
			end--
		}
	}
	s.Record, s.Fault, s.at = data[start:end], Sound, at+1
	return true
}

func (s *Scanner) fail(start int, fault Fault) bool {
	end := start
	for end+8 <= len(s.data) && belowSpace(binary.LittleEndian.Uint64(s.data[end:])) == 0 {
		end += 8
	}
	for end < len(s.data) && s.data[end] != '\n' && s.data[end] != 0 {
		end++
	}
	s.Record, s.Fault, s.at = bytes.TrimRight(s.data[start:end], "\r"), fault, end+1
	return true
}

// object reads the object at n's path.
func (s *Scanner) object(n *node, at, depth int) int {
	data := s.data
	for slot := 0; ; slot++ {
		var led bool
		slot, at, led = s.follow(n.leads, slot, at)
		var target *node
		switch {
		case led:
			target = n.leads[slot].target
		case at < len(data) && data[at] == '}':
			return at + 1
		default:
			name, next := nextMember(data, at, slot == 0)
			if name == nil {
				return next
			}
			target = s.find(n, Text(name, &s.scratch))
			n.remember(slot, data[at:next], target)
			at = next
		}
		if at = s.value(target, skipSpace(data, at), depth); at < 0 {
			return at
		}
	}
}

// follow reads members for as long as they have the expected leads, and values
// that are short plain strings or whole numbers. It calls nothing, so it runs in
// registers. It stops before a lead, or else, with led, before a value.
func (s *Scanner) follow(leads []lead, slot, at int) (nextSlot, next int, led bool) {
	for ; slot < len(leads) && at+reach <= len(s.data); slot++ {
		l, text := &leads[slot], (*[reach]byte)(s.data[at:at+reach])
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
				return slot, at + int(l.length), true
			}
		case first-'1' <= 8:
			end += firstMark(nonDigits(low), nonDigits(high))
			if after = end; text[end] != ',' && text[end] != '}' {
				return slot, at + int(l.length), true
			}
		default:
			return slot, at + int(l.length), true
		}
		if l.column >= 0 {
			s.texts[l.column] = text[start:end]
		} else if l.target != nil {
			return slot, at + int(l.length), true
		}
		at += int(after)
	}
	return slot, at, false
}

func word(text *[reach]byte, at uint) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

// firstMark returns which of 16 bytes has the lowest mark, or 16.
func firstMark(low, high uint64) uint {
	if low != 0 {
		return uint(bits.TrailingZeros64(low)) / 8
	}
	return 8 + uint(bits.TrailingZeros64(high))/8
}

// value reads any value.
func (s *Scanner) value(target *node, at, depth int) int {
	if target == nil {
		return skipValue(s.data, at, depth)
	}
	for _, column := range target.inner {
		s.texts[column] = nil
	}
	var end int
	if len(target.inner) > 0 && at < len(s.data) && s.data[at] == '{' && depth < MaxDepth {
		end = s.object(target, at, depth+1)
	} else {
		end = skipValue(s.data, at, depth)
	}
	if end >= 0 && len(target.columns) > 0 {
		text := Text(s.data[at:end], &s.scratch)
		for _, column := range target.columns {
			s.texts[column] = text
		}
	}
	return end
}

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
