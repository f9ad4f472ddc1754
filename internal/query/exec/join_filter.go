package exec

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/internal/sys/offheap"
)

// A keySet has all the values of one key of the right rows. For integers that
// lie close together it is a bit for each in their range. Otherwise it is a
// Bloom filter with four bits in one word, and so has some other values too.
type keySet struct {
	key int // in Join.Keys
	keyRange
	ints, exact bool
	memory      []byte
	words       []uint64
}

// place returns the word and the bits for an integer in the range, or for a hash.
func (s *keySet) place(value uint64) (at, mask uint64) {
	if s.exact {
		value -= uint64(s.min)
		return value >> 6, 1 << (value & 63)
	}
	hash := scramble(value)
	at, _ = bits.Mul64(hash, uint64(len(s.words)))
	return at, 1<<(hash>>10&63) | 1<<(hash>>16&63) | 1<<(hash>>22&63) | 1<<(hash>>28&63)
}

func (s *keySet) add(value uint64) {
	if at, mask := s.place(value); atomic.LoadUint64(&s.words[at])&mask != mask {
		atomic.OrUint64(&s.words[at], mask)
	}
}

// keep returns those of rows whose value may be in the set, in buf, which may be rows.
func (s *keySet) keep(v *vector.Vector, rows, buf []int32) []int32 {
	rows, n := v.NotNull(rows, buf), 0
	buf = buf[:len(rows)]
	low, span := uint64(s.min), uint64(s.max-s.min)
	if s.exact {
		ints, words := v.Ints, s.words
		for _, i := range rows {
			if value := uint64(ints[i]) - low; value <= span {
				buf[n] = i
				n += int(words[value>>6] >> (value & 63) & 1)
			}
		}
		return buf[:n]
	}
	for _, i := range rows {
		var value uint64
		if s.ints {
			value = uint64(v.Ints[i])
			if value-low > span {
				continue
			}
		} else {
			value = v.HashAt(int(i))
		}
		buf[n] = i
		if at, mask := s.place(value); s.words[at]&mask == mask {
			n++
		}
	}
	return buf[:n]
}

// newSelector returns a function for a scan. It rests for a while whenever it drops next to nothing.
func (s *keySet) newSelector() func(*vector.Vector, []int32) []int32 {
	const trial, rest = 4 * vector.MaxRows, 64 * vector.MaxRows
	buf := make([]int32, vector.MaxRows)
	var seen, kept, resting int
	return func(v *vector.Vector, rows []int32) []int32 {
		if resting > 0 && rows != nil {
			resting -= len(rows)
			return rows
		}
		seen += len(rows)
		rows = s.keep(v, rows, buf)
		kept += len(rows)
		if seen >= trial {
			if kept > seen-seen/16 {
				resting = rest
			}
			seen, kept = 0, 0
		}
		return rows
	}
}

func (j *hashJoin) freeFilters() {
	for _, s := range j.filters {
		j.memory.Free(s.memory)
	}
	j.filters = nil
}

// makeFilters makes sets of the keys in about room bytes, and hands them to the
// scans that can use them. Unless all are wanted, it makes no others.
func (j *hashJoin) makeFilters(rows buildRows, ranges []keyRange, room int64, all bool) error {
	for i, key := range j.Keys {
		var fields []scanField
		if !j.keepsLeft() {
			fields = traceKey(j.Left, key.Left)
		}
		ints := key.Left.Type.Physical() == types.Ints
		if key.NullEqual || len(fields) == 0 && !all || rows.count == 0 || ints && ranges[i].min > ranges[i].max {
			continue
		}
		s := &keySet{key: i, keyRange: ranges[i], ints: ints}
		most := uint64(max(room/int64(len(j.Keys)), 4<<10)) / 8
		words := min(uint64(rows.count)/4+64, most)
		// A larger bitmap is worth it, as it is exact and sorted keys read it in order.
		if exact := uint64(s.max-s.min)/64 + 1; ints && exact <= min(max(16*words, 32<<10), most) {
			words, s.exact = exact, true
		}
		var err error
		if s.memory, err = j.memory.Alloc(int(8 * words)); err != nil {
			return err
		}
		s.words = offheap.As[uint64](s.memory)
		j.filters = append(j.filters, s)
		for _, f := range fields {
			j.query.AddKeyFilter(f.scan, KeyFilter{
				Column: f.ID, NewSelector: s.newSelector, HasRange: ints,
				Min: types.Value{Type: f.Type, Int: types.Wide(s.min)}, Max: types.Value{Type: f.Type, Int: types.Wide(s.max)},
			})
		}
	}
	if len(j.filters) == 0 {
		return nil
	}
	return j.fillFilters(rows)
}

func (j *hashJoin) fillFilters(rows buildRows) error {
	return j.query.Run(&schedule.Step{Tasks: len(rows.segments)}, nil, func(w *Worker, _ Push) error {
		var keys []*vector.Vector
		for _, key := range j.Keys {
			keys = append(keys, vector.New(key.Right.Type))
		}
		return rows.store.Read(w, rows.segments[w.Task.Index()], func(records [][]byte) error {
			for _, record := range records {
				if record[flagsAt] != flagNullKey {
					j.addToFilters(record, keys)
				}
			}
			return nil
		})
	})
}

// addToFilters adds the keys of a record, which it may decode into keys.
func (j *hashJoin) addToFilters(record []byte, keys []*vector.Vector) {
	if j.intKey {
		j.filters[0].add(recordWord(record))
		return
	}
	for _, v := range keys {
		v.Reset(1)
	}
	key, _ := j.splitRecord(record)
	vector.DecodeKey(keys, nil, 0, key)
	for _, s := range j.filters {
		if v := keys[s.key]; s.ints {
			s.add(uint64(v.Ints[0]))
		} else {
			s.add(v.HashAt(0))
		}
	}
}

type scanField struct {
	scan *plan.Scan
	plan.Column
}

// traceKey returns the fields from which an expression of n's columns has its
// value. Dropping rows there changes only those rows of n in which the
// expression has a dropped value or is NULL.
func traceKey(n plan.Node, e *expr.Expr) (fields []scanField) {
	if e.Op == expr.OpCast && widensInteger(e.Args[0].Type, e.Type) {
		return traceKey(n, e.Args[0])
	}
	at := slices.Index(plan.IDs(n.Columns()), e.Column)
	if e.Op != expr.OpColumn || at < 0 {
		return nil
	}
	switch n := n.(type) {
	case *plan.Scan:
		return []scanField{{n, n.Columns()[at]}}
	case *plan.Filter:
		return traceKey(n.Input, e)
	case *plan.Project:
		return traceKey(n.Input, n.Output[at].Expr)
	case *plan.Aggregate:
		if n.Sets == nil && at < len(n.Groups) {
			return traceKey(n.Input, n.Groups[at].Expr)
		}
	case *plan.Join:
		// A second match is an error whatever becomes of the row.
		if n.Kind != plan.Single && n.Kind != plan.RightSingle {
			return append(traceKey(n.Left, e), traceKey(n.Right, e)...)
		}
	case *plan.UnionAll:
		for _, branch := range n.Branches {
			fields = append(fields, traceKey(branch, branch.Columns()[at].Ref())...)
		}
	}
	return fields
}

func widensInteger(from, to types.Type) bool {
	return from.IsInteger() && from.Physical() == types.Ints && to.Kind == types.BigInt
}
