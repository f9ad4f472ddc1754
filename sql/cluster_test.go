package sql_test

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/tools/txtar"

	"github.com/mrbatch/mrbatch/internal/testing/clustertest"
	"github.com/mrbatch/mrbatch/internal/testing/fakehadoop"
	"github.com/mrbatch/mrbatch/jobs"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/hdfs"
	"github.com/mrbatch/mrbatch/mr/tool"
	"github.com/mrbatch/mrbatch/mr/yarn"
)

var (
	allFiles       = flag.Bool("cluster-files", false, "run every query file on the fake cluster, at each setting")
	clusterQueries = flag.Int("cluster-queries", 2, "how many random queries to run on the fake cluster")
)

// The test binary is also, under other names, mrbatch and a fake hadoop command.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "hadoop":
		os.Exit(fakehadoop.Main(os.Args[1:]))
	case "program":
		tool.Main(tool.Command{Name: "mrbatch", Commands: jobs.All()}, tool.WithFileSystem("hdfs", fakehadoop.FromEnvironment()), yarn.Plugin())
	}
	if clustertest.Running() { // the connections to its namenode stay open
		os.Exit(m.Run())
	}
	goleak.VerifyTestMain(m)
}

// A testCluster is a fake one, or that of scripts/cluster/with-cluster.
type testCluster struct {
	testing.TB
	clustertest.Program
	system mr.FileSystem
	dir    string // the URL for which @ stands in arguments
}

func fakeCluster(t *testing.T) *testCluster {
	if runtime.GOOS != "linux" || clustertest.Running() {
		t.Skip("this test needs the fake cluster, and Linux")
	}
	bin, root := t.TempDir(), t.TempDir()
	c := &testCluster{TB: t, system: fakehadoop.FileSystem(root), dir: clustertest.NewDir()}
	var err error
	c.Path = filepath.Join(bin, "program")
	c.Env, err = fakehadoop.Install(bin, root)
	c.must(err)
	c.must(os.Symlink(filepath.Join(bin, "hadoop"), c.Path))
	return c
}

func realCluster(t *testing.T) *testCluster {
	clustertest.Require(t)
	return &testCluster{TB: t, Program: clustertest.Build(t), system: hdfs.New(), dir: clustertest.NewDir()}
}

func (c *testCluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *testCluster) upload(files map[string]string) {
	dir, err := c.system.CreateDir(c.Context(), c.dir, mr.CreateOptions{})
	c.must(err)
	for name, text := range files {
		file, err := dir.Create(name)
		c.must(err)
		_, err = io.WriteString(file, text)
		c.must(err)
		c.must(file.Close())
	}
	c.must(dir.Commit())
}

// sql returns the command line of a query, which flags follow.
func (c *testCluster) sql(query, flags string) []string {
	args := append([]string{"sql", query}, strings.Fields(flags)...)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "@", c.dir+"/")
	}
	return args
}

func (c *testCluster) answer(query, flags string) string {
	c.Helper()
	return c.Succeeds(c.TB.(*testing.T), c.sql(query, flags)...)
}

// same requires the bytes of a local run, which must have rows, from a run of at least so many jobs.
func (c *testCluster) same(query, flags string, jobs int) {
	c.Helper()
	want := c.answer(query, regexp.MustCompile(`--reducers \d+`).ReplaceAllString(flags, ""))
	got, log, status := c.Run(c.sql(query, "--cluster yarn "+flags)...)
	if got != want || status != 0 || strings.Count(want, "\n") < 2 {
		c.Errorf("%s: status %d, %s\ngot\n%.600s\nwant\n%.600s", query, status, log, got, want)
	}
	if ran := strings.Count(log, "submitted application_"); ran < jobs {
		c.Errorf("%s: %d jobs ran, want %d\n%s", query, ran, jobs, c.answer("EXPLAIN "+query, "--cluster yarn "+flags))
	}
}

func TestQueryFilesOnACluster(t *testing.T) {
	paths, err := filepath.Glob("../testdata/sql/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no query files", err)
	}
	// With tiny splits nothing counts as small, so all is spread.
	settings := []string{"--reducers 2", "--reducers 3 --split-size 40B", "--reducers 1 --split-size 40B"}
	for _, path := range paths {
		c := fakeCluster(t)
		archive, err := txtar.ParseFile(path)
		c.must(err)
		files, names := map[string]string{}, []string{}
		for _, f := range archive.Files {
			files[f.Name], names = string(f.Data), append(names, regexp.QuoteMeta(f.Name))
		}
		c.upload(files)
		quoted := regexp.MustCompile("'(" + strings.Join(names, "|") + ")'")
		count := 0
		for _, f := range archive.Files {
			name, ok := strings.CutSuffix(f.Name, ".sql")
			if !ok {
				continue
			}
			count++
			query := quoted.ReplaceAllString(files[f.Name], "'@$1'")
			for i, flags := range settings {
				if !*allFiles && count%(2*len(settings)) != i {
					continue
				}
				got, log, _ := c.Run(c.sql(query, "--cluster yarn "+flags)...)
				if got = strings.ReplaceAll(got, c.dir+"/", ""); got != files[name+".out"] {
					t.Errorf("%s with %s: %s\ngot\n%swant\n%s", f.Name, flags, log, got, files[name+".out"])
				}
			}
		}
	}
}

