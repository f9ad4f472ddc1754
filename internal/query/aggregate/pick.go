package aggregate

import (
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// extreme is min for a sign of -1, and max for 1. The first word says whether there is a value.
func (f *Func) extreme(t types.Type, sign int) {
	f.Kind, f.Words = [...]string{"min", "", "max"}[sign+1], 1
	value := f.newSlot(t)
	offer := func(s State, x scalar) {
		if s.Words[0] != 0 {
			old := value.get(s)
			order := value.compare(x, old)
			if order == 0 { // as 0 and -0, or a month and 30 days
				order = x.n.Cmp(old.n)
			}
			if order != sign {
				return
			}
		}
		s.Words[0] = 1
		value.set(s, x)
	}
	f.update = func(in *Input) error {
		words, at, v := in.Words, in.places(), in.Args[0]
		if value.physical != types.Ints {
			for _, i := range in.Rows {
				offer(State{words[at[i]:], in.Heap}, value.read(v, i))
			}
			return nil
		}
		flip := int64(sign >> 1) // which reverses the order for min
		if in.At == nil && len(in.Rows) > 0 {
			best := v.Ints[in.Rows[0]] ^ flip
			for _, i := range in.Rows {
				best = max(best, v.Ints[i]^flip)
			}
			offer(State{words, in.Heap}, scalar{n: types.Wide(best ^ flip)})
			return nil
		}
		for _, i := range in.Rows {
			if s, n := (*[2]uint64)(words[at[i]:]), v.Ints[i]; n^flip > int64(s[1])^flip || s[0] == 0 {
				s[0], s[1] = 1, uint64(n)
			}
		}
		return nil
	}
	f.combine = func(dst, src State) error {
		if src.Words[0] != 0 {
			offer(dst, value.get(src))
		}
		return nil
	}
	f.orNull(value.result)
}

// A mark is the first word of a state that has picked a row. It grows with the
// row's position, is never 0, and is odd if the value is NULL.
func mark(in *Input, i int32) uint64 { return (in.Position + uint64(i) + 1) << 1 }

// argExtreme is arg_min or arg_max. The earlier row wins a tie.
func (f *Func) argExtreme(t, by types.Type, sign int) {
	f.Kind, f.Words = [...]string{"arg_min", "", "arg_max"}[sign+1], 1
	value, key := f.newSlot(t), f.newSlot(by)
	offer := func(s State, mark uint64, x, k scalar) {
		if s.Words[0] != 0 {
			if order := key.compare(k, key.get(s)); order == -sign || order == 0 && mark >= s.Words[0] {
				return
			}
		}
		s.Words[0] = mark
		value.set(s, x)
		key.set(s, k)
	}
	f.update = func(in *Input) error {
		for _, i := range in.Rows {
			offer(in.state(i), mark(in, i), value.read(in.Args[0], i), key.read(in.Args[1], i))
		}
		return nil
	}
	f.combine = func(dst, src State) error {
		if src.Words[0] != 0 {
			offer(dst, src.Words[0], value.get(src), key.get(src))
		}
		return nil
	}
	f.orNull(value.result)
}

// positional is first, last or any_value.
func (f *Func) positional(t types.Type, name string) {
	f.Kind, f.Words, f.nulls = name, 1, name != "any_value"
	value, last := f.newSlot(t), name == "last"
	wins := func(mark, old uint64) bool { return old == 0 || last == (mark>>1 >= old>>1) }
	f.update = func(in *Input) error {
		for _, i := range in.Rows {
			switch s, m := in.state(i), mark(in, i); {
			case !wins(m, s.Words[0]):
			case in.Args[0].IsNull(int(i)):
				s.Words[0] = m | 1
			default:
				s.Words[0] = m
				value.set(s, value.read(in.Args[0], i))
			}
		}
		return nil
	}
	f.combine = func(dst, src State) error {
		if m := src.Words[0]; m != 0 && wins(m, dst.Words[0]) {
			dst.Words[0] = m
			value.set(dst, value.get(src))
		}
		return nil
	}
	f.orNull(func(out *vector.Vector, i int, s State) error {
		if s.Words[0]&1 == 1 {
			out.SetNull(i)
			return nil
		}
		return value.result(out, i, s)
	})
}
