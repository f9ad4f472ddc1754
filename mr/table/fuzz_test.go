package table_test

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// pieces make up files that are nearly tables.
var pieces = []string{
	"\n", "\n", "\n", "\r\n", "\r", ",", ",", ";", "\t", `"`, " ", "\x00", "a", "b", "1", "1,5", "1.234", "time", "user", "sep=;", "Total",
	"a,b\n", "a;b\n", "2024-03-01", `{"a":1,"b":{"c":"x"}}`, "[", request,
	"#", "# ", "\\", "]", "{\n\"a\":", "}", "a:",
}

// chosenTable makes one of many tables from the bits of choice.
func chosenTable(choice uint8) *table.Table {
	tab := &table.Table{Columns: [][]string{{"1"}, {"a", "b:day"}, {"2:time"}, {"time", "user"}}[choice%4], Lenient: choice&4 != 0}
	if choice&8 != 0 {
		usual(tab)
	}
	tab.Header = table.HeaderRule(choice >> 4 % 4)
	tab.Format = []table.Format{0, 0, table.CSV, table.TSV}[choice>>6]
	return tab
}

func TestAnyFileReadsAlikeInSplits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 40).Draw(t, "pieces"), "")
		choice := rapid.Uint8().Draw(t, "choice")
		readIn := func(splitSize int64) reading {
			tab := chosenTable(choice)
			return read(tab, splitSize, func(row *table.Row) string { return allFields(row) + columnTexts(tab)(row) + number(row) }, file)
		}
		whole, split := readIn(0), readIn(rapid.Int64Range(1, 30).Draw(t, "split"))
		if strings.Contains(strings.ReplaceAll(file, "\r\n", ""), "\r") {
			// The engine tells bad records apart by their lines, and counts only LFs.
			whole.bad, split.bad = "", ""
		}
		if (whole.err == nil) != (split.err == nil) || whole.err == nil && (whole.rows != split.rows || whole.bad != split.bad) {
			t.Fatalf("read as %+v, and in splits as %+v", whole, split)
		}
		if whole.err != nil && strings.Contains(whole.err.Error(), "panic") {
			t.Fatal(whole.err)
		}
	})
}

// A head gets an error of one line, or a layout that has every column.
func FuzzFrame(f *testing.F) {
	for i := range pieces {
		f.Add([]byte(strings.Join(pieces[i:], "")), uint8(i*37), i%8 == 0)
	}
	f.Fuzz(func(t *testing.T, head []byte, choice uint8, long bool) {
		if long && len(head) > 0 {
			head = append(head, bytes.Repeat(head[len(head)/2:], 1+mr.HeadSize/(len(head)-len(head)/2))...)[:mr.HeadSize]
		}
		tab := chosenTable(choice)
		framing, err := tab.Frame(mr.File{}, head)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\r\n") {
				t.Fatalf("%q is not one line", err)
			}
			return
		}
		layout := tab.First()
		if layout == nil {
			return
		}
		if framing.Skip() > len(head) || !bytes.HasSuffix(head[:framing.Skip()], layout.Header) || len(layout.Positions) != len(tab.Columns) {
			t.Fatalf("skips %d bytes, with the layout %+v", framing.Skip(), layout)
		}
		for _, position := range layout.Positions {
			if position >= layout.Width || position < 0 && layout.Format != table.JSONL {
				t.Fatalf("a column is outside the layout %+v", layout)
			}
		}
	})
}
