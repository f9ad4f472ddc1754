package parquetout

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/format/parquet/encode"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// batchFields bounds a batch of many columns.
const batchFields = 16 << 10

// A converter turns tokens into blocks.
type converter struct {
	schema  *encode.Schema
	builder *encode.Builder
	batch   *vector.Batch
	maxRow  int
	out     io.Writer

	row, column int
	texts       []byte // of the batch
	rowStart    int    // in texts
	pieces      int    // the bytes at the end of texts of a field that has not ended
	digits      []byte
}

func newConverter(fields []types.Field, maxRow int) (*converter, error) {
	schema, err := encode.NewSchema(fields)
	if err != nil {
		return nil, err
	}
	c := &converter{schema: schema, builder: encode.NewBuilder(schema, maxRow), batch: &vector.Batch{}, maxRow: maxRow}
	for _, field := range fields {
		c.batch.Cols = append(c.batch.Cols, vector.New(field.Type))
	}
	c.batch.Reset(max(min(batchFields/len(fields), vector.MaxRows), 1))
	return c, nil
}

func (c *converter) convert(out io.Writer, tokens encode.Recording) error {
	c.out = out
	err := tokens.CopyTo(&output.TokenReader{Visit: c.visit})
	if err == nil && c.pieces > 0 { // a last line without its end
		err = c.visit(output.EndToken, nil)
	}
	if err == nil {
		err = c.flush()
	}
	if err != nil {
		return err
	}
	return c.builder.Flush(out)
}

func (c *converter) visit(kind output.Token, content []byte) error {
	if c.pieces > 0 && kind < output.PieceToken {
		c.endText()
	}
	if kind == output.EndToken {
		return c.endRow()
	}
	switch v := c.batch.Cols[c.column]; {
	case kind == output.BlankToken:
		v.SetNull(c.row)
	case v.Type.Kind == types.Varchar:
		return c.addText(kind, c.spell(kind, content))
	case kind == output.IntToken && v.Type.Kind == types.BigInt:
		v.Ints[c.row] = int64(word(content))
	case kind == output.FloatToken:
		v.Floats[c.row] = math.Float64frombits(word(content))
	case !c.parse(v, vector.View(c.spell(kind, content))):
		return fmt.Errorf("%q is no %s", content, v.Type)
	}
	c.column++
	return nil
}

func word(content []byte) uint64 { return binary.LittleEndian.Uint64(content) }

func (c *converter) spell(kind output.Token, content []byte) []byte {
	switch kind {
	case output.IntToken:
		c.digits = strconv.AppendInt(c.digits[:0], int64(word(content)), 10)
	case output.FloatToken:
		c.digits = output.AppendFloat(c.digits[:0], math.Float64frombits(word(content)))
	default:
		return content
	}
	return c.digits
}

func (c *converter) parse(v *vector.Vector, text string) (ok bool) {
	switch v.Type.Kind {
	case types.BigInt, types.Decimal:
		var n types.Int128
		n, ok = types.ParseDecimal(text, int(v.Type.Scale))
		v.SetInt128(c.row, n)
	case types.Double:
		v.Floats[c.row], ok = types.ParseFloat(text, 64)
	case types.Boolean:
		var value bool
		value, ok = types.ParseBool(text)
		v.Ints[c.row] = types.BoolValue(value).Int64()
	default:
		v.Ints[c.row], ok = types.ParseMoment(text, v.Type.Kind, time.UTC)
	}
	return ok
}

func (c *converter) addText(kind output.Token, text []byte) error {
	size := len(c.texts) + len(text)
	if limit := c.maxRow + vector.MaxBytes; size-c.rowStart > limit {
		return fmt.Errorf("a row takes more than %d bytes, and Parquet needs it whole: raise --max-record", c.maxRow)
	} else if size > cap(c.texts) && size > vector.MaxBytes { // one more copy, and no more
		c.texts = append(make([]byte, 0, limit+vector.MaxBytes), c.texts...)
	}
	c.texts, c.pieces = append(c.texts, text...), c.pieces+len(text)
	if kind != output.PieceToken {
		c.endText()
	}
	return nil
}

func (c *converter) endText() {
	if v := c.batch.Cols[c.column]; c.pieces == 0 {
		v.SetNull(c.row)
	} else {
		v.Strs[c.row] = vector.View(c.texts[len(c.texts)-c.pieces:])
	}
	c.column, c.pieces = c.column+1, 0
}

func (c *converter) endRow() error {
	for _, v := range c.batch.Cols[c.column:] {
		v.SetNull(c.row)
	}
	c.row, c.column, c.rowStart = c.row+1, 0, len(c.texts)
	if c.row == c.batch.N || len(c.texts) >= vector.MaxBytes/2 {
		return c.flush()
	}
	return nil
}

func (c *converter) flush() error {
	err := c.builder.Add(c.out, c.batch.Cols, vector.All(c.row))
	c.batch.Reset(c.batch.N)
	c.row, c.texts, c.rowStart = 0, c.texts[:0], 0
	return err
}
