package host

import (
	"testing"
	"testing/fstest"
)

func TestMemoryHigh(t *testing.T) {
	const whole = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"
	for name, test := range map[string]struct {
		groups, mounts string
		high           map[string]string // by directory
		want           uint64
	}{
		"its own":            {"0::/a/b\n", whole, map[string]string{"sys/fs/cgroup/a/b": "100\n", "sys/fs/cgroup/a": "200\n"}, 100},
		"an ancestor's":      {"0::/a/b/c\n", whole, map[string]string{"sys/fs/cgroup/a/b/c": "max\n", "sys/fs/cgroup/a": "200\n"}, 200},
		"a neighbour's":      {"0::/a\n", whole, map[string]string{"sys/fs/cgroup/a": "max\n", "sys/fs/cgroup/b": "200\n"}, 0},
		"in a namespace":     {"0::/\n", whole, map[string]string{"sys/fs/cgroup": "300\n"}, 300},
		"outside of it":      {"0::/../a\n", whole, map[string]string{"sys/fs/cgroup": "300\n", "sys/fs/a": "300\n"}, 0},
		"version 1":          {"10::/a\n4:memory:/a\n", whole, map[string]string{"sys/fs/cgroup/a": "300\n"}, 0},
		"a mounted part":     {"1:cpu:/x\n0::/pod/job\n", `30 22 0:26 /pod /my\040groups rw - cgroup2 none rw`, map[string]string{"my groups/job": "400\n"}, 400},
		"another part alone": {"0::/pod2\n", "30 22 0:26 /pod /groups rw - cgroup2 none rw", map[string]string{"groups": "400\n"}, 0},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(test.groups)}, "proc/self/mountinfo": {Data: []byte(test.mounts)}}
		for dir, text := range test.high {
			root[dir+"/memory.high"] = &fstest.MapFile{Data: []byte(text)}
		}
		if got, _ := memoryHigh(root); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
