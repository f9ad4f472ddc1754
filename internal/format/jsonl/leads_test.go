package jsonl

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFollowEqualsThePortableVersion(t *testing.T) {
	value := rapid.StringMatching(`-?[0-9]{1,18}(\.[0-9]{0,18})?|-?[01]|"[a-zé !#]{0,17}"|"[a-z]{25,140}"|-?(true|false|null)`)
	rapid.Check(t, func(t *rapid.T) {
		var n node
		var texts []string
		targets := []*node{nil, {columns: []int{3}}, {inner: []int{1}}}
		for slot := range rapid.IntRange(0, 5).Draw(t, "members") {
			text := []byte(`,"` + strings.Repeat("n", rapid.IntRange(0, maxLead-5).Draw(t, "name")) + `":`)
			n.remember(slot, text, rapid.SampledFrom(targets).Draw(t, "target"))
			texts = append(texts, string(text))
		}
		var line []byte
		for _, text := range texts {
			line = append(append(line, text...), value.Draw(t, "value")...)
		}
		line = append(line, rapid.SampledFrom([]string{"}\n", "}\r\n", "} \n"}).Draw(t, "end")...)
		data := bytes.Repeat(line, rapid.SampledFrom([]int{1, 3, maxFound}).Draw(t, "lines"))
		data = append(data, strings.Repeat(" ", rapid.IntRange(0, reach).Draw(t, "rest"))...)
		if rapid.Bool().Draw(t, "damaged") {
			data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.SampledFrom([]byte("\x00\x1f \"\\/:.,}\x80\xff")).Draw(t, "byte")
		}
		type result struct {
			slot, at, count int
			led             bool
			values          [maxFound]found
		}
		var got, want result
		lines := rapid.Bool().Draw(t, "goes on")
		got.slot, got.at, got.count, got.led = follow(n.leads, data, &got.values, 0, 0, lines)
		want.slot, want.at, want.count, want.led = followPortable(n.leads, data, &want.values, 0, 0, lines)
		if got != want {
			t.Fatalf("%q: stopped at member %d, byte %d; want %d, %d, or other values", data, got.slot, got.at, want.slot, want.at)
		}
	})
}
