package traffic

import (
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
)

func TestAgainstPlainTotals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var flows strings.Builder
	totals := map[string]map[string]*[2]big.Int{"site": {}, "phone": {}}
	for range 30000 {
		phone, site := fmt.Sprint("0", random.IntN(100)), fmt.Sprintf("%s%d.example", pick("V.", "É", ""), random.IntN(3000))
		address := pick("http://", "HTTPS://", "//", "") + pick("", "ann@", "ann:p@ss@") + site + pick("", ":8080") + pick("", "/a:b@c", "?to=http://x/", "#y")
		volumes := [2]int64{random.Int64N(10000), random.Int64()}
		fmt.Fprint(&flows, pick("", " "), phone, pick("\t", " ", " \t"), address, "\t", volumes[0], pick("\t", "   "), volumes[1], pick("\n", "\r\n", " \n\n"))
		for by, key := range map[string]string{"site": strings.ToLower(site), "phone": phone} {
			if totals[by][key] == nil {
				totals[by][key] = new([2]big.Int)
			}
			for i, n := range volumes {
				totals[by][key][i].Add(&totals[by][key][i], big.NewInt(n))
			}
		}
	}
	for by, byKey := range totals {
		var want strings.Builder
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			up, down := &byKey[key][0], &byKey[key][1]
			fmt.Fprintf(&want, "%s\t%v\t%v\t%v\n", key, up, down, new(big.Int).Add(up, down))
		}
		for _, cfg := range []mr.Config{{}, {SortBuffer: 64 << 10, SplitSize: 4001, MergeFactor: 2, Workers: 3}} {
			got, err := jobtest.Run(Command(), []string{"--by", by}, cfg, flows.String())
			if err != nil || got.Output != want.String() || got.Stats.BadRecords > 0 {
				t.Errorf("by %s: got %.200q, %v, %v; want %.200q", by, got.Output, got.Stats.BadSamples, err, want.String())
			}
		}
	}
}

func FuzzHost(f *testing.F) {
	for _, seed := range []string{"v.baidu.com/movie", "ann:pw@a.example:80?x=@", "[2001:db8::1]:443/", "a.example:", "a#b", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		got := string(host([]byte("http://" + address)))
		// Escapes in a host are left as they are.
		if parsed, err := url.Parse("http://" + address); err == nil && !strings.Contains(address, "%") && got != parsed.Hostname() {
			t.Fatalf("%q: got %q, want %q", address, got, parsed.Hostname())
		}
	})
}

func FuzzFields(f *testing.F) {
	f.Add(" 15639120688\thttp://v.baidu.com/movie  3936\x01\t12058 ")
	f.Fuzz(func(t *testing.T, line string) {
		want := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
		if len(want) > 4 && strings.Count(line, "\t") == 3 {
			return // the tabs may settle it
		}
		var fields [4][]byte
		count := cutFields([]byte(line), &fields)
		if count != len(want) || count == 4 && fmt.Sprintf("%q", fields) != fmt.Sprintf("%q", want) {
			t.Fatalf("%q: got %d fields, %q", line, count, fields)
		}
	})
}
