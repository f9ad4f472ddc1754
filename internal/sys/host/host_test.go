package host

import (
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestLeastOf(t *testing.T) {
	machine := memlimit.Limit(8 << 30)
	unlimited := func() (uint64, error) { return 0, memlimit.ErrNoLimit }
	for name, test := range map[string]struct {
		system, cgroup memlimit.Provider
		want           int64
	}{
		"a small cgroup":                {machine, memlimit.Limit(256 << 20), 256 << 20},
		"a cgroup larger than the host": {machine, memlimit.Limit(64 << 30), 8 << 30},
		"no cgroup":                     {machine, unlimited, 8 << 30},
		"nothing known":                 {memlimit.Limit(0), unlimited, 0},
	} {
		if got := leastOf(test.system, test.cgroup); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
