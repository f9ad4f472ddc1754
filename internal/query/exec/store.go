package exec

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

const (
	// A writer's chunks double from the first size to the largest.
	firstChunk, chunkSize = 16 << 10, 256 << 10
	// segmentSize is about the most that a segment on disk has.
	segmentSize = 4 << 20
)

// A Store keeps records, in memory while its Memory grants that and on disk
// otherwise, to be read any number of times. Each worker adds its own. One that
// has added any holds a buffer of at least 16 KiB until its Flush.
type Store struct {
	memory  *Memory
	writers []storeWriter
	buffer  int // unless 0, all records go to disk, through buffers of this size
}

type storeWriter struct {
	chunk          []byte // mapped; its records from start on are in no segment yet
	start          int
	kept           bool // segments point into the chunk
	full           bool // memory has been refused
	chunks         [][]byte
	segments       []Segment
	rank           int64
	open           bool // the last segment is on disk, and may be continued
	last           piece
	records, bytes int64
	row            []byte
	_              [64]byte
}

// A Segment is records that one worker added in a row, and one task reads.
type Segment struct {
	rank  int64
	data  []byte // or else they are on disk
	first piece
	bytes int // on disk
}

// NewStore returns an empty store, which the caller closes. Several may share a Memory.
func (q *Query) NewStore(m *Memory) *Store {
	return &Store{memory: m, writers: make([]storeWriter, q.Workers())}
}

// Add copies a record.
func (s *Store) Add(w *Worker, record []byte) error {
	sw := &s.writers[w.Index]
	sw.records++
	sw.bytes += int64(len(record))
	if need := len(record) + binary.MaxVarintLen32; need > cap(sw.chunk)-len(sw.chunk) {
		if err := s.renew(sw, need); err != nil {
			return err
		}
		if need > cap(sw.chunk) {
			return s.write(sw, binary.AppendUvarint(nil, uint64(len(record))), record)
		}
	}
	sw.chunk = append(binary.AppendUvarint(sw.chunk, uint64(len(record))), record...)
	return nil
}

// AddRows adds a record for each of the rows, as [vector.AppendRow] encodes it.
func (s *Store) AddRows(w *Worker, cols []*vector.Vector, rows []int32) error {
	sw := &s.writers[w.Index]
	for _, i := range rows {
		sw.row = vector.AppendRow(sw.row[:0], cols, int(i))
		if err := s.Add(w, sw.row); err != nil {
			return err
		}
	}
	if cap(sw.row) > firstChunk {
		sw.row = nil
	}
	return nil
}

// renew gives a writer an empty chunk, with room for need bytes if it can.
func (s *Store) renew(sw *storeWriter, need int) (err error) {
	if s.buffer > 0 {
		return s.drain(sw)
	}
	size := min(max(2*cap(sw.chunk), 2*need, firstChunk), chunkSize)
	next, err := s.memory.TryAlloc(size)
	if err != nil {
		return err
	}
	if next == nil && !sw.kept && sw.chunk != nil {
		err = s.write(sw, sw.chunk, nil)
		sw.chunk = sw.chunk[:0]
		return err
	}
	s.retire(sw)
	if next == nil {
		next, err = s.memory.Alloc(firstChunk)
		sw.full = true
	}
	sw.chunk = next[:0]
	return err
}

// drain is renew for a store that keeps nothing in memory.
func (s *Store) drain(sw *storeWriter) (err error) {
	if sw.chunk == nil {
		sw.chunk, err = s.memory.Alloc(s.buffer)
		sw.full = true
	} else {
		err = s.write(sw, sw.chunk, nil)
	}
	sw.chunk = sw.chunk[:0]
	return err
}

// retire keeps the records of the writer's chunk where they are.
func (s *Store) retire(sw *storeWriter) {
	sw.cut()
	if sw.kept {
		sw.chunks = append(sw.chunks, sw.chunk)
	} else {
		s.memory.Free(sw.chunk)
	}
	sw.chunk, sw.start, sw.kept = nil, 0, false
}

func (sw *storeWriter) cut() {
	if data := sw.chunk[sw.start:]; len(data) > 0 {
		sw.segments = append(sw.segments, Segment{rank: sw.rank, data: data})
		sw.start, sw.kept, sw.open = len(sw.chunk), true, false
	}
}

// write puts whole records, given in two parts, on disk.
func (s *Store) write(sw *storeWriter, head, tail []byte) error {
	size := len(head) + len(tail)
	if size == 0 {
		return nil
	}
	sw.full = true
	if !sw.open {
		sw.last = piece{}
	}
	p, err := s.memory.query.file.write(sw.last, head, tail)
	if !sw.open {
		sw.segments = append(sw.segments, Segment{rank: sw.rank, first: p})
		s.memory.figures.spills.Add(1)
	}
	s.memory.figures.spilledBytes.Add(int64(size))
	segment := &sw.segments[len(sw.segments)-1]
	segment.bytes += size
	sw.last, sw.open = p, segment.bytes < segmentSize
	return err
}

