package parquet_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
	"github.com/mrbatch/mrbatch/mr/parquet"
	"github.com/mrbatch/mrbatch/mr/table"
)

const orders = 4000

// order is a row of orders.parquet, as CSV.
func order(i int) string {
	shop, price, weight := fmt.Sprintf("shop %02d", i/150), fmt.Sprintf("%.2f", float64(i/2-500)/100), fmt.Sprint(float64(i/40)/4)
	if i%700 == 13 {
		shop = ""
	}
	if i >= 1000 && i < 1200 {
		price = ""
	}
	if i == 2500 {
		weight = "nan"
	} else if !strings.Contains(weight, ".") {
		weight += ".0"
	}
	start := time.Date(2024, 3, 25, 0, 0, 0, 0, time.UTC)
	day, at := start.AddDate(0, 0, i/90), start.Add(time.Duration(7*i)*time.Minute)
	return fmt.Sprintf(`%d,%s,%s,%s,%s,%s,"a, ""%d"""`, i, shop, price, day.Format(time.DateOnly), at.Format(time.DateTime), weight, i%7)
}

func ordersCSV() string {
	var text strings.Builder
	text.WriteString("id,shop,price,day,at,weight,note\n")
	for i := range orders {
		text.WriteString(order(i) + "\n")
	}
	return text.String()
}

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".parquet"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func newTable(columns string, flags ...string) *table.Table {
	tab := &table.Table{}
	if columns != "" {
		tab.Columns = strings.Split(columns, ",")
	}
	set := pflag.NewFlagSet("test", pflag.ContinueOnError)
	tab.Flags(set)
	if err := set.Parse(flags); err != nil {
		panic(err)
	}
	return tab
}

// listing writes each row as show makes it, or else its columns between bars.
func listing(tab *table.Table, show func(*table.Row) []byte) mr.Stage {
	job := mr.MapOnly{Frame: tab.Frame, Map: func(in *mr.Input, out *mr.Output) error {
		var line []byte
		for row := range table.Rows(in) {
			if line = line[:0]; show != nil {
				line = append(line, show(row)...)
			}
			for i := 0; show == nil && i < len(tab.Columns); i++ {
				line = append(append(line, row.Text(i)...), '|')
			}
			out.Line(line, '\n')
		}
		return nil
	}}
	return job.Stage()
}

// run reads one file, whose name has no suffix.
func run(cfg mr.Config, stage mr.Stage, file string) (mrtest.Result, error) {
	cfg.Inputs, cfg.InputFormats = []string{"mem://file"}, []mr.InputFormat{parquet.Input{}}
	if cfg.Memory == 0 {
		cfg.Memory = 32 << 20
	}
	return mrtest.RunFiles(cfg, map[string]string{"file": file}, stage)
}

