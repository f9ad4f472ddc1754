package jsonl

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// readObjects returns the lines of the sound records. It holds each record to
// encoding/json, and its end to ScanObjects, fed step bytes at a time.
func readObjects(t rapid.TB, data []byte, step int) (lines []string) {
	var ends []int
	var objects Objects
	s := NewScanner(nil, nil)
	for objects.Reset(data); objects.Next(); {
		written := objects.Written
		if written[0] == '{' && !objects.Unclosed {
			ends = append(ends, len(data)-len(objects.rest))
		}
		s.Reset(objects.Line())
		sound := s.Next() && s.Fault == Sound
		if sound {
			lines = append(lines, string(s.Record))
		}
		if sound != (written[0] == '{' && json.Valid(written)) && s.Fault != TooDeep && !unlikeStandard.Match(written) {
			t.Fatalf("%q has fault %d", written, s.Fault)
		}
	}
	for state, at := 0, 0; at < len(data); at += step {
		piece := data[at:min(at+step, len(data))]
		wantFirst, wantLast := -1, -1
		for ; len(ends) > 0 && ends[0] <= at+len(piece); ends = ends[1:] {
			if wantLast = ends[0] - at; wantFirst < 0 {
				wantFirst = wantLast
			}
		}
		var first, last int
		if state, first, last = ScanObjects(state, piece); first != wantFirst || last != wantLast {
			t.Fatalf("in %q from %d: ends at %d and %d, want %d and %d", data, at, first, last, wantFirst, wantLast)
		}
	}
	return lines
}

func TestObjectsOfAnIndentedArray(t *testing.T) {
	text := rapid.StringOf(rapid.SampledFrom([]rune("a {}[],\"\\\né")))
	object := rapid.MapOfN(text, rapid.SliceOfN(rapid.MapOfN(text, text, 0, 2), 0, 2), 0, 3)
	rapid.Check(t, func(t *rapid.T) {
		array := rapid.SliceOfN(object, 1, 4).Draw(t, "array")
		var want []string
		for _, element := range array {
			line, _ := json.Marshal(element)
			want = append(want, string(line))
		}
		data, _ := json.MarshalIndent(array, "", rapid.SampledFrom([]string{"", "  ", "\t"}).Draw(t, "indent"))
		step := rapid.IntRange(1, 40).Draw(t, "step")
		if got := readObjects(t, data, step); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		data[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.SampledFrom([]byte("{}\"\\\n\x001")).Draw(t, "damage")
		readObjects(t, data, step)
	})
}

func FuzzObjects(f *testing.F) {
	f.Add([]byte("["+strings.Join(seeds, ",\n")+"]"), uint8(3))
	f.Add([]byte("{\n\"a\": 1\n2}{\"b\":\n\"\\\n\"} \"x{\" {"), uint8(0))
	f.Fuzz(func(t *testing.T, data []byte, step uint8) { readObjects(t, data, 1+int(step)) })
}
