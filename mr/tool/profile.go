package tool

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/pkg/profile"
)

// A profileKind is one choice of --profile.
type profileKind struct {
	name, file string
	mode       func(*profile.Profile)
	memory     int64 // what gathering and writing it takes from the cap
}

var profileKinds = []profileKind{
	{"cpu", "cpu.pprof", profile.CPUProfile, 4 * mib},
	{"mem", "mem.pprof", sampled(profile.MemProfileHeap), 2 * mib},
	{"allocs", "mem.pprof", sampled(profile.MemProfileAllocs), 2 * mib},
	{"mutex", "mutex.pprof", profile.MutexProfile, 2 * mib},
	{"block", "block.pprof", profile.BlockProfile, 2 * mib},
	{"trace", "trace.out", profile.TraceProfile, 4 * mib},
	{"clock", "clock.pprof", profile.ClockProfile, 2 * mib},
}

// sampled gives a memory profile its rate, without which it records nothing.
func sampled(kind func(*profile.Profile)) func(*profile.Profile) {
	return func(p *profile.Profile) {
		profile.MemProfile(p)
		kind(p)
	}
}

func profileNames() (names []string) {
	for _, kind := range profileKinds {
		names = append(names, kind.name)
	}
	return names
}

// profileNamed returns the zero kind for no name.
func profileNamed(name string) profileKind {
	for _, kind := range profileKinds {
		if kind.name == name {
			return kind
		}
	}
	return profileKind{}
}

// runFile is the profile in dir. Package profile writes it.
func (k profileKind) runFile(dir string) runFile {
	const gzipAsGoWritesIt, trace = "\x1f\x8b\x08\x00\x00\x00\x00\x00", "go 1."
	f := runFile{flag: "--profile", openings: []string{gzipAsGoWritesIt, trace}}
	if k.mode != nil {
		f.path = filepath.Join(dir, k.file)
	}
	return f
}

// start begins a profile in dir, and returns its file and what completes it.
func (k profileKind) start(dir string) (path string, stop func(), err error) {
	if k.mode == nil {
		return "", func() {}, nil
	}
	dir, path = cmp.Or(dir, "."), k.runFile(dir).path
	// The profile package ends the process if it cannot make either of these.
	if err = os.MkdirAll(dir, 0o777); err == nil {
		err = os.WriteFile(path, nil, 0o666)
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot write the profile: %w; choose another --profile-dir", err)
	}
	running := profile.Start(k.mode, profile.ProfilePath(dir), profile.Quiet, profile.NoShutdownHook)
	return path, func() {
		runtime.GC() // a memory profile is as of the last collection
		running.Stop()
	}, nil
}
