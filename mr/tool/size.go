package tool

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	kib = 1 << 10
	mib = 1 << 20
)

// ParseSize reads a size as the shared flags do. It needs a unit, in either
// case: B; K, M, G, T or KiB, MiB, GiB, TiB for powers of 1024; KB, MB, GB, TB
// for powers of 1000. The number may have a fraction, after a point.
func ParseSize(text string) (int64, error) {
	number, unit := cutNumber(text)
	if _, err := strconv.ParseFloat(number, 64); err != nil {
		return 0, errors.New("a size is a number and a unit, such as 256MiB")
	}
	// humanize takes a bare number, drops commas and reads M as a million, so it
	// sees only what has been checked here, with the unit spelled out.
	switch unit = strings.ToLower(unit); unit {
	case "":
		return 0, fmt.Errorf("a size needs a unit, such as %sMiB", number)
	case "k", "m", "g", "t":
		unit += "ib"
	case "b", "kib", "mib", "gib", "tib", "kb", "mb", "gb", "tb":
	default:
		return 0, errors.New("a size is a number such as 2 or 1.5, then B, K, M, G, T, KiB to TiB, or KB to TB")
	}
	size, err := humanize.ParseBytes(number + unit)
	if err != nil || size > math.MaxInt64 {
		return 0, errors.New("the size is too large")
	}
	return int64(size), nil
}

// cutNumber cuts text after its leading digits and points.
func cutNumber(text string) (number, rest string) {
	text = strings.TrimSpace(text)
	rest = strings.TrimLeft(text, "0123456789.")
	return text[:len(text)-len(rest)], strings.TrimSpace(rest)
}

// flagSize spells a size as a flag takes it, rounded up to whole units.
func flagSize(size int64) string {
	switch {
	case size < kib:
		return fmt.Sprintf("%dB", size)
	case size < mib:
		return fmt.Sprintf("%dKiB", (size+kib-1)/kib)
	default:
		return fmt.Sprintf("%dMiB", (size+mib-1)/mib)
	}
}
