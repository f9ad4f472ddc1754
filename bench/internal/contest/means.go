package contest

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"
)

// WriteMeans sums up contests that have the same sides: for each subject its whole
// time and, if all have ratios, their geometric mean and the least of them.
func (rs Results) WriteMeans(w io.Writer, title string, goal float64) {
	if len(rs) == 0 {
		return
	}
	for i, side := range rs[0].Sides {
		if side.Role != Subject {
			continue
		}
		if slices.ContainsFunc(rs, func(r Result) bool { return !r.Sides[i].counts() }) {
			fmt.Fprintf(w, "\n%s: %s has no mean, as not every answer is right.\n", title, side.Name)
			continue
		}
		var total time.Duration
		logs, least, weakest := 0.0, math.Inf(1), ""
		for _, r := range rs {
			speedup := r.speedup(r.Sides[i])
			total, logs = total+r.Sides[i].typical().Wall, logs+math.Log(speedup)
			if speedup < least {
				least, weakest = speedup, r.Name
			}
		}
		fmt.Fprintf(w, "\n%s: %s took %s for these %d.\n", title, side.Name, seconds(total), len(rs))
		if least > 0 {
			mean := math.Exp(logs / float64(len(rs)))
			fmt.Fprintf(w, "The geometric mean is %.2f× speed (%s), and the least %.2f× (%s).\n", mean, atLeast(goal, mean), least, weakest)
		}
	}
}