// cut ends the writer's segment.
func (s *Store) cut(sw *storeWriter) (err error) {
	if sw.full && !sw.kept {
		err = s.write(sw, sw.chunk, nil)
		sw.chunk = sw.chunk[:0]
	}
	sw.cut()
	sw.open = false
	return err
}

// SetRank places the records that w adds from now on, for a store that keeps their order.
func (s *Store) SetRank(w *Worker, rank int64) (err error) {
	if sw := &s.writers[w.Index]; sw.rank != rank {
		err = s.cut(sw)
		sw.rank = rank
	}
	return err
}

// Consumer returns one that adds its rows to the store.
func (s *Store) Consumer(ordered bool) *Consumer {
	return &Consumer{Ordered: ordered, Open: func(w *Worker, _ Push) (Operator, error) {
		return Operator{Push: func(b *vector.Batch) error {
			if ordered {
				if err := s.SetRank(w, w.Rank()); err != nil {
					return err
				}
			}
			return s.AddRows(w, b.Cols, b.Rows())
		}}, nil
	}}
}

// Flush returns all records so far, in the order of their ranks. It is for the
// driver, between steps, and gives back the writers' buffers.
func (s *Store) Flush() ([]Segment, error) {
	var segments []Segment
	for i := range s.writers {
		sw := &s.writers[i]
		if err := s.cut(sw); err != nil {
			return nil, err
		}
		s.retire(sw)
		segments = append(segments, sw.segments...)
	}
	slices.SortStableFunc(segments, func(a, b Segment) int { return cmp.Compare(a.rank, b.rank) })
	return segments, nil
}

// Spill moves all records to disk, between steps. Earlier segments are void.
func (s *Store) Spill() error {
	if _, err := s.Flush(); err != nil {
		return err
	}
	for i := range s.writers {
		sw := &s.writers[i]
		old, rank := sw.segments, sw.rank
		sw.segments = nil
		for _, segment := range old {
			sw.open = sw.open && sw.rank == segment.rank && segment.data != nil
			sw.rank = segment.rank
			if segment.data == nil {
				sw.segments = append(sw.segments, segment)
			} else if err := s.write(sw, segment.data, nil); err != nil {
				return err
			}
		}
		sw.rank, sw.open = rank, false
		s.freeChunks(sw)
	}
	return nil
}

// Size returns the number of records, and their bytes. It is for the driver.
func (s *Store) Size() (records, bytes int64) {
	for i := range s.writers {
		records, bytes = records+s.writers[i].records, bytes+s.writers[i].bytes
	}
	return records, bytes
}

// Read calls visit with the records of a segment, at most [Query.BatchRows] at a
// time. They are valid during the call, which may read another segment.
func (s *Store) Read(w *Worker, segment Segment, visit func(records [][]byte) error) error {
	buffers := w.takeBuffers()
	defer w.returnBuffers(buffers)
	data, next := segment.data, segment.first
	for len(data) > 0 || next.size > 0 {
		if len(data) == 0 {
			var err error
			if data, next, err = s.memory.query.file.read(next, &buffers.piece); err != nil {
				return err
			}
		}
		records := buffers.records[:0]
		for len(data) > 0 && len(records) < w.query.batchRows {
			size, n := binary.Uvarint(data)
			records, data = append(records, data[n:][:size]), data[n+int(size):]
		}
		if err := cmp.Or(visit(records), w.Err()); err != nil {
			return err
		}
	}
	return nil
}

// readBuffers are a worker's for reading one segment.
type readBuffers struct {
	piece   []byte
	records [vector.MaxRows][]byte
}

func (w *Worker) takeBuffers() (b *readBuffers) {
	b, w.buffers = w.buffers, nil
	if b == nil {
		b = &readBuffers{}
	}
	return b
}

func (w *Worker) returnBuffers(b *readBuffers) {
	if cap(b.piece) <= 2*chunkSize {
		w.buffers = b
	}
}

// Produce runs a step that gives c the rows that AddRows added, which have these types.
func (s *Store) Produce(columns []types.Type, c *Consumer) error {
	segments, err := s.Flush()
	if err != nil || len(segments) == 0 {
		return err
	}
	batches := make([]*vector.Batch, len(s.writers))
	return s.memory.query.Run(&schedule.Step{Tasks: len(segments)}, c, func(w *Worker, push Push) error {
		if batches[w.Index] == nil {
			batches[w.Index] = vector.NewBatch(columns)
		}
		b := batches[w.Index]
		return s.Read(w, segments[w.Task.Index()], func(records [][]byte) error {
			vector.DecodeRows(b.Cols, records)
			b.N = len(records)
			return push(b)
		})
	})
}

func (s *Store) freeChunks(sw *storeWriter) {
	for _, chunk := range sw.chunks {
		s.memory.Free(chunk)
	}
	sw.chunks = nil
}

// Close frees the store's memory and disk space, and leaves it empty.
func (s *Store) Close() {
	for i := range s.writers {
		sw := &s.writers[i]
		s.memory.Free(sw.chunk)
		s.freeChunks(sw)
		for _, segment := range sw.segments {
			s.memory.query.file.discard(segment.bytes)
		}
		*sw = storeWriter{}
	}
}
