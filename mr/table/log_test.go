package table_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/gen"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// What a log holds past the start from which it is learnt.
func TestLongLogs(t *testing.T) {
	const rows = 12000
	w3c := "#Fields: a b\n" + strings.Repeat("100 200\n", rows) + "#Fields: late b a\n" + strings.Repeat("7 200 100\n", rows) + "7 2 1\n"
	logfmt := strings.Repeat("a=1 b=2\n", rows) + "a=2 late=7\n"
	check(t, []example{
		{name: "a later #Fields", file: w3c, columns: "a,b", flags: flags("--where=a!=100"), rows: "1|2/"},
		{name: "after a byte-order mark", file: "\uFEFF" + w3c, columns: "a,b", flags: flags("--where=a!=100"), rows: "1|2/"},
		{name: "below skipped lines", file: strings.Repeat("title\n", 900) + w3c, columns: "a,b", flags: flags("--skip=900", "--where=b!=200"), rows: "1|2/"},
		{name: "among comments", file: "#Fields: a b\n1 2\n#Fields: b a\n; why\n2 1\n", columns: "a,b", flags: flags("--comment=;"), rows: "1|2/1|2/"},
		{name: "lines that end in CR", file: strings.ReplaceAll(w3c, "\n", "\r"), columns: "a,b", flags: flags("--where=a!=100"), rows: "1|2/"},
		{name: "with times", file: w3c, columns: "a:time", flags: flags("--where=a!=100"), rows: "1970-01-01T00:00:01Z/"},
		{name: "a later field", file: w3c, columns: "late", flags: flags("--where=a=1"), rows: "7/", warning: `no column "late"`},
		{name: "a row that holds more", file: w3c, flags: flags("--where=a=1"), show: allFields, rows: `["1" "2"] false/`},
		{name: "a later key", file: logfmt, columns: "late", flags: flags("--where=a=2"), rows: "7/", warning: `no column "late"`},
		{name: "a key from another file", file: "a=1 b=2\n", second: "b=3 c=4\n", columns: "a", rows: "1//"},
		{name: "a later prefix", file: strings.Repeat(request+"\n", 1000) + "web-1  | 192.0.2.9" + request[9:], columns: "client", flags: flags("--where=client!=192.0.2.7"), rows: "192.0.2.9/"},
		{name: "a later word", file: strings.Repeat("a b c d\n", rows) + "z b c d e f\n", flags: flags("--input-format=fields", "--where=1=z"), show: allFields, rows: `["z" "b" "c" "d" "e" "f"] true/`},
	})
}

var logReadings = map[string][]string{
	"built-in": nil,
	"nginx":    {`--log-format=$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"`},
	"apache":   {`--log-format=%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-agent}i"`},
}

// BenchmarkLogFormats reads one log as the built-in format and by format strings.
func BenchmarkLogFormats(b *testing.B) {
	var data bytes.Buffer
	if err := gen.Write(&data, "log", 32<<20, 1); err != nil {
		b.Fatal(err)
	}
	path := filepath.Join(b.TempDir(), "access.log")
	if err := os.WriteFile(path, data.Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	for _, columns := range []string{"time:hour,status", "client", "path,agent"} {
		for _, name := range []string{"built-in", "nginx", "apache"} {
			b.Run(fmt.Sprint(columns, "/", name), func(b *testing.B) {
				b.SetBytes(int64(data.Len()))
				b.ReportAllocs()
				for b.Loop() {
					readLog(b, path, newTable(b, columns, logReadings[name]...))
				}
			})
		}
	}
}

func readLog(b *testing.B, path string, tab *table.Table) {
	rows := 0
	job := mr.MapOnly{Frame: tab.Frame, Map: func(in *mr.Input, _ *mr.Output) error {
		for range table.Rows(in) {
			rows++
		}
		return nil
	}}
	stats, err := mr.Run(b.Context(), mr.Config{Inputs: []string{path}, Stdout: io.Discard, Workers: 1}, job.Stage())
	if err != nil || stats.BadRecords > 0 || rows == 0 {
		b.Fatalf("%d rows, bad records %v, error %v", rows, stats.BadSamples, err)
	}
}
