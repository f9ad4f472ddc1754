package rowcopy

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/jobs/internal/heapshare"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// Lines says which rows may be packed as lines.
type Lines uint8

// The choices. Either way the row's file must be laid out as the output is.
const (
	NoLines    Lines = iota
	PlainLines       // those to which more fields can be appended
	PlainTails       // plain lines less their omitted columns, as [Writer.Encoded] takes them
	AnyLines         // for a job that writes each row as it was written
)

// A Packer packs the rows of one task.
type Packer struct {
	source      *Source
	columns     Columns
	file        *table.Layout
	typed       []columnar.Column // of a Parquet file
	lines       Lines
	lastOmitted int // the column, under PlainTails
	keepsExtras bool
	claim       *heapshare.Claim

	to             []int          // the column for each of the file's fields, or -1
	named          map[string]int // and for each JSON name
	fields         []Field
	packed, extras []byte
	safeRow        int // no row of this length has more fields than there is room for
}

// What a task holds for each column, with the scanner's part: to match it by name,
// to pack it from CSV, and to pack it from JSON.
const (
	matchedColumn = 128
	packedColumn  = 112
	packedMember  = 256
)

// Rows is [table.Rows], with a packer for them. style is called at the first
// row. If it is nil, the style is not known yet, and values that only JSON could
// hold are packed in case.
func (s *Source) Rows(in *mr.Input, style func() Style, lines Lines) iter.Seq2[*table.Row, *Packer] {
	return func(yield func(*table.Row, *Packer) bool) {
		claim := s.Heap.Claim(in)
		defer claim.Release()
		// Before the first row is scanned, so that a task that must wait holds nothing.
		if first := s.Table.First(); first != nil && lines != AnyLines && !claim.Raise(first.Width*packedColumn) {
			return
		}
		columns := len(s.Table.Columns)
		safeRow := s.Heap.SafeRow(columns)
		var p *Packer
		for row := range table.Rows(in) {
			var err error
			if p == nil {
				p, err = s.newPacker(claim, in.Framing(), row.Layout(), style, lines)
			}
			if err == nil && heapshare.Longer(row, safeRow) {
				err = s.Heap.AwaitKey(in, row, columns)
			}
			if err != nil {
				_ = in.Fail(row.Raw(), err) // the engine keeps the error
				return
			}
			if !yield(row, p) {
				return
			}
		}
	}
}

func (s *Source) newPacker(claim *heapshare.Claim, framing mr.Framing, file *table.Layout, style func() Style, lines Lines) (*Packer, error) {
	p := &Packer{source: s, columns: s.Columns(), file: file, typed: parquetColumns(framing), keepsExtras: true, claim: claim}
	if s.Picked {
		return p, nil
	}
	first := s.Table.First()
	if namesDiffer(first, file) {
		claim.Raise(matchedColumn * max(first.Width, file.Width)) // if the run has failed, the input ends
	}
	p.to = p.columns.match(first, file)
	if err := p.checkNoneLacking(first); err != nil {
		return nil, err
	}
	if style == nil {
		return p, nil
	}
	chosen := style()
	p.keepsExtras = chosen.syntax == objects
	if ordered := file.Format == table.JSONL || file.Format == table.Log || p.inOrder(); ordered && chosen.takesLines(file, lines) {
		p.lines = lines
		if lines == PlainTails {
			p.lastOmitted = slices.Max(p.columns.At[:s.Omitted])
		}
	} else if chosen.syntax == logLines {
		return nil, errors.New("the first input is an access log, and this row cannot be written as a line of one; choose a --format")
	}
	return p, nil
}

// checkNoneLacking holds a header or a schema to the first one. Other files do not say in
// advance what they have.
func (p *Packer) checkNoneLacking(first *table.Layout) error {
	if !statesNames(first) || !statesNames(p.file) || slices.Equal(first.Names, p.file.Names) {
		return nil
	}
	found := make([]bool, len(first.Names))
	for _, column := range p.to {
		if column >= 0 {
			found[column] = true
		}
	}
	for column, name := range first.Names {
		if name != "" && !found[column] {
			return fmt.Errorf("this file has no column %q, which the first file has", name)
		}
	}
	return nil
}

func statesNames(file *table.Layout) bool { return file.Header != nil || file.Format == table.Parquet }

func (p *Packer) inOrder() bool {
	for i, column := range p.to {
		if column != i {
			return false
		}
	}
	return len(p.to) == len(p.columns.Names)
}

func (p *Packer) nameMembers() {
	p.named = map[string]int{}
	for column, name := range p.columns.Names {
		p.named[name] = column
	}
	for i, column := range p.to {
		if column >= 0 {
			p.named[p.file.Names[i]] = column
		}
	}
}

