package parquet

import (
	"errors"
	"iter"

	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/internal/format/parquet"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// batchCells bounds the values of a batch, however many columns it has.
const batchCells = 16 << 10

var errStopped = errors.New("the scan was stopped")

// A scanner turns the batches that the decoder pushes into rows that a job pulls.
type scanner struct {
	reader parquet.Reader
	cells  []cell // one for each pick
	dates  *dates
	pull   func() (*vector.Batch, bool)
	stop   func()
	err    error

	rest  []int32 // the rows of the batch after the current one
	row   int
	first int64 // the number in the file of the batch's row 0
}

func (s *scanner) Start(scan columnar.Scan) {
	s.Stop()
	footer := scan.File.(*file).footer
	columns, places := columnsOf(scan.Picks)
	s.reader.Reset(footer, parquet.Options{
		Columns: columns, MaxRows: min(max(batchCells/max(len(columns), 1), 1), vector.MaxRows),
		Memory: scan.Memory, Hold: scan.Hold, Warn: scan.Warn, MaxValue: int(scan.MaxRecord), Temp: &parquet.Temp{Context: scan.Context, Dir: scan.TempDir},
	})
	s.cells = s.cells[:0]
	for i, pick := range scan.Picks {
		c := newCell(footer.Columns[pick.Column].Type, places[i], pick.Path, scan.Zone)
		if c.form >= asDate && c.form <= asNanoseconds && s.dates == nil {
			s.dates = new(dates)
		}
		c.dates = s.dates
		s.cells = append(s.cells, c)
	}
	s.rest, s.err = nil, nil
	s.pull, s.stop = iter.Pull(func(yield func(*vector.Batch) bool) {
		s.err = s.reader.Read(scan.Source, scan.Group, func(b *vector.Batch) error {
			if !yield(b) {
				return errStopped
			}
			return nil
		})
	})
}

func (s *scanner) Stop() {
	if s.stop != nil {
		s.stop()
		s.pull, s.stop = nil, nil
	}
}

func (s *scanner) Next() (int64, error) {
	for len(s.rest) == 0 {
		b, more := s.pull()
		if !more {
			return -1, s.err
		}
		s.rest, s.first = b.Rows(), s.reader.Row()
		for i := range s.cells {
			s.cells[i].begin(b)
		}
	}
	s.row, s.rest = int(s.rest[0]), s.rest[1:]
	return s.first + int64(s.row), nil
}

func (s *scanner) Texts(texts [][]byte, first int) (size int) {
	cells, row := s.cells[first:first+len(texts)], s.row
	for i := range cells {
		var text []byte
		switch c := &cells[i]; {
		case c.values.IsNull(row):
		case c.form == asStored:
			text = stored(c.values.Strs[row])
		default:
			text = c.write(row)
		}
		texts[i] = text
		size += len(text)
	}
	return size
}
