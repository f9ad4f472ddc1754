package keyfield

import (
	"slices"
	"strings"
	"testing"
)

func TestOrder(t *testing.T) {
	for options, sorted := range map[string]string{
		"":                "  10 9 a",
		"-n":              "-10 -9.5 -9 +7 0 x .5 2e9 007 10",
		"-nr":             "10 9 0.1 -1",
		"-k2,2 -k1,1r":    "z a a,,x b,c a,c",
		"-k2,2r":          "a,c a,b a,,x a a,",
		"-k 1.2,1.3 -r":   "azz bya bxz a",
		"-k2nr -k1,1n -r": "9,10 10,10 1,9",
		"-rn":             "10 9",
	} {
		o, _, err := Parse(options, ",")
		if err != nil {
			t.Fatal(err)
		}
		order, want := o.NewOrder(), strings.Split(sorted, " ")
		var encoded, got []string
		for _, key := range slices.Backward(want) {
			encoded = append(encoded, string(order.Encode([]byte(key))))
		}
		for _, key := range slices.Sorted(slices.Values(encoded)) {
			got = append(got, string(order.Decode([]byte(key))))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: %q, want %q", options, got, want)
		}
		key := []byte("12.5,b")
		if n := testing.AllocsPerRun(10, func() { order.Decode(order.Encode(key)); o.Hash(key) }); n > 0 {
			t.Errorf("%q: %v allocations", options, n)
		}
	}
}

func TestHash(t *testing.T) {
	for _, test := range []struct {
		options, key string
		want         int32
	}{
		{"", "hello", 99162322},
		{"", "🌊", 0xd83c*31 + 0xdf0a},
		{"", "\xff", 0xfffd},
		{"-k2,2", "x,hello,y", 99162322},
		{"-k1,1 -k5 -k3", "hel,x,lo", 99162322},
		{"-k1,2", "a,b,c", ('a'*31+',')*31 + 'b'},
		{"-k1,1", "é", -61*31 - 87},
	} {
		o, _, _ := Parse(test.options, ",")
		if got := o.Hash([]byte(test.key)); got != test.want {
			t.Errorf("%q of %q: %d, want %d", test.options, test.key, got, test.want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for _, options := range []string{"-k", "-kx", "-k1,", "-k1.0", "-k1,2b", "-k-1"} {
		if _, _, err := Parse(options, ","); err == nil {
			t.Errorf("%q was accepted", options)
		}
	}
	if _, ignored, _ := Parse("-k1 -rn -t,", ","); !slices.Equal(ignored, []string{"-rn", "-t,"}) {
		t.Errorf("ignored %q", ignored)
	}
}
