package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestFileMappings(t *testing.T) {
	const smaps = `1000-2000 r-xp 00000000 fe:00 77   /opt/my tools/job
Anonymous:             0 kB
VmFlags: rd ex mr mw me
2000-3000 r--p 00001000 fe:00 77   /opt/my tools/job
Anonymous:             4 kB
3000-4000 rw-p 00002000 fe:00 77   /opt/my tools/job
Anonymous:             0 kB
4000-5000 r--p 00000000 00:00 0
Anonymous:             0 kB
5000-6000 ---p 00000000 fe:00 78   /lib/libc.so.6
Anonymous:             0 kB
`
	want := []mapping{{0x1000, 0x2000, true}, {0x2000, 0x3000, false}, {0x3000, 0x4000, false}}
	if got := fileMappings(smaps); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestShedImageDropsOnlyWhatTheFileCanGiveBack(t *testing.T) {
	const size = 16 << 20
	file, err := os.Create(filepath.Join(t.TempDir(), "library"))
	if err == nil {
		defer file.Close()
		err = file.Truncate(size)
	}
	if err != nil {
		t.Fatal(err)
	}
	mapFile := func(length, protection int) []byte {
		pages, err := unix.Mmap(int(file.Fd()), 0, length, protection, unix.MAP_PRIVATE|unix.MAP_POPULATE)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = unix.Munmap(pages) })
		return pages
	}
	mapFile(size, unix.PROT_READ)
	// The loader does this to a library's table of addresses.
	relocated := mapFile(1, unix.PROT_READ|unix.PROT_WRITE)
	relocated[0] = 7
	if err := unix.Mprotect(relocated, unix.PROT_READ); err != nil {
		t.Fatal(err)
	}

	before, _ := Resident()
	ShedImage(0)()
	if after, _ := Resident(); before-after < size/2 || relocated[0] != 7 {
		t.Errorf("resident size went from %d to %d, and the written byte is %d", before, after, relocated[0])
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
