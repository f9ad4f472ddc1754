package decimal

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var grammar = regexp.MustCompile(`^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?(\d+))?$`)

// plainParse returns nil for what is not a number.
func plainParse(text string) *big.Rat {
	match := grammar.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return nil
	}
	if exponent, _ := strconv.Atoi(match[1]); exponent > MaxExponent {
		return nil
	}
	exact, _ := new(big.Rat).SetString(match[0])
	return exact
}

func checkNumber(t *testing.T, text string) (Number, *big.Rat) {
	want := plainParse(text)
	n, ok := Parse([]byte(text), '.')
	withComma, commaOK := Parse([]byte(strings.NewReplacer(".", ",", ",", ".").Replace(text)), ',')
	if ok != (want != nil) || commaOK != ok {
		t.Fatalf("%q: is a number: %v, and with a comma: %v", text, ok, commaOK)
	}
	if !ok {
		return n, nil
	}
	digits, exponent := n.AppendDigits(nil)
	got := plainRat(fmt.Sprintf("0%se%d", digits, exponent))
	if got.Mul(got, big.NewRat(int64(n.Sign()), 1)).Cmp(want) != 0 || strings.Trim(string(digits), "0") != string(digits) || n.Compare(withComma) != 0 {
		t.Fatalf("%q has sign %d, digits %s and exponent %d", text, n.Sign(), digits, exponent)
	}
	if coefficient, exponent, ok := n.Scaled(); ok && plainRat(fmt.Sprintf("%de%d", coefficient, exponent)).Cmp(want) != 0 {
		t.Fatalf("%q is scaled to %d and %d", text, coefficient, exponent)
	}
	if whole, ok := n.Int64(); ok != (want.IsInt() && want.Num().IsInt64()) || ok && whole != want.Num().Int64() {
		t.Fatalf("%q as an integer: %d, %v", text, whole, ok)
	}
	if nearest, _ := want.Float64(); n.Float64() != nearest {
		t.Fatalf("%q as a float: %g", text, n.Float64())
	}
	return n, want
}

func plainRat(text string) *big.Rat {
	exact, _ := new(big.Rat).SetString(text)
	return exact
}

func FuzzNumber(f *testing.F) {
	seeds := []string{
		"0", "-0.00", "007", "0.1", " +2.50 ", ".5", "5.", "8e-06", "1E+400", "1e401", "-1e-400", "12.0", "9223372036854775807", "9223372036854775808",
		"-9223372036854775808", "0.000000000000000000000000120", "123456789012345678901234567890.10", "999999999999999999", "1e19",
		"12345678", "1625011200", "9876543210987654", "1234567.89", "123456789:",
		"", ".", "-", "1e", "1..2", "1.2.", "NaN", "Inf", "1,234.50", "$5", "0x10", "1_000", "1 2", "1\x002",
	}
	for i, seed := range seeds {
		f.Add(seed, seeds[(i+1)%len(seeds)])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		x, exactX := checkNumber(t, a)
		y, exactY := checkNumber(t, b)
		if exactX != nil && exactY != nil && x.Compare(y) != exactX.Cmp(exactY) {
			t.Fatalf("%q compares with %q as %d", a, b, x.Compare(y))
		}
	})
}

func TestEitherMark(t *testing.T) {
	for text, want := range map[string]bool{
		"12": true, "1,5": true, "1.5": true, "0,125": true, "1234.567": true, "-1,5e3": true,
		"1,234": false, "-12.345": false, "1.234,5": false, "1.234.567": false, "1\x002": false,
	} {
		n, ok := Parse([]byte(text), EitherMark)
		if pointed, _ := Parse([]byte(strings.ReplaceAll(text, ",", ".")), '.'); ok != want || ok && n.Compare(pointed) != 0 {
			t.Errorf("%q: got %v, %v", text, n, ok)
		}
	}
}
