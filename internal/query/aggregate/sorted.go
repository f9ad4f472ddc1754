package aggregate

import (
	"fmt"
	"math"
	"math/big"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// QuantileRows says which of count sorted values, numbered from 0, a quantile
// lies between, and how far it is from low to high.
func QuantileRows(count int64, fraction float64, continuous bool) (low, high int64, weight float64) {
	n := float64(count)
	if !continuous {
		low = max(count-int64(math.Floor(n-float64(n*fraction))), 1) - 1
		return low, low, 0
	}
	place := float64((n - 1) * fraction)
	return int64(place), int64(math.Ceil(place)), place - math.Floor(place)
}

// Interpolate returns the value that is so far from low to high, for quantile_cont.
func Interpolate(low, high types.Value, weight float64) types.Value {
	switch {
	case weight == 0:
	case low.Type.IsFloat():
		if low.Float != high.Float {
			low.Float = float64(low.Float*(1-weight)) + float64(high.Float*weight)
		}
	case low.Type.Kind == types.Decimal:
		low.Int = between(low.Int, high.Int, weight, 0)
	case low.Type.Kind == types.Interval:
		low.Int = IntervalOf(between(types.Unpack(low.Int).Length(), types.Unpack(high.Int).Length(), weight, 0.5))
	default:
		low.Int = between(low.Int, high.Int, weight, 0.5)
	}
	return low
}

// IntervalOf returns a packed interval of so many microseconds, with months of 30 days.
func IntervalOf(length types.Int128) types.Int128 {
	days, micros := length.QuoRem(types.Wide(types.Day))
	return types.Span{Months: int32(days.Int64() / 30), Days: int32(days.Int64() % 30), Micros: micros.Int64()}.Pack()
}

// between interpolates, adds bias away from zero, and cuts toward zero.
func between(low, high types.Int128, weight, bias float64) types.Int128 {
	if a, b := low.Float64(), high.Float64(); max(-a, b) < 1<<48 {
		x := a + float64((b-a)*weight)
		return types.Wide(int64(x + math.Copysign(bias, x)))
	}
	exact := func(n types.Int128) *big.Float { return new(big.Float).SetPrec(256).SetInt(bigInt(n.Lo, uint64(n.Hi))) }
	x := exact(high)
	x.Sub(x, exact(low)).Mul(x, big.NewFloat(weight)).Add(x, exact(low))
	n, _ := x.Add(x, big.NewFloat(bias*float64(x.Sign()))).Int(nil)
	hi, lo := new(big.Int).DivMod(n, bigInt(0, 1), new(big.Int))
	return types.Int128{Hi: hi.Int64(), Lo: lo.Uint64()}
}

// quantile counts the values as they pass, and keeps the two that it needs.
func (f *Func) quantile(t types.Type, fraction float64, continuous bool) {
	f.Args, f.Need, f.Kind, f.Words = f.Args[:1], SortedAndCounted, fmt.Sprint("quantile", fraction, continuous), 3
	lower, upper := f.newSlot(t), f.newSlot(t)
	f.update = func(in *Input) error {
		for _, i := range in.Rows {
			s := in.state(i)
			if s.Words[0] == 0 {
				low, high, _ := QuantileRows(in.Args[1].Ints[i], fraction, continuous)
				s.Words[1], s.Words[2] = uint64(low), uint64(high)
			}
			switch s.Words[0] {
			case s.Words[1]:
				lower.set(s, lower.read(in.Args[0], i))
			case s.Words[2]:
				upper.set(s, upper.read(in.Args[0], i))
			}
			s.Words[0]++
		}
		return nil
	}
	value := func(x scalar) types.Value { return types.Value{Type: t, Int: x.n, Float: x.float()} }
	f.orNull(func(out *vector.Vector, i int, s State) error {
		_, _, weight := QuantileRows(int64(s.Words[0]), fraction, continuous)
		if weight == 0 {
			return lower.result(out, i, s)
		}
		out.Set(i, Interpolate(value(lower.get(s)), value(upper.get(s)), weight))
		return nil
	})
}

// mode keeps the length, value and rank of the current run of equal values, and of the best.
func (f *Func) mode(t types.Type) {
	f.Need, f.Kind, f.Words = SortedAndRanked, "mode", 2
	blob := types.Blob.Type()
	value, rank, best, bestRank := f.newSlot(t), f.newSlot(blob), f.newSlot(t), f.newSlot(blob)
	leads := func(s State) bool {
		return s.Words[0] > s.Words[1] || s.Words[0] == s.Words[1] && rank.get(s).s < bestRank.get(s).s
	}
	f.update = func(in *Input) error {
		for _, i := range in.Rows {
			s, x := in.state(i), value.read(in.Args[0], i)
			if s.Words[0] > 0 && value.compare(x, value.get(s)) == 0 {
				s.Words[0]++
				continue
			}
			if leads(s) {
				s.Words[1] = s.Words[0]
				best.set(s, value.get(s))
				bestRank.set(s, rank.get(s))
			}
			s.Words[0] = 1
			value.set(s, x)
			rank.set(s, rank.read(in.Args[1], i))
		}
		return nil
	}
	f.orNull(func(out *vector.Vector, i int, s State) error {
		if leads(s) {
			return value.result(out, i, s)
		}
		return best.result(out, i, s)
	})
}

// concatenation is string_agg or list. The first word says whether there is a value.
func (f *Func) concatenation(name, separator string, maxValue int) {
	f.Args, f.Need, f.Kind, f.Words, f.nulls = f.Args[:1], InOrder, name+separator, 1, name == "list"
	all := f.newSlot(types.Blob.Type())
	add := func(s State, text string) error {
		handle, before := s.Words[all.at], separator[:len(separator)*int(s.Words[0])]
		if len(s.Heap.Bytes(handle))+len(before)+len(text) > maxValue {
			return fmt.Errorf("the result of %s is longer than %s (raise --max-record, or make the groups smaller)", name, memory.Show(int64(maxValue)))
		}
		if before != "" {
			handle = s.Heap.append(handle, before)
		}
		s.Words[0], s.Words[all.at] = 1, s.Heap.append(handle, text)
		return nil
	}
	var element []byte
	f.update = func(in *Input) (err error) {
		for k := 0; k < len(in.Rows) && err == nil; k++ {
			i := in.Rows[k]
			if f.nulls {
				element = types.AppendElement(element[:0], in.Args[0].Value(int(i)))
				err = add(in.state(i), vector.View(element))
			} else {
				err = add(in.state(i), in.Args[0].Strs[i])
			}
		}
		return err
	}
	f.combine = func(dst, src State) error {
		if src.Words[0] == 0 {
			return nil
		}
		return add(dst, all.get(src).s)
	}
	f.orNull(all.result)
}