// The queries are those that are compared with DuckDB.
func TestRandomQueriesOnACluster(t *testing.T) {
	c, jobs := fakeCluster(t), 0
	var tables []randomTable
	for seed := *firstQuery; seed < *firstQuery+*clusterQueries; seed++ {
		if tables == nil || seed%queriesPerRound == 0 {
			tables = dice{rand.New(rand.NewPCG(uint64(seed/queriesPerRound), 1))}.tables()
			files := map[string]string{}
			for _, table := range tables {
				files[table.name+".csv"] = table.csv
			}
			c.dir = clustertest.NewDir()
			c.upload(files)
		}
		g := generator{dice: dice{rand.New(rand.NewPCG(uint64(seed), 2))}, tables: tables}
		q := g.statement()
		for _, table := range tables {
			if strings.Contains(q.text, " "+table.name) {
				q.text = fmt.Sprintf("CREATE VIEW %s AS FROM %s);\n%s", table.name, typedSource(c.dir+"/"+table.name+".csv"), q.text)
			}
		}
		args := []string{"sql", q.text, "--output-header=false"}
		want, _, status := c.Run(args...)
		args = append(args, "--cluster", "yarn", "--reducers", strconv.Itoa(pick(g.dice, 1, 2, 2, 3)), "--split-size", pick(g.dice, "1B", "200B", "4000B", "1MiB"))
		got, log, clusterStatus := c.Run(args...)
		if err := q.compare(want, got); status == 0 && (clusterStatus != 0 || err != nil) {
			t.Errorf("query %d: %v\n%s\n%q", seed, err, log, args)
		}
		jobs += strings.Count(log, "submitted application_")
	}
	t.Logf("%d queries ran as %d jobs", *clusterQueries, jobs)
	if jobs < *clusterQueries {
		t.Error("too few queries reached the cluster")
	}
}

// events returns JSON Lines, which unlike CSV can be split.
func events(rows int) string {
	var text []byte
	random := rand.New(rand.NewPCG(1, 1))
	for id := range rows {
		text = fmt.Appendf(text, `{"id":%d,"user":%d,"page":"p%d","cost":%g}`+"\n", id, random.IntN(rows/10), random.IntN(7), random.NormFloat64()*1e3)
	}
	return string(text)
}

func TestAClusterKeepsOrdersAndTies(t *testing.T) {
	c := fakeCluster(t)
	c.upload(map[string]string{"e": events(600)})
	for query, jobs := range map[string]int{
		"SELECT page, first(id), last(id), arg_max(id, user // 20), mode(user), sum(cost), list(id) FROM '@e' GROUP BY 1 ORDER BY 1": 2,
		"SELECT first(id), last(id), any_value(page), stddev(cost) FROM (FROM '@e' WHERE id > 300 UNION ALL FROM '@e')":              3,
		"SELECT page, count(*) FROM '@e' WHERE id < 0 GROUP BY ROLLUP (page)":                                                        2,
		"SELECT id, row_number() OVER (PARTITION BY page), lag(id) OVER (PARTITION BY user) FROM '@e'":                               3,
		"SELECT id, cost * -0e0 FROM '@e' ORDER BY page":                                                                             2,
		"SELECT id FROM '@e' LIMIT 5 OFFSET 290":                                                                                     1,
		"SELECT id, id IN (SELECT nullif(range * 2, 8) FROM range(900)) AS a FROM '@e' ORDER BY 1":                                   4,
	} {
		c.same(query, "--reducers 2 --split-size 12KiB", jobs)
	}
}

