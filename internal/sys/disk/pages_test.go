package disk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func stagedFile(ctx context.Context, t testing.TB) (f *File, path string) {
	t.Helper()
	staging, err := Stage(ctx, filepath.Join(t.TempDir(), "out"))
	if err == nil {
		t.Cleanup(staging.Remove)
		f, err = staging.Create("")
	}
	if err != nil {
		t.Fatal(err)
	}
	return f, staging.fresh()
}

func writeAll(f *File, pages [][]byte, helpers int) error {
	for len(pages) > 0 {
		n, err := f.WritePages(pages, helpers)
		if err != nil {
			return err
		}
		pages = pages[n:]
	}
	return nil
}

func TestPagesArriveInOrderWithAnyHelpers(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random, want := rand.New(source), make([]byte, 15*Window+12345)
	_, _ = source.Read(want)
	for _, helpers := range []int{0, 1, 2, 5, 64} {
		var pages [][]byte
		for rest := want; len(rest) > 0; {
			n := min(len(rest), []int{1, 256 << 10, random.IntN(300_000) + 1}[random.IntN(3)])
			pages, rest = append(pages, rest[:n]), rest[n:]
		}
		f, path := stagedFile(t.Context(), t)
		// The first half takes this way on any file system.
		half := len(pages) / 2
		first := f.fill(pages[:half], 0, int64(len(bytes.Join(pages[:half], nil))), 0)
		between := writeAll(f, pages[half:len(pages)-1], helpers)
		_, last := f.Write(pages[len(pages)-1])
		got, read := os.ReadFile(path)
		if err := errors.Join(first, between, last, read); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%d helpers wrote %d bytes for %d, or others: %v", helpers, len(got), len(want), err)
		}
	}
}

func TestPagesPassTheHook(t *testing.T) {
	broken, writes := errors.New("broken"), 0
	f, _ := stagedFile(WithHook(t.Context(), func(op Op, _ string, _ []byte) error {
		if op == OpWrite {
			if writes++; writes == 3 {
				return broken
			}
		}
		return nil
	}), t)
	page := make([]byte, Window)
	if err := f.fill([][]byte{page, page, page, page}, 0, 4*Window, 1); !errors.Is(err, broken) {
		t.Errorf("error %v", err)
	}
}

func BenchmarkWritePages(b *testing.B) {
	const pageSize, count = 256 << 10, 1024
	data := bytes.Repeat([]byte{1}, pageSize*count)
	var pages [][]byte
	for i := range count {
		pages = append(pages, data[i*pageSize:][:pageSize])
	}
	for _, helpers := range []int{0, 1, 3, 15} {
		b.Run(fmt.Sprintf("helpers=%d", helpers), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				f, path := stagedFile(b.Context(), b)
				err := writeAll(f, pages, helpers)
				b.StopTimer()
				if err := errors.Join(err, f.Close(), os.Remove(path)); err != nil {
					b.Fatal(err)
				}
				b.StartTimer()
			}
		})
	}
}
