package logstats

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
)

// randomLog returns a log that spans the night when Berlin's clocks go back,
// and the outcomes in each of that zone's hours.
func randomLog(t *testing.T) (log string, hours map[int64]tally, label func(int64) string) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	statuses := map[string]int{"200": succeeded, "101": succeeded, "399": succeeded, "400": failed, "999": failed, "000": failed, "-": undefined, "2000": undefined, "": undefined}
	choices := slices.Sorted(maps.Keys(statuses))
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	hours = map[int64]tally{}
	for i := range 20000 {
		at := time.Date(2023, 10, 1, 0, 0, 200*i+random.IntN(5000), 0, time.UTC)
		status := choices[random.IntN(len(choices))]
		written := at.In(time.FixedZone("", 1800*(random.IntN(5)-2))).Format("02/Jan/2006:15:04:05 -0700")
		fmt.Fprintf(&text, "192.0.2.1 - - [%s] \"GET /%d HTTP/1.1\" %s\n", written, i, status)
		counts := hours[at.Truncate(time.Hour).Unix()]
		counts[statuses[status]]++
		hours[at.Truncate(time.Hour).Unix()] = counts
	}
	return text.String(), hours, func(hour int64) string { return time.Unix(hour, 0).In(berlin).Format(time.RFC3339) }
}

func TestAgainstPlainCount(t *testing.T) {
	log, hours, label := randomLog(t)
	var want string
	wantParts := make([]string, outcomeCount)
	for _, hour := range slices.Sorted(maps.Keys(hours)) {
		counts := hours[hour]
		want += fmt.Sprintf("%s\t%d\t%d\t%d\n", label(hour), counts[succeeded], counts[failed], counts[undefined])
		for outcome, n := range counts {
			if n > 0 {
				wantParts[outcome] += fmt.Sprintf("%s\t%d\n", label(hour), n)
			}
		}
	}
	for _, cfg := range []mr.Config{{}, {SortBuffer: 64 << 10, SplitSize: 4001, MergeFactor: 2, Workers: 3}} {
		got, err := jobtest.Run(Command(), []string{"--tz=Europe/Berlin"}, cfg, log)
		if err != nil || got.Output != want || got.Stats.BadRecords > 0 {
			t.Errorf("got %.200q, %v; want %.200q", got.Output, err, want)
		}
		cfg.OutputDir = "parts"
		got, err = jobtest.Run(Command(), []string{"--tz=Europe/Berlin", "--split-outcomes"}, cfg, log)
		if err != nil || !slices.Equal(got.Parts, wantParts) {
			t.Errorf("got parts %.200q, %v; want %.200q", got.Parts, err, wantParts)
		}
	}
}

func TestLogTruncatedInPlace(t *testing.T) {
	log := strings.Repeat("\x00", 5<<20) + `192.0.2.1 - - [01/Jan/1970:00:10:00 +0000] "GET / HTTP/1.1" 200 1` + "\nnot a request\n"
	got, err := jobtest.Run(Command(), nil, mr.Config{MaxRecord: 1 << 20, SplitSize: 2 << 20}, log)
	if err != nil || got.Output != "1970-01-01T00:00:00Z\t1\t0\t0\n" || got.Stats.BadRecords != 1 || got.Stats.BadSamples[0].Line != 2 {
		t.Errorf("got %q, %v, and bad records %v", got.Output, err, got.Stats.BadSamples)
	}
}
