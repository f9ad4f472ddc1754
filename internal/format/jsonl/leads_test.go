package jsonl

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFollowEqualsThePortableVersion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var n node
		var data []byte
		targets := []*node{nil, {columns: []int{3}}, {inner: []int{1}}}
		for slot := range rapid.IntRange(0, 5).Draw(t, "members") {
			text := []byte(`,"` + strings.Repeat("n", rapid.IntRange(0, maxLead-5).Draw(t, "name")) + `":`)
			n.remember(slot, text, rapid.SampledFrom(targets).Draw(t, "target"))
			data = append(append(data, text...), rapid.StringMatching(`[0-9]{1,18}|"[a-zé !#]{0,17}"`).Draw(t, "value")...)
		}
		data = append(data, "}"+strings.Repeat(" ", rapid.SampledFrom([]int{0, 60, reach}).Draw(t, "rest"))...)
		if rapid.Bool().Draw(t, "damaged") {
			data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.SampledFrom([]byte("\x00\x1f \"\\/:.,}\x80\xff")).Draw(t, "byte")
		}
		type result struct {
			slot, at, count int
			led             bool
			values          [maxLeads]found
		}
		var got, want result
		got.slot, got.at, got.count, got.led = follow(n.leads, data, &got.values, 0, 0)
		want.slot, want.at, want.count, want.led = followPortable(n.leads, data, &want.values, 0, 0)
		if got != want {
			t.Fatalf("%q: stopped at member %d, byte %d; want %d, %d, or other values", data, got.slot, got.at, want.slot, want.at)
		}
	})
}
