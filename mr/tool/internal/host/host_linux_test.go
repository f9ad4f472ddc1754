package host

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestMappedFileBytes(t *testing.T) {
	const maps = `00400000-00500000 r-xp 00000000 fe:00 77   /opt/my tools/job
00500000-00502000 rw-p 00100000 fe:00 77   /opt/my tools/job
00502000-00900000 rw-p 00000000 00:00 0 
7f0000000000-7f0000200000 ---p 00000000 fe:00 78   /lib/libc.so.6
7ffd00000000-7ffd00021000 rw-p 00000000 00:00 0    [stack]
`
	if got, want := mappedFileBytes(maps), int64(1<<20+8<<10); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestResidentKeepsThePeak(t *testing.T) {
	const size = 32 << 20
	block, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_POPULATE)
	if err != nil {
		t.Fatal(err)
	}
	if err := unix.Munmap(block); err != nil {
		t.Fatal(err)
	}
	if now, peak := Resident(); now <= 0 || peak-now < size/2 {
		t.Errorf("after freeing %d bytes: now %d, peak %d", size, now, peak)
	}
}

func TestSpillsAvoidMemory(t *testing.T) {
	const memory = "/dev/shm"
	if mounts, _ := os.ReadFile("/proc/self/mounts"); !strings.Contains(string(mounts), " /dev/shm tmpfs ") {
		t.Skip("no tmpfs at", memory)
	}
	if !InMemory(memory) {
		t.Fatalf("%s was not seen to be in memory", memory)
	}
	disk := t.TempDir()
	if InMemory(disk) {
		t.Skip("no directory on a disk")
	}
	for _, test := range []struct{ usual, spare, want string }{
		{memory, disk, disk},
		{disk, memory, disk},
		{memory, disk + "/missing", memory},
		{memory, memory + "/.", memory},
	} {
		if got := firstOnDisk(test.usual, test.spare); got != test.want {
			t.Errorf("of %s and %s: got %s, want %s", test.usual, test.spare, got, test.want)
		}
	}
	t.Setenv("TMPDIR", memory)
	if got := TempDir(); got != memory {
		t.Errorf("got %s, not $TMPDIR", got)
	}
}
