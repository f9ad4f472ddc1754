package catalog

import (
	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/internal/format/parquet"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/mr"
	plugin "github.com/mrbatch/mrbatch/mr/parquet"
	"github.com/mrbatch/mrbatch/mr/table"
)

// whereSource is the framing of a Parquet file in package table. That applies --where, so that it means what it does in every job.
type whereSource interface {
	input.RowGroups
	PassingRows(in *mr.Input, memory int64, hold func(total int64) error) (enter func(group int), next func() int64)
}

func (t *fileTable) frameWhere(file input.File) (whereSource, error) {
	file.Parquet = new(*file.Parquet)
	input.Opened(file.Parquet).Decoder = columnar.DecoderOf(plugin.Input{})
	framing, err := (&table.Table{Options: t.Options}).Frame(mr.File(file), nil)
	if err != nil {
		return nil, err
	}
	return framing.(whereSource), nil
}

// halved is the memory of each of two readers in one task.
func halved(limit input.MemoryLimit, hold func(total int64) error) (int64, func(total int64) error) {
	return limit.Share / 2, func(total int64) error { return hold(2 * total) }
}

// A screen keeps the rows that pass --where. It goes through a row group beside the scan's reader.
type screen struct {
	reader *parquet.Reader
	start  func(group int)
	next   func() int64
	row    int64 // that passes next
	kept   []int32
}

func (s *screen) begin(source whereSource, task *schedule.Task, reader *parquet.Reader) {
	memory, hold := halved(input.Opened(task.Input().File().Parquet).Memory, task.Input().Hold)
	s.reader = reader
	s.start, s.next = source.PassingRows(&mr.Input{Task: (*mr.Task)(task)}, memory, hold)
}

func (s *screen) enter(group int) {
	s.start(group)
	s.row = s.next()
}

// keep is the reader's first filter, and so is given whole batches.
func (s *screen) keep(b *vector.Batch) ([]int32, error) {
	first := s.reader.Row()
	for s.kept = s.kept[:0]; s.row >= first && s.row < first+int64(b.N); s.row = s.next() {
		s.kept = append(s.kept, int32(s.row-first))
	}
	return s.kept, nil
}
