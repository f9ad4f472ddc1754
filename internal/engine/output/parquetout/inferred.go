package parquetout

import (
	"fmt"
	"io"
	"sync"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/format/parquet/encode"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// mostColumns bounds the surveys.
const mostColumns = 1 << 15

// inferred is the encoder of rows whose types follow from all their fields.
type inferred struct {
	*run

	mu     sync.Mutex
	tables map[string]*table // by folder
	parts  []*part           // that are closed
	tapes  []*encode.Tape    // that no part is writing
}

type table struct {
	header  func() output.Header
	columns []survey
}

// A part is a file's tokens.
type part struct {
	owner  *inferred
	table  *table
	create func() (io.WriteCloser, error)
	rows   encode.Recording

	// While it is written:
	tape    *encode.Tape
	tokens  output.TokenReader
	columns []survey
	column  int
	checked int // the columns that are known to fit
	pieces  int // the bytes of a field that has not ended
}

// columnsPart of the run's memory is set aside for what grows with the number of columns. That
// may take up to widestPart, as rows are encoded after the last step, whose memory is then free.
const columnsPart, widestPart = 16, 4

// Grow makes no room for a long row, which is encoded after the last task and so has that of the tasks' records.
func (e *inferred) Grow(spare int64) int64 {
	forColumns := min(e.limits.Memory/columnsPart, spare/2)
	return forColumns + e.grow(spare-forColumns)
}

func (e *inferred) checkWidth(columns int) error {
	need := func(total int64) int64 { return int64(columns) * encode.LeafMemory * (4 + e.encoders(total/4)) / 2 }
	larger := e.limits.Memory
	for need(larger) > larger/widestPart {
		larger += larger / 16
	}
	if larger == e.limits.Memory {
		return nil
	}
	return &memory.Error{What: fmt.Sprintf("%d columns of Parquet", columns), Need: larger}
}

func (*inferred) Defers() bool { return true }

func (e *inferred) NewFile(folder string, header func() output.Header, create func() (io.WriteCloser, error)) io.WriteCloser {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.tables[folder] == nil {
		e.tables[folder] = &table{header: header}
	}
	p := &part{owner: e, table: e.tables[folder], create: create}
	p.tokens.Visit = p.visit
	if last := len(e.tapes) - 1; last >= 0 {
		p.tape, e.tapes = e.tapes[last], e.tapes[:last]
	} else {
		p.tape = encode.NewTape(e.control.Context(), e.limits.Spill)
	}
	return p
}

func (p *part) Write(data []byte) (int, error) {
	if _, err := p.tokens.Write(data); err != nil {
		return 0, err
	}
	return p.tape.Write(data)
}

func (p *part) visit(kind output.Token, content []byte) error {
	if p.pieces > 0 && kind < output.PieceToken { // raw bytes are a field of their own
		p.column, p.pieces = p.column+1, 0
	}
	if kind == output.EndToken {
		if p.column = 0; len(p.columns) == p.checked {
			return nil
		}
		p.checked = len(p.columns)
		return p.owner.checkWidth(p.checked)
	}
	if p.column == len(p.columns) {
		if p.column == mostColumns {
			return fmt.Errorf("a row has more than %d fields, which is too many for Parquet", mostColumns)
		}
		p.columns = append(p.columns, survey{})
	}
	p.columns[p.column].add(kind, content)
	if kind != output.PieceToken {
		p.column, p.pieces = p.column+1, 0
	} else if p.pieces += len(content); int64(p.pieces) > p.owner.limits.MaxRecord {
		return fmt.Errorf("a value is longer than %d bytes, and Parquet needs it whole: raise --max-record", p.owner.limits.MaxRecord)
	}
	return nil
}

func (p *part) Close() (err error) {
	p.rows, err = p.tape.Cut()
	e, t := p.owner, p.table
	e.mu.Lock()
	defer e.mu.Unlock()
	t.columns = append(t.columns, make([]survey, max(len(p.columns)-len(t.columns), 0))...)
	for i, column := range p.columns {
		t.columns[i].merge(column)
	}
	e.parts, e.tapes = append(e.parts, p), append(e.tapes, p.tape)
	p.tokens, p.columns = output.TokenReader{}, nil
	return err
}

func (e *inferred) Finish() error {
	var c *converter
	var last *table
	for ; len(e.parts) > 0; e.parts = e.parts[1:] {
		p := e.parts[0]
		if p.table != last {
			var err error
			if c, err = e.newConverter(p.table); err != nil {
				return err
			}
			last = p.table
		}
		out := e.newFile(c.schema, p.create)
		if err := c.convert(out, p.rows); err != nil {
			return err
		}
		if err := out.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (e *inferred) newConverter(t *table) (_ *converter, err error) {
	header := t.header()
	fields := make([]types.Field, max(len(header.Columns), len(t.columns), 1))
	if err := e.checkWidth(len(fields)); err != nil {
		return nil, err
	}
	for i := range fields {
		field := &fields[i]
		if i < len(header.Columns) {
			field.Name = header.Columns[i]
		}
		switch {
		case i < len(header.Types) && header.Types[i] != "":
			if field.Type, err = types.Parse(header.Types[i]); err != nil {
				return nil, fmt.Errorf("the type of column %d: %w", i+1, err)
			}
		case i < len(t.columns):
			field.Type = t.columns[i].narrowest()
		default:
			field.Type = types.Varchar.Type()
		}
	}
	return newConverter(fields, int(e.limits.MaxRecord))
}
