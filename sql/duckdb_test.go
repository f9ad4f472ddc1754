package sql_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/sql/result"
	"github.com/mrbatch/mrbatch/internal/sql/statement"
	"github.com/mrbatch/mrbatch/internal/sys/stress"
	"github.com/mrbatch/mrbatch/mr"
)

var (
	queryCount = flag.Int("queries", 300, "how many random queries to compare with DuckDB")
	firstQuery = flag.Int("first-query", 0, "the seed of the first of them")
	keptTables = flag.String("keep-tables", "", "write the random tables under this absolute path, and leave them there")
)

// So many successive seeds share their tables, and a process of DuckDB.
const queriesPerRound = 50

func TestAgainstDuckDB(t *testing.T) {
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip(err)
	}
	c := comparison{T: t, spilled: map[string]int{}}
	for seed, end := *firstQuery, *firstQuery+*queryCount; seed < end; {
		next := min((seed/queriesPerRound+1)*queriesPerRound, end)
		c.round(seed, next)
		seed = next
	}
	t.Logf("compared %d queries of %d, %d of them with rows; operators that spilled: %v", c.compared, *queryCount, c.withRows, c.spilled)
	if c.compared == 0 {
		t.Fatal("DuckDB answered no query")
	}
	if *queryCount < 200 {
		return
	}
	if c.compared < *queryCount*9/10 || c.withRows < *queryCount/2 {
		t.Error("too few queries say anything")
	}
	for _, operator := range []string{"join", "aggregate", "sort", "window"} {
		if c.spilled[operator] < *queryCount/20 {
			t.Errorf("%s spilled only %d times", operator, c.spilled[operator])
		}
	}
}

type comparison struct {
	*testing.T
	compared, withRows int
	spilled            map[string]int

	dir    string
	views  map[string]string // the statement that defines each table here
	tables string            // and those that do so in DuckDB
}

// round compares the queries of some seeds that share their tables.
func (c *comparison) round(first, end int) {
	tables := c.writeTables(first / queriesPerRound)
	var queries []relation
	for seed := first; seed < end; seed++ {
		g := generator{dice: dice{rand.New(rand.NewPCG(uint64(seed), 2))}, tables: tables}
		queries = append(queries, g.statement())
	}
	for i, want := range c.askDuckDB("", queries...) {
		if want == nil {
			continue
		}
		q := queries[i]
		err := c.check(q, *want, first+i)
		if errors.Is(err, errDiffers) {
			// DuckDB has faults too. It is no reference where it disagrees with itself.
			if plain := c.askDuckDB("PRAGMA disable_optimizer;", q)[0]; plain != nil && q.compare(*want, *plain) != nil {
				c.Logf("query %d: DuckDB's optimiser changes its answer", first+i)
				err = c.check(q, *plain, first+i)
			}
		}
		if err != nil {
			c.Errorf("query %d: %v\n%s", first+i, err, q.text)
		}
		if c.compared++; *want != "" {
			c.withRows++
		}
	}
}

func (c *comparison) writeTables(round int) []randomTable {
	if c.dir = filepath.Join(*keptTables, strconv.Itoa(round)); *keptTables == "" {
		c.dir = c.TempDir()
	}
	c.views, c.tables = map[string]string{}, ""
	tables := dice{rand.New(rand.NewPCG(uint64(round), 1))}.tables()
	for _, table := range tables {
		path := filepath.ToSlash(filepath.Join(c.dir, table.name+".csv"))
		c.write(path, table.csv)
		c.views[table.name] = fmt.Sprintf("CREATE VIEW %s AS FROM %s);\n", table.name, typedSource(path))
		if table.rows >= 200 && round%2 == 0 { // enough to infer every type
			c.views[table.name] = fmt.Sprintf("CREATE VIEW %s AS FROM '%s';\n", table.name, path)
		}
		c.tables += fmt.Sprintf("CREATE TABLE %s AS FROM %s, auto_detect = false, allow_quoted_nulls = false);\n", table.name, typedSource(path))
	}
	c.write(filepath.Join(c.dir, "views.sql"), strings.Join(slices.Sorted(maps.Values(c.views)), ""))
	c.write(filepath.Join(c.dir, "tables.sql"), c.tables)
	return tables
}

func (c *comparison) write(path, contents string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(contents), 0o666)); err != nil {
		c.Fatal(err)
	}
}

