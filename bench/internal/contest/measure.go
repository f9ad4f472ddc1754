package contest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Usage is what one run took, with all the processes that it waited for.
type Usage struct {
	Wall, CPU time.Duration
	PeakRSS   int64 // of the largest process
}

// The kernel starts a child's peak resident size from its parent's. So commands
// are started by a launcher: a fresh copy of this program, which is still small.
const launcherVariable = "MRBATCH_BENCH_LAUNCHER"

// LaunchIfAsked must open the main function of a program that uses a [Runner].
// In a launcher, it runs the command in the arguments and exits.
func LaunchIfAsked() {
	if os.Getenv(launcherVariable) == "" {
		return
	}
	os.Unsetenv(launcherVariable)
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if err == nil {
		state := cmd.ProcessState
		err = json.NewEncoder(os.Stdout).Encode(Usage{wall, state.UserTime() + state.SystemTime(), peakRSS(state)})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// measure runs a command in dir. If it fails, the error is all that it printed.
func measure(dir string, argv []string) (Usage, error) {
	self, err := os.Executable()
	if err != nil {
		return Usage{}, err
	}
	var printed bytes.Buffer
	launcher := exec.Command(self, argv...)
	launcher.Dir, launcher.Stderr = dir, &printed
	launcher.Env = append(launcher.Environ(), launcherVariable+"=1", "LC_ALL=C", "TZ=UTC")
	report, err := launcher.Output()
	if err != nil {
		if printed.Len() > 0 {
			err = fmt.Errorf("%s", bytes.TrimSpace(printed.Bytes()))
		}
		return Usage{}, err
	}
	var used Usage
	if err := json.Unmarshal(report, &used); err != nil {
		return used, err
	}
	own, err := os.ReadFile(filepath.Join(dir, OwnTime))
	if errors.Is(err, fs.ErrNotExist) {
		return used, nil
	}
	return used, errors.Join(err, json.Unmarshal(own, &used))
}
