package terminal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/mr/tool/internal/human"
)

const (
	firstDrawAfter = 300 * time.Millisecond // a short run shows no flicker
	redrawEvery    = 90 * time.Millisecond
	rateAfter      = 250 * time.Millisecond // less of a phase gives wild estimates
	narrowestBar   = 10
	widestBar      = 30
)

// A Step says how far a phase has come.
type Step struct {
	Phase       string
	Done, Total int64  // bytes; Total is not positive if unknown
	Note        string // shown if there is room
}

// A meter turns steps into a line with a rate and the time left.
type meter struct {
	step      Step
	at        time.Time // of step
	first     Step      // of this phase
	firstAt   time.Time
	nextDrawn time.Time
}

func newMeter(now time.Time) *meter { return &meter{nextDrawn: now.Add(firstDrawAfter)} }

// advance takes the newest step, and reports whether it is time to draw.
func (m *meter) advance(step Step, now time.Time) bool {
	if m.firstAt.IsZero() || step.Phase != m.step.Phase || step.Done < m.step.Done {
		m.first, m.firstAt = step, now
	}
	m.step, m.at = step, now
	if now.Before(m.nextDrawn) {
		return false
	}
	m.nextDrawn = now.Add(redrawEvery)
	return true
}

// line returns at most width columns. As the room shrinks it gives up the bar,
// then the note, the rate and the bytes.
func (m *meter) line(width int) string {
	step := m.step
	var percent, amount, rate, left string
	if step.Done > 0 || step.Total > 0 {
		amount = human.Bytes(step.Done)
	}
	share := 0.0
	if step.Total > 0 {
		share = min(1, float64(step.Done)/float64(step.Total))
		percent = fmt.Sprintf("%3d%%", int(share*100))
		amount += " of " + human.Bytes(step.Total)
	}
	if elapsed := m.at.Sub(m.firstAt); elapsed >= rateAfter && step.Done > m.first.Done {
		perSecond := float64(step.Done-m.first.Done) / elapsed.Seconds()
		rate = human.Bytes(int64(perSecond)) + "/s"
		if step.Total > step.Done {
			seconds := min(float64(step.Total-step.Done)/perSecond+1, 1e6)
			left = (time.Duration(seconds) * time.Second).String() + " left"
		}
	}
	label, note := ascii(step.Phase), ascii(step.Note)
	join := func(parts ...string) string {
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  ")
	}

	// The bar's size follows the window and not the figures, so that it keeps still.
	if size := min(widestBar, width-len(label)-80); size >= narrowestBar && step.Total > 0 {
		filled := int(share * float64(size))
		percent = "[" + strings.Repeat("=", filled) + strings.Repeat(" ", size-filled) + "] " + percent
	}
	var line string
	for _, line = range []string{
		join(label, percent, amount, rate, left, note),
		join(label, percent, amount, rate, left),
		join(label, percent, amount, left),
		join(label, percent, left),
		join(label, percent),
	} {
		if len(line) <= width {
			break
		}
	}
	return line[max(0, len(line)-max(0, width)):]
}

// ascii makes each character take one byte and one column.
func ascii(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, text)
}