func TestValues(t *testing.T) {
	file := sample(t, "types")
	for _, c := range []struct{ columns, flags, want string }{
		{"text,bytes,flag", "", "a\tb|old|true|\n||false|\n|||\n"},
		{"small,big,long,real", "", "-0.05|12345678901234567890.12|-9223372036854775808|1.234|\n0.50|-1.00|9223372036854775807|-inf|\n||||\n"},
		{"day,clock,uuid", "", "2024-03-01|10:15:00|00000000-0000-0000-0000-0000000000ff|\n1969-12-31|00:00:01.5||\n|||\n"},
		{"wall,instant,nanos", "--where flag=true", "2024-03-01 23:30:00.25|2024-03-01T23:30:00.25Z|2024-03-01 23:30:00.000000001|\n"},
		{"wall:day,instant:day,instant", "--where flag=true --tz +02:00", "2024-03-01|2024-03-02|2024-03-02T01:30:00.25+02:00|\n"},
		{"tags,user,attrs", "", `["x",null]|{"id":7,"home":{"city":"Oslo"}}|{"k":1,"a.b":2}|` + "\n" + `[]|{"id":null,"home":null}|{}|` + "\n|||\n"},
		{"user.id,USER.home.city,user.name,attrs.k,attrs.a.b,attrs.none", "", "7|Oslo|ann|1|2||\n||bo||||\n||||||\n"},
		{"doc.a.b,doc.n", "", "x\ty|5|\n||\n||\n"},
		{"sales:year,3", "", "1|true|\n2|false|\n||\n"},
		{"written:day", "", "2024-04-03|\n2024-04-25|\n|\n"},
		{"bytes,flag", "--null old --where flag!=false", "|true|\n||\n"},
		// What the options say of text does not touch what has a type.
		{"real", "--decimal , --where real<2 --where flag=true", "1.234|\n"},
		{"real", "--thousands . --where real<2 --where flag=true", "1.234|\n"},
		{"day:day", "--time-format %Y-%d-%m --where flag=true", "2024-03-01|\n"},
		{"flag", "--input-format jsonl --no-header --skip 1", "true|\nfalse|\n|\n"},
		{"flag", "--where small=.5", "false|\n"},
		{"flag", "--where small!=0.500", "true|\n|\n"},
		{"flag", "--where user.id>5", "true|\n"},
	} {
		got, err := run(mr.Config{}, listing(newTable(c.columns, strings.Fields(c.flags)...), nil), file)
		if err != nil || got.Output != c.want || len(got.Warnings) > 0 {
			t.Errorf("%s %s: got %q, %q, %v; want %q", c.columns, c.flags, got.Output, got.Warnings, err, c.want)
		}
	}
}

func TestNullIsNotEmpty(t *testing.T) {
	got, err := run(mr.Config{}, listing(newTable("text,real,tags"), func(row *table.Row) []byte {
		fields, _ := row.Fields()
		return fmt.Appendf(nil, "%s %s %s %t", row.JSON(0), row.JSON(1), row.JSON(2), fields[0] == nil)
	}), sample(t, "types"))
	if want := `"a\tb" 1.234 ["x",null] false` + "\n" + `"" "-inf" [] false` + "\nnull null null true\n"; err != nil || got.Output != want {
		t.Errorf("got %q, %v; want %q", got.Output, err, want)
	}
}

// Skipping row groups by their statistics, and the way they are shared out, must change nothing.
func TestConditionsAsOnCSV(t *testing.T) {
	file, text := sample(t, "orders"), ordersCSV()
	columns := map[string]int{
		"id": 0, "id:text": 0, "id:time": 0, "shop": 1, "shop:text": 1, "price:num": 2, "price:text": 2, "day": 3, "day:text": 3, "day:month": 3,
		"at": 4, "at:time": 4, "at:hour": 4, "at:day": 4, "at:week": 4, "at:text": 4, "weight:num": 5, "weight": 5,
	}
	names := make([]string, 0, len(columns))
	for name := range columns {
		names = append(names, name)
	}
	slices.Sort(names)
	rapid.Check(t, func(t *rapid.T) {
		flags := rapid.SampledFrom([][]string{nil, {"--tz", "Europe/Oslo"}, {"--null", "shop 03", "--null", "0.00"}}).Draw(t, "flags")
		name := rapid.SampledFrom(names).Draw(t, "column")
		row := min(max(200*rapid.IntRange(0, 20).Draw(t, "group")+rapid.IntRange(-2, 14).Draw(t, "row"), 0), orders-1)
		condition := name + rapid.SampledFrom([]string{"=", "!=", "<", "<=", ">", ">="}).Draw(t, "operator") + strings.Split(order(row), ",")[columns[name]]
		if _, err := table.ParseCondition(condition); err != nil {
			t.Skip()
		}
		flags = append(slices.Clone(flags), "--where", condition)
		cfg := mr.Config{Workers: 2, SplitSize: rapid.Int64Range(1, 8000).Draw(t, "split")}
		got, err := run(cfg, listing(newTable("id,shop,price,note", flags...), nil), file)
		want, wantErr := run(mr.Config{}, listing(newTable("id,shop,price,note", flags...), nil), text)
		if got.Output != want.Output || (err == nil) != (wantErr == nil) {
			t.Fatalf("%q: %d bytes, %v; CSV gives %d, %v", flags, len(got.Output), err, len(want.Output), wantErr)
		}
	})
}

