package join

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
)

// Both sides have the keys k1 and k2, and a column that the other has too.
var names = [2][]string{{"a", "k1", "k2", "note"}, {"k2", "note", "k1", "b"}}

func randomSide(random *rand.Rand, side, keyCount int) jobtest.Table {
	t := jobtest.Table{Names: names[side]}
	for i := range 1 + random.IntN(jobtest.Pick(random, 4, 60, 5*keyCount)) {
		values := map[string]string{
			"a": fmt.Sprint("a", i), "b": fmt.Sprint("b", i), "note": jobtest.AwkwardText(random),
			"k1": strings.TrimPrefix(fmt.Sprint(random.IntN(keyCount)), "0"), "k2": jobtest.AwkwardText(random),
		}
		var row []string
		for _, name := range t.Names {
			row = append(row, values[name])
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// A pair is two rows, of which one may be nil.
type pair [2][]string

func (p pair) value(side int, name string, on []string) string {
	if p[side] == nil && slices.Contains(on, name) {
		side = 1 - side
	}
	if p[side] == nil {
		return ""
	}
	return p[side][slices.Index(names[side], name)]
}

func (p pair) key(on []string) (key []string) {
	for _, name := range on {
		key = append(key, p.value(left, name, on))
	}
	return key
}

// plainJoin compares every row with every other.
func plainJoin(sides [2]jobtest.Table, on []string, joinType string, sorted bool) (pairs []pair) {
	met := make([]bool, len(sides[right].Rows))
	var rightKeys [][]string
	for _, r := range sides[right].Rows {
		rightKeys = append(rightKeys, pair{nil, r}.key(on))
	}
	for _, l := range sides[left].Rows {
		var found []pair
		key := pair{l, nil}.key(on)
		for i, r := range sides[right].Rows {
			if slices.Equal(key, rightKeys[i]) && !slices.Contains(key, "") {
				found, met[i] = append(found, pair{l, r}), true
			}
		}
		switch {
		case len(found) == 0 && slices.Contains([]string{"left", "full", "anti"}, joinType), len(found) > 0 && joinType == "semi":
			pairs = append(pairs, pair{l, nil})
		case joinType != "anti":
			pairs = append(pairs, found...)
		}
	}
	for i, r := range sides[right].Rows {
		if !met[i] && (joinType == "right" || joinType == "full") {
			pairs = append(pairs, pair{nil, r})
		}
	}
	if sorted {
		slices.SortStableFunc(pairs, func(a, b pair) int { return slices.Compare(a.key(on), b.key(on)) })
	}
	return pairs
}

type namedColumn struct {
	side int
	name string
}

func randomColumns(random *rand.Rand, on []string, sides int) (columns []namedColumn, flags []string) {
	for side := range sides {
		for _, name := range names[side] {
			columns = append(columns, namedColumn{side, name})
		}
	}
	if random.IntN(3) > 0 {
		return slices.DeleteFunc(columns, func(c namedColumn) bool { return c.side == right && slices.Contains(on, c.name) }), nil
	}
	random.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	columns = columns[:1+random.IntN(len(columns))]
	for _, c := range columns {
		flags = append(flags, "--select="+sideNames[c.side]+"."+c.name)
	}
	return columns, flags
}

func TestEqualsPlainVersion(t *testing.T) {
	var spills int64
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 5))
		keyCount := jobtest.Pick(random, 2, 20, 300)
		sides := [2]jobtest.Table{randomSide(random, left, keyCount), randomSide(random, right, keyCount)}
		on := jobtest.Pick(random, []string{"k1"}, []string{"k1", "k2"}, []string{"k2", "k1"})
		joinType, sidesShown := jobtest.Pick(random, "inner", "left", "right", "full", "semi", "anti"), 2
		if joinType == "semi" || joinType == "anti" {
			sidesShown = 1
		}
		columns, args := randomColumns(random, on, sidesShown)
		args = append(args, "--on="+strings.Join(on, ","), "--type="+joinType)
		cfg := jobtest.Cramped(random)
		cfg.SplitSize += 40
		broadcast := joinType != "right" && joinType != "full" && random.IntN(3) == 0
		if broadcast {
			args, cfg.Reducers = append(args, "--broadcast"), 1
		}
		saving := jobtest.AnySaving(random)
		files := []string{sides[left].Save(saving), sides[right].Save(jobtest.AnySaving(random))}
		if cfg.Format = jobtest.Pick(random, 0, 0, 0, mr.CSV, mr.JSONL); cfg.Format != 0 {
			saving.Delimiter = map[mr.Format]rune{mr.CSV: ','}[cfg.Format]
		}

		var header []string
		for _, c := range columns {
			if c.side == right && slices.Contains(columns, namedColumn{left, c.name}) {
				c.name += "_right"
			}
			header = append(header, c.name)
		}
		var want [][]string
		for _, p := range plainJoin(sides, on, joinType, !broadcast) {
			var row []string
			for _, c := range columns {
				row = append(row, p.value(c.side, c.name, on))
			}
			want = append(want, row)
		}

		result, err := jobtest.Run(Command(), args, cfg, files...)
		if err != nil {
			t.Fatalf("seed %d, %q: %v", seed, args, err)
		}
		got, err := jobtest.ReadRows(result.Parts, saving, header)
		if problem := jobtest.Difference(got, want); err != nil || problem != "" {
			t.Fatalf("seed %d, %q: %v %s", seed, args, err, problem)
		}
		spills += result.Stats.Spills
	}
	if spills < 50 {
		t.Errorf("only %d spills were tried", spills)
	}
}

