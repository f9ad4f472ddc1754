package sort

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// A checkMode says whether to check the order instead of sorting.
type checkMode int

const (
	noCheck checkMode = iota
	reportDisorder
	quietCheck
	bothChecks = reportDisorder | quietCheck // which is wrong usage
)

var errDisorder = errors.New("disorder")

func (m *checkMode) define(flags *pflag.FlagSet) {
	flags.BoolFuncP("check", "c", "only check the order: status 1 if it is wrong, 2 on failure", m.set)
	flags.BoolFuncP("check-quietly", "C", "-c without the message, as is --check=quiet", func(string) error { return m.set("quiet") })
}

func (m *checkMode) set(how string) error {
	switch {
	case how == "true" || startingWith(how, []string{"diagnose-first"}) != nil:
		*m |= reportDisorder
	case startingWith(how, []string{"quiet", "silent"}) != nil:
		*m |= quietCheck
	default:
		return errors.New("use --check or --check=quiet")
	}
	return nil
}

// exit gives the end of a check the status that GNU sort would.
func (m checkMode) exit(err error) error {
	switch {
	case m == noCheck || err == nil:
		return err
	case !errors.Is(err, errDisorder):
		return &tool.ExitError{Status: 2, Err: err}
	case m == quietCheck:
		return &tool.ExitError{Status: 1}
	}
	return err
}

// checking returns a stage that fails at the first line out of order. Several
// inputs are checked as one, so a directory of range parts can be.
func checking(order *lineOrder, cfg *mr.Config) ([]mr.Stage, error) {
	if cfg.Output != "" || cfg.OutputDir != "" {
		return nil, tool.Usagef("-c writes nothing, so it takes neither -o nor -O")
	}
	cfg.Workers = 1 // the tasks then run in order, and each carries on from the last
	var previous, key []byte
	started := false
	encode := order.newEncoder()
	check := &mr.MapOnly{
		Name:  "check",
		Setup: order.setup,
		Frame: order.frame,
		Map: func(in *mr.Input, _ *mr.Output) error {
			for line := range order.lines(in) {
				key = encode(key[:0], line)
				if c := bytes.Compare(previous, key); started && (c > 0 || c == 0 && order.unique) {
					return in.Fail(line, fmt.Errorf("%w: %.200s", errDisorder, line))
				}
				previous, key, started = key, previous, true
			}
			return nil
		},
	}
	return []mr.Stage{check.Stage()}, nil
}
