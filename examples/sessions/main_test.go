package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/examples/internal/exampletest"
	"github.com/mrbatch/mrbatch/mr"
)

func TestAgreesWithPlainGo(t *testing.T) {
	const pause = 1800
	random, text := rand.New(rand.NewPCG(5, 6)), "user,time\n"
	var times [9][]int64
	for range 400 {
		user, at := random.IntN(len(times)), 1_700_000_000+random.Int64N(80)*900
		times[user], text = append(times[user], at), text+fmt.Sprintf("u%d,%d\n", user, at)
	}
	want := ""
	for user, all := range times {
		for slices.Sort(all); len(all) > 0; {
			n := 1
			for n < len(all) && all[n]-all[n-1] <= pause {
				n++
			}
			want += fmt.Sprintf("u%d\t%s\t%d\t%d\n", user, time.Unix(all[0], 0).UTC().Format(time.RFC3339), all[n-1]-all[0], n)
			all = all[n:]
		}
	}
	if got := exampletest.Run(t, map[string]string{"events.csv": text}, func() mr.Stage { return sessions(pause * time.Second) }).Output; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
