package exec

import (
	"cmp"
	"encoding/binary"
	"math/bits"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// An exchange packs many rows into each record, so that sorting costs next to nothing:
//
//	key:   | bucket |   or, to keep the order,   | step | task | rank | number of the record |
//	value: | rows | number of rows (4) |
const (
	packedBytes = 64 << 10
	// exchangeBytes bounds the rows that a worker holds back, for all buckets together.
	exchangeBytes = 1 << 20
)

// exchangeWriter packs one worker's rows.
type exchangeWriter struct {
	node    *plan.Exchange
	worker  *Worker
	into    *schedule.Dataset
	keys    *Projection
	buckets []packedRows
	most    int // bytes in a bucket
	records uint64
	key     []byte
	hashes  [vector.MaxRows]uint64

	witnessed [2]bool // a row, and one whose key is NULL
}

type packedRows struct {
	data []byte
	rows uint32
}

func (q *Query) exchangeInput(n *plan.Exchange, into *schedule.Dataset) *Consumer {
	buckets := q.Buckets
	if len(n.Keys) == 0 {
		buckets = 1
	}
	return &Consumer{Ordered: len(n.Keys) == 0, Into: []*schedule.Dataset{into}, Open: func(w *Worker, _ Push) (Operator, error) {
		keys, err := q.NewProjection(n.Keys, n.Columns())
		e := &exchangeWriter{node: n, worker: w, into: into, keys: keys, buckets: make([]packedRows, buckets), most: min(exchangeBytes/buckets, packedBytes)}
		if q.Stressed() {
			e.most = 20
		}
		return Operator{Push: e.push, EndTask: e.flushAll}, err
	}}
}

func (e *exchangeWriter) push(b *vector.Batch) error {
	keys, err := e.keys.Eval(b)
	if err != nil {
		return err
	}
	vector.Hash(e.hashes[:], keys.Cols, b.Rows())
	for k, i := range b.Rows() {
		if e.node.Witnesses && e.isWitness(keys.Cols[0].IsNull(int(i))) {
			for bucket := range e.buckets {
				e.add(bucket, b, i)
			}
			continue
		}
		// The join that follows uses the same hash, and must not find some of its bits alike in all rows.
		hash := e.hashes[k]
		bucket, _ := bits.Mul64((hash^hash>>29)*0xbf58476d1ce4e5b9, uint64(len(e.buckets)))
		e.add(int(bucket), b, i)
	}
	return nil
}

// isWitness is true of the first row whose key is NULL, and of the first whose key is not.
func (e *exchangeWriter) isWitness(null bool) bool {
	seen := &e.witnessed[0]
	if null {
		seen = &e.witnessed[1]
	}
	first := !*seen
	*seen = true
	return first
}

func (e *exchangeWriter) add(bucket int, b *vector.Batch, row int32) {
	p := &e.buckets[bucket]
	p.data, p.rows = vector.AppendRow(p.data, b.Cols, int(row)), p.rows+1
	if len(p.data) >= e.most || p.rows == packedBytes { // as rows may have no columns
		e.flush(bucket)
	}
}

func (e *exchangeWriter) flush(bucket int) {
	p, be, share := &e.buckets[bucket], binary.BigEndian, &e.worker.query.Share
	if p.rows == 0 {
		return
	}
	if len(e.node.Keys) > 0 {
		e.key = be.AppendUint32(e.key[:0], uint32(bucket))
	} else {
		e.key = be.AppendUint32(be.AppendUint32(e.key[:0], uint32(share.Step)), uint32(share.Task))
		e.key = be.AppendUint64(be.AppendUint64(e.key, uint64(e.worker.Rank())), e.records)
	}
	p.data = be.AppendUint32(p.data, p.rows)
	e.worker.Writer(e.into).Add(e.key, p.data)
	e.records++
	p.data, p.rows = p.data[:0], 0
	if cap(p.data) > 2*e.most {
		p.data = nil
	}
}

func (e *exchangeWriter) flushAll() error {
	for bucket := range e.buckets {
		e.flush(bucket)
	}
	return nil
}

// exchange gives c the rows that have come to this process.
func (q *Query) exchange(n *plan.Exchange, c *Consumer) error {
	batches := make([]*vector.Batch, q.Workers())
	return q.Run(&schedule.Step{From: []*schedule.Dataset{q.Cuts[n]}}, c, func(w *Worker, push Push) error {
		if batches[w.Index] == nil {
			batches[w.Index] = vector.NewBatch(Types(n.Columns()))
		}
		b, slice := batches[w.Index], w.Task.Slice()
		for slice.Next() {
			data := slice.Value()
			for left := int(binary.BigEndian.Uint32(data[len(data)-4:])); left > 0; left -= b.N {
				b.Reset(min(left, q.batchRows))
				for i := range b.N {
					data = vector.DecodeRow(b.Cols, i, data)
				}
				if err := push(b); err != nil {
					return err
				}
			}
		}
		return cmp.Or(slice.Err(), w.Err())
	})
}
