package contest

import (
	"fmt"
	"io"
)

// WriteLeads sums up the contests that have a side without a memory limit: how many times
// as fast each subject is as the fastest peer with the limit, and as the fastest of all.
func (rs Results) WriteLeads(w io.Writer) {
	rows := [][]string{{"workload", "side", "against the fastest peer at the limit", "target", "against the fastest peer with no limit", "target"}}
	for _, r := range rs {
		if _, ok := r.fastest(Uncapped); !ok {
			continue
		}
		for _, side := range r.Sides {
			if side.Role == Subject && side.counts() {
				row := append([]string{r.Name, side.Name}, r.lead(side, r.Goal.Faster, Baseline)...)
				rows = append(rows, append(row, r.lead(side, r.Goal.Ahead, Baseline, Uncapped)...))
			}
		}
	}
	if len(rows) > 1 {
		fmt.Fprintln(w)
		writeMarkdown(w, rows)
	}
}

// lead returns the cells of a ratio and its target.
func (r Result) lead(side Score, goal float64, roles ...Role) []string {
	best, ok := r.fastest(roles...)
	if !ok {
		return []string{"", ""}
	}
	speedup := r.over(side, best)
	return []string{fmt.Sprintf("%.2f× (%s)", speedup, best.Name), atLeast(goal, speedup)}
}

// atLeast says whether a speedup reaches a goal, if there is one.
func atLeast(goal, speedup float64) string {
	if goal == 0 {
		return ""
	}
	return fmt.Sprintf("≥ %g×: %s", goal, verdict(speedup >= goal))
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "missed"
}
