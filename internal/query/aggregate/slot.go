package aggregate

import (
	"cmp"
	"math"
	"strings"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A slot is the place in a state of one value that is not NULL.
type slot struct {
	at       int
	physical types.Physical
}

// A scalar is a value of any type: a string, or else an integer or the bits of a float.
type scalar struct {
	n types.Int128
	s string
}

// newSlot adds one to the state.
func (f *Func) newSlot(t types.Type) slot {
	p := slot{f.Words, t.Physical()}
	f.Words++
	switch p.physical {
	case types.Strings:
		f.blobs = append(f.blobs, p.at)
	case types.WideInts, types.Intervals:
		f.Words++
	default:
	}
	return p
}

func (p slot) read(v *vector.Vector, i int32) scalar {
	switch p.physical {
	case types.Strings:
		return scalar{s: v.Strs[i]}
	case types.Floats:
		return scalar{n: types.Wide(int64(math.Float64bits(v.Floats[i])))}
	default:
		return scalar{n: v.Int128(int(i))}
	}
}

func (p slot) write(out *vector.Vector, i int, x scalar) {
	switch p.physical {
	case types.Strings:
		out.Strs[i] = x.s
	case types.Floats:
		out.Floats[i] = x.float()
	default:
		out.SetInt128(i, x.n)
	}
}

func (x scalar) float() float64 { return math.Float64frombits(x.n.Lo) }

func (p slot) get(s State) scalar {
	switch p.physical {
	case types.Strings:
		return scalar{s: vector.View(s.Heap.Bytes(s.Words[p.at]))}
	case types.Ints, types.Floats:
		return scalar{n: types.Wide(int64(s.Words[p.at]))}
	default:
		return scalar{n: wide(s.Words[p.at:])}
	}
}

func (p slot) set(s State, x scalar) {
	switch p.physical {
	case types.Strings:
		s.Words[p.at] = s.Heap.Set(s.Words[p.at], x.s)
	case types.Ints, types.Floats:
		s.Words[p.at] = x.n.Lo
	default:
		s.Words[p.at], s.Words[p.at+1] = x.n.Lo, uint64(x.n.Hi)
	}
}

func (p slot) compare(a, b scalar) int {
	switch p.physical {
	case types.Strings:
		return strings.Compare(a.s, b.s)
	case types.Floats:
		return cmp.Compare(types.FloatKey(a.float()), types.FloatKey(b.float()))
	case types.Intervals:
		return types.Unpack(a.n).Length().Cmp(types.Unpack(b.n).Length())
	default:
		return a.n.Cmp(b.n)
	}
}

// result is Result for a state that has its value in p.
func (p slot) result(out *vector.Vector, i int, s State) error {
	p.write(out, i, p.get(s))
	return nil
}
