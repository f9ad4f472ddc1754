package exec

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// topKeys spares a sort with a small limit most of its rows. It is a heap of the
// least first keys so far, each cut to 64 bits, with the greatest on top.
type topKeys struct {
	heap []uint64
	rows []int32
}

func newTopKeys(limit int64) *topKeys {
	if limit <= 0 || limit > 16<<10 {
		return nil
	}
	return &topKeys{heap: slices.Repeat([]uint64{math.MaxUint64}, int(limit))}
}

// admit returns those of rows that may be within the limit.
func (t *topKeys) admit(v *vector.Vector, order vector.Order, rows []int32) []int32 {
	var flip, null uint64
	if order.Desc {
		flip = math.MaxUint64
	}
	if !order.NullsFirst {
		null = math.MaxUint64
	}
	t.rows = t.rows[:0]
	narrow := v.Physical() <= types.WideInts && !v.IsWide()
	for _, i := range rows {
		key := null
		switch {
		case v.IsNull(int(i)):
		case narrow:
			key = uint64(v.Ints[i]) ^ 1<<63 ^ flip
		default:
			key = coarseKey(v, int(i)) ^ flip
		}
		if key <= t.heap[0] {
			t.rows = append(t.rows, i)
			t.replaceTop(key)
		}
	}
	return t.rows
}

// coarseKey never falls as values rise.
func coarseKey(v *vector.Vector, i int) uint64 {
	switch v.Physical() {
	case types.Floats:
		return types.FloatKey(v.Floats[i])
	case types.Strings:
		var start [8]byte
		copy(start[:], v.Strs[i])
		return binary.BigEndian.Uint64(start[:])
	default:
		n := v.Int128(i)
		if v.Physical() == types.Intervals {
			n = types.Unpack(n).Length()
		}
		if !n.IsInt64() {
			return ^uint64(n.Hi >> 63)
		}
		return n.Lo ^ 1<<63
	}
}

func (t *topKeys) replaceTop(key uint64) {
	heap, at := t.heap, 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] > heap[child] {
			child++
		}
		if heap[child] <= key {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = key
}
