package schedule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// isFolderName reports whether a sink's name is plain enough for any file system, and is not skipped as input.
func isFolderName(name string) bool {
	plain, _ := regexp.MatchString(`^[\pL\pN][\pL\pN_.=-]*$`, name)
	return plain && !storage.IsOutputName(name)
}

// prepareGraph refuses outputs that do not suit cfg, and divides the datasets into its parts.
func prepareGraph(g *Graph, cfg *Config) error {
	if len(g.Steps) == 0 {
		return control.ConfigErrorf("the graph has no stage")
	}
	names, readers := map[string]*Sink{}, map[*Dataset]int{}
	for step := range allSteps(g.Steps) {
		for _, sink := range step.Sinks {
			name := strings.ToLower(sink.Name)
			switch other := names[name]; {
			case other != nil && other != sink:
				return control.ConfigErrorf("two outputs have the name %q", sink.Name)
			case sink.Name != "" && !isFolderName(sink.Name):
				return control.ConfigErrorf("%q cannot name an output; use letters, digits and _ . = -", sink.Name)
			case sink.Name != "" && cfg.Output.Dir == "":
				return control.ConfigErrorf("this job writes the output %q into a folder of its own, so it needs a directory (-O)", sink.Name)
			}
			names[name] = sink
		}
		for _, d := range step.From {
			readers[d]++
		}
	}
	for step := range allSteps(g.Steps) {
		step.OnePart = len(step.Sinks) == 0
		if step.OnePart || len(step.From) == 0 {
			continue
		}
		d := step.From[0]
		d.Parts = cfg.Reducers
		if cfg.Reducers == 1 || cfg.Partitioner == nil || *cfg.Partitioner != sortmerge.Hash {
			continue
		}
		// The parts' numbers then lead the keys, which no other reader must see.
		if len(step.From) > 1 || len(step.Into) > 0 || readers[d] > 1 || isLoopVariable(g, d) {
			return control.ConfigErrorf("the stage %q writes its parts in key order, so --partitioner hash does not apply", step.Name)
		}
		d.Partitioner = sortmerge.Hash
	}
	shareLoopParts(g)
	return nil
}

// shareLoopParts gives the datasets that a loop's variables stand for as many parts
// as those have, so that their runs are indexed finely enough for even ones.
func shareLoopParts(g *Graph) {
	for _, step := range slices.Backward(slices.Collect(allSteps(g.Steps))) {
		if loop := step.Loop; loop != nil {
			loop.Start.Parts = max(loop.Start.Parts, loop.Current.Parts)
			loop.Next.Parts = max(loop.Next.Parts, loop.Current.Parts, loop.Result.Parts)
		}
	}
}

func isLoopVariable(g *Graph, d *Dataset) bool {
	for step := range allSteps(g.Steps) {
		if loop := step.Loop; loop != nil && slices.Contains([]*Dataset{loop.Start, loop.Current, loop.Next, loop.Result}, d) {
			return true
		}
	}
	return false
}

// compile returns the graph that stages stand for: a line of jobs, or the one graph among them.
func compile(stages []Stage, cfg *Config) (g *Graph, err error) {
	switch i := slices.IndexFunc(stages, func(s Stage) bool { return s.graph != nil }); {
	case i < 0:
		g, err = line(stages, cfg)
	case len(stages) > 1:
		err = control.ConfigErrorf("stage %d is a graph, which cannot be chained", i+1)
	default:
		if g, err = stages[0].graph(); err == nil {
			err = prepareGraph(g, cfg)
		}
	}
	if err != nil {
		return nil, err
	}
	writes, to := slices.ContainsFunc(slices.Collect(allSteps(g.Steps)), func(s *Step) bool { return len(s.Sinks) > 0 }), &cfg.Output
	if writes && to.File == "" && to.Dir == "" && to.Stdout == nil {
		return nil, control.ConfigErrorf("one of Output, OutputDir and Stdout must be set")
	}
	if !writes && to.File != "" {
		return nil, control.ConfigErrorf("this job writes no rows, so it takes no -o")
	}
	return g, nil
}
