package main

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// writesParquetInside runs a job under the least cap that it accepts, and then a query on what it wrote.
func (s site) writesParquetInside(args, query, want string) {
	s.Helper()
	args += " --format parquet -o out.parquet"
	s.capped(s.leastCap(args), args).staysInside()
	s.queryInside(128, query, want)
}

func TestCapOnWritingParquet(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	rows := sized(100_000, 10_000_000)
	s.write("query.sql", fmt.Appendf(nil, "SELECT i, md5(i::VARCHAR) AS text, [i, i %% 7] AS pair FROM range(%d) t(i)", rows))
	s.capped(32, "sql -f query.sql -o out.parquet").staysInside()
	s.queryInside(64, "SELECT count(*) FROM (SELECT *, row_number() OVER () AS n FROM 'out.parquet') WHERE i = n - 1 AND text = md5(i::VARCHAR) AND pair[1] = i", fmt.Sprint(rows))
}

func TestCapOnWritingLongAndWideParquet(t *testing.T) {
	t.Parallel()
	s, random := newSite(t), rand.New(rand.NewPCG(1, 1))
	rows := sized(6, 200)
	s.write("in.csv", randomGrid(random, 0, 1, 2, rows, 900_000).text(","))
	const lengths = "SELECT max(strlen(c2)) > 800_000, count(*) FROM 'out.parquet'"
	s.writesParquetInside(`sql "FROM read_csv('in.csv', header = false)"`, lengths, fmt.Sprint("true,", rows))
	s.writesParquetInside("sort in.csv --no-header --by 2:text", lengths, fmt.Sprint("true,", rows))

	rows = sized(60, 20_000)
	s.write("in.csv", randomGrid(random, rows, rows, 1000, 0, 0).text(","))
	const last = "SELECT count(c1000) FROM 'out.parquet'"
	s.writesParquetInside(`sql "FROM read_csv('in.csv', header = false)"`, last, fmt.Sprint(rows))
	s.writesParquetInside("sort in.csv --no-header --by 1:text", last, fmt.Sprint(rows))
}

func TestCapThatVeryWideParquetNames(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("in.csv", randomGrid(rand.New(rand.NewPCG(1, 1)), 4, 4, 6000, 0, 0).text(","))
	for _, args := range []string{
		`sql "FROM read_csv('in.csv', header = false)" -o out.parquet`,
		"sort in.csv --no-header --by 1:text --format parquet -o wide.parquet",
		"sort wide.parquet --by c1 --format parquet -o out.parquet",
	} {
		memory := s.leastCap(args)
		if s.capped(memory, args).staysInside(); memory > 160 {
			t.Errorf("%s asks for %d MiB", args, memory)
		}
	}
	s.queryInside(128, "SELECT count(c6000) FROM 'out.parquet'", "4")
}
