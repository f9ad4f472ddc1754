package behavior

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
)

func TestAgainstPlainSummary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	actions := []string{"click", "CLICK", " Click ", "purchase", "Purchase", "view", "cart", "clicks", ""}
	var events strings.Builder
	users := map[string]activity{}
	for range 30000 {
		user, action, at := fmt.Sprint("u", random.IntN(10000)), actions[random.IntN(len(actions))], random.Int64N(4e9)-2e9
		written := strconv.FormatInt(at, 10)
		if random.IntN(2) == 0 {
			written = time.Unix(at, 0).In(time.FixedZone("", 3600)).Format(time.RFC3339)
		}
		fmt.Fprintf(&events, "%s,\"item\n%d\",%s,%s\n", user, at%7, action, written)
		a, seen := users[user]
		if !seen || at > a.last {
			a.last = at
		}
		switch strings.ToLower(strings.TrimSpace(action)) {
		case "click":
			a.clicks++
		case "purchase":
			a.purchases++
		}
		users[user] = a
	}
	var want strings.Builder
	for _, user := range slices.Sorted(maps.Keys(users)) {
		fmt.Fprintf(&want, "%s\t%d\t%d\t%d\n", user, users[user].clicks, users[user].purchases, users[user].last)
	}
	for i, cfg := range []mr.Config{{}, {SortBuffer: 64 << 10, SplitSize: 4001, MergeFactor: 2, Workers: 3}} {
		header := []string{"", "user,item,action,time\n"}[i%2]
		got, err := jobtest.Run(Command(), nil, cfg, header+events.String())
		if err != nil || got.Output != want.String() || len(got.Warnings) > 0 {
			t.Errorf("got %.200q, %q, %v; want %.200q", got.Output, got.Warnings, err, want.String())
		}
		if cfg.SortBuffer > 0 && got.Stats.Spills == 0 {
			t.Error("nothing spilled")
		}
	}
}
