package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/query/vector"
)

func plainPage(values int, body string) []byte {
	return page(values, plainEncoding, len(body), []byte(body))
}

// TestOddFiles has what old and unusual writers make, and damage that could pass for data.
func TestOddFiles(t *testing.T) {
	const one, two = "\x01\x00\x00\x00", "\x02\x00\x00\x00"
	const listLevels = "\x02\x00\x00\x00\x03\x02" + "\x02\x00\x00\x00\x04\x01" // one row of two elements
	ints, optionalInts, pair := leafOf(int32Type, nil), leafOf(int32Type, record{3: optional}), plainPage(2, one+two)
	list := func(groups ...record) sketch {
		return sketch{schema: append([]record{{3: required, 4: "x", 5: 1, 6: 3}}, groups...), rows: 1, pages: plainPage(2, listLevels+one+two), chunk: record{5: 2}}
	}
	headed := func(header record, body string) []byte {
		return append(appendThrift(nil, with(record{1: dataPage, 2: len(body), 3: len(body)}, header)), body...)
	}
	short := coded()
	short.chunk = record{7: len(short.pages) - 20}
	badCode := coded()
	badCode.pages[len(badCode.pages)-1] = 0xff
	for _, c := range []struct {
		name string
		sketch
		want string
	}{
		{"a dictionary at offset 0", sketch{schema: ints, rows: 2, pages: pair, chunk: record{11: 0}}, "INTEGER [1 2]"},
		{"fields of a writer's own", sketch{schema: ints, rows: 2, pages: pair, chunk: record{12: record{9: "own"}, 15: []record{{1: 1}}}}, "INTEGER [1 2]"},
		{"a chunk's size without a header", short, "INTEGER [10 20 10"},
		{"empty and index pages", sketch{schema: ints, rows: 2, pages: slices.Concat(plainPage(0, ""), headed(record{1: 1}, "index"), pair)}, "INTEGER [1 2]"},
		{"levels packed from the high bit", sketch{schema: optionalInts, rows: 3, pages: headed(record{5: record{1: 3, 2: 0, 3: 4}}, "\xa0"+one+two)}, "INTEGER [1 NULL 2]"},
		{"no bytes for no values", sketch{schema: optionalInts, rows: 2, pages: headed(record{1: 3, 8: record{1: 2, 4: 0, 5: 2}}, "\x04\x00"), chunk: record{4: int(snappyCodec)}}, "INTEGER [NULL NULL]"},
		{"a page left uncompressed", sketch{schema: ints, rows: 1, pages: headed(record{1: 3, 8: record{1: 1, 4: 0, 7: false}}, two), chunk: record{4: int(zstdCodec)}}, "INTEGER [2]"},
		{"a list of two levels", list(intField(repeated)), "INTEGER[] [[1, 2]]"},
		{"a list of three levels", list(record{3: repeated, 4: "bag", 5: 1}, intField(required)), "INTEGER[] [[1, 2]]"},
		{"a list of tuples", list(record{3: repeated, 4: "x_tuple", 5: 1}, intField(required)), "STRUCT(x INTEGER)[] [[{'x': 1}, {'x': 2}]]"},
		{"an unknown logical type", sketch{schema: leafOf(bytesType, record{10: record{2555: record{}}}), rows: 1, pages: plainPage(1, one+"a")}, "BLOB [a]"},
		{"halves", sketch{schema: leafOf(fixedType, record{2: 2, 10: record{15: record{}}}), rows: 3, pages: plainPage(3, "\x00\xc1\x00\x7c\x01\x7e")}, "FLOAT [-2.5 inf nan]"},
		{"decimals of any length", sketch{schema: leafOf(bytesType, record{6: 5, 7: 2, 8: 20}), rows: 2, pages: plainPage(2, two+"\xff\x6a"+one+"\x07")}, "DECIMAL(20,2) [-1.50 0.07]"},
		{"a decimal of 50 digits", sketch{schema: leafOf(bytesType, record{6: 5, 7: 2, 8: 50}), rows: 1, pages: plainPage(1, two+"\xff\x6a")}, "DOUBLE [-1.5]"},
		{"infinite milliseconds", sketch{schema: leafOf(int64Type, record{6: 9}), rows: 1, pages: plainPage(1, "\xff\xff\xff\xff\xff\xff\xff\x7f")}, "TIMESTAMP [294247-01-10"},

		{"a summary of other files", sketch{schema: ints, rows: 2, chunk: record{7: 100}}, "only a summary"},
		{"encryption", sketch{schema: ints, rows: 2, pages: pair, footer: record{8: record{}}}, "encrypted"},
		{"LZO", sketch{schema: ints, rows: 2, pages: pair, chunk: record{4: int(lzoCodec)}}, "LZO, which is not supported"},
		{"an unknown encoding", sketch{schema: ints, rows: 1, pages: page(1, 77, 4, []byte(one))}, "encoding numbered 77"},
		{"a wrong checksum", sketch{schema: ints, rows: 1, pages: headed(record{4: 1, 5: record{1: 1, 2: 0}}, one)}, "column x of row group 0: a page does not match its checksum"},
		{"too many rows", sketch{schema: ints, rows: 1 << 60, pages: pair, chunk: record{5: 2}}, "claims"},
		{"too few pages", sketch{schema: ints, rows: 3, pages: pair}, "fewer values"},
		{"too few values", sketch{schema: ints, rows: 3, pages: plainPage(3, one+two)}, "ends before its values"},
		{"too few levels", sketch{schema: optionalInts, rows: 2, pages: plainPage(2, two+"\x02\x01"+one+two)}, "ends before its values"},
		{"a row that begins in a list", sketch{schema: leafOf(int32Type, record{3: repeated}), rows: 1, pages: plainPage(1, two+"\x02\x01"+two+"\x02\x01"+one)}, "repetition level is 1"},
		{"a code beyond the dictionary", badCode, "entry 3 of a dictionary of 3"},
		{"a huge string", sketch{schema: leafOf(bytesType, nil), rows: 1, pages: plainPage(1, "\xff\xff\xff\x7fa")}, "ends before its values"},
		{"a huge page", sketch{schema: ints, rows: 1, pages: page(1, plainEncoding, 1<<30, []byte(one)), chunk: record{4: int(snappyCodec)}}, "cannot hold"},
		{"a chunk beyond the file", sketch{schema: ints, rows: 2, pages: pair, chunk: record{9: 1 << 40}}, "outside the file"},
	} {
		f, columns, err := readAll(c.bytes(), within(0, 1<<20))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(f.Columns[0].Type, columns[0])
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.100s, want %s", c.name, got, c.want)
		}
	}
}

