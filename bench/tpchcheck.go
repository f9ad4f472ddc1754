package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
)

// sameRows is the check for a query's answers, as CSV with a header. Doubles may
// differ in their last digits, and rows that tie in ORDER BY may change places.
func (q tpchQuery) sameRows(want, got string) error {
	a, errA := q.readRows(want)
	b, errB := q.readRows(got)
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	if len(a) != len(b) {
		return fmt.Errorf("%d lines, not %d", len(b), len(a))
	}
	for i := range a {
		for j, kind := range q.Types {
			if a[i][j] != b[i][j] && (kind != "DOUBLE" || !nearlyEqual(a[i][j], b[i][j])) {
				return fmt.Errorf("line %d has %q, not %q", i+1, b[i][j], a[i][j])
			}
		}
	}
	return nil
}

func nearlyEqual(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && math.Abs(x-y) <= 1e-9*math.Abs(x)
}

// readRows returns the header and the rows, with each run of ties in a fixed order.
func (q tpchQuery) readRows(path string) ([][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.FieldsPerRecord = len(q.Types)
	lines, err := reader.ReadAll()
	if err != nil || len(lines) == 0 {
		return nil, err
	}
	// These queries have one ORDER BY at most, and it names columns of the result.
	order := regexp.MustCompile(`\w+`).FindAllString(regexp.MustCompile(`(?is)ORDER BY.*`).FindString(q.Text), -1)
	tie := func(a, b []string) bool {
		for i, name := range lines[0] {
			if a[i] != b[i] && slices.Contains(order, name) {
				return false
			}
		}
		return true
	}
	for rows := lines[1:]; len(rows) > 0; {
		n := 1
		for n < len(rows) && tie(rows[0], rows[n]) {
			n++
		}
		slices.SortFunc(rows[:n], slices.Compare)
		rows = rows[n:]
	}
	return lines, nil
}
