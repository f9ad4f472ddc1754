package jsonl

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

var paths = []string{"a", "b", "b.c", "a name of more than sixteen bytes", "b"}

var seeds = []string{
	`{"a":"x","b":12}`, `{ "b" : {"c": [1, {"a": 2}], "d": null} , "a" : -0.5e+3 }` + " \r", `{"\u0061":"caf\u00e9 \ud83d\ude00 \ud83d \n\"\\\/"}`,
	`{"b.c":true,"a":false}`, `{"b":{"c":1},"b":{}}`, `{"a":null,"x":[]}`, `{"a name of more than sixteen bytes":12345678901234567890}`,
	`{"a":-0.25,"x":null,"b":"text of more than thirty-two bytes"}` + "\r", `{"x":true,"a":0,"b":false}`,
	`{"a name of more than sixteen bytez":"0123456789abcdef"}`, `{}`, `{"a":"wa`, `{"a":1,}`, `{"a":01}`, `{"a":1}{"a":2}`, `[1]`, "text", " ",
}

var unlikeStandard = regexp.MustCompile(`NaN|nan|[Ii]nf`)

// plainPick finds the paths in an object with encoding/json.
func plainPick(object []byte, prefix string, texts []string) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, _ = decoder.Token()
	for decoder.More() {
		name, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		path := prefix + name.(string)
		for i, wanted := range paths {
			if wanted == path || strings.HasPrefix(wanted, path+".") {
				texts[i] = ""
			}
			if wanted == path && json.Unmarshal(value, &texts[i]) != nil {
				texts[i] = string(value)
			}
		}
		if value[0] == '{' {
			plainPick(value, path+".", texts)
		}
	}
}

func checkLines(t *testing.T, data []byte) {
	texts := make([][]byte, len(paths))
	s := NewScanner(paths, texts)
	s.Reset(data)
	for line := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r == '\n' || r == 0 }) {
		content := bytes.Trim(line, " \t\r")
		if bytes.Contains(line, []byte(byteOrderMark)) {
			return
		}
		if len(content) == 0 {
			continue
		}
		if !s.Next() || !bytes.Equal(s.Record, bytes.TrimRight(line, "\r")) {
			t.Fatalf("read %q as %q", line, s.Record)
		}
		if unlikeStandard.Match(line) {
			continue
		}
		valid := json.Valid(line) && content[0] == '{'
		if s.Fault != TooDeep && valid != (s.Fault == Sound) {
			t.Fatalf("%q has fault %d", line, s.Fault)
		}
		if s.Fault != Sound || !utf8.Valid(line) { // encoding/json replaces other bytes
			continue
		}
		want := make([]string, len(paths))
		plainPick(line, "", want)
		for i := range want {
			if string(texts[i]) != want[i] && !strings.ContainsRune(want[i], utf8.RuneError) { // half a surrogate pair
				t.Fatalf("%s in %q: got %q, want %q", paths[i], line, texts[i], want[i])
			}
		}
	}
	if s.Next() {
		t.Fatalf("%q follows the last line", s.Record)
	}
}

// Each damaged line follows its whole self, whose names the scanner then expects.
func TestDamagedLines(t *testing.T) {
	const damage = "{}[]\",:\\ \t\r\n\x00\x1f.e-0a!#\x7f\xa2"
	random := rand.New(rand.NewPCG(1, 2))
	var data []byte
	for range 20000 {
		line := seeds[random.IntN(len(seeds))]
		at := random.IntN(len(line))
		damaged := line[:at] + damage[random.IntN(len(damage)):][:random.IntN(2)] + line[at+random.IntN(2):]
		data = append(data, line+"\n"+damaged+"\n"...)
	}
	checkLines(t, data)
}

func TestDepthLimit(t *testing.T) {
	for depth, want := range map[int]Fault{MaxDepth: Sound, MaxDepth + 1: TooDeep, 1 << 20: TooDeep} {
		s := NewScanner(nil, nil)
		s.Reset([]byte(`{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"))
		if !s.Next() || s.Fault != want {
			t.Errorf("depth %d: got fault %d, want %d", depth, s.Fault, want)
		}
	}
}

func FuzzJSON(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		// Away from the end of its data, the scanner takes its short cuts.
		checkLines(t, []byte(first+"\n"+second+strings.Repeat("\n", reach)+second))
	})
}

func TestBeyondTheStandard(t *testing.T) {
	for value, want := range map[string]string{
		"NaN": "NaN", "-Infinity": "-Infinity", "nan": "nan", "[+Inf, inf]": "[+Inf, inf]", `"\udce9\ud83d\ude00"`: `\udce9😀`,
		"NaNa": "fault", "-": "fault", "nul": "fault", "+1": "fault",
	} {
		texts := make([][]byte, 1)
		s := NewScanner([]string{"a"}, texts)
		s.Reset([]byte(byteOrderMark + `{"a":` + value + "}"))
		if s.Next() && s.Fault != Sound {
			texts[0] = []byte("fault")
		}
		if string(texts[0]) != want {
			t.Errorf("%s: got %q, want %q", value, texts[0], want)
		}
	}
}
