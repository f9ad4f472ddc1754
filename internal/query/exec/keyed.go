package exec

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// exprList holds each expression once.
type exprList []*expr.Expr

// add returns the places of expressions.
func (l *exprList) add(list ...*expr.Expr) (places []int) {
	for _, e := range list {
		at := slices.IndexFunc(*l, func(other *expr.Expr) bool { return expr.Equal(e, other) })
		if at < 0 || expr.Volatile(e) {
			at, *l = len(*l), append(*l, e)
		}
		places = append(places, at)
	}
	return places
}

func (l *exprList) addOrder(keys []plan.SortKey) (places []int, orders []vector.Order) {
	for _, key := range keys {
		places, orders = append(places, l.add(key.Expr)...), append(orders, vector.Order{Desc: key.Desc, NullsFirst: key.NullsFirst})
	}
	return places, orders
}

// pickColumns replaces dst by the columns at some places.
func pickColumns(dst, cols []*vector.Vector, places []int) []*vector.Vector {
	dst = dst[:0]
	for _, at := range places {
		dst = append(dst, cols[at])
	}
	return dst
}

// keyedLayout says how columns of a projection become the records of a dataset.
// The value has only those that the key does not give back.
type keyedLayout struct {
	keys, rest []int
	orders     []vector.Order
	decoded    int // keys that are read back
}

// want sees to it that columns can be read back. The key gives those for which exact holds.
func (l *keyedLayout) want(list exprList, places []int, exact func(types.Type) bool) {
	for _, at := range places {
		if k := slices.Index(l.keys, at); k >= 0 && exact(list[at].Type) {
			l.decoded = max(l.decoded, k+1)
		} else if !slices.Contains(l.rest, at) {
			l.rest = append(l.rest, at)
		}
	}
}

// keyedReader gathers records into columns, for one worker.
type keyedReader struct {
	cols       []*vector.Vector // by place; nil for those that are not read back
	keys, rest []*vector.Vector
	texts      []*vector.Vector // those of rest that are strings
	orders     []vector.Order
	rows, most int
	bytes      int
}

func (l *keyedLayout) newReader(list exprList, most int) *keyedReader {
	r := &keyedReader{cols: make([]*vector.Vector, len(list)), orders: l.orders, most: most}
	for _, at := range l.keys[:l.decoded] {
		r.cols[at] = vector.New(list[at].Type)
		r.keys = append(r.keys, r.cols[at])
	}
	for _, at := range l.rest {
		r.cols[at] = vector.New(list[at].Type)
		r.rest = append(r.rest, r.cols[at])
		if list[at].Type.Physical() == types.Strings {
			r.texts = append(r.texts, r.cols[at])
		}
	}
	r.reset()
	return r
}

func (r *keyedReader) reset() {
	r.rows, r.bytes = 0, 0
	for _, v := range r.keys {
		v.Reset(r.most)
	}
	for _, v := range r.rest {
		v.Reset(r.most)
	}
}

// add copies a record into the next row, and returns what is left of its value.
func (r *keyedReader) add(key, value []byte) []byte {
	i := r.rows
	r.rows, r.bytes = i+1, r.bytes+len(key)+len(value)
	vector.DecodeKey(r.keys, r.orders, i, key)
	value = vector.DecodeRow(r.rest, i, value)
	for _, v := range r.texts {
		if !v.IsNull(i) {
			v.SetString(i, v.Strs[i])
		}
	}
	return value
}

func (r *keyedReader) full() bool { return r.rows == r.most || r.bytes >= vector.MaxBytes }

// shortened drops a buffer that a long record has grown.
func shortened(buf []byte) []byte {
	if cap(buf) > vector.MaxBytes {
		return nil
	}
	return buf
}
