package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool/internal/human"
)

// The charts are inline SVG of one width and margin, so that their time axes line up.
const (
	chartWidth = 1000.0
	plotLeft   = 80.0
	plotWidth  = chartWidth - plotLeft - 25
	plotTop    = 10.0
	plotHeight = 110.0
	axisHeight = 24.0
	laneHeight = 26.0
)

func (p page) beginChart(label string, height float64) {
	p.printf(`<svg viewBox="0 0 %.0f %.0f" role="img" aria-label="%s">`, chartWidth, height+axisHeight, label)
}

func (p page) labelLeft(y float64, text string) {
	p.printf(`<text x="%.1f" y="%.1f" text-anchor="end">%s</text>`, plotLeft-8, y+4, text)
}

// level draws a labelled horizontal line.
func (p page) level(class string, y float64, text string) {
	p.printf(`<path class="%s" d="M%.1f %.1fh%.1f"/>`, class, plotLeft, y, plotWidth)
	p.labelLeft(y, text)
}

func (r *Run) xOf(at time.Duration) float64 {
	return plotLeft + plotWidth*min(1, float64(at)/float64(max(r.Wall, 1)))
}

func yOf(value, top int64) float64 {
	return plotTop + plotHeight*(1-float64(value)/float64(max(top, 1)))
}

func (r *Run) drawTimeAxis(p page, bottom float64) {
	// The step is 1, 2 or 5 times a power of ten, for at most ten marks.
	step := time.Duration(math.Pow10(int(math.Log10(float64(max(r.Wall/10, 1))))))
	for _, times := range []time.Duration{1, 2, 5, 10} {
		if r.Wall <= 10*times*step {
			step *= times
			break
		}
	}
	for at := time.Duration(0); at <= r.Wall; at += step {
		x := r.xOf(at)
		p.printf(`<path class="grid" d="M%.1f 0V%.1f"/><text x="%.1f" y="%.1f" text-anchor="middle">%s</text>`, x, bottom+3, x, bottom+17, at)
	}
}

func (r *Run) drawTimeline(p page) {
	if len(r.Timeline) == 0 {
		return
	}
	p.printf(`<h2>Timeline <span>map and reduce include the sorts and spills drawn over them</span></h2><p class="legend">`)
	for _, phase := range r.phases() {
		p.printf(`<span><i class="%s"></i>%s %s</span>`, phase.name, phase.name, phase.value)
	}
	p.printf(`</p>`)

	// What happens inside a task is drawn later and thinner than the task.
	inset := func(span mr.Span) float64 {
		if span.Phase == mr.PhaseSort || span.Phase == mr.PhaseSpill || span.Phase == mr.PhaseMerge {
			return 5
		}
		return 0
	}
	spans := slices.SortedStableFunc(slices.Values(r.Timeline), func(a, b mr.Span) int { return cmp.Compare(inset(a), inset(b)) })
	workers := 1 + slices.MaxFunc(spans, func(a, b mr.Span) int { return a.Worker - b.Worker }).Worker
	p.beginChart("each worker's phases over time", float64(workers)*laneHeight)
	r.drawTimeAxis(p, float64(workers)*laneHeight)
	for worker := range workers {
		p.labelLeft((float64(worker)+0.5)*laneHeight, fmt.Sprintf("worker %d", worker+1))
	}
	for _, span := range spans {
		// A span that stands for many is as pale as they were sparse.
		x, opacity := r.xOf(span.Start), float64(busy(span)+1)/float64(span.End-span.Start+1)
		p.printf(`<rect class="%s" x="%.2f" y="%.1f" width="%.2f" height="%.1f" opacity="%.2f"><title>%s, stage %d: %s</title></rect>`,
			span.Phase, x, float64(span.Worker)*laneHeight+2+inset(span), max(r.xOf(span.End)-x, 0.2), laneHeight-4-2*inset(span),
			opacity, span.Phase, span.Stage+1, human.Duration(busy(span)))
	}
	p.printf(`</svg>`)
}

func (r *Run) drawHistory(p page) {
	if len(r.History.samples) < 2 || r.Wall == 0 {
		return
	}
	top := max(r.MemoryCap, r.PeakMemory)
	p.printf(`<h2>Memory <span>resident size of the process, and its cap (dashed)</span></h2>`)
	r.drawArea(p, "map", "resident memory over time", top, func(s Sample) int64 { return s.Resident })
	p.level("cap", yOf(r.MemoryCap, top), human.Bytes(r.MemoryCap))
	p.printf(`</svg>`)

	if r.SpilledBytes > 0 {
		p.printf(`<h2>Spills <span>bytes written to %s so far</span></h2>`, r.Config.TempDir)
		r.drawArea(p, "spill", "spilled bytes over time", r.SpilledBytes, func(s Sample) int64 { return s.Spilled })
		p.level("grid", plotTop, human.Bytes(r.SpilledBytes))
		p.printf(`</svg>`)
	}
}

// drawArea begins a chart of one figure over time.
func (r *Run) drawArea(p page, class, label string, top int64, figure func(Sample) int64) {
	const bottom = plotTop + plotHeight
	p.beginChart(label, bottom)
	r.drawTimeAxis(p, bottom)
	p.level("grid", bottom, "0")
	var points strings.Builder
	for _, s := range r.History.samples {
		fmt.Fprintf(&points, " %.1f,%.1f", r.xOf(s.At), yOf(figure(s), top))
	}
	p.printf(`<polygon class="%s" points="%.1f,%.1f%s %.1f,%.1f"/>`, class, plotLeft, bottom, points.String(), plotLeft+plotWidth, bottom)
}

func (r *Run) drawParts(p page) {
	const mostBars = 200
	parts := len(r.PartBytes)
	if parts < 2 || r.OutputBytes == 0 {
		return
	}
	largest, mean := slices.Max(r.PartBytes), float64(r.OutputBytes)/float64(parts)
	p.printf(`<h2>Parts <span>from %s to %s; the largest, part %d, is %.2f times the mean (dashed)</span></h2>`,
		human.Bytes(slices.Min(r.PartBytes)), human.Bytes(largest), slices.Index(r.PartBytes, largest), float64(largest)/mean)
	p.beginChart("the size of each part", plotTop+plotHeight)
	p.level("grid", plotTop, human.Bytes(largest))
	p.level("grid", plotTop+plotHeight, "0")

	// Of very many parts, each bar shows the largest among some neighbours.
	perBar := (parts + mostBars - 1) / mostBars
	bars := (parts + perBar - 1) / perBar
	width := plotWidth / float64(bars)
	for bar := range bars {
		group := r.PartBytes[bar*perBar : min((bar+1)*perBar, parts)]
		size, x := slices.Max(group), plotLeft+float64(bar)*width
		p.printf(`<rect class="reduce" x="%.1f" y="%.1f" width="%.1f" height="%.1f"><title>part %d: %s</title></rect>`,
			x+width/10, yOf(size, largest), width*0.8, plotTop+plotHeight-yOf(size, largest), bar*perBar+slices.Index(group, size), human.Bytes(size))
		if bar%((bars+15)/16) == 0 {
			p.printf(`<text x="%.1f" y="%.1f" text-anchor="middle">%d</text>`, x+width/2, plotTop+plotHeight+17, bar*perBar)
		}
	}
	p.level("cap", yOf(int64(mean), largest), "")
	p.printf(`</svg>`)
}
