package delimited

import (
	"bytes"
	"unsafe"
)

// Rows is room for records in columns.
type Rows struct {
	Positions []int      // of the fields that are wanted
	Columns   [][]string // one for each position; the strings point into the data
	Records   [][]byte
	// A record is left to Next if Odd has its first byte, or if it equals Header.
	Odd    *[256]bool
	Header []byte
}

// PlainRows is [Scanner.NextPlain] for as many records as it can read, which
// become the rows from n on. It returns the new number of rows.
func (s *Scanner) PlainRows(rows *Rows, n int) int {
	if s.next >= s.plainEnd && !s.findPlain() {
		return n
	}
	window, marks, start, next, width := s.window, s.marks[:s.plainEnd], s.at, s.next, s.width
	text := unsafe.String(unsafe.SliceData(window), len(window))
	columns := rows.Columns[:len(rows.Positions)]
	for ; n < len(rows.Records) && next+width <= len(marks); n++ {
		ends := marks[next : next+width]
		lineFeed := int(ends[width-1])
		end := lineFeed
		if end == start || rows.Odd[window[start]] {
			break
		}
		for end > start && window[end-1] == '\r' {
			end--
		}
		record := window[start:end]
		if len(record) == len(rows.Header) && bytes.Equal(record, rows.Header) {
			break
		}
		rows.Records[n] = record
		for i, position := range rows.Positions {
			from := start
			if position > 0 {
				from = int(ends[position-1]) + 1
			}
			columns[i][n] = text[from:min(int(ends[position]), end)]
		}
		start, next = lineFeed+1, next+width
	}
	s.at, s.next = start, next
	return n
}
