package disk

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

// catchUp waits until the follower has nothing left to do.
func catchUp(f *File) {
	for range 2 { // it may have been on its way out during the last write
		f.behind.wrote(f.os, 0)
		f.behind.running.Lock()
		f.behind.running.Unlock() //nolint:staticcheck // only waits
	}
}

func TestWritesLeaveThePageCache(t *testing.T) {
	want := make([]byte, 5*cacheStep+12345)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	for _, helpers := range []int{0, 2} {
		f, path := stagedFile(t.Context(), t)
		f.UncacheWrites()
		if err := writeAll(f, slices.Collect(slices.Chunk(want, 250_001)), helpers); err != nil {
			t.Fatal(err)
		}
		catchUp(f)
		var cached unix.Cachestat_t
		known := unix.Cachestat(uint(f.os.Fd()), &unix.CachestatRange{Len: 3 * cacheStep}, &cached, 0) == nil
		if left := int(cached.Cache) * os.Getpagesize(); known && isOn(f.os, unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC) && left > cacheStep/2 {
			t.Errorf("%d helpers: %d bytes are still cached", helpers, left)
		}
		if f.behind.next != 3*cacheStep {
			t.Errorf("%d helpers: followed up to %d", helpers, f.behind.next)
		}
		closed := errors.Join(f.Sync(), f.Close())
		if got, err := os.ReadFile(path); closed != nil || err != nil || !bytes.Equal(got, want) {
			t.Errorf("%d helpers wrote %d bytes for %d, or others: %v, %v", helpers, len(got), len(want), closed, err)
		}
	}
}

// A pipe stands in for a failing disk: it takes writes, but cannot be settled.
func TestTheFollowersErrorIsReported(t *testing.T) {
	for name, end := range map[string]func(*File) error{"sync": (*File).Sync, "close": (*File).Close} {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		f := &File{os: w, hook: hookOf(t.Context())}
		f.UncacheWrites()
		f.behind.written.Store(3 * cacheStep)
		catchUp(f)
		if err := end(f); !errors.Is(err, unix.ESPIPE) {
			t.Errorf("%s: error %v", name, err)
		}
		r.Close()
		w.Close()
	}
}
