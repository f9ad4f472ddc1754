package report

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/mr"
)

// fullRun has something in every part of the page, and text wherever a user's can stand.
func fullRun(text string) *Run {
	r := &Run{
		Name: text, Args: []string{text}, Err: errors.New(text), Warnings: []string{text},
		Config:    mr.Config{TempDir: text, Settings: map[string]string{text: text}},
		MemoryCap: 64 << 20, PeakMemory: 48 << 20, CPUs: 2,
		Stats: mr.Stats{
			Wall: 10 * time.Second, InputBytes: 1 << 30, InputRecords: 1200, BadRecords: 1, Splits: 256,
			Spills: 3, SpilledBytes: 256 << 20, SpilledRawBytes: 1 << 30,
			OutputBytes: 4096, OutputRecords: 1, PartBytes: []int64{1024, 3072},
			Counters:   map[string]int64{text: 1},
			BadSamples: []mr.BadRecord{{File: text, Line: 1, Reason: text, Text: text}},
			Timeline:   []mr.Span{span(0, mr.PhaseMap, 0, 6), span(1, mr.Phase(text), 0, 6)},
			Plan:       mr.Plan{Workers: 2},
		},
	}
	r.History.Add(Sample{})
	r.History.Add(Sample{At: r.Wall, Resident: r.PeakMemory, Spilled: r.SpilledBytes})
	return r
}

func span(worker int, phase mr.Phase, start, end time.Duration) mr.Span {
	return mr.Span{Worker: worker, Phase: phase, Start: start * time.Second, End: end * time.Second}
}

func pageOf(t *testing.T, r *Run) string {
	var page strings.Builder
	if err := r.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	if broken := regexp.MustCompile(`%!|NaN|Inf`).FindString(page.String()); broken != "" {
		t.Errorf("the page holds %q:\n%s", broken, &page)
	}
	return page.String()
}

func TestUsersTextStaysText(t *testing.T) {
	markup := regexp.MustCompile(`[<>"]`)
	plain := pageOf(t, fullRun("plain"))
	marked := pageOf(t, fullRun(`"'></title><script src=x>%s&amp;`))
	if !slices.Equal(markup.FindAllString(plain, -1), markup.FindAllString(marked, -1)) {
		t.Errorf("the text changed the markup:\n%s", marked)
	}
	if want := "&lt;script src=x&gt;%s&amp;amp;"; strings.Count(marked, want) != strings.Count(plain, "plain") {
		t.Errorf("the text is not shown as %s everywhere:\n%s", want, marked)
	}
}

func TestPageStandsAlone(t *testing.T) {
	page := pageOf(t, fullRun("job"))
	for _, part := range []string{"Timeline", "worker 2", "Memory", "Spills", "1.50 times the mean", "Bad records", "Settings", "Counters"} {
		if !strings.Contains(page, part) {
			t.Errorf("the page lacks %q", part)
		}
	}
	if request := regexp.MustCompile(`src=|href=|url\(|@import|<script`).FindString(page); request != "" {
		t.Errorf("the page holds %q", request)
	}
	pageOf(t, &Run{Err: errors.New("it never began")})
}

func TestSummary(t *testing.T) {
	r := fullRun("job")
	r.Err = nil
	want := `job: done in 10.0 s, 102 MiB/s
  input    1.00 GiB, 1,200 records (1 bad)
  output   4.00 KiB, 1 record in 2 parts
  spilled  256 MiB in 3 spills, 25% of 1.00 GiB
  memory   48.0 MiB at peak, of 64.0 MiB`
	if got := strings.Join(r.Summary(), "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAdvice(t *testing.T) {
	merging := func(r *Run) {
		r.Timeline = append(r.Timeline, span(0, mr.PhaseMerge, 6, 9), span(1, mr.PhaseMerge, 6, 8))
	}
	for _, test := range []struct {
		want   string
		change func(*Run)
	}{
		{"extra merge passes took 3.0 s; raise -S", merging},
		{"--merge-factor", func(r *Run) { merging(r); r.Config.MergeFactor = 2 }},
		{"--sort-buffer", func(r *Run) { merging(r); r.Config.SortBuffer = 64 << 10 }},
		{"only 2 of 8 workers", func(r *Run) { merging(r); r.CPUs = 8 }},
		{"--split-size", func(r *Run) { r.Config.SplitSize, r.Splits = 100, 1e7 }},
		{"--sync", func(r *Run) { r.Config.Sync, r.Timeline = true, []mr.Span{span(0, mr.PhaseCommit, 5, 10)} }},
		{"", func(r *Run) { merging(r); r.Wall = time.Minute }},
		{"", func(r *Run) { r.CPUs, r.Config.Workers = 8, 2 }},
		{"", func(r *Run) { merging(r); r.Timeline[2].Gaps, r.Timeline[3].Gaps = 3*time.Second, 2*time.Second }},
		{"", func(r *Run) { r.CPUs, r.Splits = 8, 1 }},
	} {
		r := fullRun("job")
		r.Err = nil
		test.change(r)
		if got := r.advice(); !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestHistoryStaysSmallAndKeepsThePeak(t *testing.T) {
	const ticks, peakAt = 100_000, 77_777
	var h History
	for tick := range ticks {
		s := Sample{At: time.Duration(tick) * time.Second, Resident: 1}
		if tick == peakAt {
			s.Resident = 9
		}
		h.Add(s)
	}
	if n := len(h.samples); n > maxSamples || n < maxSamples/2 || !slices.ContainsFunc(h.samples, func(s Sample) bool { return s.Resident == 9 }) {
		t.Errorf("%d samples, perhaps without the peak", n)
	}
	for i := 1; i < len(h.samples); i++ {
		if gap := h.samples[i].At - h.samples[i-1].At; gap <= 0 || gap > ticks*time.Second/100 {
			t.Fatalf("a gap of %v at sample %d", gap, i)
		}
	}
}