func TestRowGroupsAreSkipped(t *testing.T) {
	for condition, want := range map[string]int64{
		"id>=3800": 200, "id>3999": 0, "id=250": 200, "id!=250": orders, "shop=shop 04": 200, "shop=": 1200, "day=2024-03-25": 200,
		"at:day=2024-03-25": 400, "price>-100": orders - 200, "weight<0.5": 200, "id~^1$": orders,
	} {
		got, err := run(mr.Config{}, listing(newTable("id", "--where", condition), nil), sample(t, "orders"))
		if err != nil || got.Stats.InputRecords != want {
			t.Errorf("%s: read %d rows, %v; want %d", condition, got.Stats.InputRecords, err, want)
		}
	}
}

func TestOnlyNamedColumnsAreRead(t *testing.T) {
	file, cfg := sample(t, "long"), mr.Config{MaxRecord: 1 << 20}
	if got, err := run(cfg, listing(newTable("id"), nil), file); err != nil || got.Output != "1|\n2|\n3|\n" {
		t.Errorf("without the long value: %q, %v", got.Output, err)
	}
	if _, err := run(cfg, listing(newTable("text"), nil), file); err == nil || !strings.Contains(err.Error(), "--max-record") {
		t.Errorf("with it: %v", err)
	}
}

func TestMemoryThatWouldDo(t *testing.T) {
	cfg := mr.Config{Memory: 32 << 20, MaxRecord: 3 << 20, Workers: 2}
	for range 4 {
		got, err := run(cfg, listing(newTable("text"), nil), sample(t, "long"))
		short, refused := errors.AsType[*mr.MemoryError](err)
		if !refused {
			if err != nil || len(got.Output) != 3_000_008 {
				t.Errorf("in %d: %d bytes, %v", cfg.Memory, len(got.Output), err)
			}
			return
		}
		cfg.Memory = short.Need
	}
	t.Error("no advice on the memory was enough")
}

func TestWholeRowInMidGroup(t *testing.T) {
	got, err := run(mr.Config{Workers: 2, SplitSize: 1}, listing(newTable("note,id", "--where", "id~^(77|78|3501)$"), func(row *table.Row) []byte {
		note := row.Text(0)
		return append(append([]byte{}, row.Raw()...), note...)
	}), sample(t, "orders"))
	const want = `{"id":77,"shop":"shop 00","price":-4.62,"day":"2024-03-25","at":"2024-03-25 08:59:00","weight":0.25,"note":"a, \"0\""}a, "0"
{"id":78,"shop":"shop 00","price":-4.61,"day":"2024-03-25","at":"2024-03-25 09:06:00","weight":0.25,"note":"a, \"1\""}a, "1"
{"id":3501,"shop":"shop 23","price":12.50,"day":"2024-05-02","at":"2024-04-11 00:27:00","weight":21.75,"note":"a, \"1\""}a, "1"
`
	if err != nil || got.Output != want {
		t.Errorf("got %s%v", got.Output, err)
	}
}

func TestBadRowHasItsNumber(t *testing.T) {
	rejects := filepath.Join(t.TempDir(), "rejects")
	got, err := run(mr.Config{SplitSize: 1, Rejects: rejects}, listing(newTable("id", "--where", "weight>1"), nil), sample(t, "orders"))
	if err != nil || len(got.Stats.BadSamples) != 1 || got.Stats.BadSamples[0].Line != 2501 {
		t.Fatalf("got %v, %v", got.Stats.BadSamples, err)
	}
	if saved, err := os.ReadFile(rejects); err != nil || !strings.HasPrefix(string(saved), `{"id":2500,"shop":"shop 16",`) {
		t.Errorf("saved %q, %v", saved, err)
	}
}

