package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/format/cells"
	"github.com/mrbatch/mrbatch/internal/format/jsonl"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/mr"
)

// The sample does not depend on the memory, so neither do the types.
const (
	sampleBytes  = 1 << 20 // of all the files of a table
	sampledFiles = 16
	windows      = 48
	windowBytes  = 8 << 10
	sampleBatch  = 128
)

// sample learns the columns from the head of every file, and their types from some.
func (t *fileTable) sample(q *input.Queue, maxRecord int) error {
	count := t.files.Len()
	stride := max((count+sampledFiles-1)/sampledFiles, 1)
	share := max((count+stride-1)/stride, 1)
	t.whole = true
	var skipped error
	for i := range count {
		sizes := input.SampleSizes{Start: mr.HeadSize}
		chosen := i%stride == 0 || t.files.Bytes() <= sampleBytes
		if chosen {
			sizes = input.SampleSizes{Start: max(sampleBytes/share, mr.HeadSize), Windows: windows / share, Window: windowBytes}
		}
		err := t.sampleFile(q, i, sizes, chosen, maxRecord)
		if err == nil {
			continue
		}
		// A filter on its folder may spare the scan this file.
		t.whole, skipped = false, cmp.Or(skipped, err)
		if !t.inFolder(t.files.File(i).Name) {
			return err
		}
	}
	if skipped != nil && len(t.columns) == 0 {
		return skipped
	}
	t.allKeys = t.whole
	t.addPathColumns()
	return nil
}

func (t *fileTable) inFolder(path string) bool {
	for range t.folders(path) {
		return true
	}
	return false
}

// sampleFile adds a file's columns. It looks at the values only if the file is chosen, or brings a new column.
func (t *fileTable) sampleFile(q *input.Queue, index int, sizes input.SampleSizes, chosen bool, maxRecord int) error {
	if t.files.IsParquet(index) {
		return t.addParquet(q, index)
	}
	if file := t.files.File(index); t.onlyParquet && file.Size != 0 { // Hive leaves empty files among its own
		return fmt.Errorf("%s: it is not a Parquet file, or its first bytes are damaged", file.Name)
	}
	sample, f, head, err := t.readSample(q, index, sizes, maxRecord)
	if err != nil || len(head) == 0 {
		return err
	}
	t.bytes += float64(cmp.Or(sample.Size, unknownBytes))
	t.json = t.json || f.layout.JSON
	var wanted []*column
	for i, name := range f.names {
		c := t.find(name)
		if c == nil {
			c = t.add(name)
			c.hidden = i >= f.layout.Width
			if t.lines {
				c.shape.kind = textual
			}
		}
		c.inFile, wanted = true, append(wanted, c)
		chosen = chosen || c.shape.kind == unknown && !c.hidden && index < 64*sampledFiles
	}
	if len(t.columns) > maxColumns {
		return t.tooWide()
	}
	t.whole = t.whole && chosen && sample.Whole
	if !chosen {
		return nil
	}
	start := sample.Start[min(f.Skip(), len(sample.Start)):]
	if !sample.Whole {
		start = wholeRecords(f, start)
	}
	texts := [][]byte{start}
	for _, window := range sample.Windows {
		if text := align(f, window); text != nil {
			texts = append(texts, text)
		}
	}
	if f.layout.JSON {
		if wanted, err = t.sampleNames(f, texts); err != nil {
			return err
		}
	}
	if err := t.pick(f, head, wanted); err != nil {
		return err
	}
	b := &cells.Batch{MaxRows: batchRows(len(wanted), sampleBatch)}
	for i, text := range texts {
		t.sampledBytes += float64(len(text))
		for range f.SampleCells(text, b) {
			for k, c := range wanted {
				c.shape.seeCells(f, b, f.places[k])
			}
			t.collect(f, b, wanted, i > 0 || len(texts) == 1)
		}
	}
	return nil
}

func (t *fileTable) tooWide() error {
	return fmt.Errorf("%s has more than %d columns; name those to read, as in read_json(PATH, columns = {'id': 'BIGINT'})", t.name, maxColumns)
}

