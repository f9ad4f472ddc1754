package terminal

import (
	"strings"
	"testing"
	"time"
)

// fakeScreen returns a screen with progress shown, and a function that lets time pass.
func fakeScreen(width int) (*Screen, *strings.Builder, func(time.Duration)) {
	var out strings.Builder
	now := time.Unix(1, 0)
	s := &Screen{out: &out, width: func() int { return width }, now: func() time.Time { return now }}
	s.ShowProgress()
	return s, &out, func(d time.Duration) { now = now.Add(d) }
}

func lineAt(width int, step Step) string {
	s, out, wait := fakeScreen(width)
	s.Progress(Step{Phase: step.Phase})
	wait(2 * time.Second)
	s.Progress(step)
	return strings.TrimSuffix(strings.TrimPrefix(out.String(), "\r"), "\x1b[J\r")
}

func TestLineFitsTheWindow(t *testing.T) {
	step := Step{Phase: "map", Done: 256 << 20, Total: 1 << 30, Note: "3 spills"}
	for width, want := range map[int]string{
		104: "map  [=====               ]  25%  256 MiB of 1.00 GiB  128 MiB/s  7s left  3 spills",
		80:  "map   25%  256 MiB of 1.00 GiB  128 MiB/s  7s left  3 spills",
		40:  "map   25%  256 MiB of 1.00 GiB  7s left",
		20:  "map   25%  7s left",
	} {
		if got := lineAt(width, step); got != want {
			t.Errorf("in %d columns:\n got %q\nwant %q", width, got, want)
		}
	}
	step.Phase = "copy " + strings.Repeat("数\n", 20)
	for width := 1; width < 200; width++ {
		if line := lineAt(width, step); len(line) >= width || line != ascii(line) {
			t.Errorf("in %d columns: %q", width, line)
		}
	}
}

func TestLineWithoutATotal(t *testing.T) {
	step := Step{Phase: "map", Done: 256 << 20}
	for width, want := range map[int]string{120: "map  256 MiB  128 MiB/s", 15: "map  256 MiB"} {
		if got := lineAt(width, step); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestProgressGivesWay(t *testing.T) {
	s, out, wait := fakeScreen(80)
	s.Progress(Step{Phase: "early"})
	s.Println("one")
	wait(time.Second)
	s.Progress(Step{Phase: "map"})
	s.Progress(Step{Phase: "hasty"})
	s.Println("two\x1b\n\xff")
	wait(time.Second)
	s.Progress(Step{Phase: "reduce"})
	s.HideProgress()
	wait(time.Second)
	s.Progress(Step{Phase: "late"})
	s.HideProgress()
	want := "one\n" + "\rmap\x1b[J\r" + eraseLine + `two\x1b\n\xff` + "\n" + "\rreduce\x1b[J\r" + eraseLine
	if out.String() != want {
		t.Errorf("\n got %q\nwant %q", out, want)
	}
}
