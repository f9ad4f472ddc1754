package report

import (
	"encoding/json"
	"io"
	"maps"
)

// JSONOpening starts what WriteJSON writes.
const JSONOpening = "{\n  \"input_bytes\": "

// WriteJSON writes the run's figures as one object.
func (r *Run) WriteJSON(w io.Writer) error {
	figures := struct {
		InputBytes       int64                `json:"input_bytes"`
		InputRecords     int64                `json:"input_records"`
		BadRecords       int64                `json:"bad_records"`
		Splits           int64                `json:"splits"`
		MapOutputRecords int64                `json:"map_output_records"`
		Spills           int64                `json:"spills"`
		SpilledBytes     int64                `json:"spilled_bytes"`
		SpilledRawBytes  int64                `json:"spilled_raw_bytes"`
		MergePasses      int64                `json:"merge_passes"`
		OutputRecords    int64                `json:"output_records"`
		OutputBytes      int64                `json:"output_bytes"`
		PartBytes        []int64              `json:"part_bytes"`
		Workers          int                  `json:"workers"`
		SortBufferBytes  int64                `json:"sort_buffer_bytes"`
		MemoryBytes      int64                `json:"memory_bytes"`
		PeakRSSBytes     int64                `json:"peak_rss_bytes"`
		WallSeconds      float64              `json:"wall_seconds"`
		Counters         map[string]int64     `json:"counters"`
		FloatCounters    map[string]jsonFloat `json:"float_counters,omitempty"`
		Stages           []stageFigures       `json:"stages"`
		Error            string               `json:"error,omitempty"`
	}{
		InputBytes: r.InputBytes, InputRecords: r.InputRecords, BadRecords: r.BadRecords,
		Splits: r.Splits, MapOutputRecords: r.MapOutputRecords,
		Spills: r.Spills, SpilledBytes: r.SpilledBytes, SpilledRawBytes: r.SpilledRawBytes, MergePasses: r.MergePasses,
		OutputRecords: r.OutputRecords, OutputBytes: r.OutputBytes, PartBytes: append([]int64{}, r.PartBytes...),
		Workers: r.Plan.Workers, SortBufferBytes: r.SortBufferBytes, MemoryBytes: r.MemoryCap, PeakRSSBytes: r.PeakMemory,
		WallSeconds: r.Wall.Seconds(), Counters: map[string]int64{}, FloatCounters: jsonFloats(r.FloatCounters), Stages: figuresOf(r.Stages),
	}
	maps.Copy(figures.Counters, r.Counters)
	if r.Err != nil {
		figures.Error = r.Err.Error()
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(figures)
}
