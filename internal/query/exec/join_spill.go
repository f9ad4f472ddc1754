package exec

import (
	"math/bits"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

const (
	minJoinRoom                 = 128 << 10
	minPartBuffer, partBuffer   = 4 << 10, 128 << 10
	maxPartitions, maxSplitting = 256, 8
)

// A joinPart is the rows of both sides that have some of the keys.
type joinPart struct{ left, right *Store }

// A partitioning divides rows by their words. Part 0 has a share of its own.
type partitioning struct {
	parts []joinPart
	share uint64 // out of 1<<16
	depth int
}

func (p *partitioning) of(word uint64) int {
	hash := scramble(bits.RotateLeft64(scramble(word), 32) + uint64(p.depth))
	if hash>>48 < p.share {
		return 0
	}
	return 1 + int(hash>>16&0xffffffff*uint64(len(p.parts)-1)>>32)
}

func (p *partitioning) close() {
	for _, part := range p.parts {
		part.left.Close()
		part.right.Close()
	}
}

// newPartitioning prepares to divide rows whose table would take need bytes,
// with buffers of so many bytes in all.
func (j *hashJoin) newPartitioning(need, buffers int64, depth int) *partitioning {
	buffers /= int64(j.query.Workers())
	count := max(min(need*3/2/j.room+1, buffers/minPartBuffer-1, maxPartitions), 2)
	size := min(max(buffers/(count+1)&^(minPartBuffer-1), minPartBuffer), partBuffer)
	switch {
	case len(j.Keys) == 0:
		count = 1
	case j.query.Stressed():
		count = 3
	}
	if j.query.Stressed() {
		size = min(j.room/2+1, size)
	}
	p := &partitioning{depth: depth}
	for range count + 1 {
		part := joinPart{j.query.NewStore(j.memory), j.query.NewStore(j.memory)}
		part.left.buffer, part.right.buffer = int(size), int(size)
		p.parts = append(p.parts, part)
	}
	return p
}

// findRoom sets how large a table may be. It leaves some memory to the operators
// that start later, and to those that take the join's rows.
func (j *hashJoin) findRoom() error {
	if j.query.Stressed() {
		return nil
	}
	room, err := j.claim(max(j.memory.Limit()*2/3, j.memory.Least()))
	j.room = max(room, minJoinRoom)
	return err
}

// spill joins right rows that do not fit. While the left input is read, its rows
// are joined at once if the filters show that they have no match, or if they
// belong to the part that is kept in memory. The others go to disk.
func (j *hashJoin) spill(right *Store, ranges []keyRange) error {
	if err := right.Spill(); err != nil {
		return err
	}
	all, err := wholeStore(right)
	if err != nil {
		return err
	}
	j.room = all.need()/12 + 1 // which findRoom leaves for a test
	if err := j.findRoom(); err != nil {
		return err
	}
	if err := j.makeFilters(all, ranges, j.room/3, true); err != nil {
		return err
	}
	p := j.newPartitioning(all.need(), j.room/4, 0)
	defer p.close()
	kept := max(j.room*3/4-j.memory.Used(), j.room/4)
	if len(j.Keys) > 0 {
		p.share = uint64(min(0.9*float64(kept)/float64(all.need()), 0.9) * (1 << 16))
	}
	if err := j.divideRight(all, p); err != nil {
		return err
	}
	first, err := wholeStore(p.parts[0].right)
	if err != nil {
		return err
	}
	var t *joinTable
	if first.need() <= kept {
		if t, err = j.load(first); err != nil {
			return err
		}
		first.store.Close()
	}
	if err := j.divideLeft(j.produceLeft, p, t); err != nil {
		return err
	}
	j.freeFilters()
	if t != nil {
		if err := j.emitRight(t); err != nil {
			return err
		}
	}
	j.freeArena()
	if err := j.findRoom(); err != nil {
		return err
	}
	return j.joinParts(p, all.count)
}

// divideRight moves rows to their parts.
func (j *hashJoin) divideRight(rows buildRows, p *partitioning) error {
	defer rows.store.Close()
	err := j.query.Run(&schedule.Step{Tasks: len(rows.segments)}, nil, func(w *Worker, _ Push) error {
		return rows.store.Read(w, rows.segments[w.Task.Index()], func(records [][]byte) error {
			for _, record := range records {
				if err := p.parts[p.of(recordWord(record))].right.Add(w, record); err != nil {
					return err
				}
			}
			return nil
		})
	})
	for _, part := range p.parts {
		if err == nil {
			_, err = part.right.Flush()
		}
	}
	return err
}

// divideLeft moves rows to their parts, or joins them with t if that has part 0.
func (j *hashJoin) divideLeft(produce func(*Consumer) error, p *partitioning, t *joinTable) error {
	err := produce(j.probing(func(pr *prober, b *vector.Batch) error { return pr.divide(b, p, t) }))
	for _, part := range p.parts {
		if err == nil {
			_, err = part.left.Flush()
		}
	}
	return err
}

func (p *prober) divide(b *vector.Batch, parts *partitioning, t *joinTable) error {
	rows := p.begin(b)
	for _, s := range p.join.filters {
		rows = s.keep(p.cols[s.key], rows, p.active[:])
	}
	words := p.hash(p.join, rows)
	here, done := p.active[:0], p.done[:0]
	for _, i := range b.Rows() {
		if len(rows) > 0 && rows[0] == i {
			part := parts.of(words[0])
			rows, words = rows[1:], words[1:]
			if part > 0 || t == nil {
				p.key = vector.AppendRow(p.key[:0], b.Cols, int(i))
				if err := parts.parts[part].left.Add(p.worker, p.key); err != nil {
					return err
				}
				continue
			}
			here = append(here, i)
		}
		done = append(done, i)
	}
	if len(here) > 0 {
		if err := p.match(t, b, here); err != nil {
			return err
		}
	}
	return p.emitLeft(b, done)
}

// joinParts joins each part of what were count right rows.
func (j *hashJoin) joinParts(p *partitioning, count int64) error {
	for _, part := range p.parts {
		if err := j.joinPart(part, count, p.depth+1); err != nil {
			return err
		}
		part.left.Close()
		part.right.Close()
	}
	return nil
}

func (j *hashJoin) joinPart(part joinPart, parent int64, depth int) error {
	rows, err := wholeStore(part.right)
	lefts, _ := part.left.Size()
	if err != nil || (rows.count == 0 || lefts == 0 && !j.keepsRight()) && (lefts == 0 || !j.keepsLeft()) {
		return err
	}
	produce := func(c *Consumer) error { return part.left.Produce(exprTypes(j.probe.exprs), c) }
	need := rows.need()
	// Dividing again does not pay for a few blocks, or for rows that have mostly one key.
	if need > 2*j.room && rows.count < parent-parent/16 && depth < maxSplitting {
		j.freeArena()
		p := j.newPartitioning(need, j.room, depth)
		defer p.close()
		if err := j.divideRight(rows, p); err != nil {
			return err
		}
		if err := j.divideLeft(produce, p, nil); err != nil {
			return err
		}
		part.left.Close()
		return j.joinParts(p, rows.count)
	}
	// The arena is kept from part to part, or other operators would take its memory.
	if err := j.growArena(min(need+need/8, j.room)); err != nil {
		return err
	}
	if need > j.room && rows.count > 0 {
		return j.joinInBlocks(rows, part.left)
	}
	return j.joinInMemory(rows, produce)
}
