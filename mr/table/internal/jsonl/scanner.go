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
	maxLead  = 64  // the longest lead that is remembered
	maxLeads = 128 // how many are, for one object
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
	words, masks [2]uint64 // its first 16 bytes
	length       int
	target       *node // nil if the value is not wanted
	text         [maxLead]byte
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
		var target *node
		if at < len(data) && data[at] == '}' {
			return at + 1
		}
		known := false
		if slot < len(n.leads) && at+maxLead <= len(data) {
			l, text := &n.leads[slot], (*[maxLead]byte)(data[at:])
			differ := (binary.LittleEndian.Uint64(text[:])^l.words[0])&l.masks[0] |
				(binary.LittleEndian.Uint64(text[8:])^l.words[1])&l.masks[1]
			if differ == 0 && (l.length <= 16 || string(text[16:l.length]) == string(l.text[16:l.length])) {
				known, target, at = true, l.target, at+l.length
			}
		}
		if !known {
			name, next := nextMember(data, at, slot == 0)
			if name == nil {
				return next
			}
			target = s.find(n, Text(name, &s.scratch))
			n.remember(slot, data[at:next], target)
			at = next
		}

		// Short plain strings and whole numbers end within two words.
		if at+17 <= len(data) && (target == nil || len(target.inner) == 0) {
			text := (*[17]byte)(data[at:])
			low, high := binary.LittleEndian.Uint64(text[1:]), binary.LittleEndian.Uint64(text[9:])
			if text[0] == '"' {
				if length := firstMark(stringStops(low), stringStops(high)); length < 16 && text[1+length] == '"' {
					s.set(target, text[1:1+length])
					at += int(length) + 2
					continue
				}
			} else if text[0]-'1' <= 8 {
				if length := 1 + firstMark(nonDigits(low), nonDigits(high)); length < 17 && text[length] != '.' && text[length]|0x20 != 'e' {
					s.set(target, text[:length])
					at += int(length)
					continue
				}
			}
		}
		if at = s.value(target, skipSpace(data, at), depth); at < 0 {
			return at
		}
	}
}

// firstMark returns which of 16 bytes has the lowest mark, or 16.
func firstMark(low, high uint64) uint {
	inLow := uint(bits.TrailingZeros64(low))
	return (inLow + uint(bits.TrailingZeros64(high))&-(inLow>>6)) / 8
}

func (s *Scanner) set(target *node, text []byte) {
	if target != nil {
		for _, column := range target.columns {
			s.texts[column] = text
		}
	}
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
		s.set(target, Text(s.data[at:end], &s.scratch))
	}
	return end
}

func (n *node) remember(slot int, text []byte, target *node) {
	if slot > len(n.leads) || slot == maxLeads || len(text) > maxLead {
		return
	}
	if slot == len(n.leads) {
		n.leads = append(n.leads, lead{})
	}
	l := &n.leads[slot]
	l.length, l.target = copy(l.text[:], text), target
	l.words = [2]uint64{binary.LittleEndian.Uint64(l.text[:]), binary.LittleEndian.Uint64(l.text[8:])}
	l.masks = [2]uint64{1<<(8*uint(l.length)) - 1, 1<<(8*uint(max(l.length-8, 0))) - 1}
}
