package mr

import (
	"cmp"
	"iter"
	"slices"
)

// Top keeps the best N of the items that are added to it: those that a stable
// sort by Compare would put first. It holds no others, and reuses its memory
// after Reset, so one Top can serve all the groups of a reduce task without
// allocating. It serves one goroutine.
type Top[T any] struct {
	// N is the most items to keep. Memory is taken as they arrive, so
	// [math.MaxInt] keeps all. Zero keeps none.
	N int
	// Compare is negative if a is better than b. Of equal items, the one that
	// was added first is better.
	Compare func(a, b T) int
	// Copy is needed for items that hold borrowed slices, such as a decoded
	// []byte. It is called for each item that enters the top, and returns the
	// item to keep. It may reuse the memory of spare, which is the zero T or an
	// earlier copy that is no longer needed.
	Copy func(spare, item T) T

	heap  []topEntry[T] // no entry is better than its children
	added uint64
}

type topEntry[T any] struct {
	item    T
	arrival uint64
}

// Add offers an item. One that is not good enough costs one comparison.
func (t *Top[T]) Add(item T) {
	if size := len(t.heap); size < t.N {
		t.heap = slices.Grow(t.heap, 1)[:size+1]
		t.siftUp(size, t.replace(size, item))
	} else if size > 0 && t.Compare(item, t.heap[0].item) < 0 {
		t.siftDown(t.replace(0, item))
	}
}

// All yields the items, best first. Do not call Add or Reset while it runs.
// What Copy made is valid until the next Add.
func (t *Top[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		// Sorted with the worst first, the entries are still a heap.
		slices.SortFunc(t.heap, func(a, b topEntry[T]) int { return t.compare(b, a) })
		for i := len(t.heap) - 1; i >= 0; i-- {
			if !yield(t.heap[i].item) {
				return
			}
		}
	}
}

// Reset empties the top.
func (t *Top[T]) Reset() { t.heap = t.heap[:0] }

// replace makes the entry that takes the place of heap[at].
func (t *Top[T]) replace(at int, item T) topEntry[T] {
	if t.Copy != nil {
		item = t.Copy(t.heap[at].item, item)
	}
	t.added++
	return topEntry[T]{item, t.added}
}

func (t *Top[T]) compare(a, b topEntry[T]) int {
	if order := t.Compare(a.item, b.item); order != 0 {
		return order
	}
	return cmp.Compare(a.arrival, b.arrival)
}

func (t *Top[T]) siftUp(at int, entry topEntry[T]) {
	for at > 0 {
		parent := (at - 1) / 2
		if t.compare(entry, t.heap[parent]) < 0 {
			break
		}
		t.heap[at], at = t.heap[parent], parent
	}
	t.heap[at] = entry
}

func (t *Top[T]) siftDown(entry topEntry[T]) {
	at := 0
	for child := 1; child < len(t.heap); child = 2*at + 1 {
		if child+1 < len(t.heap) && t.compare(t.heap[child+1], t.heap[child]) > 0 {
			child++
		}
		if t.compare(entry, t.heap[child]) > 0 {
			break
		}
		t.heap[at], at = t.heap[child], child
	}
	t.heap[at] = entry
}
