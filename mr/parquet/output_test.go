package parquet_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/codec"
	decoder "github.com/mrbatch/mrbatch/internal/format/parquet"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
	"github.com/mrbatch/mrbatch/mr/parquet"
)

func writeParquet(cfg mr.Config, input string, stage mr.Stage) (_ mrtest.Result, err error) {
	cfg.Stdin = strings.NewReader(input)
	if cfg.OutputFormat, err = parquet.OutputFor(&cfg); err != nil {
		return mrtest.Result{}, err
	}
	return mrtest.RunFiles(cfg, nil, stage)
}

func writeRows(header mr.Header, write func(out *mr.Output)) (mrtest.Result, error) {
	job := mr.MapOnly{Header: func() mr.Header { return header }, Map: func(in *mr.Input, out *mr.Output) error {
		for range in.Records() {
			write(out)
		}
		return nil
	}}
	return writeParquet(mr.Config{Memory: 32 << 20}, "once\n", job.Stage())
}

// decoded returns a file's columns, and then each of its rows.
func decoded(t rapid.TB, data string) (lines []string) {
	t.Helper()
	src := strings.NewReader(data)
	file, err := decoder.Open(src, src.Size())
	if err != nil {
		t.Fatal(err)
	}
	options, cells := decoder.Options{Memory: 8 << 20}, []string{}
	for i, column := range file.Columns {
		options.Columns, cells = append(options.Columns, i), append(cells, column.Name+" "+column.Type.String())
	}
	lines = append(lines, strings.Join(cells, "|"))
	var reader decoder.Reader
	reader.Reset(file, options)
	for group := range file.RowGroups {
		err := reader.Read(src, group, func(b *vector.Batch) error {
			for _, i := range b.Rows() {
				for c, v := range b.Cols {
					if cells[c] = "NULL"; !v.IsNull(int(i)) {
						cells[c] = string(types.AppendText(nil, v.Value(int(i)), nil))
					}
				}
				lines = append(lines, strings.Join(cells, "|"))
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return lines
}

func wantRows(t *testing.T, header mr.Header, write func(out *mr.Output), want ...string) mrtest.Result {
	t.Helper()
	result, err := writeRows(header, write)
	if err != nil {
		t.Fatal(err)
	}
	if got := decoded(t, result.Output); !slices.Equal(got, want) {
		t.Errorf("got %.300q, want %.300q", got, want)
	}
	return result
}

func TestTypesFollowFromFields(t *testing.T) {
	long := strings.Repeat("9", 39)
	for fields, want := range map[string]string{
		"1|-20|":                           "BIGINT|1|-20|NULL",
		"9223372036854775807|0":            "BIGINT|9223372036854775807|0",
		"9223372036854775808|1":            "DECIMAL(38,0)|9223372036854775808|1",
		"1|-0.25|2.5":                      "DECIMAL(18,2)|1.00|-0.25|2.50",
		"12345678901234567|0.05":           "DECIMAL(38,2)|12345678901234567.00|0.05",
		"1|1e3|0.5":                        "DOUBLE|1.0|1000.0|0.5",
		"9007199254740993|1e3":             "VARCHAR|9007199254740993|1e3",
		"12345678901234567891|1e3":         "VARCHAR|12345678901234567891|1e3",
		"100000000000000000000|1e3":        "DOUBLE|1e+20|1000.0",
		long + "|1":                        "VARCHAR|" + long + "|1",
		"02134|10001":                      "VARCHAR|02134|10001",
		"+4930123456|1.50":                 "VARCHAR|+4930123456|1.50",
		"true|FALSE":                       "BOOLEAN|true|false",
		"2024-02-29|0987-01-02":            "DATE|2024-02-29|0987-01-02",
		"2023-02-29|2024-02-29":            "VARCHAR|2023-02-29|2024-02-29",
		"2024-03-01T10:00:00+01:00":        "TIMESTAMP WITH TIME ZONE|2024-03-01T09:00:00Z",
		"2024-03-01|2024-03-01 10:00:00.5": "TIMESTAMP|2024-03-01 00:00:00|2024-03-01 10:00:00.5",
		"2024-03-01 10:00:00.123456789":    "VARCHAR|2024-03-01 10:00:00.123456789",
		"2024-03-01|2024-03-01T10:00:00Z":  "VARCHAR|2024-03-01|2024-03-01T10:00:00Z",
		"|":                                "VARCHAR|NULL|NULL",
	} {
		wantRows(t, mr.Header{}, func(out *mr.Output) {
			for field := range strings.SplitSeq(fields, "|") {
				out.Untyped([]byte(field)).End()
			}
		}, strings.Split("c1 "+want, "|")...)
	}
}

func TestTextComesBackAsItWas(t *testing.T) {
	field := rapid.StringMatching(`-?[0-9]{0,20}\.?[0-9]{1,20}|[0-9 /]{4}-[01 ][0-9 ]-[0-3 ][0-9]|[-0-9.e]{1,4}`)
	rapid.Check(t, func(t *rapid.T) {
		fields := append(rapid.SliceOfN(field, 30, 30).Draw(t, "fields"), "text")
		result, err := writeRows(mr.Header{}, func(out *mr.Output) {
			for _, field := range fields {
				out.Untyped([]byte(field)).End()
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		if got := decoded(t, result.Output)[1:]; !slices.Equal(got, fields) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestEveryKindOfField(t *testing.T) {
	long := strings.Repeat("x", 300_000)
	result := wantRows(t, mr.Header{Columns: []string{"a", "A", "", "d"}, Raw: []byte("unused")}, func(out *mr.Output) {
		out.String("7").Int(math.MinInt64).Float(math.NaN()).Number([]byte("1.5")).Int(1).End()
		out.String("").Blank().Int(2).Int(3).Float(0.5).BeginText().EndText().End()
		out.BeginText().Piece([]byte(long)).Piece([]byte("y")).EndText().End()
		out.Int(8).Int(9).Blank().Blank().String(long).End()
	}, "a VARCHAR|A_1 BIGINT|c3 DOUBLE|d DECIMAL(18,1)|c5 VARCHAR|c6 VARCHAR",
		"7|-9223372036854775808|nan|1.5|1|NULL", "NULL|NULL|2.0|3.0|0.5|", long+"y|NULL|NULL|NULL|NULL|NULL", "8|9|NULL|NULL|"+long+"|NULL")
	if stats := result.Stats; stats.OutputRecords != 4 || stats.OutputBytes != int64(len(result.Output)) {
		t.Errorf("%d rows and %d bytes were counted, of %d", stats.OutputRecords, stats.OutputBytes, len(result.Output))
	}
}

func TestLinesAreOneColumn(t *testing.T) {
	wantRows(t, mr.Header{}, func(out *mr.Output) {
		out.Line([]byte("a\tb"), '\n')
		out.Raw([]byte("c\nd")).Line([]byte("e\nf"), 0)
		out.Raw([]byte("unended"))
	}, "c1 VARCHAR", "a\tb", "c", "de\nf", "unended")
}

func TestStatedTypes(t *testing.T) {
	header := mr.Header{Types: []string{"SMALLINT", "", "DECIMAL(4,2)", "STRUCT(a INTEGER[])", "BLOB", "VARCHAR", "FLOAT"}}
	wantRows(t, header, func(out *mr.Output) {
		out.Int(1).Int(2).Int(3).String(`{"a":[1,null]}`).String("\xff").Int(4).Float(0.5).End()
	}, "c1 SMALLINT|c2 BIGINT|c3 DECIMAL(4,2)|c4 STRUCT(a INTEGER[])|c5 BLOB|c6 VARCHAR|c7 FLOAT", `1|2|3.00|{'a': [1, NULL]}|\xFF|4|0.5`)
	for want, write := range map[string]func(*mr.Output){
		`column 1 has "70000", which is no SMALLINT`:   func(out *mr.Output) { out.Int(70000).End() },
		`column 3 has "100", which is no DECIMAL(4,2)`: func(out *mr.Output) { out.Blank().Blank().Int(100).End() },
		`column 4 has "{", which is no STRUCT`:         func(out *mr.Output) { out.Blank().Blank().Blank().String("{").End() },
		"raise --max-record":                           func(out *mr.Output) { out.Blank().String(strings.Repeat("x", 2<<20)).End() },
	} {
		if _, err := writeRows(header, write); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestInvalidTextIsWrittenAsBytes(t *testing.T) {
	result := wantRows(t, mr.Header{}, func(out *mr.Output) { out.String("caf\xe9").String("café").End() }, "c1 BLOB|c2 VARCHAR", `caf\xE9|café`)
	if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "c1 is not valid UTF-8") {
		t.Errorf("the warnings are %q", result.Warnings)
	}
}

func TestPartsAgreeAndKeepTheirOrder(t *testing.T) {
	const rows = 60_000
	job := mr.Job[int64, int64]{
		Key: codec.Int64, Value: codec.Int64, Columns: []string{"n"}, Partitioner: mr.Range,
		Map: func(in *mr.Input, out *mr.Emitter[int64, int64]) error {
			for range in.Records() {
				for n := range int64(rows) {
					out.Emit(n*7%rows, 0)
				}
			}
			return nil
		},
		Reduce: func(groups *mr.Groups[int64, int64], out *mr.Output) error {
			for n := range groups.All() {
				if n == rows-1 {
					out.Number(fmt.Appendf(nil, "%d.0", n)).End()
				} else {
					out.Int(n).End()
				}
			}
			return nil
		},
	}
	result, err := writeParquet(mr.Config{Reducers: 5, Workers: 3, Memory: 24 << 20}, "once\n", job.Stage())
	if err != nil || len(result.Parts) != 5 {
		t.Fatal(len(result.Parts), err)
	}
	next := 0
	for _, part := range result.Parts {
		lines := decoded(t, part)
		for _, line := range lines[1:] {
			if lines[0] != "n DECIMAL(18,1)" || line != fmt.Sprintf("%d.0", next) {
				t.Fatalf("row %d is %s, of %s", next, line, lines[0])
			}
			next++
		}
	}
	if next != rows {
		t.Errorf("%d rows", next)
	}
}
