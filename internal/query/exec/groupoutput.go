package exec

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/query/aggregate"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// groupOutput completes one worker's groups, a batch at a time, and pushes their results.
type groupOutput struct {
	*aggregation
	worker   *Worker
	push     Push
	funcs    []*aggregate.Func // of each state
	finals   []*aggregate.Func // of each call
	keys     *vector.Batch
	results  *vector.Batch
	out      vector.Batch
	all      []uint64 // the states of the batch's groups
	heap     aggregate.Heap
	count    int
	most     int
	keyBytes int

	hashes  [vector.MaxRows]uint32
	touched uint32
	sorted  *sortedGroups
}

func (a *aggregation) newOutput(w *Worker, push Push) *groupOutput {
	o := &groupOutput{aggregation: a, worker: w, push: push, funcs: a.newFuncs(), keys: vector.NewBatch(a.key.types)}
	o.heap = a.newHeap(func() {
		if o.heap.Used() > vector.MaxBytes { // only the oldest task may go far beyond what is granted
			w.Task.Control().Fail(w.AwaitTurn())
		}
	})
	var results []types.Type
	for _, call := range a.calls {
		o.finals, results = append(o.finals, a.newFunc(call.Call)), append(results, call.Type)
	}
	o.results = vector.NewBatch(results)
	o.out.Cols = slices.Concat(o.keys.Cols[:len(a.groups)], o.results.Cols[:len(a.node.Calls)], o.keys.Cols[len(a.groups):])
	o.most = min(max(16<<10/max(a.words, 1), 1), a.query.batchRows)
	o.all = make([]uint64, o.most*a.words)
	o.keys.Reset(o.most)
	return o
}

// begin starts a group, whose key the caller then sets in row count-1.
func (o *groupOutput) begin(keyBytes int) (err error) {
	if o.count == o.most || o.keyBytes+o.heap.Used() >= vector.MaxBytes {
		err = o.emit()
	}
	o.count, o.keyBytes = o.count+1, o.keyBytes+keyBytes
	return err
}

func (o *groupOutput) state(group int, s *groupState) aggregate.State {
	return aggregate.State{Words: o.all[group*o.words+s.at:], Heap: &o.heap}
}

// combine adds partial states to the latest group.
func (o *groupOutput) combine(words []uint64, heap *aggregate.Heap) error {
	for _, s := range o.hashed {
		if err := o.funcs[s.index].Combine(o.state(o.count-1, s), aggregate.State{Words: words[s.at:], Heap: heap}); err != nil {
			return err
		}
		if err := o.checkSize(); err != nil {
			return err
		}
	}
	return nil
}

// checkSize fails if the latest group's states have outgrown the memory.
func (o *groupOutput) checkSize() error {
	if used := int64(o.heap.Used()); used > vector.MaxBytes && used > o.query.longestRow() {
		return o.tooLong(used)
	}
	return nil
}

func (o *groupOutput) tooLong(used int64) error {
	values := 0
	for _, f := range o.funcs {
		values += f.LongValues()
	}
	// A value that grows has up to half as much room again.
	most := int64(values)*int64(o.maxValue)*3/2 + 4*vector.MaxBytes
	return o.query.tooLong(fmt.Sprintf("one group's aggregates, which hold %d values of up to %s", values, memory.Show(int64(o.maxValue))), max(most, used))
}

func (o *groupOutput) emit() error {
	defer o.reset()
	if o.sorted != nil {
		if err := o.sorted.updateStreams(); err != nil {
			return err
		}
	}
	o.keys.Resize(o.count)
	o.results.Reset(o.count)
	for c, call := range o.calls {
		for i := range o.count {
			if err := o.finals[c].Result(o.results.Cols[c], i, o.state(i, call.state)); err != nil {
				return err
			}
		}
	}
	intervals := o.results.Cols[len(o.node.Calls):]
	for _, v := range o.keys.Cols {
		if v.Type.Kind == types.Interval {
			v.Merge(intervals[0], v.NotNull(vector.All(o.count), nil))
			intervals = intervals[1:]
		}
	}
	o.out.N = o.count
	return o.push(&o.out)
}

func (o *groupOutput) reset() {
	clear(o.all[:o.count*o.words])
	o.heap.Reset()
	o.keys.Reset(o.most)
	o.count, o.keyBytes = 0, 0
}

// addEmptyGroups adds the rows that an empty input has.
func (o *groupOutput) addEmptyGroups() error {
	keys := o.emptyGroups()
	for i := range keys.N {
		if err := o.begin(0); err != nil {
			return err
		}
		vector.DecodeRow(o.keys.Cols, o.count-1, vector.AppendRow(nil, keys.Cols, i))
	}
	return nil
}

// addTable adds those of a table's groups that no earlier table has, with what the later ones have of them.
func (o *groupOutput) addTable(table, start, end int) error {
	t := o.inputs[table].table
	for ; start < end; start += vector.MaxRows {
		hashes := o.hashes[:min(end-start, vector.MaxRows)]
		for k := range hashes {
			hashes[k] = uint32(hashWords(t.row(start + k)[:o.key.words], o.seed))
		}
		for other, in := range o.inputs {
			if other != table {
				o.touched += in.table.touch(hashes)
			}
		}
		for k, hash := range hashes {
			if err := o.addRow(table, t.row(start+k), hash); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *groupOutput) addRow(table int, row []uint64, hash uint32) error {
	t := o.inputs[table].table
	key, long := row[:o.key.words], t.longOf(row)
	for _, in := range o.inputs[:table] {
		if in.table.find(hash, key, long) != nil {
			return nil
		}
	}
	if err := o.begin(len(long)); err != nil {
		return err
	}
	o.key.decode(o.keys.Cols, o.count-1, key, long)
	err := o.combine(row[o.key.stored:], &t.heap)
	for _, in := range o.inputs[table+1:] {
		if row := in.table.find(hash, key, long); row != nil && err == nil {
			err = o.combine(row[o.key.stored:], &in.table.heap)
		}
	}
	return err
}

// addSlice adds the groups of a task's sorted records.
func (o *groupOutput) addSlice() error {
	if o.sorted == nil {
		o.sorted = o.newSortedGroups()
	}
	s, slice := o.sorted, o.worker.Task.Slice()
	for records := 0; slice.Next(); records++ {
		group, tag, key := slice.Key(), 0, []byte(nil)
		if len(o.streams) > 0 {
			group, tag, key = cutTagged(group)
		}
		var err error
		isNew := records == 0 || !bytes.Equal(group, s.group)
		if isNew {
			err = o.begin(len(group))
			s.group, s.tag = append(s.group[:0], group...), 0
			vector.DecodeKey(o.keys.Cols, nil, o.count-1, group)
		}
		switch {
		case err != nil:
		case tag == 0:
			err = s.addStates(slice.Value(), isNew)
		default:
			err = s.addRow(tag, key, slice.Value())
		}
		if err == nil && records%vector.MaxRows == 0 {
			err = o.worker.Err()
		}
		if err != nil {
			return err
		}
	}
	s.group, s.key = shortened(s.group), shortened(s.key)
	return slice.Err()
}
