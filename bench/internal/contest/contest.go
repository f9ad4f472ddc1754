// Package contest runs commands against each other, and tabulates how they did.
//
// The sides of a contest take turns, round after round, so that a change in the
// machine's speed touches them all. Every run starts alike: in an empty
// directory with links to the inputs, which are cached, and with no write
// pending on any disk.
package contest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Where a side writes, relative to its working directory.
const (
	Output  = "out" // a file, or a directory of part files
	TempDir = "tmp"
	OwnTime = "time.json" // if it is written, its Wall and CPU count in place of the process's
)

// A Contest is one task, and the commands that do it.
type Contest struct {
	Name string
	// Inputs gives the path of each file that the sides know by a short name.
	Inputs map[string]string
	Sides  []Side
	Rounds int
	// Check compares each side's answer with the first one's. Nil checks nothing.
	Check Check
	// Answer, if set, is a saved output that takes the place of the first one's.
	Answer string
	Goal   Goal
	// Sizes notes the size of each side's output file.
	Sizes bool
}

// A Role says how a side's time is used.
type Role string

// The roles.
const (
	Subject  Role = "subject"  // held to the goal
	Baseline Role = "baseline" // the fastest of these is what ratios refer to
	Uncapped Role = "uncapped" // has no memory limit; a second ratio refers to these too
	Floor    Role = "floor"    // does only a part of the task, so has no answer
)

// A Side is one command.
type Side struct {
	Name string
	Role Role
	Argv []string
	Note string
	// Cap, if set, is a peak resident size that the side has promised to keep.
	Cap int64
	// MayFail lets the contest go on without this side.
	MayFail bool
	// Unlimited replaces Argv once that has failed with OutOfMemory on stderr.
	Unlimited   []string
	OutOfMemory string
}

// A Runner holds contests.
type Runner struct {
	Dir string    // on the disk that the outputs should go to
	Log io.Writer // gets a line for each run
}

// Run holds a contest. What a side does wrong is in the result, not the error.
func (r Runner) Run(ctx context.Context, c Contest) (Result, error) {
	result := Result{Name: c.Name, Goal: c.Goal}
	scratch, err := os.MkdirTemp(r.Dir, "scratch-")
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(scratch)
	sides := slices.Clone(c.Sides)
	for _, side := range sides {
		result.Sides = append(result.Sides, Score{Name: side.Name, Role: side.Role, Note: side.Note, Cap: side.Cap})
	}

	dir := filepath.Join(scratch, "run")
	judge := judge{check: c.Check, kept: filepath.Join(scratch, "first")}
	if c.Answer != "" {
		judge.kept, judge.first = c.Answer, "the saved answer"
	}
	for round := range c.Rounds {
		for i := range sides {
			side, score := &sides[i], &result.Sides[i]
			if score.Failure != "" {
				continue
			}
			// The side before may have pushed the inputs out.
			if result.InputBytes, err = cache(c.Inputs); err != nil {
				return result, err
			}
			used, err := runSide(dir, c.Inputs, side)
			if ctx.Err() != nil {
				return result, context.Cause(ctx)
			}
			score.Note = side.Note
			if err == nil && round == 0 && side.Role != Floor {
				if info, err := os.Stat(filepath.Join(dir, Output)); err == nil && c.Sizes {
					score.OutputBytes = info.Size()
				}
				score.Wrong = judge.verdict(side.Name, filepath.Join(dir, Output))
			}
			if err != nil {
				score.Failure, score.Excused = summarize(err), side.MayFail
				fmt.Fprintf(r.Log, "%s: %s: %v\n", c.Name, side.Name, err)
				continue
			}
			score.Runs = append(score.Runs, used)
			fmt.Fprintf(r.Log, "%s: %s: %s\n", c.Name, side.Name, used.Wall.Round(time.Millisecond))
		}
	}
	return result, nil
}

// cache reads the inputs into the page cache, and returns the size of the largest.
func cache(inputs map[string]string) (largest int64, err error) {
	for _, path := range inputs {
		n, err := copyFile(io.Discard, path)
		if err != nil {
			return 0, err
		}
		largest = max(largest, n)
	}
	return largest, nil
}

// runSide measures one run, and takes the side's limit away for good if it has to.
func runSide(dir string, inputs map[string]string, side *Side) (Usage, error) {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, TempDir), 0o777)); err != nil {
		return Usage{}, err
	}
	for name, path := range inputs {
		if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
			return Usage{}, err
		}
	}
	syncDisks()
	used, err := measure(dir, side.Argv)
	if err != nil && side.Unlimited != nil && strings.Contains(err.Error(), side.OutOfMemory) {
		side.Argv, side.Unlimited, side.Note = side.Unlimited, nil, "ran out of memory, so has no limit"
		return runSide(dir, inputs, side)
	}
	return used, err
}

// summarize cuts an error down to what fits in a table.
func summarize(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Sprintf("%.120s", line)
}

// A judge keeps the first answer, and checks the others against it.
type judge struct {
	check       Check
	kept, first string
}

// verdict says what is wrong with an answer, if anything is.
func (j *judge) verdict(side, output string) string {
	if j.check == nil {
		return ""
	}
	if j.first == "" {
		if err := os.Rename(output, j.kept); err != nil {
			return "wrote no answer"
		}
		j.first = side
		return ""
	}
	if err := j.check(j.kept, output); err != nil {
		return fmt.Sprintf("disagrees with %s: %v", j.first, err)
	}
	return ""
}
