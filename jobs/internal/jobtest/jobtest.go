// Package jobtest runs a built-in job from its flags, in the test's own process.
package jobtest

import (
	"fmt"
	"math/rand/v2"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Name is the name under which [Run] gives a job its input number i.
func Name(i int) string { return fmt.Sprintf("mem://%d", i) }

// Run runs command, with the job's own flags in args, on one file for each of inputs.
func Run(command tool.Command, args []string, cfg mr.Config, inputs ...string) (mrtest.Result, error) {
	files := map[string]string{}
	for i, text := range inputs {
		files[fmt.Sprint(i)] = text
		cfg.Inputs = append(cfg.Inputs, Name(i))
	}
	flags := pflag.NewFlagSet(command.Name, pflag.ContinueOnError)
	build := command.Define(flags)
	if err := flags.Parse(args); err != nil {
		return mrtest.Result{}, err
	}
	stages, err := build(&cfg, cfg.Inputs)
	if err != nil {
		return mrtest.Result{}, err
	}
	return mrtest.RunFiles(cfg, files, stages...)
}

// Cramped returns random settings under which small inputs are split and
// spilled. The parts, in order, must read the same under all of them.
func Cramped(random *rand.Rand) mr.Config {
	return mr.Config{
		Workers:     1 + random.IntN(4),
		SplitSize:   1 + random.Int64N(16<<random.IntN(12)),
		SortBuffer:  16 << 10,
		MergeFactor: 2 + random.IntN(8),
		Reducers:    1 + random.IntN(3),
		Partitioner: mr.Range,
	}
}
