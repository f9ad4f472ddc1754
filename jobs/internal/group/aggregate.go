package group

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/mr/table"
)

type function uint8

const (
	count function = iota
	sum
	average
	minimum
	maximum
	distinct
	percentile
)

// An aggregate is one column of results.
type aggregate struct {
	function function
	name     string // opens the column's header
	column   string
	share    share // of a percentile
	measure  int   // that it is worked out from
}

var countRows = aggregate{function: count, name: "count"}

var errNotSummable = errors.New("only numbers can be added up")

func (r *request) add(a aggregate, column string) error {
	// Any other suffix may be part of a column's name, which only the file shows.
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(column, suffix) }
	if methods[a.function] == summed && slices.ContainsFunc([]string{":text", ":time", ":minute", ":hour", ":day"}, hasSuffix) {
		return errNotSummable
	}
	a.column = column
	r.aggregates = append(r.aggregates, a)
	return nil
}

func (r *request) addPercentile(text string) error {
	percent, column, _ := strings.Cut(text, ":")
	percent = strings.TrimSuffix(strings.TrimSpace(percent), "%")
	part, ok := parsePercent(percent)
	if !ok || column == "" {
		return errors.New("write P:COL, with P from 0 to 100 and up to 15 places, such as 95:bytes")
	}
	if 0 < part.numerator && part.numerator < part.denominator/100 && !strings.Contains(text[:len(text)-len(column)], "%") {
		meant := strconv.FormatFloat(1e4*float64(part.numerator)/float64(part.denominator), 'g', 13, 64)
		r.notes = append(r.notes, fmt.Sprintf("--percentile takes a percentage, so %s is near the least value; %s:%s may be meant, and %[1]s%%:%[3]s gets no warning", percent, meant, column))
	}
	return r.add(aggregate{function: percentile, name: "p" + percent, share: part}, column)
}

// A share is a fraction from 0 to 1, kept exact so that a rank never depends on rounding.
type share struct{ numerator, denominator uint64 }

func parsePercent(text string) (share, bool) {
	const mostPlaces = 15
	number, isNumber := table.ParseNumber([]byte(text))
	coefficient, exponent, short := number.Scaled()
	if !isNumber || !short || coefficient < 0 || exponent > 0 || exponent < -mostPlaces {
		return share{}, false
	}
	s := share{uint64(coefficient), 100 * powersOfTen[-exponent]}
	return s, s.numerator <= s.denominator
}

// rank is the place, from 1, of the first of n sorted values that has this share
// of them at or below it.
func (s share) rank(n uint64) uint64 {
	high, low := bits.Mul64(n, s.numerator)
	rank, rest := bits.Div64(high, low, s.denominator)
	if rest > 0 {
		rank++
	}
	return max(rank, 1)
}
