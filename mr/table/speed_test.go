package table_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/gen"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A workload reads generated data as a job would.
type workload struct {
	name, kind, columns string
	quoted              bool
	use                 func(*table.Row) bool
}

func text(row *table.Row) bool    { return len(row.Text(0)) > 0 }
func integer(row *table.Row) bool { _, ok := row.Int(1); return ok && text(row) }
func instant(row *table.Row) bool { _, ok := row.Time(0); return ok && !row.Blank(1) }
func whole(row *table.Row) bool   { _, ok := row.Fields(); return ok }

var workloads = []workload{
	{name: "csv", kind: "events", columns: "1,3", use: text},
	{name: "csv-number", kind: "events", columns: "1,4", use: integer},
	{name: "csv-quoted", kind: "events", columns: "1,3", quoted: true, use: text},
	{name: "csv-whole", kind: "users", columns: "1", use: whole},
	{name: "json", kind: "ratings", columns: "movie,rate", use: integer},
	{name: "json-whole", kind: "ratings", columns: "movie", use: whole},
	{name: "log-hour-status", kind: "log", columns: "time:hour,status", use: instant},
	{name: "log-path-agent", kind: "log", columns: "path,agent", use: text},
	{name: "log-whole", kind: "log", columns: "status", use: whole},
}

// prepare writes size bytes, and returns a function that reads them and counts the rows.
func (w workload) prepare(t testing.TB, size int64) (run func() int, length int64) {
	var data bytes.Buffer
	if err := gen.Write(&data, w.kind, size, 1); err != nil {
		t.Fatal(err)
	}
	content := data.String()
	if w.quoted {
		content = strings.TrimSuffix(`"`+strings.NewReplacer(",", `","`, "\n", "\"\n\"").Replace(content), `"`)
	}
	path := filepath.Join(t.TempDir(), w.name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return func() (rows int) {
		tab := &table.Table{Columns: strings.Split(w.columns, ",")}
		job := mr.MapOnly{Frame: tab.Frame, Map: func(in *mr.Input, _ *mr.Output) error {
			for row := range table.Rows(in) {
				if w.use(row) {
					rows++
				}
			}
			return nil
		}}
		stats, err := mr.Run(t.Context(), mr.Config{Inputs: []string{path}, Stdout: io.Discard, Workers: 1}, job.Stage())
		if err != nil || stats.BadRecords > 0 || rows == 0 {
			t.Fatalf("%d rows, bad records %v, error %v", rows, stats.BadSamples, err)
		}
		return rows
	}, int64(len(content))
}

func TestNoAllocationPerRow(t *testing.T) {
	for _, w := range workloads {
		small, _ := w.prepare(t, 100<<10)
		large, _ := w.prepare(t, 1<<20)
		extraRows := large() - small()
		// The count is the whole process's, and other goroutines can only add to it.
		least := func(run func() int) float64 {
			return min(testing.AllocsPerRun(1, func() { run() }), testing.AllocsPerRun(1, func() { run() }))
		}
		if extra := least(large) - least(small); extra > float64(extraRows)/25 {
			t.Errorf("%s: %.0f more allocations for %d more rows", w.name, extra, extraRows)
		}
	}
}

// The time includes reading the file from the page cache.
func BenchmarkRows(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			run, length := w.prepare(b, 32<<20)
			b.SetBytes(length)
			b.ReportAllocs()
			rows := 0
			for b.Loop() {
				rows += run()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(rows), "ns/row")
		})
	}
}

// Files are framed one at a time, so this bounds the speed on many small ones.
func BenchmarkFrame(b *testing.B) {
	for _, w := range []workload{workloads[0], workloads[4], workloads[6]} {
		var head bytes.Buffer
		if err := gen.Write(&head, w.kind, mr.HeadSize, 1); err != nil {
			b.Fatal(err)
		}
		b.Run(w.name, func(b *testing.B) {
			tab := &table.Table{Columns: strings.Split(w.columns, ",")}
			b.SetBytes(mr.HeadSize)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := tab.Frame(mr.File{}, head.Bytes()[:mr.HeadSize]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
