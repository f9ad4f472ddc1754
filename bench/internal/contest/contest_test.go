//go:build unix

package contest

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	LaunchIfAsked()
	os.Exit(m.Run())
}

func sh(command string) []string { return []string{"sh", "-c", command} }

func hold(t *testing.T, check Check, sides ...Side) Result {
	t.Helper()
	result, err := Runner{Dir: t.TempDir(), Log: io.Discard}.Run(t.Context(), Contest{Name: "test", Sides: sides, Rounds: 1, Check: check})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantErr(t *testing.T, r Result, want string) {
	t.Helper()
	if err := r.Err(); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want only %q", err, want)
	}
}

func TestWrongAnswerIsNoticed(t *testing.T) {
	r := hold(t, SameBytes,
		Side{Name: "ours", Role: Subject, Argv: sh("echo a >out")},
		Side{Name: "wrong", Role: Baseline, Argv: sh("echo b >out")},
		Side{Name: "right", Role: Baseline, Argv: sh("mkdir out; echo a >out/part-00000; echo no >out/_SUCCESS")})
	wantErr(t, r, "test: wrong: disagrees with ours")
	if best, _ := r.baseline(); best.Name != "right" {
		t.Errorf("the baseline is %q", best.Name)
	}
}

func TestOverrunIsNoticedAndOurOwnPeakIsNot(t *testing.T) {
	const limit = 80 << 20
	ballast := bytes.Repeat([]byte{1}, limit)
	r := hold(t, nil,
		Side{Name: "small", Argv: sh("true"), Cap: limit},
		Side{Name: "large", Argv: sh("dd if=/dev/zero of=/dev/null bs=90000000 count=1; true"), Cap: limit})
	runtime.KeepAlive(ballast)
	wantErr(t, r, "test: large: over its cap")
}

func TestFailures(t *testing.T) {
	r := hold(t, nil,
		Side{Name: "ours", Argv: sh("echo broken; exit 1")},
		Side{Name: "peer", Argv: sh("echo broken; exit 1"), MayFail: true, Unlimited: sh("true"), OutOfMemory: "full"},
		Side{Name: "hungry", Argv: sh("echo full; exit 1"), Unlimited: sh("true"), OutOfMemory: "full"})
	wantErr(t, r, "test: ours: failed: broken")
	if peer, hungry := r.Sides[1], r.Sides[2]; len(peer.Runs) != 0 || len(hungry.Runs) != 1 || !strings.Contains(hungry.Note, "no limit") {
		t.Errorf("got %+v and %+v", peer, hungry)
	}
}

func TestChecks(t *testing.T) {
	for _, test := range []struct {
		check     Check
		want, got string
		agree     bool
	}{
		{SameBytes, "a\nb\n", "b\na\n", false},
		{SameLines, "a\nb\n", "b\na\n", true},
		{SameLines, "a\nb\n", "a\nb\nb\n", false},
		{SameLines, "a\na\n", "b\nb\n", false},
		{SameLines, "a\n", "", false},
		{SameAverages, "a\t0.666667\nb\t2\n", "b\t2.0\na\t0.6666666666666666\n", true},
		{SameAverages, "a\t0.666666\n", "a\t0.6666666666666666\n", false},
		{SameAverages, "a\t1\n", "a\tNaN\n", false},
		{SameAverages, "a\t0\n", "b\t0\n", false},
		{SameAverages, "a\t1\n", "a\t1\nb\t1\n", false},
		{SameAverages, "a\t1\n", "a\t1\na\t1\n", false},
	} {
		want, got := filepath.Join(t.TempDir(), "want"), filepath.Join(t.TempDir(), "got")
		for path, text := range map[string]string{want: test.want, got: test.got} {
			if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if err := test.check(want, got); (err == nil) != test.agree {
			t.Errorf("%q against %q: %v", test.got, test.want, err)
		}
	}
}

func TestSavedResultsGiveTheTable(t *testing.T) {
	score := func(name string, role Role, seconds ...time.Duration) Score {
		s := Score{Name: name, Role: role}
		for _, n := range seconds {
			s.Runs = append(s.Runs, Usage{n * time.Second, 2 * n * time.Second, int64(n) << 20})
		}
		return s
	}
	path := filepath.Join(t.TempDir(), "results.json")
	if err := (Results{{Name: "sort"}}).Save(path); err != nil {
		t.Fatal(err)
	}
	results, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	results = results.With(Result{Name: "sort", InputBytes: 1e9, Goal: Goal{Faster: 2}, Conditions: []string{"here"}, Sides: []Score{
		score("ours", Subject, 9, 1, 2), score("slow", Baseline, 8), score("a|b", Baseline, 3), score("copy", Floor, 1),
	}})
	const want = `| workload | input  | side | wall   | spread    | CPU     | ratio       | target       | peak RSS |
| -------- | ------ | ---- | ------ | --------- | ------- | ----------- | ------------ | -------- |
| sort     | 1.0 GB | ours | 2.00 s | 400% in 3 | 4.00 s  | 1.50× speed | ≥ 2×: missed | 9.0 MiB  |
|          |        | slow | 8.00 s |           | 16.00 s | 0.38× speed |              | 8.0 MiB  |
|          |        | a\|b | 3.00 s |           | 6.00 s  | 1.00× speed |              | 3.0 MiB  |
|          |        | copy | 1.00 s |           | 2.00 s  |             |              | 1.0 MiB  |

- here
`
	var got strings.Builder
	if results.WriteTable(&got); got.String() != want {
		t.Errorf("got\n%s", &got)
	}
}

func TestOwnTimeCountsButNotOwnPeak(t *testing.T) {
	r := hold(t, nil, Side{Name: "script", Argv: sh(`echo '{"Wall": 7, "CPU": 9}' >` + OwnTime)})
	if got := r.Sides[0].typical(); got.Wall != 7 || got.CPU != 9 || got.PeakRSS == 0 {
		t.Errorf("got %+v", got)
	}
}

func TestLeads(t *testing.T) {
	side := func(name string, role Role, wall time.Duration) Score {
		return Score{Name: name, Role: role, Runs: []Usage{{Wall: wall}}}
	}
	wrong := side("wrong", Uncapped, 1)
	wrong.Wrong = "other lines"
	results := Results{
		{Name: "a", Goal: Goal{Faster: 4, Ahead: 2}, Sides: []Score{side("ours", Subject, 2), side("small", Baseline, 8), side("large", Uncapped, 3), wrong}},
		{Name: "b", Sides: []Score{side("ours", Subject, 2), side("small", Baseline, 4), side("large", Uncapped, 6)}},
		{Name: "c", Sides: []Score{side("ours", Subject, 2), side("small", Baseline, 4)}},
	}
	const want = `
| workload | side | against the fastest peer at the limit | target    | against the fastest peer with no limit | target       |
| -------- | ---- | ------------------------------------- | --------- | -------------------------------------- | ------------ |
| a        | ours | 4.00× (small)                         | ≥ 4×: met | 1.50× (large)                          | ≥ 2×: missed |
| b        | ours | 2.00× (small)                         |           | 2.00× (small)                          |              |
`
	var got strings.Builder
	if results.WriteLeads(&got); got.String() != want {
		t.Errorf("got%s", &got)
	}
}
