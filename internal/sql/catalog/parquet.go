package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/format/parquet"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// heldFooters is how many footers' memory a scan takes. The engine lists the row groups too, and opens a file while the last is being read.
const heldFooters = 3

// A parquetFile is the framing of a Parquet file.
type parquetFile struct {
	input.Framing
	footer *parquet.File
	names  []string    // of its columns, with no two alike
	where  whereSource // or nil, without --where
}

// RowGroups implements [input.RowGroups]. The tasks consult the statistics, so that they do it in parallel.
func (f *parquetFile) RowGroups() []input.RowGroup {
	if f.where != nil {
		return f.where.RowGroups()
	}
	groups := make([]input.RowGroup, len(f.footer.RowGroups))
	for i, g := range f.footer.RowGroups {
		groups[i] = input.RowGroup{Index: i, Offset: g.Offset, Size: g.Bytes}
	}
	return groups
}

// frameParquet is for a scan, whose footers have their memory set aside.
func (t *fileTable) frameParquet(file input.File) (*parquetFile, error) {
	f, err := t.learnParquet(file, math.MaxInt64)
	if err == nil && len(t.Where) > 0 {
		f.where, err = t.frameWhere(file)
	}
	return f, err
}

// learnParquet reads a footer, which may take most bytes.
func (t *fileTable) learnParquet(f input.File, most int64) (*parquetFile, error) {
	if t.lines {
		return nil, fmt.Errorf("%s: it is a Parquet file, which has no lines; read_parquet reads it", f.Name)
	}
	footer, err := parquet.OpenWithin(input.Opened(f.Parquet), f.Size, most)
	if large, ok := errors.AsType[*parquet.FooterError](err); ok {
		return nil, input.Opened(f.Parquet).Memory.Exceeded("the footer of "+f.Name, heldFooters*large.Need)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	if t.binaryAsText {
		footer.TakeBinaryAsText()
	}
	learnt := &parquetFile{Framing: input.Lines, footer: footer}
	taken := map[string]bool{}
	for i, c := range footer.Columns {
		name := freeName(cmp.Or(c.Name, fmt.Sprintf("c%d", i+1)), func(name string) bool { return taken[name] })
		learnt.names, taken[strings.ToLower(name)] = append(learnt.names, name), true
	}
	return learnt, nil
}

// withParquet opens one of the table's files during the setup.
func (t *fileTable) withParquet(q *input.Queue, index int, use func(input.File, *parquetFile)) error {
	file, closeFile, err := q.OpenParquet(index)
	if err != nil {
		return err
	}
	defer closeFile()
	f, err := t.learnParquet(file, input.Opened(file.Parquet).Memory.Most)
	if err == nil {
		use(file, f)
	}
	return err
}

// addParquet adds a file's columns and rows. A column's type holds the values of all files, as in a UNION.
func (t *fileTable) addParquet(q *input.Queue, index int) error {
	err := t.withParquet(q, index, func(file input.File, f *parquetFile) {
		t.storedBytes, t.storedRows = t.storedBytes+float64(file.Size), t.storedRows+float64(f.footer.Rows)
		t.decodingLimit, t.footerSize = input.Opened(file.Parquet).Memory.Most, max(t.footerSize, f.footer.Size())
		for i, name := range f.names {
			c := t.find(name)
			if c == nil {
				c = t.add(name)
			}
			stored := f.footer.Columns[i].Type
			if c.stored != nil {
				stored = unionType(*c.stored, stored)
			}
			c.inFile, c.hidden, c.stored = true, false, &stored
			c.demand = c.demand.Max(f.footer.Demand(i))
		}
	})
	if err == nil && len(t.columns) > maxColumns {
		return fmt.Errorf("%s has more than %d columns", t.name, maxColumns)
	}
	return err
}

func unionType(a, b types.Type) types.Type {
	if common, ok := types.Common(a, b); ok {
		return common
	}
	return types.Varchar.Type()
}

// places returns where the file has each column, or -1.
func (t *fileTable) places(f *parquetFile, columns []*column) []int {
	positions := map[*column]int{}
	for i, name := range slices.Backward(f.names) {
		positions[t.find(name)] = i + 1
	}
	places := make([]int, len(columns))
	for k, c := range columns {
		places[k] = positions[c] - 1
	}
	return places
}

// sampleParquet reads some values of the columns in use, if there are joins to order by them. It reports whether it did.
func (c *Catalog) sampleParquet(p *plan.Plan) (sampled bool, err error) {
	joins := false
	for _, root := range p.Roots() {
		plan.Walk(*root, func(n plan.Node) {
			_, join := n.(*plan.Join)
			joins = joins || join
		})
	}
	for id, t := range c.tables {
		if !joins || t.storedRows == 0 || t.counted > 0 {
			continue
		}
		columns := slices.DeleteFunc(t.usedColumns(p, id), func(c *column) bool { return c.stored == nil || c.stored.IsNested() })
		sampled = true
		if err := c.setup.Sample(t.files, func(q *input.Queue) error { t.sampleRowGroups(q, columns); return nil }); err != nil {
			return false, err
		}
	}
	return sampled, nil
}

// sampledGroups is how many row groups give their first batch to a sample.
const sampledGroups = 4

// spaced returns up to most numbers below n, with the first and the last among them.
func spaced(n, most int) []int {
	picked := make([]int, min(n, most))
	for i := 1; i < len(picked); i++ {
		picked[i] = i * (n - 1) / (len(picked) - 1)
	}
	return picked
}

// sampleRowGroups ignores errors: the scan meets them again, if it reads those pages.
func (t *fileTable) sampleRowGroups(q *input.Queue, columns []*column) {
	const buffers, most = 256 << 10, 4 << 20 // the same at any cap, and so is the plan
	enough := errors.New("enough")
	hold := func(total int64) error {
		if total > most {
			return enough
		}
		return nil
	}
	files := slices.DeleteFunc(spaced(t.files.Len(), sampledGroups), func(i int) bool { return !t.files.IsParquet(i) })
	var reader parquet.Reader
	for _, index := range files {
		_ = t.withParquet(q, index, func(file input.File, f *parquetFile) {
			groups, places := spaced(len(f.footer.RowGroups), sampledGroups/len(files)), t.places(f, columns)
			for _, group := range groups {
				rows := int(min(f.footer.RowGroups[group].Rows, vector.MaxRows))
				stride := max(rows*len(groups)*len(files)/keptRows, 1)
				for k, c := range columns {
					if places[k] < 0 {
						continue
					}
					reader.Reset(f.footer, parquet.Options{Columns: places[k : k+1], Memory: buffers, Hold: hold})
					_ = reader.Read(input.Opened(file.Parquet), group, func(b *vector.Batch) error {
						if c.seeValues(b, stride, t.counted); int(b.Rows()[b.Len()-1])+1 == rows {
							return enough
						}
						return nil
					})
				}
				t.counted, t.kept = t.counted+rows, t.kept+(rows+stride-1)/stride
			}
		})
	}
}

// seeValues counts the rows of a batch of one column, and keeps one in every stride. So many rows came before its row group.
func (s *statistics) seeValues(b *vector.Batch, stride, before int) {
	v := b.Cols[0]
	for _, i := range b.Rows() {
		value, text := v.Value(int(i)), ""
		if value.Null {
			s.nulls++
		} else {
			// A run of one value counts once, even where it spans two batches of the sample.
			if hash, last := v.HashAt(int(i))<<batchBits, len(s.hashes)-1; last < 0 || s.hashes[last]>>batchBits<<batchBits != hash {
				s.hashes = append(s.hashes, hash|uint64(before+int(i))/sampleBatch)
			}
			s.width += len(value.Str)
		}
		if int(i)%stride != 0 {
			continue
		}
		if !value.Null {
			value.Str = value.Str[:min(len(value.Str), keptBytes)]
			text = value.String()
		}
		s.values = append(s.values, text)
	}
}

// reserveForParquet sets aside what the plan's hungriest scan needs. The engine's default, which knows
// no footers, is mostly far more, and would be taken from the joins.
func (c *Catalog) reserveForParquet(p *plan.Plan) error {
	const (
		besides   = 1 << 20 // for decompressors
		bestShare = 16 << 20
	)
	var need parquet.Demand
	var byDefault, footer int64
	screened := false
	for id, t := range c.tables {
		byDefault, footer = max(byDefault, t.decodingLimit), max(footer, t.footerSize)
		screened = screened || len(t.Where) > 0 && t.decodingLimit > 0
		for scan := range scans(p, id) {
			var all parquet.Demand
			for _, f := range scan.Fields {
				all = all.Add(t.columns[f.Index].demand)
			}
			need = need.Max(all)
		}
	}
	if byDefault == 0 {
		return nil
	}
	if screened { // by a second reader, of columns that the plan does not know
		return c.setup.Reserve(2 * heldFooters * footer)
	}
	// A reader gives a quarter of its share to requests. What does not fit in the rest is spooled.
	share := min(max(need.Usual+need.Usual/2+besides, min(byDefault/8, bestShare)), byDefault)
	most := min(need.Most+share/2+besides, byDefault+byDefault/2)
	_ = c.setup.ReserveForParquet(share, most) // if that is too much the default stays, and a scan says what it lacks
	c.setup.ReserveLater(heldFooters*footer, 0)
	return nil
}
