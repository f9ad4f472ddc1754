package exec

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"github.com/mrbatch/mrbatch/internal/query/aggregate"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// sortedGroups gives the records of an aggregation's dataset to the groups of an output.
type sortedGroups struct {
	output *groupOutput
	// The parts of the latest record's key.
	group, key []byte
	tag        int

	partial     []uint64
	partialHeap aggregate.Heap

	pending      []*pendingRows // of each stream
	pendingBytes int
	input        aggregate.Input
}

// pendingRows are those of a stream that its states have not been given yet.
type pendingRows struct {
	*keyedReader
	at    [vector.MaxRows]uint32
	extra *vector.Vector // the second argument of a quantile or a mode
}

func (o *groupOutput) newSortedGroups() *sortedGroups {
	s := &sortedGroups{output: o, partial: make([]uint64, o.hashedWords), input: aggregate.Input{Heap: &o.heap}}
	for _, stream := range o.streams {
		p := &pendingRows{keyedReader: stream.newReader(o.list, o.query.batchRows)}
		switch stream.need {
		case aggregate.SortedAndCounted:
			p.extra = vector.New(types.BigInt.Type())
		case aggregate.SortedAndRanked:
			p.extra = vector.New(types.Blob.Type())
		default:
		}
		p.resetAll()
		s.pending = append(s.pending, p)
	}
	return s
}

func (p *pendingRows) resetAll() {
	p.reset()
	if p.extra != nil {
		p.extra.Reset(p.most)
	}
}

// addStates adds partial states to the latest group, whose first they may be.
func (s *sortedGroups) addStates(value []byte, first bool) error {
	o := s.output
	k, n := binary.Uvarint(value)
	defer s.partialHeap.Reset()
	for value = value[n:]; len(value) > 0; k++ {
		if err := o.checkSize(); err != nil {
			return err
		}
		fn, total := o.funcs[o.hashed[k].index], o.state(o.count-1, o.hashed[k])
		if first {
			value = fn.Decode(total, value)
			continue
		}
		partial := aggregate.State{Words: s.partial, Heap: &s.partialHeap}
		value = fn.Decode(partial, value)
		if err := fn.Combine(total, partial); err != nil {
			return err
		}
	}
	return nil
}

// addRow adds a row of a stream to the latest group.
func (s *sortedGroups) addRow(tag int, key, value []byte) error {
	o, p := s.output, s.pending[tag-1]
	stream := o.streams[tag-1]
	if stream.distinct {
		if tag == s.tag && bytes.Equal(key, s.key) {
			return nil
		}
		s.tag, s.key = tag, append(s.key[:0], key...)
	}
	i := p.rows
	p.at[i] = uint32((o.count - 1) * o.words)
	rank := p.add(key, value)
	if stream.need == aggregate.SortedAndRanked {
		p.extra.SetBytes(i, rank)
	}
	s.pendingBytes += len(key) + len(value)
	if p.rows == p.most || s.pendingBytes >= vector.MaxBytes/2 {
		return s.updateStreams()
	}
	return nil
}

// updateStreams goes through them in order, so a quantile finds its count complete.
func (s *sortedGroups) updateStreams() error {
	o, in := s.output, &s.input
	for k, p := range s.pending {
		if p.rows == 0 {
			continue
		}
		in.Rows, in.At = vector.All(p.rows), p.at[:]
		for _, state := range o.streams[k].states {
			in.Args, in.Words = pickColumns(in.Args, p.cols, state.args), o.all[state.at:]
			if p.extra != nil {
				in.Args = append(in.Args, p.extra)
			}
			if state.count != nil {
				for i, at := range p.at[:p.rows] {
					p.extra.Ints[i] = int64(o.all[int(at)+state.count.at])
				}
			}
			if err := cmp.Or(o.funcs[state.index].Update(in), o.checkSize()); err != nil {
				return err
			}
		}
		in.Position += uint64(p.rows)
		p.resetAll()
	}
	s.pendingBytes = 0
	return nil
}
