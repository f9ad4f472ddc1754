package delimited

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var seeds = []string{
	"a,b\n1,2\n", "a,\"b\r\nc\",\"d\"\"e\"\r\n\"\",\n", "5\" pipe,\"x\"y,\"z", "a, \"b\" \"c\" , d\r\r\n", "\"a\"\r\r\n\"b\"\r",
	",,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,\n", "a\t\"b\n\n\t",
	"#,\"\n\"6\\\",\",\\\n\\N\n##\"\n#\\",
}

var dialects = []Dialect{
	{Delimiter: ',', Quote: '"'}, {Delimiter: ',', Quote: '"', Padded: true}, {Delimiter: '\t'}, {Delimiter: NoDelimiter, Quote: '"'},
	{Delimiter: ',', Quote: '\''},
}

// randomText is long enough to span windows, with few special bytes or many.
func randomText(random *rand.Rand) []byte {
	alphabet := ",,\n\n\r\t \"'\\#" + strings.Repeat(`"`, random.IntN(3)) + strings.Repeat("x", 1<<random.IntN(13))
	text := make([]byte, random.IntN(3*windowSize))
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return text
}

// plainScan is the grammar, one byte at a time.
func plainScan(d Dialect, state int, data []byte) (next int, ends []int) {
	for i, c := range data {
		switch {
		case state == inQuotes && c == d.Quote:
			state = atField
		case state == inQuotes:
		case c == '\n':
			state, ends = atField, append(ends, i+1)
		case c == d.Delimiter:
			state = atField
		case state == atField && c == d.Quote && c != 0:
			state = inQuotes
		case c != ' ' || !d.Padded:
			state = inBare
		}
	}
	return state, ends
}

func checkScan(t *testing.T, d Dialect, data []byte) {
	for state := range d.Framer().States() {
		want, ends := plainScan(d, state, data)
		wantFirst, wantLast := -1, -1
		if len(ends) > 0 {
			wantFirst, wantLast = ends[0], ends[len(ends)-1]
		}
		if next, first, last := d.Framer().Scan(state, data); next != want || first != wantFirst || last != wantLast {
			t.Fatalf("%+v from state %d on %.200q: got %d %d %d, want %d %d %d", d, state, data, next, first, last, want, wantFirst, wantLast)
		}
	}
}

func fieldsOf(s *Scanner) (fields []string) {
	for i := range min(s.Fields, s.width) {
		fields = append(fields, string(s.Field(i)))
	}
	return fields
}

// checkScanner holds the scanner's two ways of reading to each other, and to the grammar.
func checkScanner(t *testing.T, d Dialect, data []byte) {
	_, ends := plainScan(d, atField, data)
	if len(data) > 0 && !slices.Contains(ends, len(data)) {
		ends = append(ends, len(data))
	}
	fast, slow := NewScanner(d, 2+len(data)%3), NewScanner(d, 2+len(data)%3)
	fast.Reset(data)
	slow.Reset(data)
	for _, end := range ends {
		slow.nextByBytes()
		texts := make([][]byte, 1)
		plain := fast.NextPlain(texts, []int{end % fast.width})
		if plain && !bytes.Equal(texts[0], slow.Field(end%fast.width)) {
			t.Fatalf("%+v: picked %q from %q", d, texts[0], slow.Record)
		}
		if !plain && !fast.Next() || len(data)-len(fast.Rest()) != end {
			t.Fatalf("%+v on %.200q: no record ends at %d", d, data, end)
		}
		if !bytes.Equal(fast.Record, slow.Record) || fast.Fields != slow.Fields || fast.Fault != slow.Fault || !slices.Equal(fieldsOf(fast), fieldsOf(slow)) {
			t.Fatalf("%+v: read %q as %q, fault %d, and as %q, fault %d", d, slow.Record, fieldsOf(fast), fast.Fault, fieldsOf(slow), slow.Fault)
		}
	}
	if fast.Next() {
		t.Fatalf("%+v on %.200q: a record after the last", d, data)
	}
}

// checkStandard compares with encoding/csv, which skips empty lines, drops the CR
// of a quoted CRLF, and strips only one CR from a line's end.
func checkStandard(t *testing.T, data []byte) {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.FieldsPerRecord = -1
	want, err := reader.ReadAll()
	if err != nil || bytes.Contains(data, []byte("\r\r")) {
		return
	}
	var got [][]string
	s := NewScanner(dialects[0], len(data)+1)
	for s.Reset(data); s.Next(); {
		fields := fieldsOf(s)
		for i := range fields {
			fields[i] = strings.ReplaceAll(fields[i], "\r\n", "\n")
		}
		if s.Fault != Sound {
			t.Fatalf("fault %d in %q", s.Fault, s.Record)
		} else if len(s.Record) > 0 {
			got = append(got, fields)
		}
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("read %q as %q, want %q", data, got, want)
	}
}

func checkMarks(t *testing.T, data []byte) {
	window := data[:min(len(data), windowSize)]
	var want []uint16
	for i, c := range window {
		if c == ',' || c == '"' || c == '\n' {
			want = append(want, uint16(i))
		}
	}
	room := make([]uint16, len(window)+markSlack+1)
	if !slices.Equal(mark(room[:0:len(room)-1], window, ',', '"'), want) || !slices.Equal(markPortable(nil, window, 0, ',', '"'), want) || room[len(room)-1] != 0 {
		t.Fatalf("wrong marks in %q", window)
	}
}

func checkAll(t *testing.T, data []byte) {
	checkMarks(t, data)
	checkStandard(t, data)
	for _, d := range dialects {
		checkScanner(t, d, data)
		if d.Quote != 0 {
			checkScan(t, d, data)
		}
	}
	for _, d := range rareDialects {
		checkMachine(t, d, data)
	}
	Detect(data, len(data)%2 == 0, true)
}

func TestRandomText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		checkAll(t, randomText(random))
	}
}

func FuzzCSV(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed), false)
		f.Add([]byte(seed), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, long bool) {
		if long {
			data = bytes.Repeat(data, 1+(2*tailSize+100)/(len(data)+1))
		}
		checkAll(t, data)
	})
}

func FuzzAppendField(f *testing.F) {
	f.Add("a\"b", "c,\nd")
	f.Fuzz(func(t *testing.T, a, b string) {
		row, _ := dialects[0].AppendField(nil, []byte(a))
		row, _ = dialects[0].AppendField(append(row, ','), []byte(b))
		s := NewScanner(dialects[0], 3)
		if s.Reset(row); !s.Next() || !slices.Equal(fieldsOf(s), []string{a, b}) {
			t.Fatalf("wrote %q and %q as %q", a, b, row)
		}
		tsv, exact := dialects[2].AppendField(nil, []byte(b))
		if want := strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`).Replace(b); string(tsv) != want || exact != (want == b) {
			t.Fatalf("wrote %q as %q", b, tsv)
		}
	})
}

func BenchmarkScan(b *testing.B) {
	for _, kind := range []struct{ name, row string }{{"plain", "user%d,item7,click,1625011200\n"}, {"quoted", "\"user%d\",\"item7\",\"click\"\n"}} {
		var data []byte
		for i := 0; len(data) < 256<<10; i++ {
			data = fmt.Appendf(data, kind.row, i)
		}
		b.Run(kind.name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				dialects[0].Framer().Scan(atField, data)
			}
		})
	}
}