func TestJoinedFilesAreRefused(t *testing.T) {
	names, files := samples()
	for _, first := range names {
		for _, last := range names {
			src := bytes.NewReader(slices.Concat(files[first], files[last]))
			if _, err := Open(src, src.Size()); err == nil || !strings.Contains(err.Error(), "joined end to end") {
				t.Errorf("%s and then %s: %v", first, last, err)
			}
		}
	}
	// Bytes that a footer does not account for are not enough.
	pages := plainPage(1, "\x01\x00\x00\x00")
	_, _, err := readAll(sketch{schema: leafOf(int32Type, nil), rows: 1, pages: append(pages, make([]byte, 100)...), chunk: record{7: len(pages)}}.bytes(), Options{})
	check(t, err)
}

func TestFooterIsWeighedBeforeItIsBuilt(t *testing.T) {
	const most = 1 << 20
	group := func(name string, children int) []record { return []record{{3: required, 4: name, 5: children}} }
	ints := leafOf(int32Type, nil)
	for name, s := range map[string]sketch{
		"fields":     {schema: append(group("g", 5000), slices.Repeat(ints, 5000)...)},
		"paths":      {schema: append(group(strings.Repeat("g", 60000), 100), slices.Repeat(ints, 100)...)},
		"row groups": {schema: ints, groups: 30000},
	} {
		src := bytes.NewReader(s.bytes())
		_, err := OpenWithin(src, src.Size(), most)
		if large, ok := errors.AsType[*FooterError](err); !ok || large.Need <= most {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestColumnsAreWeighedBeforeTheyAreBuilt(t *testing.T) {
	const leaves = 1000
	chunks := slices.Repeat([]record{{3: record{5: 1, 9: len(Magic)}}}, leaves)
	schema := append([]record{{3: required, 4: "g", 5: leaves}}, slices.Repeat(leafOf(int32Type, nil), leaves)...)
	src := bytes.NewReader(sketch{schema: schema, footer: record{4: []record{{1: chunks, 3: 1}}}}.bytes())
	o := within(64<<10, 1<<20)
	o.Columns = []int{0}
	var r Reader
	r.Reset(must(Open(src, src.Size())), o)
	if err := r.Read(src, 0, nil); !errors.Is(err, errMemory) || len(r.leaves) > 0 {
		t.Errorf("%d leaves were made: %v", len(r.leaves), err)
	}
}

func TestDroppedNanosecondsAreToldOnce(t *testing.T) {
	inNanos := func(m meaning, utc bool) []record {
		return leafOf(int64Type, record{10: record{int(m): record{1: utc, 2: record{nanos: record{}}}}})
	}
	for i, c := range []struct {
		schema   []record
		value    int64
		day      string
		warnings int
	}{
		{inNanos(timestampMeaning, true), 1001, "", 1},
		{inNanos(timestampMeaning, true), -2000, "", 0},
		{inNanos(timestampMeaning, false), 1001, "", 0},
		{inNanos(timeMeaning, false), 1, "", 1},
		{leafOf(int96Type, nil), 1001, "\x8c\x3d\x25\x00", 1},
		{leafOf(int96Type, nil), 1000, "\x8c\x3d\x25\x00", 0},
	} {
		body, warnings := string(binary.LittleEndian.AppendUint64(nil, uint64(c.value)))+c.day, 0
		data := sketch{schema: c.schema, rows: 1, groups: 2, pages: plainPage(1, body)}.bytes()
		_, _, err := readAll(data, Options{Memory: 1 << 20, Warn: func(string) { warnings++ }})
		if err != nil || warnings != c.warnings {
			t.Errorf("case %d: %d warnings, and %v", i, warnings, err)
		}
	}
}

func intField(occurrence int) record { return leafOf(int32Type, record{3: occurrence})[0] }

func TestOnlyTrustworthyStatistics(t *testing.T) {
	const minusOne, five = "\xff\xff\xff\xff", "\x05\x00\x00\x00"
	double := func(f float64) string { return string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(f))) }
	text, decimal, ordered := leafOf(bytesType, record{6: 0}), leafOf(fixedType, record{2: 2, 6: 5, 7: 2, 8: 4}), record{7: []record{{1: record{}}}}
	for _, c := range []struct {
		name               string
		schema             []record
		statistics, footer record
		want               string
	}{
		{"signed", leafOf(int32Type, nil), record{6: minusOne, 5: five}, nil, "-1 5"},
		{"signed, in the old fields", leafOf(int32Type, nil), record{2: minusOne, 1: five}, nil, "-1 5"},
		{"unsigned, in the old fields", leafOf(int32Type, record{6: 13}), record{2: five, 1: five}, ordered, ""},
		{"unsigned", leafOf(int32Type, record{6: 13}), record{6: five, 5: minusOne}, ordered, "5 4294967295"},
		{"reversed", leafOf(int32Type, nil), record{6: five, 5: minusOne}, ordered, ""},
		{"of the wrong length", leafOf(int64Type, nil), record{6: five, 5: five}, ordered, ""},
		{"in an unknown order", leafOf(int32Type, nil), record{6: five, 5: five}, record{7: []record{{9: record{}}}}, ""},
		{"text", text, record{6: "a", 5: "é"}, ordered, "a é"},
		{"text in the old fields", text, record{2: "a", 1: "z"}, ordered, ""},
		{"text without an order", text, record{6: "a", 5: "z"}, nil, ""},
		{"NaN as a bound", leafOf(doubleType, nil), record{6: double(1), 5: double(math.NaN())}, ordered, ""},
		{"NaN left out", leafOf(doubleType, nil), record{6: double(1), 5: double(2)}, ordered, "1.0 2.0 or NaN"},
		{"no NaN counted", leafOf(doubleType, nil), record{6: double(1), 5: double(2), 9: 0}, ordered, "1.0 2.0"},
		{"decimals", decimal, record{6: "\xff\x6a", 5: "\x00\xe1"}, with(ordered, record{6: "parquet-cpp-arrow version 4.0.0"}), "-1.50 2.25"},
		{"decimals by an old writer", decimal, record{6: "\x00\x00", 5: "\x00\xe1"}, with(ordered, record{6: "parquet-cpp version 1.5.1"}), ""},
		{"INT96", leafOf(int96Type, nil), record{6: five + five + five, 5: five + five + five}, ordered, ""},
	} {
		src := bytes.NewReader(sketch{schema: c.schema, rows: 1, chunk: record{12: c.statistics}, footer: c.footer}.bytes())
		var r Reader
		r.Reset(must(Open(src, src.Size())), Options{Columns: []int{0}})
		got := ""
		if s := must(r.Statistics(src, 0))[0]; s.HasRange {
			got = fmt.Sprint(s.Min, s.Max) + map[bool]string{true: " or NaN"}[s.NaN]
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// survive reads what may be damaged. It panics if the reader does, or gives values that cannot be printed.
func survive(data []byte) error {
	o, rows := within(256<<10, 16<<20), 0
	_, err := eachBatch(data, o, func(_ *Reader, b *vector.Batch) error {
		for _, v := range b.Cols {
			for _, i := range b.Rows() {
				_ = v.Value(int(i)).String()
			}
		}
		if rows += b.Len(); rows > 5000 {
			return errMemory
		}
		return nil
	})
	return err
}

func TestDamageNeverPanics(t *testing.T) {
	names, files := samples()
	random := rand.New(rand.NewPCG(7, 8))
	for _, name := range names {
		failed := 0
		for range 60 {
			data := slices.Clone(files[name])
			if cut := data[:random.IntN(len(data))]; survive(cut) == nil {
				t.Errorf("%s was read though cut to %d bytes", name, len(cut))
			}
			for range 3 {
				data[random.IntN(len(data))] ^= 1 << random.IntN(8)
			}
			if survive(data) != nil {
				failed++
			}
		}
		if failed == 0 {
			t.Errorf("no damage to %s was noticed", name)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(coded().bytes())
	names, files := samples()
	for _, name := range names {
		f.Add(files[name])
	}
	f.Fuzz(func(_ *testing.T, data []byte) { _ = survive(data) })
}

// FuzzPages changes only pages, under a footer that stays sound. The seeds are the samples' chunks.
func FuzzPages(f *testing.F) {
	names, files := samples()
	for _, name := range names {
		must(eachBatch(files[name], Options{}, func(r *Reader, b *vector.Batch) error {
			for _, l := range r.leaves {
				if c := l.chunk; r.Row() == 0 && b.Rows()[0] == 0 {
					f.Add(files[name][c.start:c.start+c.stored], byte(l.physical), byte(l.width), byte(c.codec), byte(l.definition), l.repetition > 0, uint16(c.values))
				}
			}
			return nil
		}))
	}
	f.Fuzz(func(_ *testing.T, pages []byte, p, width, codec, depth byte, list bool, values uint16) {
		s := sketch{rows: int(values), pages: pages, chunk: record{4: int(codec % 8), 5: int(values)}}
		for range max(depth%5, 1) - 1 {
			s.schema = append(s.schema, record{3: optional, 4: "g", 5: 1})
		}
		s.schema = append(s.schema, leafOf(physical(p%8), record{2: cmp.Or(int(width), 1), 3: min(int(depth%5), optional)})...)
		if list {
			s.schema[0][3], s.rows = repeated, s.rows/2
		}
		_ = survive(s.bytes())
	})
}
