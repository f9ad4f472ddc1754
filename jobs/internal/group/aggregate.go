package group

import (
	"errors"
	"math/bits"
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

func (r *request) add(a aggregate, column string) error {
	if _, as := table.ParseColumn(column); (a.function == sum || a.function == average) && as != 0 && as != table.Num {
		return errors.New("only numbers can be added up")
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
