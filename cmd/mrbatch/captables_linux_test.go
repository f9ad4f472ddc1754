package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var capSeed = flag.Uint64("cap-seed", 1, "the first seed of the random tables that test the cap")

// answersInside requires that a run writes want within a cap. If it may be
// refused and is, it must do that within the cap that the refusal names.
func (s site) answersInside(memory int, args string, mayRefuse bool, want []byte) {
	s.Helper()
	for {
		s.write("run.sh", fmt.Appendf(nil, `exec "$M" %s -S %dMiB --stats stats.json`, args, memory)) // too long for sh -c
		c, got := s.shell(". ./run.sh"), &bytes.Buffer{}
		c.Env, c.Stdout = append(c.Env, "GOMAXPROCS=64"), got
		status, figures := c.status(), s.stats()
		report := fmt.Sprintf("%.1f of %d MiB: %.150s", float64(figures.Peak)/mib, memory, args)
		if figures.Peak > int64(memory)*mib || figures.Peak < 4*mib {
			s.Error(report)
		} else {
			s.Log(report)
		}
		named := regexp.MustCompile(`not enough memory for .*; use -S (\d+)MiB\n$`).FindStringSubmatch(c.stderr.String())
		switch {
		case status != 0 && (named == nil || !mayRefuse):
			s.Fatalf("%s: status %d: %.300s", report, status, &c.stderr)
		case status != 0:
			memory, _ = strconv.Atoi(named[1])
			mayRefuse = false
			continue
		case !bytes.Equal(got.Bytes(), want):
			s.Errorf("%s: wrote %d bytes, %.100q; want %d, %.100q", report, got.Len(), got, len(want), want)
		}
		return
	}
}

// A grid is a table whose columns have no names but their positions.
type grid [][]string

func (g grid) text(delimiter string) (text []byte) {
	for _, row := range g {
		text = append(append(text, strings.Join(row, delimiter)...), '\n')
	}
	return text
}

// objects is the grid as JSON Lines, with the names c1, c2...
func (g grid) objects() (text []byte) {
	for _, row := range g {
		opening := '{'
		for i, field := range row {
			quoted, _ := json.Marshal(field)
			text, opening = fmt.Appendf(text, `%c"c%d":%s`, opening, i+1, quoted), ','
		}
		text = append(text, "}\n"...)
	}
	return text
}

// digits is a whole number of that length.
func digits(random *rand.Rand, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = '1' + byte(random.IntN(9))
	}
	return string(text)
}

func compareNumbers(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }

// randomGrid has a key and then small numbers, except that each of the long
// rows has one of that length, in one column after another.
func randomGrid(random *rand.Rand, rows, keys, width, longRows, length int) grid {
	g := make(grid, rows+longRows)
	for i := range g {
		g[i] = []string{fmt.Sprintf("k%04d", i%keys)}
		for range width - 1 {
			g[i] = append(g[i], strconv.Itoa(1+random.IntN(9)))
		}
		if i >= rows {
			g[i][1+(i-rows)/keys%(width-1)] = digits(random, length)
		}
	}
	return g
}

func (g grid) byKey() (groups []grid) {
	byKey := map[string]grid{}
	for _, row := range g {
		byKey[row[0]] = append(byKey[row[0]], row)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[key])
	}
	return groups
}

func (g grid) selfJoin() (joined grid) {
	for _, group := range g.byKey() {
		for _, left := range group {
			for _, right := range group {
				joined = append(joined, slices.Concat(left, right[1:]))
			}
		}
	}
	return joined
}

// An aggregate is one of group's, of a column from 0. The percentiles take text.
type aggregate struct {
	name            string
	column, percent int
}

func (a aggregate) flag() string {
	switch a.name {
	case "percentile":
		return fmt.Sprintf(" --percentile %d:%d:text", a.percent, a.column+1)
	case "min":
		return fmt.Sprintf(" --min %d:text", a.column+1)
	}
	return fmt.Sprintf(" --%s %d", a.name, a.column+1)
}

func (a aggregate) of(group grid) string {
	var values []string
	for _, row := range group {
		values = append(values, row[a.column])
	}
	slices.Sort(values)
	switch a.name {
	case "min":
		return values[0]
	case "max":
		return slices.MaxFunc(values, compareNumbers)
	case "distinct":
		return strconv.Itoa(len(slices.Compact(values)))
	case "percentile":
		return values[max((len(values)*a.percent+99)/100, 1)-1]
	}
	// Column by column, as reading a million digits into a big.Int takes seconds.
	var sum []byte
	for place, carry := 1, 0; len(values) > 0 || carry > 0; place, carry = place+1, carry/10 {
		for _, value := range values {
			carry += int(value[len(value)-place] - '0')
		}
		sum = append(sum, '0'+byte(carry%10))
		values = slices.DeleteFunc(values, func(value string) bool { return len(value) == place })
	}
	slices.Reverse(sum)
	return string(sum)
}

func (g grid) grouped(aggregates []aggregate) (args string, rows grid) {
	for _, group := range g.byKey() {
		row := []string{group[0][0]}
		for _, a := range aggregates {
			row = append(row, a.of(group))
		}
		rows = append(rows, row)
	}
	args = "group in.csv --no-header --by 1"
	for _, a := range aggregates {
		args += a.flag()
	}
	return args, rows
}

