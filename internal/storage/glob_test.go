package storage

import "testing"

func TestMatchNegatesAsAShellDoes(t *testing.T) {
	for _, test := range []struct {
		pattern, name string
		want          bool
	}{
		{"[!a]", "a", false},
		{"[!a]", "b", true},
		{"[^a]", "a", false},
		{"[^a]", "b", true},
		{`\[!a]`, "[!a]", true},
		{`\\[!a]`, `\b`, true},
	} {
		if got, err := Match(test.pattern, test.name); got != test.want || err != nil {
			t.Errorf("%+v: got %v, %v", test, got, err)
		}
	}
}
