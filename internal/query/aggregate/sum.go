package aggregate

import (
	"math/big"
	"math/bits"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// count has a state of one word, which is the count.
func (f *Func) count() {
	f.Kind, f.Words = "count", 1
	f.update = func(in *Input) error {
		words, at := in.Words, in.At
		if at == nil {
			words[0] += uint64(len(in.Rows))
			return nil
		}
		for _, i := range in.Rows {
			words[at[i]]++
		}
		return nil
	}
	f.combine = func(dst, src State) error {
		dst.Words[0] += src.Words[0]
		return nil
	}
	f.result = func(out *vector.Vector, i int, s State) error {
		out.Ints[i] = int64(s.Words[0])
		return nil
	}
}

// orNull makes the result NULL for a state whose first word is 0.
func (f *Func) orNull(result func(out *vector.Vector, i int, s State) error) {
	f.result = func(out *vector.Vector, i int, s State) error {
		if s.Words[0] == 0 {
			out.SetNull(i)
			return nil
		}
		return result(out, i, s)
	}
}

// sum has a state of a count and a total. That of integers is 64 bits wider than
// they are, so only the final total can overflow.
func (f *Func) sum(t, result types.Type, mean bool) {
	f.Kind = "sum"
	switch t.Physical() {
	case types.Floats:
		f.floatSum(mean)
		return
	case types.Intervals:
		f.intervalMean()
		return
	case types.Ints:
		f.Words, f.update = 3, addInts
	default:
		f.Words, f.update = 4, addWideInts
	}
	words := f.Words
	f.combine = func(dst, src State) error {
		dst.Words[0] += src.Words[0]
		addWords(dst.Words[1:words], src.Words[1:])
		return nil
	}
	least, greatest := types.HugeInt.Type().Range()
	if result.IsExact() {
		least, greatest = result.Range()
	}
	f.orNull(func(out *vector.Vector, i int, s State) error {
		count, total := int64(s.Words[0]), wide(s.Words[1:])
		fits := words == 3 || int64(s.Words[3]) == total.Hi>>63
		switch {
		case mean && t.IsNumeric():
			out.Floats[i] = quotient(s.Words[1:words], fits, count, int(t.Scale))
		case mean:
			out.Ints[i] = roundedMean(total, count)
		case !fits || !total.IsInt64() && (total.Cmp(least) < 0 || total.Cmp(greatest) > 0):
			return outOfRange("the sum", result)
		default:
			out.SetInt128(i, total)
		}
		return nil
	})
}

func wide(words []uint64) types.Int128 { return types.Int128{Lo: words[0], Hi: int64(words[1])} }

func add128(total *[2]uint64, n int64) {
	lo, carry := bits.Add64(total[0], uint64(n), 0)
	total[0], total[1] = lo, total[1]+uint64(n>>63)+carry
}

// batchTotal adds the rows up in halves, which cannot overflow within a batch.
func batchTotal(values []int64, rows []int32) (sum [2]uint64) {
	var highs, lows int64
	for _, i := range rows {
		highs, lows = highs+values[i]>>32, lows+int64(uint32(values[i]))
	}
	sum = [2]uint64{uint64(highs << 32), uint64(highs >> 32)}
	add128(&sum, lows)
	return sum
}

// addWords adds numbers of one length.
func addWords(dst, src []uint64) {
	var carry uint64
	for i := range dst {
		dst[i], carry = bits.Add64(dst[i], src[i], carry)
	}
}

// addToOne is for narrow integers that all go to one state, of so many words.
func addToOne(in *Input, words int) error {
	sum := batchTotal(in.Args[0].Ints, in.Rows)
	in.Words[0] += uint64(len(in.Rows))
	addWords(in.Words[1:words], []uint64{sum[0], sum[1], uint64(int64(sum[1]) >> 63)})
	return nil
}

func addInts(in *Input) error {
	words, at, values := in.Words, in.At, in.Args[0].Ints
	if at == nil {
		return addToOne(in, 3)
	}
	for _, i := range in.Rows {
		s := (*[3]uint64)(words[at[i]:])
		s[0]++
		add128((*[2]uint64)(s[1:]), values[i])
	}
	return nil
}

func addWideInts(in *Input) error {
	words, at, values, highs := in.Words, in.places(), in.Args[0].Ints, in.Args[0].Highs
	if in.At == nil && len(highs) == 0 {
		return addToOne(in, 4)
	}
	for _, i := range in.Rows {
		s, low := (*[4]uint64)(words[at[i]:]), values[i]
		high := low >> 63
		if len(highs) > 0 {
			high = highs[i]
		}
		s1, carry := bits.Add64(s[1], uint64(low), 0)
		s2, carry := bits.Add64(s[2], uint64(high), carry)
		s3, _ := bits.Add64(s[3], uint64(high>>63), carry)
		s[0], s[1], s[2], s[3] = s[0]+1, s1, s2, s3
	}
	return nil
}

// quotient is the float nearest to total / count / 10^scale.
func quotient(total []uint64, fits bool, count int64, scale int) float64 {
	const exact = 1 << 53
	n, unit := wide(total), types.Pow10(scale)
	divisor := float64(count) * unit.Float64()
	if fits && n.IsInt64() && -exact < n.Int64() && n.Int64() < exact && divisor < exact {
		return float64(n.Int64()) / divisor
	}
	d := bigInt(unit.Lo, uint64(unit.Hi))
	q, _ := new(big.Rat).SetFrac(bigInt(total...), d.Mul(d, big.NewInt(count))).Float64()
	return q
}

// bigInt reads a number in two's complement, the lowest word first.
func bigInt(words ...uint64) *big.Int {
	n := big.NewInt(int64(words[len(words)-1]))
	for i := len(words) - 2; i >= 0; i-- {
		n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(words[i]))
	}
	return n
}

// roundedMean rounds halves toward zero, as DuckDB does for times.
func roundedMean(total types.Int128, count int64) int64 {
	quo, rem := total.QuoRem(types.Wide(count))
	if 2*rem.Abs().Int64() > count {
		return quo.Int64() + int64(rem.Sign())
	}
	return quo.Int64()
}

// intervalMean sums months, days and microseconds apart.
func (f *Func) intervalMean() {
	f.Words = 5
	f.update = func(in *Input) error {
		for _, i := range in.Rows {
			s, span := in.state(i).Words, types.Unpack(in.Args[0].Int128(int(i)))
			s[0], s[1], s[2] = s[0]+1, s[1]+uint64(span.Months), s[2]+uint64(span.Days)
			add128((*[2]uint64)(s[3:]), span.Micros)
		}
		return nil
	}
	f.combine = func(dst, src State) error {
		for i, word := range src.Words[:3] {
			dst.Words[i] += word
		}
		addWords(dst.Words[3:5], src.Words[3:])
		return nil
	}
	f.orNull(func(out *vector.Vector, i int, s State) error {
		count, months := int64(s.Words[0]), int64(s.Words[1])
		days := int64(s.Words[2]) + months%count*30
		micros, _ := types.Wide(days % count).Mul(types.Wide(types.Day))
		micros, _ = micros.Add(wide(s.Words[3:]))
		micros, _ = micros.QuoRem(types.Wide(count))
		out.SetInt128(i, types.Span{Months: int32(months / count), Days: int32(days / count), Micros: micros.Int64()}.Pack())
		return nil
	})
}
