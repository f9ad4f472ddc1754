package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/format/decimal"
	"github.com/mrbatch/mrbatch/internal/format/delimited"
)

// likelyDelimiters is [delimited.Detect], except that it does not cut numbers in
// two at a comma that the user has named as their decimal mark.
func (s *source) likelyDelimiters(head sample) ([]byte, error) {
	tabs := s.table.Format != CSV
	best := delimited.Detect(head.text, head.cut, tabs)
	if s.table.chosenMark() != ',' || !slices.Contains(best, ',') {
		return best, nil
	}
	all := countCommas(head.lines())
	firstLine, _, _ := bytes.Cut(bytes.TrimSpace(head.text), []byte("\n"))
	switch first := countCommas(firstLine); {
	case all.inBareNumbers == 0 || all.inQuotedNumbers > 0:
		return best, nil
	case all.others == 0:
		return delimited.Detect(bytes.ReplaceAll(head.text, []byte(","), []byte(".")), head.cut, tabs), nil
	case len(best) > 1:
		return slices.DeleteFunc(best, func(c byte) bool { return c == ',' }), nil
	case first.others > 0 && first.inBareNumbers == 0:
		return best, nil // a number cut in two makes its row wider than this one
	}
	return nil, errors.New("a comma between its digits could be the decimal mark or separate fields; choose with --delimiter")
}

type commaCounts struct{ inBareNumbers, inQuotedNumbers, others int }

func countCommas(text []byte) (counts commaCounts) {
	isDigit := func(at int) bool { return 0 <= at && at < len(text) && text[at]-'0' <= 9 }
	quoted := false
	for at, c := range text {
		switch inNumber := c == ',' && isDigit(at-1) && isDigit(at+1); {
		case c == '"':
			quoted = !quoted
		case inNumber && quoted:
			counts.inQuotedNumbers++
		case inNumber:
			counts.inBareNumbers++
		case c == ',' && !quoted:
			counts.others++
		}
	}
	return counts
}

// chooseDecimal picks the mark of a file with semicolons, trusting the job's
// columns before the others. If no number shows it, either will do.
func (s *source) chooseDecimal(head sample) {
	type columnMark struct {
		position int
		mark     byte
	}
	// Each counts the sure commas, less the sure points.
	var ours, others int
	var oursSeen, othersSeen bool
	shown, doubtful := map[columnMark]bool{}, map[columnMark]string{}
	doubtfulMark := byte(decimal.EitherMark)
	s.eachSampleRow(head, func(row *delimited.Scanner) bool {
		for i := range min(row.Fields, maxWidth) {
			mark, sure := decimal.Mark(row.Field(i))
			vote := 1
			if mark == '.' {
				vote = -1
			}
			switch key, used := (columnMark{i, mark}), mark != decimal.EitherMark && slices.Contains(s.Positions, i); {
			case sure && used:
				ours, oursSeen, shown[key] = ours+vote, true, true
			case sure:
				others, othersSeen = others+vote, true
			case used && doubtful[key] == "":
				doubtful[key] = quote(string(row.Field(i)))
				if doubtfulMark != ',' {
					doubtfulMark = mark
				}
			}
		}
		return true
	})
	switch {
	case oursSeen && ours < 0, !oursSeen && others < 0:
		s.decimal = '.'
	case oursSeen:
		s.decimal = ','
		return
	case othersSeen:
		s.decimal = ','
	default:
		s.decimal = doubtfulMark
	}
	// A point in another column settles nothing: 01.03 may be a day, and 1.2 a version.
	example := ""
	for _, position := range s.Positions {
		if key := (columnMark{position, s.decimal}); !shown[key] {
			example = cmp.Or(example, doubtful[key])
		}
	}
	if !oursSeen && s.decimal == '.' {
		example = cmp.Or(example, "a number such as 1.234") // for rows past the head
	}
	if example != "" {
		s.doubt = fmt.Sprintf("taking %q for the decimal mark, though in %s it could separate thousands; choose with --decimal", s.decimal, example)
	}
}
