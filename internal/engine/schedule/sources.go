package schedule

import (
	"cmp"
	"slices"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/input"
)

// sources are the input files of a run.
type sources struct {
	listings map[*Source]*input.Listing
	all      []*input.Listing // each once, in the order of the steps
	main     *input.Listing   // of Config.Inputs, or else the first, or else an empty one
}

// listSources finds the files of every step.
func listSources(graph *Graph, cfg *Config, lister *lister) (_ *sources, err error) {
	s := &sources{listings: map[*Source]*input.Listing{}}
	var inputs *input.Listing // of Config.Inputs
	reads, stdinLists := map[*input.Listing]int{}, 0
	for step := range allSteps(graph.Steps) {
		if step.Source == nil {
			continue
		}
		files, paths := inputs, cfg.Inputs
		if step.Source.Paths != nil {
			files, paths = nil, step.Source.Paths
		}
		if files == nil {
			if files, err = lister.list(paths); err != nil {
				return nil, err
			}
			if len(paths) == 0 || slices.Contains(paths, "-") {
				stdinLists++
			}
		}
		if step.Source.Paths == nil {
			inputs = files
		}
		if reads[files] == 0 {
			s.all = append(s.all, files)
		}
		s.listings[step.Source] = files
		reads[files]++
		repeated := reads[files] > 1 || !slices.Contains(graph.Steps, step)
		if stdinLists > 1 || repeated && files.HasPipe() {
			return nil, control.ConfigErrorf("the stage %q would read a pipe or standard input a second time; save it in a file", step.Name)
		}
	}
	s.main = cmp.Or(inputs, cmp.Or(s.all...), input.Relist(nil, compress.Needs{}))
	return s, nil
}

func (s *sources) of(source *Source) *input.Listing {
	return cmp.Or(source.Files, s.listings[source], s.main)
}

// hasText reports whether outputs get their header: always, unless every input is empty.
func (s *sources) hasText() bool {
	return len(s.all) == 0 || slices.ContainsFunc(s.all, func(files *input.Listing) bool { return files.HasText.Load() })
}
