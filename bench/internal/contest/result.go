package contest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// A Goal is what the subjects of a contest should reach.
type Goal struct {
	Faster float64       `json:",omitempty"` // at least this many times as fast as the baseline
	Ahead  float64       `json:",omitempty"` // and this many times as fast as every peer, those without a limit too
	Slower float64       `json:",omitempty"` // at most this many times the baseline's time
	CPU    bool          // the ratios are of CPU time
	Within time.Duration `json:",omitempty"`
}

// A Result is how a contest went.
type Result struct {
	Name       string
	InputBytes int64 // of the largest input
	Goal       Goal
	Sides      []Score
	// Conditions name the machine and the programs' versions.
	Conditions []string
}

// A Score is how one side did.
type Score struct {
	Name        string
	Role        Role
	Runs        []Usage
	OutputBytes int64  `json:",omitempty"`
	Cap         int64  `json:",omitempty"`
	Note        string `json:",omitempty"`
	Wrong       string `json:",omitempty"` // how its answer differs
	Failure     string `json:",omitempty"`
	Excused     bool   `json:",omitempty"` // the failure is no fault
}

// typical returns the median times and the highest peak.
func (s Score) typical() Usage {
	var walls, cpus []time.Duration
	var peak int64
	for _, run := range s.Runs {
		walls, cpus, peak = append(walls, run.Wall), append(cpus, run.CPU), max(peak, run.PeakRSS)
	}
	return Usage{median(walls), median(cpus), peak}
}

func median(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}

// counts reports whether the side's time is that of doing the task.
func (s Score) counts() bool { return s.Failure == "" && s.Wrong == "" && s.Role != Floor }

// faults lists what the side did that it must not. A missed goal is not among them.
func (s Score) faults() []string {
	var faults []string
	if s.Failure != "" && !s.Excused {
		faults = append(faults, "failed: "+s.Failure)
	}
	if s.Wrong != "" {
		faults = append(faults, s.Wrong)
	}
	if peak := s.typical().PeakRSS; s.Cap > 0 && peak > s.Cap {
		faults = append(faults, fmt.Sprintf("over its cap by %d KiB", (peak-s.Cap+1023)>>10))
	} else if s.Cap > 0 && peak == 0 && len(s.Runs) > 0 {
		faults = append(faults, "its peak is not known")
	}
	return faults
}

// Err lists the failures, wrong answers and broken caps.
func (r Result) Err() error {
	var errs []error
	for _, side := range r.Sides {
		for _, fault := range side.faults() {
			errs = append(errs, fmt.Errorf("%s: %s: %s", r.Name, side.Name, fault))
		}
	}
	return errors.Join(errs...)
}

func (r Result) baseline() (best Score, ok bool) { return r.fastest(Baseline) }

// fastest returns the fastest side that has one of these roles.
func (r Result) fastest(roles ...Role) (best Score, ok bool) {
	for _, side := range r.Sides {
		if slices.Contains(roles, side.Role) && side.counts() && (!ok || side.typical().Wall < best.typical().Wall) {
			best, ok = side, true
		}
	}
	return best, ok
}

// speedup is how many times as fast as the baseline a side is, or 0 if that is not known.
func (r Result) speedup(side Score) float64 {
	best, ok := r.baseline()
	if !ok || !side.counts() {
		return 0
	}
	return r.over(side, best)
}

func (r Result) over(side, other Score) float64 {
	if r.Goal.CPU {
		return float64(other.typical().CPU) / float64(side.typical().CPU)
	}
	return float64(other.typical().Wall) / float64(side.typical().Wall)
}

// Results can be saved, and added to by later runs.
type Results []Result

// Load reads saved results. A missing file holds none.
func Load(path string) (Results, error) {
	saved, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var results Results
	if err := json.Unmarshal(saved, &results); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return results, nil
}

// Save writes what [Load] reads.
func (rs Results) Save(path string) error {
	text, err := json.MarshalIndent(rs, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}

// With adds a result, in place of any earlier one of its name.
func (rs Results) With(r Result) Results {
	if i := slices.IndexFunc(rs, func(old Result) bool { return old.Name == r.Name }); i >= 0 {
		return slices.Replace(rs, i, i+1, r)
	}
	return append(rs, r)
}
