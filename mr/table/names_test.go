package table

import (
	"testing"

	"pgregory.net/rapid"
)

func TestNameIndexFindsAsASearchDoes(t *testing.T) {
	name := rapid.StringOfN(rapid.SampledFrom([]rune("kK\u212asſ ßİi")), 0, 2, -1)
	rapid.Check(t, func(t *rapid.T) {
		names, wanted := rapid.SliceOf(name).Draw(t, "names"), name.Draw(t, "wanted")
		if got, want := newNameIndex(names).find(wanted), findName(names, wanted); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}
