package recommend

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
	"github.com/mrbatch/mrbatch/mr/tool"
)

type row struct {
	owner, item string
	value       float64
}

type matrix map[string]map[string]float64

func (m matrix) row(name string) map[string]float64 {
	if m[name] == nil {
		m[name] = map[string]float64{}
	}
	return m[name]
}

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func first[T any](list []T, limit int) []T { return list[:min(len(list), cmp.Or(limit, len(list)))] }

func ranked(owner string, scores map[string]float64, limit int) (rows []row) {
	for _, item := range sorted(scores) {
		rows = append(rows, row{owner, item, scores[item]})
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.value, a.value) })
	return first(rows, limit)
}

// plain is the job in maps. It shares pairHash and gSquared, which have tests of their own.
func plain(ratings []row, o options) (result []row) {
	has, dots, weights := matrix{}, matrix{}, map[string]float64{}
	for _, r := range ratings {
		has.row(r.owner)[r.item] = r.value
		if !o.rated {
			has[r.owner][r.item] = 1
		}
	}
	for _, user := range sorted(has) {
		items := sorted(has[user])
		slices.SortFunc(items, func(a, b string) int {
			return cmp.Compare(pairHash([]byte(user), []byte(a)), pairHash([]byte(user), []byte(b)))
		})
		for _, a := range first(items, o.maxItems) {
			for _, b := range first(items, o.maxItems) {
				x := 1.0
				if o.measure == cosine {
					x = float64(has[user][a] * has[user][b])
				}
				if a == b {
					weights[a] += x
				} else {
					dots.row(a)[b] += x
				}
			}
		}
	}
	neighbours := map[string][]row{}
	for _, a := range sorted(dots) {
		for b, dot := range dots[a] {
			switch {
			case o.measure == llr:
				dots[a][b] = gSquared(dot, weights[a], weights[b], float64(len(has)))
			case o.measure == cosine && weights[a] > 0 && weights[b] > 0:
				dots[a][b] = dot / math.Sqrt(weights[a]*weights[b])
			}
		}
		neighbours[a] = ranked(a, dots[a], o.neighbours)
		result = append(result, first(neighbours[a], o.top)...)
	}
	if o.similar {
		return result
	}
	result = nil
	for _, user := range sorted(has) {
		scores := map[string]float64{}
		for _, item := range sorted(has[user]) {
			for _, n := range neighbours[item] {
				if _, own := has[user][n.item]; !own {
					scores[n.item] += float64(has[user][item] * n.value)
				}
			}
		}
		result = append(result, ranked(user, scores, o.top)...)
	}
	return result
}

func (o options) args() []string {
	args := strings.Fields(fmt.Sprintf("--measure %s --neighbours %d --max-items %d --top %d --similar=%t", o.measure, o.neighbours, o.maxItems, o.top, o.similar))
	if o.rated {
		args = append(args, "--rating", "3")
	}
	return args
}

func (o options) command() tool.Command {
	return tool.Command{Define: func(flags *pflag.FlagSet) tool.Build { return define(flags, o.windowBits) }}
}

func save(ratings []row) string {
	var text strings.Builder
	text.WriteString("user,item,rating\n")
	for _, r := range ratings {
		fmt.Fprintf(&text, "%s,%s,%v\n", r.owner, r.item, r.value)
	}
	return text.String()
}

func parse(t *testing.T, result mrtest.Result, err error) (rows []row) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(result.Output) {
		fields := strings.Fields(line)
		value, err := strconv.ParseFloat(fields[2], 64)
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row{fields[0], fields[1], value})
	}
	return rows
}

func check(t *testing.T, o options, ratings []row, result mrtest.Result, err error) {
	t.Helper()
	if got, want := parse(t, result, err), plain(ratings, o); !slices.Equal(got, want) {
		t.Fatalf("%+v: got %d rows, %.400s\nwant %d, %.400s", o, len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
	}
}

func anyOptions(random *rand.Rand) options {
	return options{
		measure:    jobtest.Pick(random, cosine, cosine, llr, count),
		neighbours: jobtest.Pick(random, 0, 1, 4, 100), maxItems: jobtest.Pick(random, 0, 5, 1000), top: jobtest.Pick(random, 0, 1, 3, 10),
		rated: random.IntN(4) > 0, similar: random.IntN(3) == 0, windowBits: jobtest.Pick(random, 0, 2, 4, maxWindowBits),
	}
}

// anyRatings has repeats, and ratings for each width of column.
func anyRatings(random *rand.Rand, n, users, items int) []row {
	scale, least := jobtest.Pick(random, 1, 0.5, 0.25, 0.1, 30), jobtest.Pick(random, 0, 1, -2)
	ratings := make([]row, n)
	for i := range ratings {
		item := random.IntN(1 + random.IntN(items))
		ratings[i] = row{fmt.Sprint("u", random.IntN(users)), fmt.Sprint(item), float64(least+random.IntN(6)) * scale}
	}
	return ratings
}

func TestAgainstPlainVersion(t *testing.T) {
	var spills int64
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		o, ratings := anyOptions(random), anyRatings(random, 1+random.IntN(800), 1+random.IntN(80), 1+random.IntN(60))
		result, err := jobtest.Run(o.command(), o.args(), jobtest.Cramped(random), save(ratings))
		check(t, o, ratings, result, err)
		spills += result.Stats.Spills
	}
	if spills == 0 {
		t.Error("nothing spilled")
	}
}

