package contest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A Check says how two outputs differ. Each is a file or a directory of part files.
type Check func(want, got string) error

// SameBytes is the check for answers whose order matters.
func SameBytes(want, got string) error {
	return same(want, got, "other bytes", func(path string) (uint64, error) {
		hash := xxhash.New()
		err := copyOutput(hash, path)
		return hash.Sum64(), err
	})
}

// SameLines is the check for answers in any order.
func SameLines(want, got string) error {
	return same(want, got, "other lines", func(path string) (sum uint64, err error) {
		err = eachLine(path, func(line []byte) error {
			sum += xxhash.Sum64(line)
			return nil
		})
		return sum, err
	})
}

func same(want, got, otherwise string, digest func(path string) (uint64, error)) error {
	a, errA := digest(want)
	b, errB := digest(got)
	if err := errors.Join(errA, errB); err != nil || a == b {
		return err
	}
	return errors.New(otherwise)
}

// SameAverages is the check for lines of a key, a tab and a number, in any
// order, where one side rounds to six places and the other does not.
func SameAverages(want, got string) error {
	return sameNumbers(want, got, func(float64) float64 { return 0.5e-6 + 1e-12 })
}

// SameFloats is SameAverages for numbers of any size, which each side adds up in another order.
func SameFloats(want, got string) error {
	return sameNumbers(want, got, func(x float64) float64 { return 1e-9 * math.Abs(x) })
}

func sameNumbers(want, got string, tolerance func(float64) float64) error {
	a, errA := readAverages(want)
	b, errB := readAverages(got)
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	if len(a) != len(b) {
		return fmt.Errorf("%d keys, not %d", len(b), len(a))
	}
	for key, x := range a {
		if y, ok := b[key]; !ok || !(math.Abs(x-y) <= tolerance(x)) {
			return fmt.Errorf("%q does not have %v", key, x)
		}
	}
	return nil
}

func readAverages(path string) (map[string]float64, error) {
	averages := map[string]float64{}
	err := eachLine(path, func(line []byte) (err error) {
		key, number, _ := bytes.Cut(line, []byte("\t"))
		if _, seen := averages[string(key)]; seen {
			return fmt.Errorf("%q comes twice", key)
		}
		averages[string(key)], err = strconv.ParseFloat(string(number), 64)
		return err
	})
	return averages, err
}

// SameRankings is the check for lines of a key, an item and a score, in any order,
// that list each key's best items. Sums may differ in their last digits, and so
// may the choice among the items that tie for a key's last place.
func SameRankings(want, got string) error {
	a, errA := readRankings(want)
	b, errB := readRankings(got)
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	if len(a) != len(b) {
		return fmt.Errorf("%d keys, not %d", len(b), len(a))
	}
	for key := range a {
		if len(a[key]) != len(b[key]) || !ranksWithin(a[key], b[key]) || !ranksWithin(b[key], a[key]) {
			return fmt.Errorf("%q has %v, not %v", key, b[key], a[key])
		}
	}
	return nil
}

// ranksWithin reports whether each item of a has its score in b, or ties with b's last.
func ranksWithin(a, b map[string]float64) bool {
	last := slices.Min(slices.Collect(maps.Values(b)))
	for item, x := range a {
		y, ok := b[item]
		if !ok {
			y = last
		}
		if !(math.Abs(x-y) <= 1e-9*math.Abs(x)) {
			return false
		}
	}
	return true
}

func readRankings(path string) (map[string]map[string]float64, error) {
	rankings := map[string]map[string]float64{}
	err := eachLine(path, func(line []byte) (err error) {
		key, rest, _ := strings.Cut(string(line), "\t")
		item, score, _ := strings.Cut(rest, "\t")
		if _, seen := rankings[key][item]; seen {
			return fmt.Errorf("%q has %q twice", key, item)
		}
		if rankings[key] == nil {
			rankings[key] = map[string]float64{}
		}
		rankings[key][item], err = strconv.ParseFloat(score, 64)
		return err
	})
	return rankings, err
}

func eachLine(path string, use func(line []byte) error) error {
	r, w := io.Pipe()
	defer r.Close()
	go func() { w.CloseWithError(copyOutput(w, path)) }()
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<20), 1<<30)
	for lines.Scan() {
		if err := use(lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}

// copyOutput copies a file, or a directory's part files in order.
func copyOutput(w io.Writer, path string) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		_, err = copyFile(w, path)
		return err
	}
	for _, entry := range entries {
		if part, _ := filepath.Match("part-*", entry.Name()); part {
			if _, err := copyFile(w, filepath.Join(path, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

func copyFile(w io.Writer, path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(w, file)
}
