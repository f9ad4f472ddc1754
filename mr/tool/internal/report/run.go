// Package report describes a finished run: as a summary for the terminal, as
// JSON for programs, and as one HTML page.
package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool/internal/human"
)

// A Run is all that is known of one job's run, whether or not it succeeded.
type Run struct {
	mr.Stats
	Name     string // the command's
	Args     []string
	Started  time.Time
	Config   mr.Config
	Err      error
	Warnings []string
	History  History

	MemoryCap  int64 // on the process
	PeakMemory int64
	CPUs       int
}

// A Sample is the state of a run at one moment.
type Sample struct {
	At                time.Duration
	Resident, Spilled int64
}

// A History keeps a bounded number of samples, evenly spread over a run of any length.
type History struct {
	samples []Sample
	gap     time.Duration
}

const maxSamples = 512

// Add takes samples in time order. Where it joins two, it keeps the higher resident size.
func (h *History) Add(s Sample) {
	if n := len(h.samples); n > 1 && h.samples[n-1].At-h.samples[n-2].At < h.gap {
		s.Resident = max(s.Resident, h.samples[n-1].Resident)
		h.samples[n-1] = s
		return
	}
	if len(h.samples) == maxSamples {
		for i := range maxSamples / 2 {
			first, second := h.samples[2*i], h.samples[2*i+1]
			second.Resident = max(first.Resident, second.Resident)
			h.samples[i] = second
		}
		h.samples, h.gap = h.samples[:maxSamples/2], s.At/(maxSamples/2)
	}
	h.samples = append(h.samples, s)
}

// A row is a name and its value, as text.
type row struct{ name, value string }

// settings are what the run used, whether given or chosen.
func (r *Run) settings() []row {
	cfg := r.Config
	rows := []row{{"memory", fmt.Sprintf("%s, of which %s for the engine", human.Bytes(r.MemoryCap), human.Bytes(cfg.Memory))}}
	if r.Plan.Workers > 0 {
		rows = append(rows, row{"workers", strconv.Itoa(r.Plan.Workers)}, row{"split size", human.Bytes(r.Plan.SplitSize)})
	}
	if r.SortBufferBytes > 0 {
		buffer := human.Bytes(r.SortBufferBytes)
		if cfg.SortBuffer == 0 {
			buffer += " (auto)"
		}
		rows = append(rows, row{"sort buffer", buffer})
	}
	mergeFactor, spillCodec := "what the memory allows", "snappy"
	if cfg.MergeFactor > 0 {
		mergeFactor = strconv.Itoa(cfg.MergeFactor)
	}
	if cfg.RawSpills {
		spillCodec = "none"
	}
	rows = append(rows,
		row{"merge factor", mergeFactor},
		row{"max record", human.Bytes(cmp.Or(r.Plan.MaxRecord, cfg.MaxRecord))},
		row{"spill codec", spillCodec},
		row{"temp dir", cfg.TempDir},
		row{"reducers", strconv.Itoa(max(cfg.Reducers, 1))})
	for _, key := range slices.Sorted(maps.Keys(cfg.Settings)) {
		rows = append(rows, row{"-D " + key, cfg.Settings[key]})
	}
	return rows
}

// counters are the engine's, and then the job's own.
func (r *Run) counters() []row {
	rows := []row{
		{"splits", human.Number(r.Splits)},
		{"map output records", human.Number(r.MapOutputRecords)},
		{"merge passes", human.Number(r.MergePasses)},
	}
	return append(rows, counterRows(r.Counters, r.FloatCounters)...)
}

var phaseOrder = []mr.Phase{mr.PhaseSetup, mr.PhaseMap, mr.PhaseSort, mr.PhaseSpill, mr.PhaseMerge, mr.PhaseReduce, mr.PhaseCommit}

func busy(span mr.Span) time.Duration { return span.End - span.Start - span.Gaps }

// timeIn is the most time that any one worker spent in a phase.
func (r *Run) timeIn(phase mr.Phase) (most time.Duration) {
	byWorker := map[int]time.Duration{}
	for _, span := range r.Timeline {
		if span.Phase == phase {
			byWorker[span.Worker] += busy(span)
			most = max(most, byWorker[span.Worker])
		}
	}
	return most
}

func (r *Run) phases() (rows []row) {
	for _, phase := range phaseOrder {
		if spent := r.timeIn(phase); spent >= time.Millisecond {
			rows = append(rows, row{string(phase), human.Duration(spent)})
		}
	}
	return rows
}
