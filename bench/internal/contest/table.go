package contest

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// WriteTable writes the results in Markdown, a row for each side, and then their conditions.
func (rs Results) WriteTable(w io.Writer) {
	rows := [][]string{{"workload", "input", "side", "wall", "spread", "CPU", "ratio", "target", "peak RSS", "cap", "output", "notes"}}
	var conditions []string
	for _, r := range rs {
		name, size := r.Name, humanize.Bytes(uint64(r.InputBytes))
		for _, side := range r.Sides {
			rows = append(rows, append([]string{name, size}, r.cells(side)...))
			name, size = "", ""
		}
		for _, condition := range r.Conditions {
			if !slices.Contains(conditions, condition) {
				conditions = append(conditions, condition)
			}
		}
	}
	writeMarkdown(w, rows)
	fmt.Fprintln(w)
	for _, condition := range conditions {
		fmt.Fprintln(w, "-", condition)
	}
}

func (r Result) cells(side Score) []string {
	var notes []string
	if side.Note != "" {
		notes = append(notes, side.Note)
	}
	if side.Excused {
		notes = append(notes, "failed: "+side.Failure)
	}
	for _, fault := range side.faults() {
		notes = append(notes, "**"+fault+"**")
	}
	var wall, spread, cpu, peak, limit, size string
	if side.Failure == "" {
		used := side.typical()
		wall, cpu, peak = seconds(used.Wall), seconds(used.CPU), fmt.Sprintf("%.1f MiB", float64(used.PeakRSS)/(1<<20))
		if len(side.Runs) > 1 {
			byWall := func(a, b Usage) int { return int(a.Wall - b.Wall) }
			gap := slices.MaxFunc(side.Runs, byWall).Wall - slices.MinFunc(side.Runs, byWall).Wall
			spread = fmt.Sprintf("%.0f%% in %d", 100*float64(gap)/float64(used.Wall), len(side.Runs))
		}
	}
	if side.Cap > 0 {
		limit = humanize.IBytes(uint64(side.Cap))
	}
	if side.OutputBytes > 0 {
		size = fmt.Sprintf("%.1f MB", float64(side.OutputBytes)/1e6)
	}
	return []string{side.Name, wall, spread, cpu, r.ratio(side), r.target(side), peak, limit, size, strings.Join(notes, "; ")}
}

// ratio is spelled the way that the goal is.
func (r Result) ratio(side Score) string {
	switch speedup := r.speedup(side); {
	case speedup == 0:
		return ""
	case r.Goal.Faster > 0:
		return fmt.Sprintf("%.2f× speed", speedup)
	case r.Goal.CPU:
		return fmt.Sprintf("%.2f× CPU", 1/speedup)
	default:
		return fmt.Sprintf("%.2f× time", 1/speedup)
	}
}

func (r Result) target(side Score) string {
	switch speedup, goal := r.speedup(side), r.Goal; {
	case side.Role != Subject || !side.counts():
	case goal.Within > 0:
		return fmt.Sprintf("≤ %s: %s", seconds(goal.Within), verdict(side.typical().Wall <= goal.Within))
	case speedup > 0 && goal.Faster > 0:
		return atLeast(goal.Faster, speedup)
	case speedup > 0 && goal.Slower > 0:
		return fmt.Sprintf("≤ %.3g×: %s", goal.Slower, verdict(1/speedup <= goal.Slower))
	}
	return ""
}

func seconds(d time.Duration) string {
	if d < 100*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

// writeMarkdown lines the columns up, and leaves out those with only a heading.
func writeMarkdown(w io.Writer, rows [][]string) {
	lines := make([]string, len(rows))
	rule := ""
	for column := range rows[0] {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			continue
		}
		width := 0
		for _, row := range rows {
			row[column] = strings.ReplaceAll(row[column], "|", `\|`)
			width = max(width, utf8.RuneCountInString(row[column]))
		}
		for i, row := range rows {
			lines[i] += fmt.Sprintf("| %-*s ", width, row[column])
		}
		rule += "| " + strings.Repeat("-", width) + " "
	}
	for _, line := range slices.Insert(lines, 1, rule) {
		fmt.Fprintln(w, line+"|")
	}
}
