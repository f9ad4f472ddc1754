package main

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"testing"
)

// queryInside runs a query under a cap, and checks its rows.
func (s site) queryInside(memory int, query, want string) {
	s.Helper()
	s.write("query.sql", []byte(query))
	var got bytes.Buffer
	c := s.capped(memory, "sql -f query.sql --output-header=false")
	c.Stdout = &got
	c.staysInside()
	if got.String() != want+"\n" {
		s.Errorf("%s: got %q, want %q", query, &got, want)
	}
}

func TestCapOnQueriesOfOneKey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	rows := sized(500_000, 20_000_000)
	text := []byte("k,n\n")
	for i := range rows {
		text = append(strconv.AppendInt(append(text, "a,"...), int64(i*7919%rows+1), 10), '\n') // 1 to rows, shuffled
	}
	s.write("t", text)
	sum := rows * (rows + 1) / 2

	s.queryInside(32, "SELECT k, sum(n) FROM t GROUP BY k", fmt.Sprint("a,", sum))
	s.queryInside(64, "SELECT median(n) FROM t GROUP BY k", fmt.Sprint(rows/2, ".5"))
	s.queryInside(64, "SELECT count(*), sum(b.n) FROM t a JOIN t b USING (n)", fmt.Sprint(rows, ",", sum))
	s.queryInside(64, fmt.Sprintf(`SELECT count(*) FROM (
		SELECT n, row_number() OVER (PARTITION BY k ORDER BY n) AS place, sum(n) OVER (PARTITION BY k) AS total FROM t
	) WHERE place = n AND total = %d`, sum), fmt.Sprint(rows))
}

func TestCapOnManyFolders(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	folders := sized(500, 20_000)
	s.write("query.sql", fmt.Appendf(nil, "SELECT range %% %d AS k, range AS n FROM range(%d)", folders, 100*folders))
	s.shell(`ulimit -n 32; exec "$M" sql -f query.sql -O out --partition-by k -S 32MiB --stats stats.json`).staysInside()
	if entries, err := os.ReadDir(s.path("out")); err != nil || len(entries) != folders+1 {
		t.Errorf("%d entries, %v", len(entries), err)
	}
	s.queryInside(32, fmt.Sprintf("SELECT count(*) FROM 'out' WHERE n %% %d = k", folders), fmt.Sprint(100*folders))
}