// readSample reads at least a head from which the file's format can be learnt, and a record.
func (t *fileTable) readSample(q *input.Queue, index int, sizes input.SampleSizes, maxRecord int) (sample input.Sample, f *file, head []byte, err error) {
	for size := mr.HeadSize; ; size *= 2 {
		if size > len(sample.Start) && !sample.Whole {
			if sample, err = q.Sample(index, sizes); err != nil || len(sample.Start) == 0 {
				return sample, nil, nil, err
			}
			sizes = input.SampleSizes{Start: 2 * max(size, len(sample.Start))}
		}
		head = sample.Start[:min(size, len(sample.Start))]
		if len(head) < size && len(head)%mr.HeadSize == 0 {
			head = append(head[:len(head):len(head)], '\n') // as the engine marks a head that is all
		}
		f, err = t.learn(t.files.File(index), head)
		short := errors.Is(err, mr.ErrShortHead) && len(head) == size
		switch {
		case short && size > maxRecord:
			return sample, nil, nil, fmt.Errorf("%w (--max-record raises the limit)", err)
		case short:
		case err != nil || sample.Whole || size > maxRecord || len(wholeRecords(f, sample.Start[f.Skip():])) > 0:
			return sample, f, head, err
		}
	}
}

func wholeRecords(f *file, text []byte) []byte {
	if f.States() == 0 {
		return text[:bytes.LastIndexByte(text, '\n')+1]
	}
	_, _, last := f.Scan(0, text)
	return text[:max(last, 0)]
}

// align returns the whole records of a window, or nil if it is not clear where they start.
func align(f *file, window []byte) []byte {
	_, text, _ := bytes.Cut(window, []byte("\n"))
	if f.States() == 0 || f.layout.JSON && !bytes.HasPrefix(text, []byte("{")) {
		return nil
	}
	text = wholeRecords(f, text)
	// Inside a quoted field lines would be taken for rows, which few would fit.
	rows := 0
	for b := range f.SampleCells(text, &cells.Batch{MaxRows: sampleBatch}) {
		rows += b.N
	}
	if rows < bytes.Count(text, []byte("\n")) {
		return nil
	}
	return text
}

// sampleNames returns the columns that the JSON records in texts have.
func (t *fileTable) sampleNames(f *file, texts [][]byte) (wanted []*column, err error) {
	var names nameSet
	for _, text := range texts {
		for b := range f.SampleCells(text, &cells.Batch{MaxRows: sampleBatch, KeepObjects: true}) {
			names.addAll(b)
		}
	}
	return t.addNames(&names)
}

// addNames makes columns of the names of JSON, and returns them.
func (t *fileTable) addNames(names *nameSet) (columns []*column, err error) {
	for _, name := range names.list {
		c := t.byKey[name]
		if t.onlyStated && !slices.ContainsFunc(t.stated, func(f types.Field) bool { return f.Name == name }) {
			continue
		}
		if c == nil {
			c = t.add(name)
		}
		c.inFile, c.hidden, columns = true, false, append(columns, c)
	}
	if len(t.columns) > maxColumns {
		return nil, t.tooWide()
	}
	return columns, nil
}

// A nameSet is the names of JSON records, in the order in which they came.
type nameSet struct {
	list    []string
	has     map[string]bool
	scratch []byte
}

func (s *nameSet) add(name string) {
	if s.has == nil {
		s.has = map[string]bool{}
	}
	if !s.has[name] && len(s.list) <= maxColumns {
		name = strings.Clone(name)
		s.list, s.has[name] = append(s.list, name), true
	}
}

func (s *nameSet) addAll(b *cells.Batch) {
	for _, object := range b.Objects[:b.N] {
		jsonl.EachMember(object, func(name, _ []byte) {
			s.scratch = s.scratch[:0]
			s.add(vector.View(jsonl.Text(name, &s.scratch)))
		})
	}
}

// seeCells widens s to hold a column of a batch.
func (s *shape) seeCells(f *file, b *cells.Batch, place int) {
	if place < 0 {
		return
	}
	r := newCellReader(f, b, place)
	for _, cell := range b.Columns[place][:b.N] {
		switch {
		case s.kind == mixed || s.kind == textual && !r.json:
			return
		case s.kind == textual && strings.HasPrefix(cell, `"`):
		case place == b.Timed && cell != "":
			s.widen(instant, 0, 0, "")
		default:
			s.see(r.read(cell))
		}
	}
}

// batchRows bounds the cells of a batch of so many columns.
func batchRows(columns, most int) int { return min(max(batchCells/max(columns, 1), 1), most) }

const batchCells = 16 << 10
