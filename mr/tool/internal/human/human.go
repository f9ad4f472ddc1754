// Package human spells quantities for people, the same way in the progress
// line, the summary and the report.
package human

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// Bytes gives a size to three figures, in powers of 1024 as the flags take it.
func Bytes(n int64) string {
	if n < 1024 {
		return fmt.Sprintf("%d B", n)
	}
	return humanize.IBytesN(uint64(n), 3)
}

// Number gives n with its thousands marked.
func Number(n int64) string { return humanize.Comma(n) }

// Count gives a number with a noun whose plural ends in s: "1 spill", "1,200 spills".
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Duration gives a time to about three figures.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	default:
		return d.Round(time.Second).String()
	}
}
