package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/mr"
)

// A parquetReader is what is known of a Parquet file. It holds nothing of the open
// file, as a cluster's coordinator keeps it for longer.
type parquetReader struct {
	mr.Framing
	decoder columnar.Decoder
	file    columnar.File
	picks   []columnar.Pick    // one for each of the source's columns
	picked  []*columnar.Column // what each leads to
	groups  []input.RowGroup   // in which a row may pass the conditions
}

// A parquetSource is the framing of a Parquet file.
type parquetSource struct{ *source }

// RowGroups implements [input.RowGroups].
func (s parquetSource) RowGroups() []input.RowGroup { return s.parquet.groups }

// ParquetColumns has the types for jobs that copy rows.
func (s parquetSource) ParquetColumns() []columnar.Column { return s.parquet.file.Columns() }

// ParquetPicked has what each of the table's columns leads to.
func (s parquetSource) ParquetPicked() []*columnar.Column { return s.parquet.picked }

func (t *Table) frameParquet(file mr.File) (mr.Framing, error) {
	s := t.newSource(file, t.columns())
	err := s.openParquet(file)
	if err == nil {
		err = s.learnParquet(input.Opened(file.Parquet))
	}
	if short, ok := errors.AsType[*mr.MemoryError](err); ok {
		return nil, short
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	t.first.CompareAndSwap(nil, &s.Layout)
	return parquetSource{s}, nil
}

// openParquet reads the footer, and names the file's columns.
func (s *source) openParquet(file mr.File) error {
	open := input.Opened(file.Parquet)
	if open.Decoder == nil {
		return errors.New("it is a Parquet file, and this program was built without the plugin mr/parquet; export it as CSV or JSON Lines")
	}
	p := &parquetReader{Framing: mr.Lines, decoder: open.Decoder}
	var err error
	limit := open.Memory
	p.file, err = p.decoder.Open(open, file.Size, limit.Footer())
	if need, ok := errors.AsType[columnar.LargeFooter](err); ok {
		return limit.Exceeded("the footer of "+file.Name, int64(need))
	} else if err != nil {
		return err
	}
	s.Format, s.reader, s.parquet = Parquet, p, p
	for _, c := range p.file.Columns() {
		s.Names = append(s.Names, c.Name)
	}
	if s.Width = len(s.Names); s.Width > maxWidth {
		return fmt.Errorf("it has %d columns, and a table may have %d", s.Width, maxWidth)
	}
	if size := p.file.Size(); size > limit.Most {
		return s.exceeded(open, "the footer", size)
	}
	return nil
}

// exceeded refuses a file before its rows are read, with a cap that does for those too.
func (s *source) exceeded(open *input.Parquet, what string, need int64) error {
	if s.table.Copied {
		need += int64(s.Width) * columnar.ColumnMemory
	}
	return open.Memory.Exceeded(what+" of "+s.name, need)
}

func (s *source) learnParquet(open *input.Parquet) error {
	if err := s.placeParquetColumns(); err != nil {
		return columnError{err}
	}
	if err := s.learnParquetValues(open); err != nil {
		return err
	}
	return s.chooseRowGroups(open)
}

func (s *source) placeParquetColumns() error {
	p, names := s.parquet, newNameIndex(s.Names)
	for i, c := range s.columns {
		if _, _, isName := p.find(names, c.spec); isName && c.mayBeName() {
			c = wholeName(c.spec)
			s.columns[i] = c
		}
		pick, picked, found := p.find(names, c.name)
		position := -1
		if !found || pick.Path == nil {
			var err error
			if position, err = s.placeColumn(i, names, nil); err != nil || position < 0 {
				return s.parquetColumnError(c, err)
			}
			pick, picked = columnar.Pick{Column: position}, &p.file.Columns()[position]
		}
		p.picks, p.picked = append(p.picks, pick), append(p.picked, picked)
		s.Positions, s.Types = append(s.Positions, position), append(s.Types, s.parquetType(i))
	}
	return nil
}

func (s *source) parquetColumnError(c column, err error) error {
	position, numbered := c.position()
	switch {
	case !numbered:
		return errors.New(unknownColumn(c.name, appendPaths(nil, "", s.parquet.file.Columns())))
	case position >= s.Width && s.table.First() == nil:
		return fmt.Errorf("no column %d: it has %d", position+1, s.Width)
	}
	return err
}

// parquetType is as the suffix says, except that rows are sorted by what the file says they hold.
func (s *source) parquetType(i int) Type {
	if as := s.columns[i].as; as != 0 || !s.table.Sorted || i >= len(s.table.Columns) {
		return as
	}
	switch s.parquet.picked[i].Kind {
	case columnar.Number:
		return Num
	case columnar.Time:
		return Time
	}
	return 0
}

// appendPaths appends the names of columns, each followed by those of a struct's fields.
func appendPaths(paths []string, prefix string, columns []columnar.Column) []string {
	for _, c := range columns {
		if paths = append(paths, prefix+c.Name); c.Kind == columnar.Struct {
			paths = appendPaths(paths, prefix+c.Name+".", c.Fields)
		}
	}
	return paths
}

// find looks up a name, or a path such as user.address.city.
func (p *parquetReader) find(names *nameIndex, path string) (pick columnar.Pick, picked *columnar.Column, found bool) {
	pick.Column, pick.Path, picked = findPath(p.file.Columns(), names.find, path)
	return pick, picked, picked != nil
}

// findPath returns the column that a path opens with, the steps from it, and where they
// lead, or else nil. A name may have dots of its own, and the longest is taken.
func findPath(columns []columnar.Column, find func(string) int, path string) (int, []columnar.Step, *columnar.Column) {
	if i := find(path); i >= 0 {
		return i, nil, &columns[i]
	}
	for dot := strings.LastIndexByte(path, '.'); dot > 0; dot = strings.LastIndexByte(path[:dot], '.') {
		if i := find(path[:dot]); i >= 0 {
			if steps, inner := findInside(&columns[i], path[dot+1:]); inner != nil {
				return i, steps, inner
			}
		}
	}
	return 0, nil, nil
}

func findInside(c *columnar.Column, path string) (steps []columnar.Step, inner *columnar.Column) {
	switch c.Kind {
	case columnar.Struct:
		var names []string
		for _, f := range c.Fields {
			names = append(names, f.Name)
		}
		field, steps, inner := findPath(c.Fields, func(name string) int { return findName(names, name) }, path)
		return slices.Insert(steps, 0, columnar.Step{Field: field}), inner
	case columnar.Map:
		if key, rest, more := strings.Cut(path, "."); more {
			if steps, inner := findInside(&c.Fields[0], rest); inner != nil {
				return slices.Insert(steps, 0, columnar.Step{Key: key}), inner
			}
		}
		return []columnar.Step{{Key: path}}, &c.Fields[0]
	case columnar.Document:
		for key := range strings.SplitSeq(path, ".") {
			steps = append(steps, columnar.Step{Key: key, InDocument: true})
		}
		return steps, c
	}
	return nil, nil
}

// learnParquetValues is learnValues. Decoding a sample costs a page of each column, so
// it is done only for text that must be read as numbers or times, and for advice.
func (s *source) learnParquetValues(open *input.Parquet) error {
	p := s.parquet
	s.decimal = cmp.Or(s.table.chosenMark(), '.')
	var sampled []int
	for i, c := range p.picked {
		isText, isTested := c.Kind == columnar.Text, i >= len(s.table.Columns)
		converted := s.Types[i] > Text || isTested && s.table.Where[i-len(s.table.Columns)].converts()
		if isText && converted || s.advises() && (isTested || isText && s.table.Sorted) {
			sampled = append(sampled, i)
		}
	}
	first := make([][]string, len(s.columns))
	if err := s.sampleParquet(open, sampled, func(r *Row) {
		for _, i := range sampled {
			const longest = 1 << 10
			if text, n := r.texts[i], len(first[i]); !r.Blank(i) && len(text) <= longest && (n == 0 || first[i][n-1] != string(text)) {
				first[i] = append(first[i], string(text))
			}
		}
	}); err != nil {
		return err
	}
	s.learnSpellings(first)
	return s.adviseOnValues(first)
}

// keepOwnSpelling spares a column of numbers or times what the options say about text.
func (p *parquetReader) keepOwnSpelling(i int, column *spelling) {
	switch p.picked[i].Kind {
	case columnar.Number:
		column.mark, column.shown, column.mixed, column.open, column.grouped = '.', 0, false, false, false
	case columnar.Time:
		column.formats = nil
	}
}

// sampleParquet visits the first rows, of which only the given columns are filled in.
func (s *source) sampleParquet(open *input.Parquet, columns []int, visit func(*Row)) error {
	const sampledCells, sampleMemory = 16 << 10, 512 << 10
	if len(columns) == 0 {
		return nil
	}
	p, scanner := s.parquet, s.parquet.decoder.NewScanner()
	defer scanner.Stop()
	scan := s.newScan(open, nil, func(total int64) error {
		if total > open.Memory.Most {
			return s.exceeded(open, "a row group", total)
		}
		return nil
	})
	scan.Memory = min(scan.Memory, sampleMemory)
	for _, i := range columns {
		scan.Picks = append(scan.Picks, p.picks[i])
	}
	r, texts := &Row{source: s, texts: make([][]byte, len(s.columns))}, make([][]byte, len(columns))
	r.startValues()
	most := min(max(sampledCells/len(columns), 1), 10*fewRows)
	for rows := 0; rows < most && scan.Group < p.file.RowGroups(); scan.Group++ {
		for scanner.Start(scan); rows < most; rows++ {
			row, err := scanner.Next()
			if err != nil {
				return err
			} else if row < 0 {
				break
			}
			scanner.Texts(texts, 0)
			for k, i := range columns {
				r.texts[i] = texts[k]
			}
			r.clearNulls()
			visit(r)
			r.scratch = r.scratch[:0]
		}
	}
	return nil
}

// newScan leaves the footer its part of a task's memory.
func (s *source) newScan(open *input.Parquet, picks []columnar.Pick, hold func(int64) error) columnar.Scan {
	footer := s.parquet.file.Size()
	return columnar.Scan{
		File: s.parquet.file, Source: open, Picks: picks, Zone: s.table.Zone, MaxRecord: open.MaxRecord, Context: open.Context, TempDir: open.TempDir,
		Memory: max(open.Memory.Share-footer, open.Memory.Share/2), Hold: func(total int64) error { return hold(total + footer) },
	}
}
