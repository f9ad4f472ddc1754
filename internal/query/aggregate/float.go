package aggregate

import (
	"math"
	"math/big"
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/internal/sys/offheap"
)

// An exactSum adds floats without rounding. It is a few floats, each of which
// takes the rounding errors of the one before, and then the handle of a
// [metrics.Sum] for what even the last cannot take. Ordinary data needs none.
type exactSum struct{ at, floats int }

// newSum adds one to the state.
func (f *Func) newSum(floats int) exactSum {
	sum := exactSum{f.Words, floats}
	f.Words += floats + 1
	f.blobs = append(f.blobs, f.Words-1)
	return sum
}

// twoSum returns a+b and its rounding error, which is NaN if the sum is not finite.
func twoSum(a, b float64) (sum, rest float64) {
	sum = a + b
	part := sum - a
	return sum, (a - (sum - part)) + (b - part)
}

func (e exactSum) add(s State, x float64) {
	for i := e.at; i < e.at+e.floats && x != 0; i++ {
		sum, rest := twoSum(math.Float64frombits(s.Words[i]), x)
		if math.IsNaN(rest) {
			break
		}
		s.Words[i], x = math.Float64bits(sum), rest
	}
	if x != 0 {
		e.long(s).Add(x)
	}
}

func (e exactSum) addProduct(s State, x, y float64) {
	product := float64(x * y)
	e.add(s, product)
	if !math.IsInf(product, 0) {
		e.add(s, math.FMA(x, y, -product))
	}
}

func (e exactSum) hasLong(s State) bool { return s.Words[e.at+e.floats] != 0 }

func (e exactSum) long(s State) *metrics.Sum {
	handle := &s.Words[e.at+e.floats]
	if *handle == 0 {
		var zero [unsafe.Sizeof(metrics.Sum{})]byte
		*handle = s.Heap.Set(0, vector.View(zero[:]))
	}
	return &offheap.As[metrics.Sum](s.Heap.Bytes(*handle))[0]
}

func (e exactSum) combine(dst, src State) {
	for _, word := range src.Words[e.at:][:e.floats] {
		e.add(dst, math.Float64frombits(word))
	}
	if e.hasLong(src) {
		e.long(dst).Merge(e.long(src))
	}
}

// terms appends floats that add up to the sum. If that is not finite, the last
// is the sum, and overflow tells whether all that was added was finite.
func (e exactSum) terms(dst []float64, s State) (_ []float64, overflow bool) {
	if !e.hasLong(s) && math.Abs(math.Float64frombits(s.Words[e.at])) < math.MaxFloat64/2 {
		for _, word := range s.Words[e.at:][:e.floats] {
			dst = append(dst, math.Float64frombits(word))
		}
		return dst, false
	}
	var all metrics.Sum
	if e.hasLong(s) {
		all = *e.long(s)
	}
	for _, word := range s.Words[e.at:][:e.floats] {
		all.Add(math.Float64frombits(word))
	}
	for x := all.Value(); x != 0; x = all.Value() {
		dst = append(dst, x)
		if !isFinite(x) {
			return dst, !all.NaN && !all.PlusInf && !all.MinusInf
		}
		all.Add(-x)
	}
	return dst, false
}

func isFinite(x float64) bool { return x-x == 0 } //nolint:staticcheck // it is NaN for the infinities too

// combineSums is Combine for a count that sums follow.
func (f *Func) combineSums(sums ...exactSum) {
	f.combine = func(dst, src State) error {
		dst.Words[0] += src.Words[0]
		for _, sum := range sums {
			sum.combine(dst, src)
		}
		return nil
	}
}