func TestCapWithManyLongResults(t *testing.T) {
	t.Parallel()
	s, random := newSite(t), rand.New(rand.NewPCG(1, 1))

	in := randomGrid(random, 0, 1, 31, 30, 900_000)
	var aggregates []aggregate
	for column := 1; column <= 30; column++ {
		for i := range in {
			if len(in[i][column]) == 1 {
				in[i][column] = "z" // so that the long one is the least
			}
		}
		aggregates = append(aggregates, aggregate{name: "min", column: column})
	}
	s.write("in.csv", in.text(","))
	args, want := in.grouped(aggregates)
	s.answersInside(32, args, false, want.text("\t"))
	s.answersInside(32, args+" --top 1", true, want.text("\t"))

	in, aggregates = randomGrid(random, 0, 1, 2, 30, 1_000_000), nil
	s.write("in.csv", in.text(","))
	for _, percent := range []int{10, 20, 30, 90, 80, 70, 40, 60, 50} {
		aggregates = append(aggregates, aggregate{"percentile", 1, percent})
	}
	args, want = in.grouped(aggregates)
	s.answersInside(32, args, false, want.text("\t"))
}

func TestCapWithLongNumbers(t *testing.T) {
	t.Parallel()
	s, random := newSite(t), rand.New(rand.NewPCG(1, 1))
	const length = 1_000_000
	var in, want grid
	for key := range sized(6, 40) {
		// Each sum is twice the median, and so is known without long division.
		name, number := fmt.Sprintf("k%02d", key), digits(random, length)
		in = append(in, []string{name, number}, []string{name, number})
		want = append(want, []string{name, aggregate{name: "sum", column: 1}.of(in[len(in)-2:]), number, number})
	}
	s.write("in.csv", in.text(","))
	for _, memory := range []int{32, 64} {
		s.answersInside(memory, "group in.csv --no-header --by 1 --sum 2 --avg 2 --median 2", false, want.text("\t"))
	}
}

func TestCapWithWideRows(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	rows := sized(100, 1000)
	in := randomGrid(rand.New(rand.NewPCG(1, 1)), rows, rows, 16_000, 0, 0)
	s.write("in.csv", in.text(","))
	want := in.selfJoin().objects()
	for _, memory := range []int{32, 64} {
		s.answersInside(memory, "join in.csv in.csv --no-header --on 1 --format jsonl --workers 16", false, want)
	}
}

func TestCapWithALongHeader(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := randomGrid(rand.New(rand.NewPCG(1, 1)), 20, 20, 16_000, 0, 0)
	for i := range in[0] {
		in[0][i] = fmt.Sprintf("c%059d", i)
	}
	s.write("in.csv", in.text(","))
	want := in.selfJoin()
	for i := len(in[0]); i < len(want[0]); i++ {
		want[0][i] += "_right"
	}
	s.answersInside(32, "join in.csv in.csv --header --on 1", true, want.text(","))
}

func TestCapWithAKeyThatRepeatsALongValue(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	in := randomGrid(rand.New(rand.NewPCG(1, 1)), 0, 1, 2, 2, 900_000)
	s.write("in.csv", in.text(","))
	slices.SortFunc(in, slices.Compare)
	s.answersInside(32, "sort in.csv --no-header --by 2"+strings.Repeat(",2", 19), true, in.text(","))
}

func TestCapWithRandomTables(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(4, 200)) {
		seed += *capSeed
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			pick := func(choices ...int) int { return choices[random.IntN(len(choices))] }
			memory, workers := pick(32, 32, 48, 64), pick(1, 2, 4, 16)
			width, keys := pick(2, 10, 40, 1000, 16_000), pick(1, 4, 24)
			length := pick(100, 10_000, 100_000, memory*mib/32-3*width-100)
			budget := sized(8, 40) * 1_000_000
			longRows := min(budget/(length+2*width), 2000)
			s := newSite(t)
			s.Logf("%d columns, and %d values of %d bytes", width, longRows, length)
			settings := fmt.Sprint(" --workers ", workers)

			in := randomGrid(random, keys, keys, width, longRows, length)
			s.write("in.csv", in.text(","))
			aggregates := []aggregate{{name: "distinct", column: 1}} // for --top, which then mostly goes by key
			for range min(pick(1, 10, 40, 1000), 4*budget/keys/length) {
				name := []string{"sum", "min", "max", "distinct", "percentile"}[random.IntN(5)]
				aggregates = append(aggregates, aggregate{name, 1 + random.IntN(min(width-1, longRows/keys+1)), random.IntN(101)})
			}
			args, want := in.grouped(aggregates)
			s.answersInside(memory, args+settings, false, want.text("\t"))
			slices.SortStableFunc(want, func(a, b []string) int { return compareNumbers(b[1], a[1]) })
			s.answersInside(memory, args+settings+" --top 2", true, want[:min(len(want), 2)].text("\t"))

			// Rows of two to a key, some of whose text grows sixfold in JSON.
			in = in[:min(len(in), budget/width/24)]
			for i, row := range in {
				row[0] = fmt.Sprintf("k%04d", i*7919%len(in)/2)
				if long := slices.IndexFunc(row, func(field string) bool { return len(field) == length }); long > 0 && i%8 == 0 {
					row[long] = strings.Repeat("\x01", length)
				}
			}
			s.write("in.csv", in.text(","))
			write, format := grid.objects, " --format jsonl"
			if random.IntN(3) == 0 {
				write, format = func(g grid) []byte { return g.text(",") }, ""
			}
			s.answersInside(memory, "sort in.csv --no-header --by 1"+format+settings, false, write(slices.Concat(in.byKey()...)))
			s.answersInside(memory, "join in.csv in.csv --no-header --on 1"+format+settings, false, write(in.selfJoin()))
		})
	}
}
