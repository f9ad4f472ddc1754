package table

import (
	"bytes"
	"cmp"
	"fmt"
	"math"

	"github.com/mrbatch/mrbatch/internal/format/decimal"
)

// Number returns column i as an exact number, which may have thousands separators,
// a currency, or brackets for a minus. It is not ok for a blank or anything else
// that is not a number.
func (r *Row) Number(i int) (Number, bool) {
	if v := &r.values[i]; v.numbersSettled {
		if value, ok := decimal.Parse(r.texts[i], v.mark); ok {
			return Number{value}, true
		}
	}
	return r.unsettledNumber(i)
}

// Int returns column i, if it is a whole number that fits.
func (r *Row) Int(i int) (int64, bool) {
	if v := &r.values[i]; v.numbersSettled {
		value, ok := decimal.Parse(r.texts[i], v.mark)
		if n, exponent, short := value.Scaled(); exponent == 0 && short && ok {
			return n, true
		}
	}
	number, ok := r.unsettledNumber(i)
	n, whole := number.Int64()
	return n, ok && whole
}

// Float returns the float nearest to column i, if that is a number within a
// float's range. NaN and Inf are not numbers.
func (r *Row) Float(i int) (float64, bool) {
	number, ok := r.Number(i)
	value := number.Float64()
	if !ok || math.IsInf(value, 0) {
		return 0, false
	}
	return value, true
}

// A numberWarning is a set of the warnings that a column's numbers can get.
type numberWarning uint8

const (
	takenAsFraction numberWarning = 1 << iota
	takenAsThousands
	otherMark
	fileDoubt
	currencies
)

// unsettledNumber reads a number that is not plain, or that may need a warning.
func (r *Row) unsettledNumber(i int) (Number, bool) {
	v, text := &r.values[i], r.texts[i]
	if len(text) == 0 {
		return Number{}, false
	}
	plain, isPlain := decimal.Parse(text, v.mark)
	// --thousands point has no say in JSON's numbers, but it has in its strings.
	inString := r.json != nil && r.source.table.values.thousands == '.'
	if isPlain && inString {
		isPlain = bytes.IndexByte(text, '.') < 0 || !bytes.HasPrefix(r.JSON(i), []byte(`"`))
	}
	if !isPlain {
		return r.writtenNumber(i)
	}
	var pending numberWarning
	switch {
	case v.shown == decimal.OtherMark(v.mark), v.open && r.source.commas:
		pending = takenAsFraction
	case r.source.doubt != "" && v.shown == 0:
		pending = fileDoubt
	}
	if pending&^v.warned != 0 && bytes.IndexByte(text, v.mark) >= 0 {
		r.warnOfNumber(i, pending, v.mark)
	}
	v.numbersSettled = pending&^v.warned == 0 && !inString
	r.noteRead(i)
	return Number{plain}, true
}

func (r *Row) writtenNumber(i int) (Number, bool) {
	v, options := &r.values[i], &r.source.table.Options
	w, ok := decimal.Split(r.texts[i])
	evident := w.Shows()
	if !ok || w.Doubtful && !r.settle(i, &w) {
		return Number{}, false
	}
	shown := cmp.Or(w.Shows(), w.Mark)
	switch chosen := options.chosenMark(); {
	case w.Separator != 0 && options.values.thousands != 0 && w.Separator != options.values.thousands:
		return Number{}, false
	case chosen != 0 && shown != 0 && shown != chosen:
		return Number{}, false
	case chosen == 0 && v.mark != decimal.EitherMark && evident == decimal.OtherMark(v.mark) && evident != v.shown:
		r.warnOfNumber(i, otherMark, shown)
	}
	if w.Currency != nil && !bytes.Equal(w.Currency, v.currency) {
		v.currency = append(v.currency[:0], w.Currency...)
		r.noteCurrency(i)
	}
	r.noteRead(i)
	return Number{w.Number()}, true
}

// settle decides whether the mark in a number such as 1,234 separates thousands,
// and reports whether anything tells.
func (r *Row) settle(i int, w *decimal.Written) bool {
	v, options, mark := &r.values[i], &r.source.table.Options, w.Mark
	var thousands, sure bool
	switch {
	case options.chosenMark() != 0:
		thousands, sure = mark != options.chosenMark(), true
	case options.values.thousands != 0:
		thousands, sure = false, true
	case v.mixed:
		return mark == v.mark
	case v.shown != 0:
		// A point is the mark of every program, so one among commas may have come from elsewhere.
		thousands = mark != v.shown
		sure = !thousands || v.grouped || mark == ','
	case isOfPointCountry(w.Currency):
		thousands, sure = mark == ',', mark == ','
	case w.Currency != nil:
		thousands = true // money seldom has three places
	case v.mark == decimal.EitherMark:
		return false
	case r.source.commas:
		thousands = mark == '.'
	default:
		thousands, sure = mark != v.mark, mark == v.mark && r.source.doubt == ""
	}
	warning := takenAsFraction
	if thousands {
		warning = takenAsThousands
		w.TakeAsThousands()
	}
	if !sure {
		r.warnOfNumber(i, warning, mark)
	}
	return true
}

// isOfPointCountry reports whether a currency's amounts mostly have a decimal point.
func isOfPointCountry(currency []byte) bool {
	switch string(currency) {
	case "$", "US$", "£", "¥", "￥", "₹", "₩", "円", "元":
		return true
	}
	return false
}

// warnOfNumber quotes no value, so that every task gives the same warning.
func (r *Row) warnOfNumber(i int, warning numberWarning, mark byte) {
	v := &r.values[i]
	if v.warned&warning != 0 {
		return
	}
	v.warned |= warning
	switch name := r.source.columns[i].label(); warning {
	case takenAsFraction:
		r.warn(fmt.Sprintf("%s: taking %q for the decimal mark, though in a number such as 1%c234 it could separate thousands; choose with --decimal or --thousands", name, mark, mark))
	case takenAsThousands:
		r.warn(fmt.Sprintf("%s: reading a number such as 1%c234 as 1234, though %q could be its decimal mark; choose with --thousands or --decimal", name, mark, mark))
	case otherMark:
		r.warn(fmt.Sprintf("%s: taking %q for the decimal mark where a number shows it, and %q elsewhere; --decimal allows only one", name, mark, v.mark))
	default:
		r.warn(r.source.doubt)
	}
}
