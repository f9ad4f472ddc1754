package delimited

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var rareDialects = []Dialect{
	{Delimiter: ',', Quote: '"', Escape: '\\'},
	{Delimiter: '\t', Escape: '\\', Comment: "#"},
	{Delimiter: ',', Quote: '"', Comment: "#,#", Padded: true},
	{Delimiter: ',', Quote: '\'', Escape: '\\', Comment: "##"},
}

// checkMachine holds the framer, fed one byte at a time, to the scanner.
func checkMachine(t *testing.T, d Dialect, data []byte) {
	var want, got []int
	framer, state, start := d.Framer(), 0, 0
	for at := range data {
		var end int
		state, end, _ = framer.Scan(state, data[at:at+1])
		if end < 0 && at < len(data)-1 {
			continue
		}
		if d.Comment == "" || !bytes.HasPrefix(data[start:], []byte(d.Comment)) {
			want = append(want, at+1)
		}
		start = at + 1
	}
	s := NewScanner(d, 3)
	for s.Reset(data); s.Next(); {
		fieldsOf(s)
		got = append(got, len(data)-len(s.Rest()))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%+v on %.200q: the scanner ends records at %v, and the framer at %v", d, data, got, want)
	}
}

func TestEscapes(t *testing.T) {
	s := NewScanner(rareDialects[0], 9)
	s.Reset([]byte(`"6\", bent",a\,b,"x""y\\",\N,C:\Users,a\tb\0,one\` + "\ntwo\r\n"))
	want := []string{`6", bent`, "a,b", `x"y\`, `\N`, `C:\Users`, "a\tb\x00", "one\ntwo"}
	if !s.Next() || s.Fault != Sound || !slices.Equal(fieldsOf(s), want) {
		t.Errorf("got %q, fault %d", fieldsOf(s), s.Fault)
	}
}

func TestWrittenFieldsReadBack(t *testing.T) {
	field := rapid.StringOf(rapid.SampledFrom([]rune("nNt0\\\"',\t\r\n")))
	rapid.Check(t, func(t *rapid.T) {
		d, want := rapid.SampledFrom(rareDialects).Draw(t, "dialect"), rapid.SliceOfN(field, 2, 2).Draw(t, "fields")
		row, _ := d.AppendField(nil, []byte(want[0]))
		row, _ = d.AppendField(append(row, d.Delimiter), []byte(want[1]))
		s := NewScanner(d, 3)
		if s.Reset(row); !s.Next() || !slices.Equal(fieldsOf(s), want) {
			t.Fatalf("wrote %q, and read %q", row, fieldsOf(s))
		}
	})
}
