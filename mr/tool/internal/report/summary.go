package report

import (
	"fmt"
	"strings"

	"github.com/mrbatch/mrbatch/internal/sys/host"
	"github.com/mrbatch/mrbatch/mr/tool/internal/human"
)

// samplesInWarning is how many bad records the warning places.
const samplesInWarning = 3

// BadRecordWarning is one line with the count and the first few places, or "" for none.
func (r *Run) BadRecordWarning() string {
	if r.BadRecords == 0 {
		return ""
	}
	var places []string
	for _, bad := range r.BadSamples[:min(len(r.BadSamples), samplesInWarning)] {
		places = append(places, fmt.Sprintf("%s:%d: %s", bad.File, bad.Line, bad.Reason))
	}
	if more := r.BadRecords - int64(len(places)); more > 0 && len(places) > 0 {
		places = append(places, "and "+human.Number(more)+" more")
	}
	warning := human.Count(r.BadRecords, "bad record")
	if len(places) > 0 {
		warning += ": " + strings.Join(places, "; ")
	}
	switch {
	case r.Config.Rejects == "":
		return warning + " (see --rejects and --strict)"
	case r.Err == nil || host.IsBrokenPipe(r.Err):
		return warning + " (saved in " + r.Config.Rejects + ")"
	}
	return warning
}

// totals are the few figures that matter to everyone.
func (r *Run) totals() []row {
	input := human.Bytes(r.InputBytes) + ", " + human.Count(r.InputRecords, "record")
	if r.BadRecords > 0 {
		input += " (" + human.Number(r.BadRecords) + " bad)"
	}
	output := human.Bytes(r.OutputBytes) + ", " + human.Count(r.OutputRecords, "record")
	if len(r.PartBytes) > 1 {
		output += " in " + human.Count(int64(len(r.PartBytes)), "part")
	}
	rows := []row{{"input", input}, {"output", output}}
	if r.SpilledRawBytes > 0 {
		spilled := human.Bytes(r.SpilledBytes) + " in " + human.Count(r.Spills, "spill")
		if r.SpilledBytes < r.SpilledRawBytes {
			spilled += fmt.Sprintf(", %.0f%% of %s", 100*float64(r.SpilledBytes)/float64(r.SpilledRawBytes), human.Bytes(r.SpilledRawBytes))
		}
		rows = append(rows, row{"spilled", spilled})
	}
	return append(rows, row{"memory", fmt.Sprintf("%s at peak, of %s", human.Bytes(r.PeakMemory), human.Bytes(r.MemoryCap))})
}

func (r *Run) outcome() string {
	if r.Err != nil {
		return "stopped after " + human.Duration(r.Wall)
	}
	outcome := "done in " + human.Duration(r.Wall)
	if r.Wall >= noticeable {
		outcome += ", " + human.Bytes(int64(float64(r.InputBytes)/r.Wall.Seconds())) + "/s"
	}
	return outcome
}

// Summary is the few lines that close a run.
func (r *Run) Summary() []string {
	rows := r.totals()
	if advice := r.advice(); advice != "" {
		rows = append(rows, row{"advice", advice})
	}
	return section(r.Name+": "+r.outcome(), rows)
}

// Details are the lines that -v adds.
func (r *Run) Details() []string {
	lines := section("settings", r.settings())
	lines = append(lines, section("phases (map and reduce include their sorts and spills)", r.phases())...)
	lines = append(lines, section("stages", r.stages())...)
	lines = append(lines, section("memory reserved at peak", r.memoryPeaks())...)
	return append(lines, section("counters", r.counters())...)
}

func section(heading string, rows []row) []string {
	if len(rows) == 0 {
		return nil
	}
	const widestName = 40
	width := 0
	for _, row := range rows {
		width = max(width, min(len(row.name), widestName))
	}
	lines := []string{heading}
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("  %-*s  %s", width, row.name, row.value))
	}
	return lines
}
