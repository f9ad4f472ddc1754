package types

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func (a Int128) big() *big.Int {
	n := big.NewInt(a.Hi)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.Lo))
}

func drawInt128(t *rapid.T, label string) Int128 {
	if rapid.Bool().Draw(t, label+" is narrow") {
		return Wide(rapid.Int64().Draw(t, label))
	}
	return Int128{rapid.Int64().Draw(t, label+" high"), rapid.Uint64().Draw(t, label+" low")}
}

func TestInt128AgreesWithBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			a, b := drawInt128(t, "a"), drawInt128(t, "b")
			check := func(name string, op func(a, b Int128) (Int128, bool), reference func(z, x, y *big.Int) *big.Int) {
				got, ok := op(a, b)
				want := reference(new(big.Int), a.big(), b.big())
				fits := want.BitLen() < 128 || want.Cmp(Int128{Hi: math.MinInt64}.big()) == 0
				if ok != fits || ok && got.String() != want.String() {
					t.Fatalf("%v %s %v = %v, %t; want %v", a, name, b, got, ok, want)
				}
			}
			check("+", Int128.Add, (*big.Int).Add)
			check("-", Int128.Sub, (*big.Int).Sub)
			check("*", Int128.Mul, (*big.Int).Mul)
			if b != Wide(0) && b != Wide(-1) {
				quo, rem := a.QuoRem(b)
				check("/", func(_, _ Int128) (Int128, bool) { return quo, true }, (*big.Int).Quo)
				check("%", func(_, _ Int128) (Int128, bool) { return rem, true }, (*big.Int).Rem)
			}
		}
	})
}

func TestDecimalsAgreeWithBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			_, n := drawInt128(t, "n").QuoRem(Pow10(37))
			scale := rapid.IntRange(0, 37).Draw(t, "scale")
			fewer := rapid.IntRange(0, scale).Draw(t, "fewer")
			exact := new(big.Rat).SetFrac(n.big(), Pow10(scale).big())
			v := Value{Type: DecimalOf(38, scale), Int: n}
			if v.String() != exact.FloatString(scale) {
				t.Fatalf("%s prints as %s", exact.FloatString(scale), v)
			}
			if want, _ := exact.Float64(); DecimalFloat(n, scale) != want {
				t.Fatalf("%s as a float is %v, want %v", v, DecimalFloat(n, scale), want)
			}
			want, _ := new(big.Rat).SetString(exact.FloatString(fewer))
			for _, from := range []Value{v, TextValue(v.String())} {
				got, ok := Convert(from, DecimalOf(38, fewer), nil)
				if !ok || got.String() != want.FloatString(fewer) {
					t.Fatalf("%s %s to %d places is %s, %t", from.Type, v, fewer, got, ok)
				}
			}
		}
	})
}

func TestNamesOfTypes(t *testing.T) {
	for name, want := range map[string]string{
		"int": "INTEGER", "numeric": "DECIMAL(18,3)", "decimal( 15, 2 )[][]": "DECIMAL(15,2)[][]", "varchar(10)": "VARCHAR",
		`struct(a decimal(4,1), "b, c" text[])`: `STRUCT(a DECIMAL(4,1), "b, c" VARCHAR[])`,
		"decimal(39,0)":                         "", "int(": "", "bit": "", "": "", "struct()": "",
	} {
		got, err := Parse(name)
		if (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("Parse(%q) = %s, %v; want %q", name, got, err, want)
		}
	}
}

func TestFieldsThatDifferInCase(t *testing.T) {
	s := StructOf(Field{Name: "id"}, Field{Name: "ID"})
	for name, want := range map[string]int{"id": 0, "ID": 1, "Id": 0, "i": -1} {
		if got := s.FieldIndex(name); got != want {
			t.Errorf("FieldIndex(%q) = %d; want %d", name, got, want)
		}
	}
}
