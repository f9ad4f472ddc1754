package recommend

import (
	"iter"
	"sync"
	"unsafe"

	"github.com/mrbatch/mrbatch/mr"
)

const (
	windowSize       = 1 << maxWindowBits
	accumulatorBytes = int64(unsafe.Sizeof(accumulator{}))
)

// An accumulator adds up the terms of one window of a row. It lists the places that
// they touch, so a sparse row costs no pass over the window.
type accumulator struct {
	sums, weights [windowSize]float64
	seen          [windowSize]uint8
	touched       [windowSize + 1]uint16
	count         int // of touched
	vector        unpacked
}

// accumulators holds empty ones, which are too large to make for each task.
var accumulators = sync.Pool{New: func() any { return new(accumulator) }}

func (a *accumulator) add(t term, weighted bool) {
	a.vector.read(t.vector, weighted)
	offsets, count := a.vector.offsets, a.count
	for i, value := range a.vector.values[:a.vector.count] {
		at := offsetAt(offsets, i)
		a.sums[at] += product(t.factor, value)
		// A branch on seen would often be mispredicted.
		a.touched[count] = at
		count += int(1 - a.seen[at])
		a.seen[at] = 1
	}
	a.count = count
	if weighted {
		for i, weight := range a.vector.weights[:a.vector.count] {
			a.weights[offsetAt(offsets, i)] = weight
		}
	}
}

// drain passes on the sums of the window that starts at first, and empties the accumulator.
func (a *accumulator) drain(first itemID, use func(entry)) {
	for _, at := range a.touched[:a.count] {
		use(entry{item: first + itemID(at), value: a.sums[at], weight: a.weights[at]})
		a.sums[at], a.seen[at] = 0, 0
	}
	a.count = 0
}

// sum adds up a row's terms, and passes on its entries window by window. If rowWeight
// is not nil, the entries have weights, and it is set before the first of them.
func (a *accumulator) sum(terms iter.Seq[term], windowBits int, rowWeight *float64, use func(entry)) {
	var window uint64
	for t := range terms {
		if next := windowOf(t.vector); next != window {
			a.drain(window<<windowBits, use)
			window = next
		}
		if rowWeight != nil {
			*rowWeight = t.weight
		}
		a.add(t, rowWeight != nil)
	}
	a.drain(window<<windowBits, use)
}

// A selection keeps the entries of a row with the highest values, and passes them
// on at its end. Without a limit it passes each on at once.
type selection struct {
	best mr.Top[scored]
	keep func(scored)
}

type scored struct {
	item  itemID
	score float64
}

func newSelection(limit int, keep func(scored)) *selection {
	return &selection{keep: keep, best: mr.Top[scored]{N: limit, Compare: func(a, b scored) int {
		if a.score > b.score || a.score == b.score && a.item < b.item {
			return -1
		}
		return 1 // a row has no item twice
	}}}
}

func (s *selection) add(item itemID, score float64) {
	if s.best.N == 0 {
		s.keep(scored{item, score})
	} else {
		s.best.Add(scored{item, score})
	}
}

func (s *selection) endRow() {
	for best := range s.best.All() {
		s.keep(best)
	}
	s.best.Reset()
}