func TestAClusterStartsAgainOnAMisfit(t *testing.T) {
	c := fakeCluster(t)
	usual := `{"n":1,"pad":"` + strings.Repeat("x", 200) + `"}` + "\n"
	const before = 2*mr.HeadSize/200 + 50
	c.upload(map[string]string{"e": strings.Repeat(usual, before) + `{"n":2.5}` + "\nbad\n" + strings.Repeat(usual, 20_000)})
	rejects := filepath.Join(t.TempDir(), "rejects")
	got, log, _ := c.Run(c.sql("SELECT sum(n) AS n, (SELECT max(pad[1]) FROM '@e') AS m FROM '@e'", "--cluster yarn --split-size 3MiB --rejects "+rejects)...)
	if want := fmt.Sprintf("n,m\n%d.5,x\n", before+20_002); got != want || !strings.Contains(log, fmt.Sprintf("/e:%d", before+2)) {
		t.Errorf("got %q, want %q and the line of the bad record\n%s", got, want, log)
	}
	if saved, err := os.ReadFile(rejects); string(saved) != "bad\n" {
		t.Errorf("the rejects are %q, %v", saved, err)
	}
}

func TestOutputsAndFailuresOfACluster(t *testing.T) {
	c := fakeCluster(t)
	c.upload(map[string]string{"e": events(200)})
	const query, spread = "SELECT id, page FROM '@e' ORDER BY user, id", " --cluster yarn --reducers 2 --split-size 1KiB"
	for _, flags := range []string{"--format table", "--format markdown"} {
		if got, want := c.answer(query, flags+" --cluster yarn"), c.answer(query, flags); got != want {
			t.Errorf("%s: got\n%swant\n%s", flags, got, want)
		}
	}
	c.answer(query, "-O @parts"+spread)
	if got := c.answer("SELECT count(DISTINCT filename) AS parts FROM '@parts'", ""); got != "parts\n2\n" || c.answer("FROM '@parts'", "") != c.answer(query, "") {
		t.Errorf("the parts have other rows than a local run, or are not two: %s", got)
	}
	c.answer("SELECT id, page FROM '@e'", "-O @folders --partition-by page --cluster yarn")
	if c.answer("FROM '@folders' ORDER BY id", "") != c.answer("SELECT id, page FROM '@e'", "") {
		t.Error("the folders have other rows than a local run")
	}

	file := filepath.Join(t.TempDir(), "query.sql")
	c.must(os.WriteFile(file, []byte("SELECT count(*) AS n, count(DISTINCT now()) AS times FROM e WHERE page = $p OR id >= 0"), 0o600))
	t.Chdir(filepath.Dir(file))
	if got := c.answer("@e", "-f query.sql --param p=p1 --cluster yarn --split-size 4KiB"); got != "n,times\n200,1\n" {
		t.Errorf("-f: got %q", got)
	}

	for _, test := range []struct {
		query, flags string
		status       int
		cause        string
	}{
		{"SELECT page::INT FROM '@e'", "--cluster yarn", 1, "INTEGER"},
		{"FROM 'query.sql'", "--cluster yarn", 2, "not on the cluster"},
		{"FROM stdin", "--cluster yarn", 2, "not on the cluster"},
		{"FROM '@e'", "--cluster yarn --tz Local", 2, "local time zone"},
		{"FROM '@e'", "--reducers 2 -O @out", 2, "no reducers"},
	} {
		if got, log, status := c.Run(c.sql(test.query, test.flags)...); got != "" || status != test.status || !strings.Contains(log, test.cause) {
			t.Errorf("%s %s: got %q, status %d and %s", test.query, test.flags, got, status, log)
		}
	}
}

func TestTheJobsAreShown(t *testing.T) {
	c := fakeCluster(t)
	c.upload(map[string]string{"e": events(200), "pages.csv": "page,title\np1,Home\n"})
	const query = "SELECT title, rank() OVER (ORDER BY cost) FROM '@e' JOIN '@pages.csv' USING (page)"
	const flags = "--cluster yarn --reducers 2"
	for _, test := range []struct{ query, flags, want string }{
		{"EXPLAIN " + query, flags, `^Step 1: on this machine\n  Broadcast .*\[to step 2\]\n    Scan pages.*\n` +
			`Step 2: a job with a task for each split\n  Window .*\[to step 3\]\n(?s:.*)Broadcast .*\[from step 1\]\n` +
			`Step 3: a job of one task, as a window has no PARTITION BY\n`},
		{"EXPLAIN ANALYZE SELECT count(*) FROM '@e'", flags + " --split-size 4KiB", `Scan e.*\[200 rows, (?s:.*)Aggregate.*\[from step 1; 1 rows, `},
		{query, flags + " --dry-run", `^(#.*\n)*(.*hadoop jar .*\n(#.*\n)*){2}$`},
	} {
		if got := c.answer(test.query, test.flags); !regexp.MustCompile(test.want).MatchString(got) {
			t.Errorf("%s %s: got\n%s", test.query, test.flags, got)
		}
	}
}