func TestHotKeyOverflowsToDisk(t *testing.T) {
	var hot, want strings.Builder
	hot.WriteString("k,v\n")
	want.WriteString("k,n,v\n")
	for n := range 2 {
		for i := range 40_000 {
			if fmt.Fprintf(&want, "hot,%d,value%d\n", n, i); n == 0 {
				fmt.Fprintf(&hot, "hot,value%d\n", i)
			}
		}
	}
	// Both sides fit in the sort buffer, so what reaches the disk is the spool.
	cfg := mr.Config{Memory: 64 << 20, MaxRecord: 1 << 10, Workers: 1}
	result, err := jobtest.Run(Command(), []string{"--on=k"}, cfg, "k,n\nhot,0\nhot,1\nicy,2\n", hot.String()+"icy,last\n")
	if err != nil || result.Output != want.String()+"icy,2,last\n" || result.Stats.SpilledBytes == 0 {
		t.Errorf("got %d bytes after spilling %d, %v; want %d", len(result.Output), result.Stats.SpilledBytes, err, want.Len())
	}
}

func TestBroadcastHoldsWhatFits(t *testing.T) {
	long := strings.Repeat("x", blockSize+1)
	rows := "k,v\n1,short\n1," + long + "\n1,last\n"
	args := []string{"--on=k", "--broadcast"}
	if result, err := jobtest.Run(Command(), args, mr.Config{}, "k\n1\n", rows); err != nil || result.Output != rows {
		t.Errorf("got %.40q, %v", result.Output, err)
	}
	_, err := jobtest.Run(Command(), args, mr.Config{Memory: 8 << 20}, "k\n1\n", "k,v\n"+strings.Repeat("1,"+long[:1000]+"\n", 8000))
	if err == nil || !strings.Contains(err.Error(), "does not fit") {
		t.Errorf("got %v for a right side as large as the memory", err)
	}
}

func TestMemberThatComesLate(t *testing.T) {
	late := strings.Repeat(`{"k":0,"a":1}`+"\n", mr.HeadSize/10) + `{"k":1,"a":2,"b":[3],"c":4}` + "\n"
	for _, c := range []struct{ left, right, flag, want, problem string }{
		{late, "k,b\n1,x\n", "", `{"k":1,"a":2,"b":"x","b_left":[3],"c":4}`, ""},
		{`{"k":1,"c":5}`, late, "", `{"k":1,"c":5,"a":2,"b":[3],"c_right":4}`, ""},
		{`{"k":1,"c":5}`, late, "--broadcast", `{"k":1,"c":5,"a":2,"b":[3],"c_right":4}`, ""},
		{"k\n1\n", late, "--select=right.c", "c\n4", ""},
		{"k\n1\n", late, "", "", `:6554: the output has no column for "b"`},
		{"k\n1\n", late, "--broadcast", "", `the output has no column for "b"`},
	} {
		result, err := jobtest.Run(Command(), strings.Fields("--on=k "+c.flag), mr.Config{}, c.left, c.right)
		if strings.TrimSpace(result.Output) != c.want || (err != nil) != (c.problem != "") || !strings.Contains(fmt.Sprint(err), c.problem) {
			t.Errorf("%.20q and %.20q, %s: got %q, %v", c.left, c.right, c.flag, result.Output, err)
		}
	}
}

func TestNothingAllocatedPerRow(t *testing.T) {
	delimited := func(i int) string { return fmt.Sprintf("key%d,\"%d\",value\n", i/2, i) }
	objects := func(i int) string { return fmt.Sprintf(`{"k":"key%d","n":{"i":%d}}`+"\n", i/3, i) }
	jobtest.CheckNoAllocationPerRow(t, Command(), []string{"--left-on=1", "--right-on=k", "--type=full"}, mr.Config{}, delimited, objects)
	jobtest.CheckNoAllocationPerRow(t, Command(), []string{"--left-on=k", "--right-on=1", "--broadcast", "--select=left.n.i,right.2"}, mr.Config{}, objects, delimited)
}
