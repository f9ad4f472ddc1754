package group

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/jobs/internal/sortable"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

func exactly(text string) *big.Rat {
	n, _ := new(big.Rat).SetString(text)
	return n
}

func plainly(n *big.Rat, places int) string {
	text := strings.TrimSuffix(strings.TrimRight(n.FloatString(max(places, 1)), "0"), ".")
	if text == "-0" {
		return "0"
	}
	return text
}

func inFull(n *big.Rat) string {
	places, _ := n.FloatPrec()
	return plainly(n, places)
}

// rounded relies on FloatString, which rounds halves away from zero.
func rounded(mean *big.Rat) string {
	fraction, below := strings.CutPrefix(new(big.Rat).Abs(mean).FloatString(500), "0.")
	if !below {
		return plainly(mean, 6)
	}
	return plainly(mean, 6+len(fraction)-len(strings.TrimLeft(fraction, "0")))
}

// plainAggregate works one flag out in memory.
func plainAggregate(flag string, names []string, rows [][]string) string {
	function, column, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
	if function == "count" {
		return fmt.Sprint(len(rows))
	}
	percent := "50"
	if function == "percentile" {
		percent, column, _ = strings.Cut(column, ":")
	}
	column, as, _ := strings.Cut(column, ":")
	asText := as == "text" || function == "distinct" && as == ""
	var texts []string
	var numbers []*big.Rat
	total := new(big.Rat)
	for _, row := range rows {
		if text := row[slices.Index(names, column)]; asText && text != "" {
			texts = append(texts, text)
		} else if n := exactly(text); !asText && n != nil {
			numbers = append(numbers, n)
			total.Add(total, n)
		}
	}
	slices.Sort(texts)
	slices.SortFunc(numbers, (*big.Rat).Cmp)
	for _, n := range numbers {
		texts = append(texts, inFull(n))
	}
	n := big.NewRat(int64(len(texts)), 1)
	switch {
	case len(texts) == 0:
		return ""
	case function == "sum":
		return inFull(total)
	case function == "avg":
		return rounded(total.Quo(total, n))
	case function == "min":
		return texts[0]
	case function == "max":
		return texts[len(texts)-1]
	case function == "distinct":
		return fmt.Sprint(len(slices.Compact(texts)))
	}
	for i, text := range texts {
		if new(big.Rat).Quo(big.NewRat(100*int64(i+1), 1), n).Cmp(exactly(percent)) >= 0 {
			return text
		}
	}
	return "no rank"
}

func plainGroup(input jobtest.Table, keys int, aggregates []string, top int) (rows [][]string) {
	groups := map[string][][]string{}
	for _, row := range input.Rows {
		key := strings.Join(row[:keys], "\x00")
		groups[key] = append(groups[key], row)
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		row := slices.Clone(groups[key][0][:keys])
		for _, flag := range aggregates {
			row = append(row, plainAggregate(flag, input.Names, groups[key]))
		}
		rows = append(rows, row)
	}
	if top == 0 {
		return rows
	}
	slices.SortStableFunc(rows, func(a, b []string) int {
		x, y := b[keys], a[keys]
		if x == "" || y == "" || strings.HasSuffix(aggregates[0], ":text") {
			return cmp.Compare(x, y)
		}
		return exactly(x).Cmp(exactly(y))
	})
	return rows[:min(top, len(rows))]
}

// findsOnlyWords reports whether a flag wants numbers from z, which has just words and blanks.
func findsOnlyWords(flag string, input jobtest.Table) bool {
	return strings.HasSuffix(strings.TrimSuffix(flag, ":num"), "z") && plainAggregate(flag, input.Names, input.Rows) == "" &&
		plainAggregate("--distinct=z", input.Names, input.Rows) != ""
}

func randomAggregate(random *rand.Rand) string {
	column := jobtest.Pick(random, "x", "y", "z")
	return jobtest.Pick(random, "--count", "--sum="+column, "--avg="+column, "--min="+column, "--max="+column,
		"--distinct="+column, "--distinct="+column+":num", "--median="+column, "--min=k2:text", "--max="+column+":text", "--distinct=k2",
		"--percentile="+jobtest.Pick(random, "0", "0.1", "33.4", "75", "99.9", "100")+":"+column)
}

