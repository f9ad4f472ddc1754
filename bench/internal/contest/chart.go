package contest

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// Chart draws, in SVG, a bar for each subject's speed against its baseline.
func (rs Results) Chart() []byte {
	type bar struct {
		label, detail string
		speedup       float64
	}
	var bars []bar
	longest := 1.0
	for _, r := range rs {
		best, _ := r.baseline()
		for _, side := range r.Sides {
			if speedup := r.speedup(side); side.Role == Subject && speedup > 0 {
				detail := fmt.Sprintf("%s %s, %s %s", side.Name, seconds(side.typical().Wall), best.Name, seconds(best.typical().Wall))
				bars = append(bars, bar{r.Name, detail, speedup})
				longest = max(longest, speedup)
			}
		}
	}

	const width, left, plot, top, row = 800, 270, 450, 56, 40
	step := math.Ceil(longest / 8)
	end := math.Ceil(longest/step) * step
	x := func(speedup float64) float64 { return left + plot*speedup/end }
	bottom := top + row*len(bars)

	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" font-family="sans-serif" font-size="13" fill="#1f2328">`, width, bottom+32)
	add(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	add(`<text x="16" y="26" font-size="16" font-weight="bold">Times as fast as the fastest of the others</text>`)
	add(`<text x="16" y="44" font-size="11" fill="#59636e">Median wall time. The dashed line is equal speed.</text>`)
	for tick := 0.0; tick <= end; tick += step {
		add(`<path d="M%.1f %dV%d" stroke="#e1e4e8"/>`, x(tick), top, bottom)
		add(`<text x="%.1f" y="%d" text-anchor="middle" fill="#59636e">%g×</text>`, x(tick), bottom+18, tick)
	}
	for i, b := range bars {
		y := top + row*i
		add(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-10, y+18, html.EscapeString(b.label))
		add(`<text x="%d" y="%d" text-anchor="end" font-size="11" fill="#59636e">%s</text>`, left-10, y+32, html.EscapeString(b.detail))
		add(`<rect x="%d" y="%d" width="%.1f" height="22" fill="#5b9bd5"/>`, left, y+9, x(b.speedup)-left)
		add(`<text x="%d" y="%d" text-anchor="end" font-weight="bold">%.2f×</text>`, width-16, y+25, b.speedup)
	}
	add(`<path d="M%.1f %dV%d" stroke="#1f2328" stroke-dasharray="4 3"/>`, x(1), top, bottom)
	add(`</svg>`)
	return []byte(svg.String())
}
