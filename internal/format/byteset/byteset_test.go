package byteset

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestVectorScanMatchesPortableScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		members := rapid.SliceOfN(rapid.Bool(), 129, 129).Draw(t, "members")
		set := New(func(c byte) bool { return members[min(c, 128)] })
		text := bytes.Repeat(rapid.SliceOf(rapid.Byte()).Draw(t, "text"), rapid.IntRange(1, 70).Draw(t, "times"))
		want := make([]uint32, len(text)+1)
		count := set.scanBytes(want, 0, text, 0)
		want[count] = uint32(len(text))
		var got []uint32
		for _, run := range set.FindRuns(nil, text) {
			got = append(got, run.Start, run.End)
		}
		if want = want[:(count+1)&^1]; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