func TestStrict(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 2))
		o, ratings := anyOptions(random), anyRatings(random, 70, 10, 20)
		o.similar = seed%2 == 0
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		build := define(flags, o.windowBits)
		if err := flags.Parse(o.args()); err != nil {
			t.Fatal(err)
		}
		cfg := mr.Config{Inputs: []string{"mem://ratings"}}
		stages, err := build(&cfg, nil)
		if err != nil {
			t.Fatal(err)
		}
		result, err := mrtest.StrictFiles(cfg, map[string]string{"ratings": save(ratings)}, stages...)
		check(t, o, ratings, result, err)
	}
}

// More items than a window holds, and a user with more than a vector does.
func TestWideRows(t *testing.T) {
	const heavy, step = maxEntries + 50, 62
	var ratings []row
	for i := range heavy * step {
		ratings = append(ratings, row{fmt.Sprint("u", i/2), fmt.Sprintf("%05d", i), 1})
		if i%step == 0 {
			ratings = append(ratings, row{"heavy", fmt.Sprintf("%05d", i), 1})
		}
	}
	result, err := jobtest.Run(Command(), options{measure: count, top: 1}.args(), mr.Config{}, save(ratings))
	// The heavy user shares one item with each of some users, who get its first other item.
	want := []row{{"heavy", "00001", 1}, {"u0", fmt.Sprintf("%05d", step), 1}}
	for i := 1; i < heavy; i++ {
		want = append(want, row{fmt.Sprint("u", i*step/2), "00000", 1})
	}
	slices.SortFunc(want, func(a, b row) int { return strings.Compare(a.owner, b.owner) })
	if got := parse(t, result, err); !slices.Equal(got, want) {
		t.Errorf("got %d rows, %.200s; want %d, %.200s", len(got), fmt.Sprint(got), len(want), fmt.Sprint(want))
	}
}

func TestSampleIsEvenAndBounded(t *testing.T) {
	const users, items, kept = 400, 10, 4
	var ratings []row
	for i := range users * items {
		ratings = append(ratings, row{fmt.Sprint("u", i/items), fmt.Sprint(i % items), 1})
	}
	result, err := jobtest.Run(Command(), options{measure: count, maxItems: kept, similar: true}.args(), mr.Config{}, save(ratings))
	rows, pairs := parse(t, result, err), 0.0
	for _, r := range rows {
		pairs += r.value
		if r.value < 25 || r.value > 85 { // 53 are expected
			t.Errorf("%v is far from its share", r)
		}
	}
	if len(rows) != items*(items-1) || pairs != users*kept*(kept-1) || len(result.Warnings) != 1 {
		t.Errorf("%v pairs in %d rows, with the warnings %q", pairs, len(rows), result.Warnings)
	}
}

// G² is also twice the entropy of the rows and the columns, less that of the cells.
func TestGSquared(t *testing.T) {
	entropy := func(counts ...float64) (sum float64) {
		total := 0.0
		for _, n := range counts {
			total += n
			sum -= n * math.Log(max(n, 1))
		}
		return sum + total*math.Log(total)
	}
	for _, k := range [][4]float64{{1, 0, 0, 1}, {10, 0, 0, 10}, {5, 5, 5, 5}, {3, 0, 0, 0}, {2, 7, 0, 0}, {1, 40, 90, 3}, {5, 1995, 12, 100000}} {
		want := 2 * (entropy(k[0]+k[1], k[2]+k[3]) + entropy(k[0]+k[2], k[1]+k[3]) - entropy(k[:]...))
		if got := gSquared(k[0], k[0]+k[1], k[0]+k[2], k[0]+k[1]+k[2]+k[3]); !(math.Abs(got-want) < 1e-8) {
			t.Errorf("%v: got %v, want %v", k, got, want)
		}
	}
}

// Each user takes four fifths of their items from one of twenty tastes, and the rest from
// what everyone likes. One item of each user, from either kind, is held out.
func TestFindsPlantedTastes(t *testing.T) {
	const users, tastes, itemsPerTaste, itemsPerUser, top = 1000, 20, 40, 15, 10
	random := rand.New(rand.NewPCG(3, 4))
	var ratings []row
	has, heldOut, popularity := matrix{}, map[string]string{}, map[string]float64{}
	for u := range users {
		user := fmt.Sprint("u", u)
		for len(has.row(user)) < itemsPerUser {
			taste := u % tastes
			if random.IntN(5) == 0 {
				taste = tastes
			}
			has[user][fmt.Sprint(taste, "-", random.IntN(1+random.IntN(itemsPerTaste)))] = float64(3 + random.IntN(3))
		}
		heldOut[user] = jobtest.Pick(random, sorted(has[user])...)
		delete(has[user], heldOut[user])
		for _, item := range sorted(has[user]) {
			ratings = append(ratings, row{user, item, has[user][item]})
			popularity[item]++
		}
	}
	result, err := jobtest.Run(Command(), []string{"--rating", "rating"}, mr.Config{}, save(ratings))
	found, foundByPopularity := 0, 0
	for _, r := range parse(t, result, err) {
		if heldOut[r.owner] == r.item {
			found++
		}
	}
	popular := ranked("", popularity, top+itemsPerUser)
	for user, item := range heldOut {
		lacking := slices.DeleteFunc(slices.Clone(popular), func(r row) bool { return has[user][r.item] > 0 })
		if slices.ContainsFunc(lacking[:top], func(r row) bool { return r.item == item }) {
			foundByPopularity++
		}
	}
	t.Logf("of %d held-out items it found %d, and the most popular held %d", users, found, foundByPopularity)
	if foundByPopularity == 0 || found < 2*foundByPopularity {
		t.Error("that is not twice as many")
	}
}
