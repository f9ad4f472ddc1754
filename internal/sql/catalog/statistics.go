package catalog

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/internal/format/cells"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

const (
	unknownBytes = 1 << 30 // taken for a pipe that goes on
	countedCells = 64 << 10
	keptCells    = 6 << 10
	keptRows     = 512
	keptBytes    = 200 // of a value
	batchBits    = 12
)

// figures are what a table's sample says of its size.
type figures struct {
	bytes, sampledBytes, sampledRows float64
	storedBytes, storedRows          float64 // of the files that are Parquet
	counted, kept                    int     // rows
	batches                          uint64
}

func (f *figures) rows() float64 {
	if f.sampledBytes == 0 {
		return f.storedRows
	}
	return f.storedRows + max(f.sampledRows*f.bytes/f.sampledBytes, f.sampledRows)
}

// statistics are what a column's sample tells the optimiser.
type statistics struct {
	hashes       []uint64 // of values, each with its batch's number in the low bits
	nulls, width int
	values       []string // of some rows, as programs write them
	distinct     float64
}

// collect adds a batch of the sample. Rows are kept only from one that is typical, and not the head of a long file.
func (t *fileTable) collect(f *file, b *cells.Batch, columns []*column, typical bool) {
	t.sampledRows += float64(b.N)
	if t.counted*len(columns) > countedCells {
		return
	}
	t.counted += b.N
	t.batches++
	keep := 0
	if most := min(keptRows, keptCells/max(len(columns), 1)); typical {
		keep = min(b.N, most-t.kept)
		if t.bytes > 2*t.sampledBytes || t.bytes > 64<<10 {
			keep = min(keep, most/windows+1)
		}
	}
	for k, c := range columns {
		place := f.places[k]
		if place < 0 {
			continue
		}
		r := newCellReader(f, b, place)
		for i, cell := range b.Columns[place][:b.N] {
			c.width += len(cell)
			if cell == "" {
				c.nulls++
			} else {
				c.hashes = append(c.hashes, xxhash.Sum64String(cell)<<batchBits|t.batches%(1<<batchBits))
			}
			if i < keep && len(c.values) == t.kept+i {
				text := r.read(cell).text
				c.values = append(c.values, strings.Clone(text[:min(len(text), keptBytes)]))
			}
		}
	}
	t.kept += max(keep, 0)
}

func (s *statistics) estimate(column *plan.TableColumn, f *figures) {
	if f.counted == 0 {
		return
	}
	if s.hashes != nil {
		s.distinct, s.hashes = estimateDistinct(s.hashes, float64(f.counted)/f.rows()), nil
	}
	column.Distinct, column.Nulls = s.distinct, float64(s.nulls)/float64(f.counted)
	column.Width = float64(s.width) / float64(f.counted)
	if len(s.values) < f.kept || column.Type.IsNested() {
		return
	}
	column.Sample = make([]types.Value, len(s.values))
	for i, text := range s.values {
		value, ok := types.Convert(types.TextValue(text), column.Type, nil)
		if !ok || text == "" {
			value = types.NullValue(column.Type)
		}
		column.Sample[i] = value
		if value.Null || value.Type.Physical() == types.Strings {
			continue
		}
		if !column.HasRange || types.Compare(value, column.Min) < 0 {
			column.Min = value
		}
		if !column.HasRange || types.Compare(value, column.Max) > 0 {
			column.Max = value
		}
		column.HasRange = true
	}
}

// estimateDistinct is Haas and Stokes's first-order jackknife, for a sample of
// that share of the rows. Equal values are often neighbours, so one batch counts a value once.
func estimateDistinct(hashes []uint64, share float64) float64 {
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	var distinct, single float64
	for i, hash := range hashes {
		if i > 0 && hashes[i-1]>>batchBits == hash>>batchBits {
			continue
		}
		distinct++
		if i+1 == len(hashes) || hashes[i+1]>>batchBits != hash>>batchBits {
			single++
		}
	}
	return distinct / (1 - (1-min(share, 1))*single/float64(len(hashes)))
}
