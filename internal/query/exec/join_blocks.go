package exec

import (
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A blockJoin joins right rows that cannot be divided by their keys: as many as
// fit at a time, each time with all the left rows.
type blockJoin struct {
	*hashJoin
	left     *Store
	segments []Segment
	// matches has, on disk, a bit for each left row of a segment that has had a match.
	matches []piece
}

func (j *hashJoin) joinInBlocks(rows buildRows, left *Store) error {
	segments, err := left.Flush()
	if err != nil {
		return err
	}
	bj := &blockJoin{j, left, segments, make([]piece, len(segments))}
	block, size := buildRows{store: rows.store}, int64(0)
	var buf []byte
	for _, segment := range rows.segments {
		continues := false
		for at := segment.first; at.size > 0; {
			data, next, err := j.query.file.read(at, &buf)
			if err != nil {
				return err
			}
			count := countRecords(data)
			if grown := (buildRows{count: block.count + count}); size > 0 && grown.need()+size+at.size > j.room {
				if err := bj.join(block, false); err != nil {
					return err
				}
				block, size, continues = buildRows{store: rows.store}, 0, false
			}
			if !continues {
				block.segments = append(block.segments, Segment{first: at})
			}
			block.segments[len(block.segments)-1].bytes += len(data)
			block.count, size, continues, at = block.count+count, size+at.size, true, next
		}
	}
	return bj.join(block, true)
}

func countRecords(data []byte) (count int64) {
	t := joinTable{blocks: [][]byte{data}}
	var buf [256]uint64
	for at := 0; at < len(data); {
		var refs []uint64
		refs, at = t.appendRefs(buf[:0], 0, at)
		count += int64(len(refs))
	}
	return count
}

func (j *blockJoin) join(block buildRows, last bool) error {
	t, err := j.load(block)
	if err == nil && len(j.segments) > 0 {
		err = j.query.Run(&schedule.Step{Tasks: len(j.segments)}, j.out, func(w *Worker, push Push) error {
			p, err := j.prober(w, push)
			if err != nil {
				return err
			}
			return j.joinSegment(p, t, w.Task.Index(), last)
		})
	}
	if err != nil {
		return err
	}
	return j.emitRight(t)
}

func (j *blockJoin) joinSegment(p *prober, t *joinTable, segment int, last bool) (err error) {
	file := &j.query.file
	var matches []byte
	if old := j.matches[segment]; old.size > 0 {
		if matches, _, err = file.read(old, new([]byte)); err != nil {
			return err
		}
		file.discard(int(old.size))
	}
	b, at := vector.NewBatch(exprTypes(j.probe.exprs)), 0
	err = j.left.Read(p.worker, j.segments[segment], func(records [][]byte) error {
		vector.DecodeRows(b.Cols, records)
		b.N = len(records)
		rows := p.begin(b)
		for len(matches) < (at+b.N+7)/8 {
			matches = append(matches, 0)
		}
		for i := range b.N {
			p.matched[i] = matches[(at+i)/8]>>((at+i)%8)&1 == 1
		}
		if err := p.match(t, b, rows); err != nil {
			return err
		}
		for i, matched := range p.matched[:b.N] {
			if matched {
				matches[(at+i)/8] |= 1 << ((at + i) % 8)
			}
		}
		at += b.N
		if last {
			return p.emitLeft(b, b.Rows())
		}
		return nil
	})
	if err == nil && !last && (j.keepsLeft() || j.Kind == plan.Semi) {
		j.matches[segment], err = file.writePiece(piece{}, matches, nil, false)
	}
	return err
}