// askDuckDB returns each query's answer as CSV, or nil if DuckDB rejects it.
func (c *comparison) askDuckDB(settings string, queries ...relation) []*string {
	script := "SET threads = 1; SET autoinstall_known_extensions = false;\n" + c.tables + settings + "\n"
	for i, q := range queries {
		// An error skips the rest of its line.
		script += fmt.Sprintf("COPY (%s) TO 'answer%d' (FORMAT csv, HEADER false); SELECT 'done%[2]d.';\n", q.text, i)
	}
	var complaints strings.Builder
	cmd := exec.CommandContext(c.Context(), "duckdb", "-init", os.DevNull, "-list")
	cmd.Dir, cmd.Stdin, cmd.Stderr = c.dir, strings.NewReader(script), &complaints
	printed, _ := cmd.Output() // it fails if any query does
	for _, line := range regexp.MustCompile(`.*Error.*`).FindAllString(complaints.String(), -1) {
		c.Log("DuckDB:", line)
	}
	answers := make([]*string, len(queries))
	for i := range queries {
		if strings.Contains(string(printed), fmt.Sprintf("done%d.", i)) {
			answer, err := os.ReadFile(filepath.Join(c.dir, fmt.Sprint("answer", i)))
			if err != nil {
				c.Fatal(err)
			}
			answers[i] = new(string(answer))
		}
	}
	return answers
}

// check runs a query with ample memory, and with everything spilling.
func (c *comparison) check(q relation, want string, seed int) error {
	got, _, err := c.run(c.Context(), q, mr.Config{Memory: 1 << 30, Workers: 1 + seed%3})
	if err == nil {
		err = q.compare(want, got)
	}
	if err != nil {
		return err
	}
	got, stats, err := c.run(stress.WithSlices(c.Context(), 30), q, mr.Config{Memory: 64 << 20, Workers: 1 + seed%2})
	if err == nil {
		err = q.compare(want, got)
	}
	if err != nil {
		return fmt.Errorf("when spilling: %w", err)
	}
	for _, stage := range stats.Stages {
		if stage.Spills > 0 {
			c.spilled[stage.Name]++
		}
	}
	return nil
}

func (c *comparison) run(ctx context.Context, q relation, cfg mr.Config) (_ string, stats mr.Stats, err error) {
	for name, view := range c.views {
		if strings.Contains(q.text, " "+name) {
			q.text = view + q.text
		}
	}
	var answer strings.Builder
	cfg.Stdout, cfg.TempDir = &answer, c.dir
	out, err := result.New(&cfg, result.Options{Format: result.CSV, NoHeader: true})
	if err == nil {
		stats, err = mr.Run(ctx, cfg, statement.Statement{Text: q.text}.Stage(&cfg, out))
	}
	return answer.String(), stats, err
}

var errDiffers = errors.New("another answer")

// compare says how two answers differ. Only doubles may differ in their text.
func (q relation) compare(wantCSV, gotCSV string) error {
	want, got := q.parse(wantCSV), q.parse(gotCSV)
	for i := range min(len(want), len(got)) {
		if !slices.EqualFunc(want[i], got[i], cell.matches) {
			return fmt.Errorf("%w: row %d of %d is %v; DuckDB has %v, of %d", errDiffers, i+1, len(got), got[i], want[i], len(want))
		}
	}
	if len(want) != len(got) {
		return fmt.Errorf("%w: %d rows; DuckDB has %d", errDiffers, len(got), len(want))
	}
	return nil
}

// A cell is a finite double, or else a text in quotes or NULL.
type cell struct {
	text   string
	number float64
}

func (a cell) String() string {
	if a.text == "" {
		return fmt.Sprint(a.number)
	}
	return a.text
}

func (a cell) matches(b cell) bool {
	return a.text == b.text && math.Abs(a.number-b.number) <= 1e-9*(1+math.Abs(a.number))
}

var csvField = regexp.MustCompile(`("(?:[^"]|"")*"|[^,\n]*)[,\n]`)

// parse reads an answer, and sorts it unless its order counts. Unlike encoding/csv, it tells "" from NULL.
func (q relation) parse(csv string) [][]cell {
	var cells []cell
	for i, match := range csvField.FindAllStringSubmatch(csv, -1) {
		field, k := match[1], q.columns[i%len(q.columns)].kind
		number, err := strconv.ParseFloat(field, 64)
		switch {
		case field == "":
			cells = append(cells, cell{text: "NULL"})
		case (k == double || k == rounded) && err == nil && !math.IsNaN(number-number):
			cells = append(cells, cell{number: number})
		case field[0] == '"':
			cells = append(cells, cell{text: field})
		default:
			cells = append(cells, cell{text: `"` + field + `"`})
		}
	}
	rows := slices.Collect(slices.Chunk(cells, len(q.columns)))
	if !q.ordered {
		slices.SortFunc(rows, func(a, b []cell) int { return slices.CompareFunc(a, b, cell.order) })
	}
	return rows
}

// order takes cells that match for equal, so that rounding does not decide between rows.
func (a cell) order(b cell) int {
	if a.matches(b) {
		return 0
	}
	return cmp.Or(strings.Compare(a.text, b.text), cmp.Compare(a.number, b.number))
}