func TestFromStreams(t *testing.T) {
	file := sample(t, "orders")
	var zipped, archive bytes.Buffer
	z, a := gzip.NewWriter(&zipped), tar.NewWriter(&archive)
	_, zipErr := z.Write([]byte(file))
	headerErr := a.WriteHeader(&tar.Header{Name: "000000_0", Size: int64(len(file))})
	_, tarErr := a.Write([]byte(file))
	if err := errors.Join(zipErr, z.Close(), headerErr, tarErr, a.Close()); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string]string{"plain": file, "gzip": zipped.String(), "tar": archive.String()} {
		stage := func() mr.Stage { return listing(newTable("id", "--where", "id>3997"), nil) }
		var piped strings.Builder
		cfg := mr.Config{Stdin: strings.NewReader(data), Stdout: &piped, InputFormats: []mr.InputFormat{parquet.Input{}}, TempDir: t.TempDir()}
		_, pipeErr := mr.Run(t.Context(), cfg, stage())
		stored, err := run(mr.Config{}, stage(), data)
		if want := "3998|\n3999|\n"; piped.String() != want || stored.Output != want {
			t.Errorf("%s: piped %q, %v; stored %q, %v", name, piped.String(), pipeErr, stored.Output, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	file := sample(t, "types")
	lines := mr.MapOnly{Map: func(*mr.Input, *mr.Output) error { return nil }}
	for _, c := range []struct {
		stage      mr.Stage
		file, want string
	}{
		{lines.Stage(), file, "holds columns and not lines"},
		{listing(newTable("user.ids"), nil), file, `no column "user.ids" (did you mean "user.id"?)`},
		{listing(newTable("21"), nil), file, "no column 21: it has 20"},
		{listing(newTable("text"), nil), file[:len(file)/2], "mem://file"},
		{listing(&table.Table{Options: table.Options{Format: table.Parquet}}, nil), "a,b\n", "not a Parquet file"},
	} {
		if _, err := run(mr.Config{}, c.stage, c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v; want %q", err, c.want)
		}
	}
	_, err := mrtest.RunFiles(mr.Config{Inputs: []string{"mem://file"}}, map[string]string{"file": file}, listing(newTable("text"), nil))
	if err == nil || !strings.Contains(err.Error(), "without the plugin") {
		t.Errorf("without the plugin: %v", err)
	}
}

// ownFormat is a program's own reader of Parquet, as lines.
type ownFormat struct{ parquetInput mr.InputFormat }

func (f ownFormat) Recognizes(head []byte) bool { return f.parquetInput.Recognizes(head) }

func (ownFormat) Open([]byte, io.Reader, int64, int64, int64) (io.Reader, error) {
	return strings.NewReader("id\nown\n"), nil
}

func TestOwnFormatComesFirst(t *testing.T) {
	cfg := mr.Config{Inputs: []string{"mem://a.parquet"}, InputFormats: []mr.InputFormat{parquet.Input{}, ownFormat{parquet.Input{}}}}
	got, err := mrtest.RunFiles(cfg, map[string]string{"a.parquet": sample(t, "orders")}, listing(newTable("id"), nil))
	if err != nil || got.Output != "own|\n" {
		t.Errorf("got %.40q, %v", got.Output, err)
	}
}

func TestNoRows(t *testing.T) {
	tab := newTable("shop")
	got, err := run(mr.Config{}, listing(tab, nil), sample(t, "empty"))
	if err != nil || got.Output != "" || !slices.Equal(tab.First().Names, []string{"id", "shop"}) {
		t.Errorf("got %q, %v", got.Output, err)
	}
}

func TestNoAllocationPerRow(t *testing.T) {
	allocations := func(file string, condition string) float64 {
		return testing.AllocsPerRun(1, func() {
			stage := listing(newTable("id,shop,price,day,at:hour,weight,note", "--where", condition), nil)
			if _, err := run(mr.Config{Workers: 1}, stage, file); err != nil {
				t.Fatal(err)
			}
		})
	}
	file := sample(t, "orders")
	if extra := allocations(file, "id>=0") - allocations(file, "id>=2000"); extra >= 2000 {
		t.Errorf("2000 more rows, in 10 row groups, took %.0f more allocations", extra)
	}
}
