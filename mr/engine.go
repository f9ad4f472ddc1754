package mr

import (
	"cmp"
	"context"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/longest"
	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/sortmerge"
	"github.com/mrbatch/mrbatch/spill"
)

// The engine's packages do not know this one. This file translates between them.

const defaultMemory = 256 << 20

func (c *Config) engine() schedule.Config {
	e := schedule.Config{
		Inputs: c.Inputs, Rejects: c.Rejects, MaxBad: (*input.BadLimit)(c.MaxBad), Sync: c.Sync, Reducers: max(c.Reducers, 1),
		Memory: cmp.Or(c.Memory, defaultMemory), SortBuffer: c.SortBuffer, MergeFactor: c.MergeFactor, Workers: c.Workers,
		Spill: spill.Options{Dir: c.TempDir, Raw: c.RawSpills}, Settings: c.Settings, Warn: c.Warn,
		Output: output.Options{
			File: c.Output, Dir: c.OutputDir, Stdout: c.Stdout, Overwrite: c.Overwrite, Format: output.FormatFor(c.OutputFormat, output.Format(c.Format)),
			TSVHeader: c.OutputHeader, Container: c.OutputFormat, PartName: c.PartName, SkipEmptyParts: c.SkipEmptyParts, ExtraFiles: c.ExtraFiles,
		},
	}
	e.MaxRecord, e.DefaultMaxRecord = cmp.Or(c.MaxRecord, longest.Default(e.Memory)), c.MaxRecord == 0
	e.Input = input.Options{
		Stdin: c.Stdin, Systems: storage.Systems{}, Encoding: c.Encoding, Strict: c.Strict, SplitSize: c.SplitSize, Memory: e.Memory, TempDir: c.TempDir,
	}
	for scheme, system := range c.FileSystems {
		if system != nil {
			e.Input.Systems[scheme] = pluggedSystem{system}
		}
	}
	for _, format := range c.InputFormats {
		if decoder := columnar.DecoderOf(format); decoder != nil {
			e.Input.Parquet = decoder
		} else {
			e.Input.Formats = append(e.Input.Formats, format)
		}
	}
	if c.Partitioner != 0 {
		e.Partitioner = new(c.Partitioner.engine())
	}
	if planned := c.Planned; planned != nil {
		e.Planned = func(plan memory.Plan) { planned(publicPlan(plan)) }
	}
	if progress := c.Progress; progress != nil {
		e.Progress = func(p metrics.Progress) {
			progress(Progress{p.Stage, p.Name, Phase(p.Phase), p.Done, p.Total, p.Spills, p.SpilledBytes, p.Round})
		}
	}
	return e
}

func (p Partitioner) engine() sortmerge.Partitioner {
	if cmp.Or(p, Hash) == Hash {
		return sortmerge.Hash
	}
	return sortmerge.Range
}

func (f FrameFunc) engine() input.FrameFunc {
	if f == nil {
		return nil
	}
	return func(file input.File, head []byte) (input.Framing, error) { return f(File(file), head) }
}

func engineSetup(setup func(*Setup) error) func(*schedule.Setup) error {
	if setup == nil {
		return nil
	}
	return func(s *schedule.Setup) error { return setup((*Setup)(s)) }
}

func engineHeader(header func() Header, columns []string) func() output.Header {
	if header == nil {
		return func() output.Header { return output.Header{Columns: columns} }
	}
	return func() output.Header { return output.Header(header()) }
}

type pluggedSystem struct{ FileSystem }

func (p pluggedSystem) Open(ctx context.Context, path string) (storage.ReadFile, error) {
	return p.FileSystem.Open(ctx, path)
}

func (p pluggedSystem) CreateFile(ctx context.Context, path string, opts storage.CreateOptions) (storage.PendingFile, error) {
	return p.FileSystem.CreateFile(ctx, path, CreateOptions(opts))
}

func (p pluggedSystem) CreateDir(ctx context.Context, path string, opts storage.CreateOptions) (storage.PendingDir, error) {
	return p.FileSystem.CreateDir(ctx, path, CreateOptions(opts))
}

func publicPlan(p memory.Plan) Plan {
	return Plan{Memory: p.Memory, Workers: p.Workers, SplitSize: p.SplitSize, MaxRecord: p.MaxRecord, HeapBytes: p.HeapBytes}
}

func publicStats(s metrics.Stats) Stats {
	stats := Stats{
		InputBytes: s.InputBytes, InputRecords: s.InputRecords, BadRecords: s.BadRecords, Splits: s.Splits,
		MapOutputRecords: s.MapOutputRecords, Spills: s.Spills, SpilledBytes: s.SpilledBytes, SpilledRawBytes: s.SpilledRawBytes,
		MergePasses: s.MergePasses, OutputRecords: s.OutputRecords, OutputBytes: s.OutputBytes, SortBufferBytes: s.SortBufferBytes,
		Wall: s.Wall, Counters: s.Counters, PartBytes: s.PartBytes, Plan: publicPlan(s.Plan),
		FloatCounters: publicFloats(s.Totals), MemoryPeaks: map[string]int64{},
	}
	for purpose, peak := range s.MemoryPeaks {
		stats.MemoryPeaks[string(purpose)] = peak
	}
	for _, stage := range s.Stages {
		stats.Stages = append(stats.Stages, StageStats{
			stage.Name, stage.Rounds, stage.Wall, stage.Tasks, stage.Records, stage.Spills, stage.SpilledBytes, stage.PeakMemory,
			stage.Counters, publicFloats(stage.Totals),
		})
	}
	for _, bad := range s.BadSamples {
		stats.BadSamples = append(stats.BadSamples, BadRecord(bad))
	}
	for _, span := range s.Timeline {
		stats.Timeline = append(stats.Timeline, Span{span.Worker, span.Stage, Phase(span.Phase), span.Start, span.End, span.Gaps})
	}
	return stats
}

func publicFloats(totals metrics.Totals) map[string]float64 {
	floats := map[string]float64{}
	for name, sum := range totals.Floats {
		floats[name] = sum.Value()
	}
	return floats
}