func TestEqualsPlainVersion(t *testing.T) {
	var spills int64
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 3))
		input := jobtest.Table{Names: []string{"k1", "k2", "x", "y", "z"}}
		keyCount := jobtest.Pick(random, 1, 5, 300)
		for range 1 + random.IntN(jobtest.Pick(random, 5, 50, 700)) {
			input.Rows = append(input.Rows, []string{
				fmt.Sprint(random.IntN(keyCount)), jobtest.AwkwardText(random), jobtest.AnyNumber(random),
				fmt.Sprintf("%d.%d", random.IntN(9)-4, random.IntN(10)), jobtest.Pick(random, jobtest.AnyNumber(random), "", "", "N/A"),
			})
		}
		keys, top := random.IntN(3), jobtest.Pick(random, 0, 0, 1, 20)
		var aggregates []string
		for range jobtest.Pick(random, 1, 1, 2, 3, 6, 30) {
			aggregates = append(aggregates, randomAggregate(random))
		}
		args := slices.Concat(aggregates, []string{"--by=" + strings.Join(input.Names[:keys], ","), "--header", "--decimal=point"})
		if top > 0 {
			args = append(args, fmt.Sprint("--top=", top))
		}
		cfg := jobtest.Cramped(random)
		cfg.Format = mr.CSV
		result, err := jobtest.Run(Command(), args, cfg, input.Save(jobtest.AnySaving(random)))
		if slices.ContainsFunc(aggregates, func(flag string) bool { return findsOnlyWords(flag, input) }) {
			if !strings.Contains(fmt.Sprint(err), "no value could be read") {
				t.Fatalf("seed %d, %q: got %v for a column without numbers", seed, args, err)
			}
			continue
		}
		if err != nil {
			t.Fatalf("seed %d, %q: %v", seed, args, err)
		}
		header, _, _ := strings.Cut(result.Output, "\n")
		got, err := jobtest.ReadRows(result.Parts, jobtest.Saving{Delimiter: ','}, strings.Split(header, ","))
		if problem := jobtest.Difference(got, plainGroup(input, keys, aggregates, top)); err != nil || problem != "" {
			t.Fatalf("seed %d, %q: %v %s", seed, args, err, problem)
		}
		spills += result.Stats.Spills
	}
	if spills < 50 {
		t.Errorf("only %d spills were tried", spills)
	}
}

func TestRounding(t *testing.T) {
	for values, want := range map[string]string{
		"1 2 2": "1.666667", "-1 -2 -2": "-1.666667", "1.000001 1": "1.000001", "-1.000001 -1": "-1.000001",
		"1 0 0": "0.333333", "0.001 0 0": "0.000333333", "0.09999995": "0.1", "0.9999995": "1", "999.9999995": "1000",
		"1 -1": "0", "1e-400 0": "0." + strings.Repeat("0", 400) + "5", "2e20 0": "100000000000000000000",
	} {
		result, err := jobtest.Run(Command(), []string{"--avg=1"}, mr.Config{}, strings.ReplaceAll(values, " ", "\n"))
		if err != nil || result.Output != want+"\n" {
			t.Errorf("the mean of %s is %q, %v; want %s", values, result.Output, err, want)
		}
	}
}

func TestKeysThatLookLikeTags(t *testing.T) {
	const keys = "\x00\t1\nz\t1\n\xfd\t1\n\xfe1\t1\n\xff\t1\n\xff\xff\t1\n"
	result, err := jobtest.Run(Command(), []string{"--by=1", "--max=1:text"}, mr.Config{}, keys)
	if want := "\x00\t\x00\nz\tz\n\xfd\t\xfd\n\xfe1\t\xfe1\n\xff\t\xff\n\xff\xff\t\xff\xff\n"; err != nil || result.Output != want {
		t.Errorf("got %q, %v", result.Output, err)
	}
}

