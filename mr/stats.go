package mr

import "time"

// Stats describe a run, or as much of it as happened.
type Stats struct {
	InputBytes       int64 // as stored, before any decompression
	InputRecords     int64
	BadRecords       int64
	Splits           int64
	MapOutputRecords int64 // before combining
	Spills           int64
	SpilledBytes     int64 // written to temporary files
	SpilledRawBytes  int64 // the same before compression
	MergePasses      int64 // the most merges that a record went through
	OutputRecords    int64
	OutputBytes      int64 // before any compression or container
	SortBufferBytes  int64
	Wall             time.Duration

	Counters   map[string]int64
	PartBytes  []int64     // OutputBytes by part
	BadSamples []BadRecord // the first few
	Timeline   []Span
	Plan       Plan

	FloatCounters map[string]float64
	Stages        []StageStats     // in the order in which they first ran
	MemoryPeaks   map[string]int64 // the most that was reserved at once, by purpose
}

// StageStats describe one stage of a [Graph] over all its rounds, or the map or the reduce of a [Job].
type StageStats struct {
	Name          string
	Rounds        int // 1, unless it is in a loop
	Wall          time.Duration
	Tasks         int64
	Records       int64 // emitted or written
	Spills        int64
	SpilledBytes  int64
	PeakMemory    int64 // reserved by the whole run meanwhile
	Counters      map[string]int64
	FloatCounters map[string]float64
}

// BadRecord is a record that a job could not use, in whole or in part.
type BadRecord struct {
	File   string
	Line   int64
	Reason string
	Text   string // its start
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
	Gaps       time.Duration // between the spans that were joined
}

// Progress is where a run is now.
type Progress struct {
	Stage        int
	Name         string // the stage's
	Phase        Phase  // setup, map, merge, reduce or commit
	Done, Total  int64  // bytes in this phase; Total is 0 when it is not known
	Spills       int64
	SpilledBytes int64
	Round        int // of a loop, from 1; otherwise 0
}

// Plan is the memory that a run has set aside, and the settings that it chose.
type Plan struct {
	Memory    int64
	Workers   int
	SplitSize int64
	MaxRecord int64
	// HeapBytes is the share of Memory that is on the Go heap. The rest is mapped
	// as sorters, merges and output reserve it; [Stats.MemoryPeaks] tells how much they did.
	HeapBytes int64
}