func (f *Func) floatSum(mean bool) {
	f.Words = 1
	sum := f.newSum(2)
	f.update = func(in *Input) error {
		words, at, values := in.Words, in.places(), in.Args[0].Floats
		for _, i := range in.Rows {
			s := (*[3]uint64)(words[at[i]:])
			s[0]++
			high, rest := twoSum(math.Float64frombits(s[1]), values[i])
			low, rest := twoSum(math.Float64frombits(s[2]), rest)
			if rest == 0 {
				s[1], s[2] = math.Float64bits(high), math.Float64bits(low)
			} else {
				sum.add(in.state(i), values[i])
			}
		}
		return nil
	}
	f.combineSums(sum)
	f.orNull(func(out *vector.Vector, i int, s State) error {
		var buf [4]float64
		terms, overflow := sum.terms(buf[:0], s)
		if overflow {
			return outOfRange("the sum", types.Double.Type())
		}
		terms = append(terms, 0, 0)
		total, rest := terms[0], terms[1]
		if len(terms) <= 4 { // or else they are rounded already
			total, rest = twoSum(total, rest)
		}
		count := float64(s.Words[0])
		if q := total / count; mean && isFinite(total) {
			total = q + (math.FMA(-q, count, total)+rest)/count
		}
		out.Floats[i] = total
		return nil
	})
}

// precision holds any product of two sums exactly.
const precision = 4500

// exact returns the sum, or nil if it is not finite.
func (e exactSum) exact(s State) *big.Float {
	terms, _ := e.terms(nil, s)
	total := new(big.Float).SetPrec(precision)
	for _, x := range terms {
		if !isFinite(x) {
			return nil
		}
		total.Add(total, big.NewFloat(x))
	}
	return total
}

// comoment is n*Σxy - Σx*Σy, or nil if a sum is not finite.
func comoment(s State, x, y, xy exactSum) *big.Float {
	a, b, products := x.exact(s), y.exact(s), xy.exact(s)
	if a == nil || b == nil || products == nil {
		return nil
	}
	products.Mul(products, big.NewFloat(float64(s.Words[0])))
	return products.Sub(products, a.Mul(a, b))
}

// rounded has enough bits that rounding it again hardly ever matters.
func rounded() *big.Float { return new(big.Float).SetPrec(128) }

func (f *Func) variance(name string) {
	f.Kind, f.Words = "variance", 1
	sum, squares := f.newSum(2), f.newSum(4)
	f.update = func(in *Input) error {
		for _, i := range in.Rows {
			s, x := in.state(i), in.Args[0].Floats[i]
			s.Words[0]++
			sum.add(s, x)
			squares.addProduct(s, x, x)
		}
		return nil
	}
	f.combineSums(sum, squares)
	sample, root := name == "var_samp" || name == "stddev_samp", name == "stddev_samp" || name == "stddev_pop"
	f.orNull(func(out *vector.Vector, i int, s State) error {
		n, freedom := float64(s.Words[0]), float64(s.Words[0])
		if sample {
			freedom--
		}
		if freedom == 0 {
			out.SetNull(i)
			return nil
		}
		moment := comoment(s, sum, sum, squares)
		if moment == nil {
			return outOfRange(name, types.Double.Type())
		}
		v := rounded().Quo(moment, rounded().Mul(big.NewFloat(n), big.NewFloat(freedom)))
		switch {
		case v.Sign() <= 0: // below only if squares were too small for a float
			v.SetInt64(0)
		case root:
			v.Sqrt(v)
		}
		out.Floats[i], _ = v.Float64()
		return nil
	})
}

func (f *Func) correlation() {
	f.Kind, f.Words = "corr", 1
	x, y, xx, yy, xy := f.newSum(2), f.newSum(2), f.newSum(4), f.newSum(4), f.newSum(4)
	f.update = func(in *Input) error {
		for _, i := range in.Rows {
			s, a, b := in.state(i), in.Args[0].Floats[i], in.Args[1].Floats[i]
			s.Words[0]++
			x.add(s, a)
			y.add(s, b)
			xx.addProduct(s, a, a)
			yy.addProduct(s, b, b)
			xy.addProduct(s, a, b)
		}
		return nil
	}
	f.combineSums(x, y, xx, yy, xy)
	f.orNull(func(out *vector.Vector, i int, s State) error {
		both, first, second := comoment(s, x, y, xy), comoment(s, x, x, xx), comoment(s, y, y, yy)
		switch {
		case both == nil || first == nil || second == nil:
			return outOfRange("corr", types.Double.Type())
		case first.Sign() <= 0 || second.Sign() <= 0:
			out.Floats[i] = math.NaN()
		default:
			out.Floats[i], _ = rounded().Quo(both, rounded().Sqrt(rounded().Mul(first, second))).Float64()
		}
		return nil
	})
}
