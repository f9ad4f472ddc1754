// Package jsonl picks values out of JSON Lines, checking each line in full and
// allocating nothing.
//
// Lines mostly spell their names as the line before did. So for each member of
// an object the scanner remembers the bytes that led up to its value, such as
// `,"rate":`, and what that value was wanted for. Where the next line has the
// same bytes, one comparison replaces parsing and looking up the name. Such lines
// are read many at a time.
//
// Objects that are in an array, or that run over several lines, are first made
// into such lines by [Objects].
package jsonl

import (
	"bytes"
	"encoding/binary"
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

// byteOrderMark is met between lines where files were joined.
const byteOrderMark = "\xef\xbb\xbf"

// A node is a path that is wanted, or that wanted ones go through.
type node struct {
	path    string // with a final dot, or empty for a whole line
	columns []int  // those that take this value
	inner   []int  // those that take a value inside it
	leads   []lead
}

// A place is before the lead of an object's member, or, if led, before its value.
type place struct {
	slot, at int
	led      bool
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

	// Lines are followed ahead, up to a place that may be inside one.
	found         [maxFound]found
	taken, listed int
	stop          place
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
func (s *Scanner) Reset(data []byte) { s.data, s.at, s.taken, s.listed = data, 0, 0, 0 }

// Next moves to the next line that is not blank.
func (s *Scanner) Next() bool {
	if s.taken == s.listed {
		s.stop.slot, s.stop.at, s.listed, s.stop.led = follow(s.root.leads, s.data, &s.found, 0, s.at, true)
		s.taken = 0
	}
	data, texts := s.data, s.texts
	for i := range texts {
		texts[i] = texts[i][:0]
	}
	for i := s.taken; i < s.listed; i++ {
		value := &s.found[i]
		if value.column == endOfLine {
			s.Record, s.Fault, s.at, s.taken = data[s.at:value.end], Sound, value.start, i+1
			return true
		}
		texts[value.column] = data[value.start:value.end]
	}
	s.taken = s.listed
	return s.finishLine()
}

// finishLine goes on from where follow stopped.
func (s *Scanner) finishLine() bool {
	data, start := s.data, s.at
	at := start
	for ; at < len(data) && data[at] != '{'; at++ {
		switch data[at] {
		case '\n', 0:
			start = at + 1
		case ' ', '\t', '\r':
		default:
			if !bytes.HasPrefix(data[at:], []byte(byteOrderMark)) {
				return s.fail(start, NotObject)
			}
			start = at + len(byteOrderMark)
			at = start - 1
		}
	}
	if at >= len(data) {
		return false
	}
	s.scratch = s.scratch[:0]
	from := s.stop
	if at > s.at {
		from = s.follow(s.root, 0, at)
	}
	switch at = s.object(s.root, from, 1); at {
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

// follow reads the members of one object that are as expected.
func (s *Scanner) follow(n *node, slot, at int) place {
	slot, at, count, led := follow(n.leads, s.data, &s.found, slot, at, false)
	for _, value := range s.found[:count] {
		s.texts[value.column] = s.data[value.start:value.end]
	}
	return place{slot, at, led}
}

// object reads the rest of the object at n's path, from where follow stopped.
func (s *Scanner) object(n *node, from place, depth int) int {
	data := s.data
	for {
		slot, at := from.slot, from.at
		var target *node
		switch {
		case from.led:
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
		from = s.follow(n, slot+1, at)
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
		end = s.object(target, s.follow(target, 0, at), depth+1)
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
