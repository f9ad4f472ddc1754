package group

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/heapshare"
	"github.com/mrbatch/mrbatch/mr"
)

// A standing is the value of a group's first aggregate, and then the group.
type standing = codec.Pair[[]byte, []byte]

// A ranking is the second stage of --top, in which a group's row is one record. A
// row that is too long for that goes as its length alone, and fails the run only
// if it proves to be among those to write.
type ranking struct {
	*query
	job *mr.Job[standing, []byte]

	longest  int        // row that may be emitted
	longRows sync.Mutex // held by the one task that may emit them
	widest   int        // of the rows that were too long
}

// What the first byte of a record's value says of the rest.
const (
	wholeRow = iota
	rowLength
)

// newRanking puts blanks last, as they are the least value.
func (q *query) newRanking() *ranking {
	r := &ranking{query: q}
	r.job = &mr.Job[standing, []byte]{
		Name: "rank", Key: codec.PairKey(codec.Bytes.Desc(), codec.Bytes), Value: codec.Bytes,
		Partitioner: mr.Range, Limit: q.top, Header: q.header, Reduce: r.write,
	}
	return r
}

// reserve sets aside room for one row of several long results, as the plan's
// room for long records is taken by the reducers that work them out.
func (r *ranking) reserve(setup *mr.Setup) error {
	if err := r.query.reserve(setup); err != nil {
		return err
	}
	var results int64 // that can be as long as a record
	for _, a := range r.aggregates {
		if a.function != count && a.function != distinct {
			results++
		}
	}
	wanted := min(max(results-1, 0)*r.heap.MaxRecord(), int64(r.heap.Longest()))
	for range setup.Splits() { // after which Available counts what decompressing a pipe takes
		break
	}
	granted := min(wanted, setup.Available()/2)
	// One long result needs none of this room.
	r.longest = int(max(int64(r.heap.Longest())-(wanted-granted), r.heap.MaxRecord()))
	return setup.Reserve(granted)
}

func (r *ranking) write(standings *mr.Groups[standing, []byte], out *mr.Output) error {
	rows := r.newRowWriter(out)
	for standing, value := range standings.Pairs() {
		if value[0] == rowLength {
			size := max(binary.BigEndian.Uint64(value[1:]), uint64(r.widest))
			// A row below Longest lacked what reserve wanted, and the memory for Longest has that.
			return heapshare.Refuse(fmt.Sprintf("a row of %s under --top", humanize.IBytes(size)), int64(max(size, uint64(r.heap.Longest()))))
		}
		if err := rows.writeKey(standing.Second); err != nil {
			return err
		}
		for row := packedRow(value[1:]); len(row) > 0; {
			text, isNumber, rest := row.cut()
			rows.writeResult(text, isNumber)
			row = rest
		}
		out.End()
	}
	return nil
}

// A ranker hands the groups of one task to the second stage.
type ranker struct {
	*ranking
	out      *mr.Emitter[standing, []byte]
	row      packedRow
	emitLong bool // it holds longRows
}

func (k *ranker) rank(group []byte, r *reducer) error {
	// The copies of a long row last until the task ends, and so the lock is kept too.
	size := len(r.firstValue) + len(group) + r.results.size
	if size > k.heap.Short() && !k.emitLong {
		k.longRows.Lock()
		k.emitLong = true
	}
	if size > k.longest {
		k.widest = max(k.widest, size)
		k.row = binary.BigEndian.AppendUint64(append(k.row[:0], rowLength), uint64(size))
	} else {
		k.row = slices.Grow(append(k.row[:0], wholeRow), r.results.size+binary.MaxVarintLen32*len(k.aggregates))
		r.results.each(k.pack)
	}
	k.out.Emit(standing{First: r.firstValue, Second: group}, k.row)
	return nil
}

func (k *ranker) pack(text []byte, isNumber bool) { k.row = k.row.append(text, isNumber) }

func (k *ranker) close() {
	if k.emitLong {
		k.longRows.Unlock()
	}
}