func TestVeryLongNumbers(t *testing.T) {
	nines := strings.Repeat("9", 200_000)
	input := "n\n" + nines + "\n0." + nines + "\n1\n" + strings.Repeat("-1e30\n1e30\n", 1000)
	result, err := jobtest.Run(Command(), []string{"--sum=n"}, mr.Config{}, input)
	if want := "1" + strings.Repeat("0", len(nines)) + "." + nines + "\n"; err != nil || result.Output != want {
		t.Errorf("got %.50q, %v", result.Output, err)
	}
}

func TestNothingAllocatedPerRow(t *testing.T) {
	args := []string{"--by=1,3:day", "--count", "--avg=2", "--sum=4", "--min=2", "--max=1:text", "--median=2", "--distinct=2", "--top=5"}
	jobtest.CheckNoAllocationPerRow(t, Command(), args, mr.Config{}, func(i int) string {
		return fmt.Sprintf("k%d,%d.5,%d,%de-30\n", i/2, i, 1_700_000_000+i, i)
	})
}

// FuzzSum covers the cells, their codec and the totals.
func FuzzSum(f *testing.F) {
	f.Add("0.1", "-9999999999999999999.999999999999999999", "1e-19", uint16(3))
	f.Fuzz(func(t *testing.T, a, b, c string, times uint16) {
		r := reducer{gathered: make([]gathered, 1)}
		want, n := new(big.Rat), int64(0)
		for _, text := range []string{a, b, c} {
			if addRepeatedly(t, &r, text, times%40) {
				n += int64(times % 40)
				want.Add(want, new(big.Rat).Mul(exactly(strings.TrimSpace(text)), big.NewRat(int64(times%40), 1)))
			}
		}
		if n == 0 || len(a)+len(b)+len(c) > 90 {
			return
		}
		if got := r.calculate(sum, &r.gathered[0]); string(got) != inFull(want) {
			t.Errorf("the sum is %s, want %s", got, inFull(want))
		}
		if got := r.calculate(average, &r.gathered[0]); string(got) != rounded(want.Quo(want, big.NewRat(n, 1))) {
			t.Errorf("the mean is %s, want %s", got, rounded(want))
		}
	})
}

func addRepeatedly(t *testing.T, r *reducer, text string, times uint16) bool {
	g := &r.gathered[0]
	number, ok := table.ParseNumber([]byte(text))
	if !ok {
		return false
	}
	one, fits := sumCell(number)
	if !fits {
		var d sortable.Decimal
		d.Decode(sortable.AppendNumber(nil, number))
		r.total.addDecimal(&d, uint64(times))
		r.listed++
		one = cell{head: oneValue}
	}
	var coder cellCodec
	for range times {
		g.cell = merge(g.cell, one)
		if back, err := coder.Decode(coder.Append(nil, g.cell), nil); err != nil || back != g.cell {
			t.Fatalf("%x comes back as %x, %v", g.cell, back, err)
		}
	}
	return true
}

func TestLargeEdgeCases(t *testing.T) {
	long := strings.Repeat("x", 200_000)
	for _, c := range []struct{ by, input, want string }{
		{"note", "id,note\n1,\"" + long + "\"\n2,short\n", "short\t1\n" + long + "\t1\n"},
		{"team", "team,note\n" + strings.Repeat("red,\"first\nblue,second\"\n", 500_000), "red\t500000\n"},
		{"flag", strings.Repeat(`{"flag":null}`+"\n", 50_000) + `{"flag":"late"}` + "\n" + `{"flag":7}`, "\t50000\n7\t1\nlate\t1\n"},
	} {
		for _, cfg := range []mr.Config{{}, {Workers: 3, SplitSize: 10_007}} {
			if result, err := jobtest.Run(Command(), []string{"--by", c.by}, cfg, c.input); err != nil || result.Output != c.want {
				t.Errorf("--by %s: got %.60q, %v", c.by, result.Output, err)
			}
		}
	}
}
