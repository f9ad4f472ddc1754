package friends

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
)

// A graph holds the friends that each person lists.
type graph map[string]map[string]bool

func (g graph) add(person, friend string) {
	if g[person] == nil {
		g[person] = map[string]bool{}
	}
	g[person][friend] = true
}

// common intersects the lists of every two people.
func (g graph) common(maxDegree int) (rows string, leftOut int64) {
	degree := map[string]int{}
	for _, friends := range g {
		for friend := range friends {
			if degree[friend]++; degree[friend] == maxDegree+1 {
				leftOut++
			}
		}
	}
	var text strings.Builder
	people := slices.Sorted(maps.Keys(g))
	for i, a := range people {
		friends := slices.Sorted(maps.Keys(g[a]))
		for _, b := range people[i+1:] {
			shared := slices.DeleteFunc(slices.Clone(friends), func(f string) bool { return !g[b][f] || degree[f] > maxDegree })
			if len(shared) > 0 {
				fmt.Fprintf(&text, "%s\t%s\t%s\n", a, b, strings.Join(shared, ","))
			}
		}
	}
	return text.String(), leftOut
}

func TestMatchesPlainIntersection(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		people, edges, maxDegree := 2+random.IntN(90), seed%2 == 1, 1+random.IntN(60)
		name := func() string { return fmt.Sprint("p", random.IntN(people)) }
		space := func() string { return strings.Repeat(" ", random.IntN(2)) }
		g := graph{}
		var input strings.Builder
		for range people * 3 {
			person := name()
			var list []string
			for range random.IntN(12) {
				friend := name()
				g.add(person, friend)
				list = append(list, space()+friend+space())
				if edges {
					g.add(friend, person)
					fmt.Fprintf(&input, "%s %s%s\n", person, space(), friend)
				}
			}
			if !edges {
				fmt.Fprintf(&input, "%s%s:%s\n", person, space(), strings.Join(list, ","))
			}
		}
		cfg := jobtest.Cramped(random)
		got, err := jobtest.Run(Command(), []string{fmt.Sprint("--edges=", edges), fmt.Sprint("--max-degree=", maxDegree)}, cfg, input.String())
		want, leftOut := g.common(maxDegree)
		if err != nil || got.Output != want || got.Stats.Counters[leftOutCounter] != leftOut {
			t.Errorf("seed %d: error %v, got %d bytes and %v, want %d and %d", seed, err, len(got.Output), got.Stats.Counters, len(want), leftOut)
		}
	}
}

func TestListsThatDoNotFitInMemory(t *testing.T) {
	g := graph{}
	var input strings.Builder
	lists := func(person, friend string) {
		g.add(person, friend)
		fmt.Fprintf(&input, "%s:%s\n", person, friend)
	}
	for i := range 12 {
		lists(fmt.Sprint(i, strings.Repeat("x", 30_000)), "star")
	}
	for i := range 20_000 {
		lists("a", fmt.Sprint(i))
		lists("b", fmt.Sprint(i))
	}
	got, err := jobtest.Run(Command(), nil, mr.Config{Memory: 16 << 20, Workers: 2}, input.String())
	if want, _ := g.common(100); err != nil || got.Output != want {
		t.Errorf("error %v, got %d bytes, want %d", err, len(got.Output), len(want))
	}
}

// A line is either refused whole, or gives names that are in it, trimmed.
func FuzzParse(f *testing.F) {
	for _, line := range []string{"A:B, C,,D", " A  B # old", "Ann Lee,Bo\tC", "A:B;C", ":"} {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		for _, syntax := range []syntax{listSyntax, edgeSyntax} {
			var names [][]byte
			problem := syntax.parse(syntax.trim(line), func(person, friend []byte) { names = append(names, person, friend) })
			for _, name := range names {
				if problem != "" || len(name) == 0 || !bytes.Contains(line, name) || len(bytes.TrimSpace(name)) != len(name) {
					t.Fatalf("%q gives the name %q and the problem %q", line, name, problem)
				}
			}
		}
	})
}