// Pack returns the row's bytes, borrowed until the next call. If the output has
// no place for one of its values, it rejects the row instead.
func (p *Packer) Pack(row *table.Row) (packed []byte, ok bool) {
	switch {
	case p.lines == NoLines, p.lines != AnyLines && !row.Plain():
		return p.packFields(row)
	case p.lines == PlainTails:
		return p.packTail(row.Raw()), true
	}
	if packed = row.Raw(); len(packed) == 0 || packed[0] <= packedFields {
		p.packed = append(append(p.packed[:0], packedLine), packed...)
		return p.packed, true
	}
	return packed, true
}

func (p *Packer) packTail(line []byte) []byte {
	delimiter := p.file.Delimiter
	p.packed = append(p.packed[:0], packedLine)
	more := true
	for column := 0; column <= p.lastOmitted && more; column++ {
		var field []byte
		field, line, more = bytes.Cut(line, []byte{delimiter})
		if !slices.Contains(p.columns.At[:p.source.Omitted], column) {
			p.packed = append(append(p.packed, delimiter), field...)
		}
	}
	if more {
		p.packed = append(append(p.packed, delimiter), line...)
	}
	return p.packed
}

func (p *Packer) packFields(row *table.Row) (packed []byte, ok bool) {
	if (p.fields == nil || heapshare.Longer(row, p.safeRow)) && !p.makeRoom(row) {
		return nil, false
	}
	clear(p.fields)
	p.extras = p.extras[:0]
	switch {
	case p.source.Picked:
	case p.file.Format == table.JSONL:
		p.takeMembers(row)
	case !p.takeFields(row):
		row.Reject("the line has a field that those at the start of the log lack, and the output has no column for it")
		return nil, false
	}
	if len(p.extras) > 0 && !p.keepsExtras {
		row.Reject(homeless(p.extras).Error())
		return nil, false
	}
	for i, at := range p.columns.At {
		if at >= 0 && i < p.source.Omitted {
			p.fields[at] = Field{}
		} else if at >= p.columns.whole {
			p.fields[at] = p.pick(row, i)
		}
	}

	fields := p.fields
	for len(fields) > 0 && fields[len(fields)-1].kind == absent {
		fields = fields[:len(fields)-1]
	}
	p.packed = append(p.packed[:0], packedFields)
	for _, field := range fields {
		p.packed = field.pack(p.packed)
	}
	p.packed = append(p.packed, p.extras...)
	return p.packed, true
}

// makeRoom prepares to take a row apart, which a task that copies lines never does.
func (p *Packer) makeRoom(row *table.Row) (ok bool) {
	width, cost := len(p.columns.Names), packedColumn
	p.safeRow = math.MaxInt
	switch {
	case p.source.Picked:
	case p.file.Format == table.JSONL:
		// A record may have any members, each with a colon and at least four more bytes.
		const mostMembers, shortestMember = 1 << 14, 5
		width, cost = max(width, min(bytes.Count(row.Raw(), []byte(":")), mostMembers)), packedMember
		p.safeRow = shortestMember * max(width, p.source.Heap.Short()/packedMember)
	default:
		width = max(width, p.file.Width)
	}
	if !p.claim.Raise(width * cost) {
		return false
	}
	if p.fields == nil {
		p.fields = make([]Field, len(p.columns.Names))
		if p.file.Format == table.JSONL && !p.source.Picked {
			p.nameMembers()
		}
	}
	return true
}

func (p *Packer) pick(row *table.Row, column int) Field {
	if p.file.Types[column].IsTime() {
		return Field{row.Text(column), text}
	}
	return jsonField(row.Text(column), row.JSON(column))
}

func (p *Packer) takeFields(row *table.Row) (whole bool) {
	fields, whole := row.Fields()
	for i, content := range fields {
		field := Field{content, text}
		if p.typed != nil && content != nil && (len(content) == 0 || p.typed[i].IsLiteral(content)) {
			field.kind = literal
		}
		switch {
		case i < len(p.to) && p.to[i] >= 0:
			p.fields[p.to[i]] = field
		case len(content) == 0:
		case i < len(p.file.Names) && p.file.Names[i] != "":
			p.addExtra([]byte(p.file.Names[i]), field)
		default:
			var room [8]byte
			p.addExtra(strconv.AppendInt(append(room[:0], 'c'), int64(i+1), 10), field)
		}
	}
	return whole
}

func (p *Packer) takeMembers(row *table.Row) {
	names := p.file.Names
	for i, member := range row.Members() {
		field := jsonField(member.Text, member.Raw)
		if i < len(names) && p.to[i] >= 0 && names[i] == string(member.Name) {
			p.fields[p.to[i]] = field
		} else if column, ok := p.named[string(member.Name)]; ok {
			p.fields[column] = field
		} else if len(member.Text) > 0 || p.keepsExtras {
			p.addExtra(member.Name, field)
		}
	}
}

func (p *Packer) addExtra(label []byte, value Field) {
	p.extras = value.pack(Field{label, name}.pack(p.extras))
}

func homeless(extras []byte) error {
	label, _ := cutField(extras)
	return fmt.Errorf("the output has no column for %.60q, which the first file lacks in its header or first rows (--format jsonl has room for it)", label.text)
}
