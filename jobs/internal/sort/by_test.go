package sort

import (
	"cmp"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
)

var byNames = []string{"id", "text", "n", "at"}

// plainValue reads a field as a number, or else ranks it as blank or unreadable.
func plainValue(text, as string) (n *big.Rat, rank int) {
	if at, err := time.Parse(time.RFC3339Nano, text); err == nil && as == "time" {
		return big.NewRat(at.UnixNano(), 1), 0
	}
	if n, ok := new(big.Rat).SetString(text); ok {
		return n, 0
	}
	return new(big.Rat), 1 + min(len(text), 1)
}

func compareRows(by []string, a, b []string) int {
	for _, spec := range by {
		spec, descending := strings.CutSuffix(spec, ":desc")
		name, as, _ := strings.Cut(spec, ":")
		x, y := a[slices.Index(byNames, name)], b[slices.Index(byNames, name)]
		order, ranks := cmp.Compare(x, y), 0
		if as != "" {
			m, xRank := plainValue(x, as)
			n, yRank := plainValue(y, as)
			order, ranks = m.Cmp(n), xRank-yRank
		}
		if descending {
			order = -order
		}
		if order = cmp.Or(ranks, order); order != 0 {
			return order
		}
	}
	return 0
}

// hasOnlyWords reports whether a column with a type has just unreadable values and blanks.
func hasOnlyWords(spec string, rows [][]string) bool {
	name, as, _ := strings.Cut(strings.TrimSuffix(spec, ":desc"), ":")
	var ranks [3]int
	for _, row := range rows {
		_, rank := plainValue(row[slices.Index(byNames, name)], as)
		ranks[rank]++
	}
	return as != "" && ranks[0] == 0 && ranks[2] > 0
}

func TestByEqualsPlainVersion(t *testing.T) {
	var spills int64
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 7))
		var all [][]string
		var files []string
		first := jobtest.AnySaving(random)
		for file := range 1 + random.IntN(3) {
			part, saving, order := jobtest.Table{}, first, []int{0, 1, 2, 3}
			if file > 0 && random.IntN(2) == 0 {
				saving, order = jobtest.AnySaving(random), random.Perm(len(order))
			}
			reorder := func(row []string) []string {
				return []string{row[order[0]], row[order[1]], row[order[2]], row[order[3]]}
			}
			part.Names = reorder(byNames)
			for range 1 + random.IntN(jobtest.Pick(random, 5, 400)) {
				at := time.Unix(1800*random.Int64N(20)-9000, 5e8*random.Int64N(2)).In(time.FixedZone("", 3600*random.IntN(3)))
				row := []string{
					fmt.Sprint("row", len(all)), jobtest.AwkwardText(random),
					jobtest.Pick(random, jobtest.AnyNumber(random), jobtest.AnyNumber(random), "", "N/A", "?"),
					jobtest.Pick(random, at.Format(time.RFC3339Nano), at.Format(time.RFC3339Nano), "", "soon"),
				}
				all, part.Rows = append(all, row), append(part.Rows, reorder(row))
			}
			files = append(files, part.Save(saving))
		}
		var by []string
		for range 1 + random.IntN(3) {
			by = append(by, jobtest.Pick(random, "text", "n", "n:num", "at:time")+jobtest.Pick(random, "", ":desc"))
		}
		slices.SortStableFunc(all, func(a, b []string) int { return compareRows(by, a, b) })
		args := []string{"--by=" + strings.Join(by, ","), "--decimal=point"}
		unreadable := slices.ContainsFunc(by, func(spec string) bool { return hasOnlyWords(spec, all) })
		if random.IntN(5) == 0 {
			args, all = append(args, "-u"), slices.CompactFunc(all, func(a, b []string) bool { return compareRows(by, a, b) == 0 })
		}

		cfg := jobtest.Cramped(random)
		if cfg.Format = jobtest.Pick(random, 0, 0, mr.CSV, mr.JSONL); cfg.Format != 0 {
			first.Delimiter = map[mr.Format]rune{mr.CSV: ','}[cfg.Format]
		}
		result, err := jobtest.Run(Command(), args, cfg, files...)
		if unreadable && strings.Contains(fmt.Sprint(err), "no value could be read") {
			continue
		}
		if err != nil || unreadable {
			t.Fatalf("seed %d, %q: %v", seed, args, err)
		}
		got, err := jobtest.ReadRows(result.Parts, first, byNames)
		if problem := jobtest.Difference(got, all); err != nil || problem != "" {
			t.Fatalf("seed %d, %q: %v %s", seed, args, err, problem)
		}
		spills += result.Stats.Spills
	}
	if spills < 20 {
		t.Errorf("only %d spills were tried", spills)
	}
}

func TestByAllocatesNothingPerRow(t *testing.T) {
	row := func(i int) string { return fmt.Sprintf("k%d,%d.5,%d\n", i%7, i%100, 1_700_000_000+i) }
	for _, format := range []mr.Format{0, mr.JSONL} {
		jobtest.CheckNoAllocationPerRow(t, Command(), []string{"--by=1:desc,2:num,3:time"}, mr.Config{Format: format}, row)
	}
}
