package metrics

import (
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
)

// Stats and its types are as package mr describes them to users.
type Stats struct {
	InputBytes       int64
	InputRecords     int64
	BadRecords       int64
	Splits           int64
	MapOutputRecords int64
	Spills           int64
	SpilledBytes     int64
	SpilledRawBytes  int64
	MergePasses      int64
	OutputRecords    int64
	OutputBytes      int64
	SortBufferBytes  int64
	Wall             time.Duration

	Totals
	Stages      []StageStats
	MemoryPeaks map[memory.Purpose]int64
	PartBytes   []int64
	BadSamples  []BadRecord
	Timeline    []Span
	Plan        memory.Plan
}

// StageStats describe one step, over all the rounds of its loop.
type StageStats struct {
	Name                 string
	Rounds               int
	Wall                 time.Duration
	Tasks, Records       int64
	Spills, SpilledBytes int64
	PeakMemory           int64
	Totals
}

// Add counts the work of further tasks.
func (s *StageStats) Add(more StageStats) {
	s.Tasks += more.Tasks
	s.Records += more.Records
	s.Spills += more.Spills
	s.SpilledBytes += more.SpilledBytes
	s.PeakMemory = max(s.PeakMemory, more.PeakMemory)
	s.Merge(more.Totals)
}

// BadRecord is a record that a job could not use, in whole or in part.
type BadRecord struct {
	File   string
	Line   int64
	Reason string
	Text   string
}

// Phase is a kind of work.
type Phase string

// A worker maps or reduces. It sorts, spills and merges within or between those.
const (
	PhaseSetup  Phase = "setup"
	PhaseMap    Phase = "map"
	PhaseSort   Phase = "sort"
	PhaseSpill  Phase = "spill"
	PhaseMerge  Phase = "merge"
	PhaseReduce Phase = "reduce"
	PhaseCommit Phase = "commit"
)

// Span is a stretch of one worker's time, counted from the start of the run.
// In a long run, later spans of one phase are joined.
type Span struct {
	Worker     int
	Stage      int
	Phase      Phase
	Start, End time.Duration
	Gaps       time.Duration
}

// Progress is where a run is now.
type Progress struct {
	Stage        int
	Name         string
	Round        int
	Phase        Phase
	Done, Total  int64
	Spills       int64
	SpilledBytes int64
}

// AddBadSamples keeps the first few.
func (s *Stats) AddBadSamples(samples []BadRecord) {
	s.BadSamples = append(s.BadSamples, samples[:min(len(samples), MaxBadSamples-len(s.BadSamples))]...)
}

// Add counts what a task did in another process.
func (s *Stats) Add(task Stats) {
	s.InputRecords += task.InputRecords
	s.BadRecords += task.BadRecords
	s.Splits += task.Splits
	s.MapOutputRecords += task.MapOutputRecords
	s.Spills += task.Spills
	s.SpilledBytes += task.SpilledBytes
	s.SpilledRawBytes += task.SpilledRawBytes
	s.MergePasses = max(s.MergePasses, task.MergePasses)
	s.OutputRecords += task.OutputRecords
	s.SortBufferBytes = max(s.SortBufferBytes, task.SortBufferBytes)
	s.AddBadSamples(task.BadSamples)
	s.Merge(task.Totals)
	s.PartBytes = append(s.PartBytes, make([]int64, max(len(task.PartBytes)-len(s.PartBytes), 0))...)
	for part, n := range task.PartBytes {
		s.PartBytes[part] += n
		s.OutputBytes += n
	}
}
