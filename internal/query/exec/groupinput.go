package exec

import (
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/mrbatch/mrbatch/internal/query/aggregate"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// groupInput is the operator with which one worker takes the rows of an aggregation.
type groupInput struct {
	*aggregation
	worker     *Worker
	projection *Projection
	funcs      []*aggregate.Func
	table      *groupTable // from the first row on
	codes      *groupCodes // until the keys do not suit it, or the table spills
	taken      int         // rows since the table was empty
	hasSpilled bool
	longest    int    // of the values that it spilled
	rank       int64  // of the task
	position   uint64 // in it

	keyCols, args, rest []*vector.Vector
	absent              []*vector.Vector // for each column of the key, where a grouping set lacks it
	keys                []uint64
	at                  [vector.MaxRows]uint32
	passed              []int32
	input               aggregate.Input
	group, record, data []byte
	recent              *recentKeys
}

// rowBits of a position count the rows of a task.
const rowBits = 36

func (a *aggregation) openInput(w *Worker, _ Push) (Operator, error) {
	p, err := a.query.NewProjection(a.list, a.node.Input.Columns())
	in := &groupInput{aggregation: a, worker: w, projection: p, funcs: a.newFuncs(), keys: make([]uint64, a.key.words*a.query.batchRows)}
	if a.key.words > 0 {
		in.codes = &groupCodes{}
	}
	if a.node.Sets != nil {
		for _, t := range a.key.types {
			v := vector.New(t)
			v.Fill(types.NullValue(t), a.query.batchRows)
			in.absent = append(in.absent, v)
		}
	}
	a.inputs[w.Index] = in
	return Operator{Push: in.push}, err
}

func (in *groupInput) push(b *vector.Batch) error {
	b, err := in.projection.Eval(b)
	if err != nil {
		return err
	}
	in.advance(b.N)
	if in.node.Sets == nil {
		in.keyCols = pickColumns(in.keyCols, b.Cols, in.groups)
		return in.add(b)
	}
	for index, set := range in.node.Sets {
		in.keyCols = append(in.keyCols[:0], in.absent...)
		in.keyCols[len(in.groups)].Fill(types.IntValue(in.node.SetIndex.Type, int64(index)), b.N)
		for _, g := range set {
			in.keyCols[g] = b.Cols[in.groups[g]]
		}
		if err := in.add(b); err != nil {
			return err
		}
	}
	return nil
}

// advance gives the next rows their positions.
func (in *groupInput) advance(rows int) {
	rank := in.worker.Rank()
	if q := in.query; q.Tasks > 1 { // each of which has one worker
		rank = int64(q.Task)
	}
	if rank != in.rank {
		in.rank, in.position = rank, 0
	}
	in.input.Position = uint64(rank)<<rowBits + in.position
	in.position += uint64(rows)
}

// add gives the rows of b to the groups in keyCols.
func (in *groupInput) add(b *vector.Batch) error {
	if err := in.place(b.Rows()); err != nil {
		return err
	}
	in.taken += b.Len()
	for k, s := range in.hashed {
		if k > 0 && in.table.refused && in.table.heap.Used() > vector.MaxBytes { // so a long text is not held once for each call
			if err := in.place(b.Rows()); err != nil {
				return err
			}
		}
		t, input := in.table, &in.input
		in.args = pickColumns(in.args, b.Cols, s.args)
		input.Args, input.Rows, input.Words, input.Heap = in.args, in.passing(b, s.filter), t.rows[s.at:], &t.heap
		if err := in.funcs[s.index].Update(input); err != nil {
			return err
		}
	}
	for i, stream := range in.streams {
		in.addToStream(b, i+1, stream)
	}
	return nil
}

// place finds the states of each row's group.
func (in *groupInput) place(rows []int32) error {
	if err := in.makeRoom(len(rows)); err != nil {
		return err
	}
	if in.key.words == 0 {
		in.table.count = 1
		return nil
	}
	in.input.At = in.at[:]
	if in.codes != nil && in.table.count <= fewGroups && in.codes.pack(in.keyCols, rows) {
		rows = in.codes.lookUp(in.at[:], rows)
		defer in.codes.learn(in.at[:])
	} else {
		in.codes = nil
	}
	if len(rows) > 0 {
		keys := in.keys[:in.key.words*len(rows)]
		in.table.place(in.at[:], keys, in.key.encode(keys, in.keyCols, rows), in.keyCols, rows)
	}
	return nil
}

// passing returns the rows for which a filter is true.
func (in *groupInput) passing(b *vector.Batch, filter int) []int32 {
	if filter < 0 {
		return b.Rows()
	}
	v := b.Cols[filter]
	in.passed = in.passed[:0]
	for _, i := range b.Rows() {
		if v.Ints[i] != 0 && !v.IsNull(int(i)) {
			in.passed = append(in.passed, i)
		}
	}
	return in.passed
}

// makeRoom sees to it that the table takes so many new groups.
func (in *groupInput) makeRoom(groups int) (err error) {
	if in.table == nil {
		in.table, err = in.newTable(in.memory.Limit())
		return err
	}
	t := in.table
	if !t.refused && !in.query.Stressed() {
		if fits, err := t.makeRoom(groups); fits || err != nil {
			return err
		}
	}
	in.spill(in.worker.Writer(in.spilled))
	// A table in which keys hardly repeat is better small: it stays in the cache, and the sorter has the memory.
	const small = 512 << 10
	limit := in.memory.Limit() / 2 / int64(in.query.Workers())
	if in.taken < t.count*3/2 {
		limit = min(limit, small)
	}
	in.taken = 0
	if size := int64(len(t.mappedRows)); size <= 2*max(limit, int64(8*t.width*in.leastGroups())) && size >= limit/2 {
		t.reset()
		return nil
	}
	t.close()
	in.table, err = in.newTable(limit)
	return err
}

// spill writes a record of partial states for each group of the table, or several
// if they are long. A value opens with the number of its first state.
func (in *groupInput) spill(out *sortmerge.Writer) {
	atOnce := min(256, in.query.batchRows)
	in.hasSpilled, in.codes = true, nil
	t, keys := in.table, vector.NewBatch(in.key.types)
	for g := range t.count {
		if g%atOnce == 0 {
			keys.Reset(atOnce)
		}
		row := t.row(g)
		in.key.decode(keys.Cols, g%atOnce, row, t.longOf(row))
		in.group = vector.AppendKey(in.group[:0], keys.Cols, nil, g%atOnce)
		key := in.group
		if len(in.streams) > 0 {
			in.record = appendTagged(in.record[:0], in.group, 0)
			key = in.record
		}
		in.data = append(in.data[:0], 0)
		for k, s := range in.hashed {
			if len(in.data) > vector.MaxBytes/4 {
				out.Add(key, in.data)
				in.data = binary.AppendUvarint(in.data[:0], uint64(k))
			}
			in.data = in.funcs[s.index].Append(in.data, aggregate.State{Words: row[in.key.stored+s.at:], Heap: &t.heap})
			in.longest = max(in.longest, len(in.data))
		}
		out.Add(key, in.data)
	}
	in.dropLongBuffers()
}

func (in *groupInput) dropLongBuffers() {
	in.group, in.record, in.data = shortened(in.group), shortened(in.record), shortened(in.data)
}

func (in *groupInput) addToStream(b *vector.Batch, tag int, stream *groupStream) {
	out := in.worker.Writer(in.spilled)
	in.args, in.rest = pickColumns(in.args, b.Cols, stream.keys), pickColumns(in.rest, b.Cols, stream.rest)
	if stream.distinct && in.recent == nil {
		in.recent = &recentKeys{}
	}
	for _, i := range in.passing(b, stream.filter) {
		in.group = vector.AppendKey(in.group[:0], in.keyCols, nil, int(i))
		in.record = vector.AppendKey(appendTagged(in.record[:0], in.group, tag), in.args, stream.orders, int(i))
		if stream.distinct && in.recent.repeats(in.key.seed, in.record) {
			continue
		}
		in.data = vector.AppendRow(in.data[:0], in.rest, int(i))
		if stream.need == aggregate.SortedAndRanked {
			in.data = vector.AppendKey(in.data, in.args[1:], stream.orders[1:], int(i))
			in.data = binary.BigEndian.AppendUint64(in.data, in.input.Position+uint64(i))
		}
		out.Add(in.record, in.data)
	}
	in.dropLongBuffers()
}

// recentKeys keeps most repeats of a short key out of the sort. An entry ends with its length.
type recentKeys [2048][48]byte

func (r *recentKeys) repeats(seed maphash.Seed, key []byte) bool {
	const last = len(r[0]) - 1
	if len(key) > last {
		return false
	}
	entry := &r[maphash.Bytes(seed, key)%uint64(len(r))]
	if slices.Equal(entry[:entry[last]], key) {
		return true
	}
	entry[last] = byte(copy(entry[:], key))
	return false
}
