package stream

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/mr"
)

// With -reducer aggregate, a mapper writes "Function:id<TAB>value". Any value
// that is not just added or compared as an integer becomes the second part of
// the key, with a count. So one combiner serves all functions, distinct values
// meet in the sort, and no group has to fit in memory.
type (
	itemKey = codec.Pair[[]byte, []byte] // the ordered key, and an item
	tally   = codec.Pair[function, int64]
	items   = mr.Values[itemKey, tally]
)

type function = uint64

const (
	longSum function = iota
	longMax
	longMin
	doubleSum
	stringMax
	stringMin
	uniqueCount
	histogram
)

var functionNames = [...]string{
	"LongValueSum", "LongValueMax", "LongValueMin", "DoubleValueSum",
	"StringValueMax", "StringValueMin", "UniqValueCount", "ValueHistogram",
}

func (j *job) aggregateStage() mr.Stage {
	order := j.shuffle.order.NewOrder()
	aggregating := mr.Job[itemKey, tally]{
		Name: "stream", Setup: j.setup, Frame: j.source.frame, SplitSize: j.splitSize,
		Key: codec.PairKey(codec.Bytes, codec.Bytes), GroupBy: codec.Bytes,
		Value: codec.PairValue(codec.Uvarint, codec.Varint),
		Map:   j.mapToTallies, Combine: combineTallies,
		Reduce: func(groups *mr.Groups[itemKey, tally], out *mr.Output) error {
			write, r := j.sink.writer(out), reporter{counts: groups.NewSpool()}
			for key, values := range groups.All() {
				_, id, _ := bytes.Cut(order.Decode(key.First), []byte{':'})
				if err := write(id, r.report(values)); err != nil {
					return err
				}
			}
			return nil
		},
	}
	if j.shuffle.parts > 1 {
		aggregating.Partition = func(key itemKey, _ tally, _ int) int { return j.shuffle.part(order.Decode(key.First)) }
	}
	return aggregating.Stage()
}

func (j *job) mapToTallies(in *mr.Input, out *mr.Emitter[itemKey, tally]) error {
	order := j.shuffle.order.NewOrder()
	number := make([]byte, 0, 8)
	return j.runMapper(in, func(key, value []byte) error {
		f, err := functionOf(key)
		item, n := value, int64(1)
		switch {
		case err != nil:
		case f <= longMin:
			item = nil
			n, err = parseLong(value)
		case f == doubleSum:
			x, parseErr := strconv.ParseFloat(string(bytes.TrimSpace(value)), 64)
			if item = codec.Float64.Append(number, x); errors.Is(parseErr, strconv.ErrSyntax) {
				err = errors.New("the value is not a number")
			}
		case f == histogram:
			if tab := bytes.LastIndexByte(value, '\t'); tab >= 0 {
				item = value[:tab]
				n, err = parseLong(value[tab+1:])
			}
		}
		if err != nil {
			return fmt.Errorf("%s: cannot aggregate the key %.100q with the value %.100q: %w", in.File().Name, key, value, err)
		}
		out.Emit(itemKey{First: order.Encode(key), Second: item}, tally{First: f, Second: n})
		return nil
	})
}

func functionOf(key []byte) (function, error) {
	if name, _, found := bytes.Cut(key, []byte{':'}); found {
		for f, known := range functionNames {
			if len(name) == len(known) && (string(name) == known || bytes.EqualFold(name, []byte(known))) {
				return function(f), nil
			}
		}
	}
	return 0, fmt.Errorf("a key starts with one of %v and a colon", functionNames)
}

func parseLong(text []byte) (int64, error) {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		return 0, errors.New("it needs a whole number of up to 64 bits")
	}
	return n, nil
}

func combineTallies(a, b tally) tally {
	switch a.First {
	case longMax:
		a.Second = max(a.Second, b.Second)
	case longMin:
		a.Second = min(a.Second, b.Second)
	default:
		a.Second += b.Second // wraps, as a Java long does
	}
	return a
}

// A reporter turns one group after another into its result.
type reporter struct {
	text, item []byte
	best       []byte
	distinct   int64
	sum        float64
	counts     *mr.Spool
	sorter     countSorter
}

func (r *reporter) report(values *items) []byte {
	r.distinct, r.sum = 0, 0
	r.counts.Reset()
	var total tally
	started := false
	for key, t := range values.Pairs() {
		if started && bytes.Equal(key.Second, r.item) {
			total = combineTallies(total, t)
			continue
		}
		if started {
			r.addItem(total)
		}
		r.item, total, started = append(r.item[:0], key.Second...), t, true
	}
	r.addItem(total)

	switch total.First {
	case doubleSum:
		r.text = writable.Double.AppendText(r.text[:0], r.sum)
	case stringMax, stringMin:
		return r.best
	case uniqueCount:
		r.text = strconv.AppendInt(r.text[:0], r.distinct, 10)
	case histogram:
		r.text = r.appendHistogram(r.text[:0])
	default:
		r.text = strconv.AppendInt(r.text[:0], total.Second, 10)
	}
	return r.text
}

func (r *reporter) addItem(t tally) {
	r.distinct++
	switch t.First {
	case doubleSum:
		x, _ := codec.Float64.Decode(r.item, nil) // mapToTallies wrote it
		for range t.Second {                      // a product would round in another way
			r.sum += x
		}
	case stringMax, stringMin:
		if r.distinct == 1 || (compareUTF16(r.item, r.best) > 0) == (t.First == stringMax) {
			r.best = append(r.best[:0], r.item...)
		}
	case histogram:
		r.text = codec.Varint.Append(r.text[:0], t.Second)
		r.counts.Add(r.text)
	}
}

// compareUTF16 is the order of Java's strings, in which U+10000 comes before U+E000.
func compareUTF16(a, b []byte) int {
	for len(a) > 0 && len(b) > 0 {
		x, size := utf8.DecodeRune(a)
		y, _ := utf8.DecodeRune(b)
		if utf16.RuneLen(x) != utf16.RuneLen(y) && min(x, y) >= 0xE000 {
			return cmp.Compare(y, x)
		}
		if !bytes.HasPrefix(b, a[:size]) {
			break
		}
		a, b = a[size:], b[size:]
	}
	return bytes.Compare(a, b)
}

// appendHistogram writes the number of items, and of their counts the least,
// the upper median, the greatest, the mean and the standard deviation.
func (r *reporter) appendHistogram(dst []byte) []byte {
	var sum int64
	for encoded := range r.counts.All() {
		count, _ := codec.Varint.Decode(encoded, nil)
		sum += count
	}
	mean := float64(sum) / float64(r.distinct)
	var least, median, most, rank int64
	var squares float64
	for count := range r.sorter.ascending(r.counts) {
		if rank == 0 {
			least = count
		}
		if rank == r.distinct/2 {
			median = count
		}
		most, rank = count, rank+1
		distance := float64(count) - mean
		squares += float64(distance * distance) // the conversion forbids a fused multiply-add
	}
	for _, n := range [...]int64{r.distinct, least, median, most} {
		dst = append(strconv.AppendInt(dst, n, 10), '\t')
	}
	dst = append(writable.Double.AppendText(dst, mean), '\t')
	return writable.Double.AppendText(dst, math.Sqrt(squares/float64(r.distinct)))
}
