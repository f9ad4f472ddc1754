package decimal

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func exactly(n Number) *big.Rat {
	digits, exponent := n.AppendDigits(nil)
	value := plainRat(fmt.Sprintf("0%se%d", digits, exponent))
	return value.Mul(value, big.NewRat(int64(n.Sign()), 1))
}

func TestWrittenNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"1,234.50": "1234.5", "1.250,00": "1250", "1 234,50": "1234.5", "1\u202f234\u202f567": "1234567", "1’234.5": "1234.5",
		"12,34,567.5": "1234567.5", "1.234.567": "1234567", "1,5": "1.5", "1,5e3": "1500", "1 234,567": "1234.567",
		"$5.00": "5", "5,00 €": "5", "-$5": "-5", "$-5": "-5", "US$ 5": "5", "5 EUR": "5", "5EUR": "5", "CHF 1'200.-": "1200", "Rs.500": "500",
		"$.50": "0.5", "12 kr.": "12", "5,- €": "5", "500円": "500", "£ (1,000.00)": "-1000", "($12.50)": "-12.5", "(12.50) €": "-12.5",
		"12.50-": "-12.5", "12,50- EUR": "-12.5", "−7": "-7", "1.000.000.000": "1000000000",
	} {
		if w, ok := Split([]byte(text)); !ok || w.Doubtful || exactly(w.Number()).Cmp(plainRat(want)) != 0 {
			t.Errorf("%q: got %+v, %v, want %s", text, w, ok, want)
		}
		data := []byte(text)
		if allocations := testing.AllocsPerRun(1, func() { w, _ := Split(data); w.Number() }); allocations > 0 {
			t.Errorf("%q allocates", text)
		}
	}
	for _, text := range []string{
		"", "$", "-", "()", ".", "--5", "(-5)", "-5-", "$5€", "50¢", "5%", "5 kg", "5k", "1,2,3", "12,34.5", "1,2345.6", "0,123.4", "1.234 567",
		"1,234 567.5", "01.03.2024", "2024-03-01", "198.151.100.200", "1 2", "502, 200", "NaN", "(5", "1e", "E5",
	} {
		if w, ok := Split([]byte(text)); ok {
			t.Errorf("%q was read as %v", text, exactly(w.Number()))
		}
	}
}

func TestAnyWayOfWritingGivesTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := rapid.StringMatching(`0|[1-9][0-9]{0,24}`).Draw(t, "whole")
		fraction := rapid.StringMatching(`[0-9]{0,4}`).Draw(t, "fraction")
		mark := rapid.SampledFrom([]byte(".,")).Draw(t, "mark")
		separator := rapid.SampledFrom([]string{"", string(OtherMark(mark)), " ", "\u00a0", "'"}).Draw(t, "separator")
		text := whole
		for at := len(whole) - 3; at > 0; at -= 3 {
			text = text[:at] + separator + text[at:]
		}
		if fraction != "" {
			text += string(mark) + fraction
		}
		if isAddress([]byte(text)) {
			t.Skip()
		}
		text = fmt.Sprintf(rapid.SampledFrom([]string{"%s", "$%s", "%s €", "EUR %s", "%s\u00a0zł"}).Draw(t, "currency"), text)
		sign := rapid.SampledFrom([]string{"%s", "-%s", "(%s)", "%s-", "−%s"}).Draw(t, "sign")
		text = fmt.Sprintf(sign, text)
		want := plainRat(whole + "." + fraction + "0")
		if sign != "%s" {
			want.Neg(want)
		}
		w, ok := Split([]byte(text))
		if shown := w.Shows(); shown == OtherMark(mark) {
			t.Fatalf("%q shows the mark %q", text, shown)
		}
		if w.Doubtful && w.Mark != mark {
			w.TakeAsThousands()
		}
		if got := exactly(w.Number()); !ok || got.Cmp(want) != 0 {
			t.Fatalf("%q: got %v, %v", text, got, ok)
		}
	})
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"1,234.50", "(1.250,00 €)", "-1e5", "1,234", "5,-", "Rs.12,34,567", ".5", "5."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		w, ok := Split([]byte(text))
		for _, mark := range []byte(".,") {
			if plain, isPlain := Parse([]byte(text), mark); isPlain && (!ok || w.Number().Compare(plain) != 0) {
				t.Fatalf("%q differs from its plain reading", text)
			}
		}
		digits, _ := w.Number().AppendDigits(nil)
		written := strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, text)
		if ok && !strings.HasPrefix(strings.TrimLeft(written, "0"), string(digits)) {
			t.Fatalf("%q has the digits %s", text, digits)
		}
	})
}
