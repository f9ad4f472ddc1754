package linekey

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func encoder(t testing.TB, options Options) *Encoder {
	t.Helper()
	keys, err := options.Compile()
	if err != nil {
		t.Fatal(err)
	}
	return keys.NewEncoder()
}

// Each order is GNU sort's. Lines joined by "=" are equal.
func TestOrders(t *testing.T) {
	long := strings.Repeat("9", 120)
	for spec, order := range map[string]string{
		"1n": "-1" + long + "|-" + long + "|-10|-1.5|-1|-.01|=-0=0.0=x=+1=-|.001|.01|1=01.0= 1e9=1,5|1.01|10|" + long + "|1" + long,
		"1h": "-1G|-2K|-1K|-5000|0=0K=K|3=3m|5000|.5K|1K=1k=1.K|1M|1Y|1R|1Q",
		"1g": "=x=.=-|-nan|nan=NaN(7)|-inf=-1e5000|-1e4000|-1|-1e-4940|0=-0=0x=1e-5000|4e-4951|8e-06|.5=0x.8|" +
			"1=+1e=1.00000000000000000001|1.000000000000000001|16=0X1P4|1e400|Infinity=1e4933",
		"1V":        "|.|..|.~|..a|.1|.a|.b1|~|1|a~|a=a0|a0.zip|a.tar|a1=a01|a1.txt|a2|a10|ab|ab.gz|ab.tar.gz|ab.zip|ab1.gz|ab-1.gz|ab.1.gz|a-|v1.2.9|v1.2.10",
		"1f":        "a=A|B|_",
		"1d":        "=-|\tb| a|1|a=a-=-a=aé|b",
		"1i":        "=\t| a|-a|a=\ta=a\x7f=aé",
		"1di":       "|\tb|a=-a",
		"1M":        "=ja=x|jan= JANUARY|Feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec",
		"2,2":       "z=y|z  b|z a 9=y a 1|z b",
		"2b,2":      "z a|z  b",
		"1.2,1.3":   "z|za|zab=yabc",
		"2.2b,2.2b": "x  za=y ya|a ab",
		"2,1":       "a b=c d",
		"1r":        "b|ab|a\x00|a|",
	} {
		e := encoder(t, Options{Keys: []string{spec}})
		var previous []byte
		for group := range strings.SplitSeq(order, "|") {
			want := -1
			for line := range strings.SplitSeq(group, "=") {
				key := e.Append(nil, []byte(line))
				if got := bytes.Compare(previous, key); got != want {
					t.Errorf("-k%s: the line before %q compares as %d, want %d", spec, line, got, want)
				}
				previous, want = key, 0
			}
		}
	}
}

func TestNoAllocationPerLine(t *testing.T) {
	e := encoder(t, Options{Keys: []string{"1,1f", "2,2nr", "3,3g", "4,4g", "5,5h", "6V", "1dfR", "1i", "1M"}})
	line := []byte("word -12.50 2.5e-8 1.25e-300 14K lib-1.2.tar.gz")
	var key []byte
	if allocs := testing.AllocsPerRun(100, func() { key = e.Append(key[:0], line) }); allocs != 0 {
		t.Errorf("%v allocations for each line", allocs)
	}
}

// checkRounding compares a number in the normal range with math/big's rounding of it.
func checkRounding(t *testing.T, p *floatParser, text string) {
	t.Helper()
	exact, _ := new(big.Rat).SetString(text)
	want := new(big.Float).SetPrec(64).SetRat(exact)
	value, ok := p.parse([]byte(text))
	got := new(big.Float).SetMantExp(new(big.Float).SetUint64(value.mantissa), value.exponent)
	if !ok || got.Cmp(want) != 0 || value.mantissa != 0 && value.mantissa>>63 == 0 {
		t.Fatalf("%s: got %s, want %s", text, got.Text('p', 0), want.Text('p', 0))
	}
}

func TestRoundingMatchesMathBig(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var p floatParser
	for range 3000 {
		short := random.Uint64() >> random.IntN(64)
		checkRounding(t, &p, fmt.Sprintf("%de%d", short, random.IntN(64)-32))
		checkRounding(t, &p, fmt.Sprintf("%d.%de%d", short, random.Uint64(), random.IntN(2000)-1000))
		checkRounding(t, &p, fmt.Sprintf("0x%x.%xp%d", short, random.Uint64(), random.IntN(200)-100))
		checkRounding(t, &p, fmt.Sprintf("%d.5", random.Uint64()|1<<63)) // exactly halfway
	}
	checkRounding(t, &p, "9223372036854775808.5"+strings.Repeat("0", 13_000)+"1")
}

func FuzzGeneralNumber(f *testing.F) {
	f.Add("8e-06")
	f.Add("18446744073709551615.5")
	f.Add("0x1.8p3")
	ordinary := regexp.MustCompile(`^(\d{1,99}(\.\d{1,99})?(e-?\d{1,3})?|0x[\da-f]{1,99}\.[\da-f]{1,99}p-?\d{1,3})$`)
	var p floatParser
	f.Fuzz(func(t *testing.T, text string) {
		p.append(nil, []byte(text))
		if ordinary.MatchString(text) {
			checkRounding(t, &p, text)
		}
	})
}

func FuzzDecimal(f *testing.F) {
	f.Add("-1.50", "-1.5x")
	f.Add(" 007", ".07")
	number := regexp.MustCompile(`^[ \t\n]*(-?)(\d*)\.?(\d*)`)
	value := func(text string) *big.Rat {
		m := number.FindStringSubmatch(text)
		exact, _ := new(big.Rat).SetString(m[1] + "0" + m[2] + "." + m[3] + "0")
		return exact
	}
	e := encoder(f, Options{Ordering: Ordering{Numeric: true}})
	f.Fuzz(func(t *testing.T, a, b string) {
		if got, want := bytes.Compare(e.Append(nil, []byte(a)), e.Append(nil, []byte(b))), value(a).Cmp(value(b)); got != want {
			t.Fatalf("%q and %q compare as %d, want %d", a, b, got, want)
		}
	})
}

// Whatever a key says, it is refused or gives parts whose end can be found.
func FuzzKeys(f *testing.F) {
	f.Add("2.3b,4.1Vr", ",", "a,b1.c~,d")
	f.Add("99999999999999999999,1.99999999999999999999h", " ", "1K 2")
	f.Fuzz(func(t *testing.T, spec, separator, line string) {
		keys, err := Options{Keys: strings.Split(spec, " "), Separators: strings.Fields(separator)}.Compile()
		if err != nil {
			return
		}
		key := keys.NewEncoder().Append(nil, []byte(line))
		if got := keys.PartLen(append(key, line...)); got != len(key) {
			t.Fatalf("PartLen = %d, want %d", got, len(key))
		}
	})
}
