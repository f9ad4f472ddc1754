package report

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool/internal/human"
)

// stages has a row for each, and one for each of its counters.
func (r *Run) stages() (rows []row) {
	for i, stage := range r.Stages {
		figures := []string{human.Duration(stage.Wall)}
		if stage.Rounds > 1 {
			figures = append(figures, human.Count(int64(stage.Rounds), "round"))
		}
		figures = append(figures, human.Count(stage.Records, "record")+" out", human.Bytes(stage.PeakMemory)+" reserved")
		if stage.SpilledBytes > 0 {
			figures = append(figures, human.Bytes(stage.SpilledBytes)+" in "+human.Count(stage.Spills, "spill"))
		}
		for _, counter := range counterRows(stage.Counters, stage.FloatCounters) {
			figures = append(figures, counter.name+" "+counter.value)
		}
		rows = append(rows, row{strconv.Itoa(i+1) + " " + stage.Name, strings.Join(figures, ", ")})
	}
	return rows
}

func counterRows(ints map[string]int64, floats map[string]float64) (rows []row) {
	for _, name := range slices.Sorted(maps.Keys(ints)) {
		rows = append(rows, row{name, human.Number(ints[name])})
	}
	for _, name := range slices.Sorted(maps.Keys(floats)) {
		rows = append(rows, row{name, strconv.FormatFloat(floats[name], 'g', -1, 64)})
	}
	return rows
}

func (r *Run) memoryPeaks() (rows []row) {
	for _, purpose := range slices.Sorted(maps.Keys(r.MemoryPeaks)) {
		rows = append(rows, row{purpose, human.Bytes(r.MemoryPeaks[purpose])})
	}
	return rows
}

// stageFigures are a stage in --stats.
type stageFigures struct {
	Name          string               `json:"name"`
	Rounds        int                  `json:"rounds"`
	WallSeconds   float64              `json:"wall_seconds"`
	Tasks         int64                `json:"tasks"`
	Records       int64                `json:"records"`
	Spills        int64                `json:"spills"`
	SpilledBytes  int64                `json:"spilled_bytes"`
	ReservedBytes int64                `json:"reserved_bytes"`
	Counters      map[string]int64     `json:"counters,omitempty"`
	FloatCounters map[string]jsonFloat `json:"float_counters,omitempty"`
}

func figuresOf(stages []mr.StageStats) []stageFigures {
	figures := []stageFigures{}
	for _, s := range stages {
		figures = append(figures, stageFigures{
			s.Name, s.Rounds, s.Wall.Seconds(), s.Tasks, s.Records, s.Spills, s.SpilledBytes, s.PeakMemory, s.Counters, jsonFloats(s.FloatCounters),
		})
	}
	return figures
}

// jsonFloat is null where JSON has no number for it.
type jsonFloat float64

func (f jsonFloat) MarshalJSON() ([]byte, error) {
	if x := float64(f); !math.IsNaN(x) && !math.IsInf(x, 0) {
		return strconv.AppendFloat(nil, x, 'g', -1, 64), nil
	}
	return []byte("null"), nil
}

func jsonFloats(floats map[string]float64) map[string]jsonFloat {
	converted := map[string]jsonFloat{}
	for name, x := range floats {
		converted[name] = jsonFloat(x)
	}
	return converted
}
