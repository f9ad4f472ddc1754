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

const (
	// batchFields bounds a batch of many columns.
	batchFields     = 16 << 10
	converterMemory = 16*batchFields + vector.MaxBytes + encode.BuilderMemory
)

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
	converted   int    // the bytes of the batch's nested values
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
		if err := c.addText(output.TextToken, nil); err != nil {
			return err
		}
	}
	if kind == output.EndToken {
		return c.endRow()
	}
	switch v := c.batch.Cols[c.column]; {
	case kind == output.BlankToken:
		v.SetNull(c.row)
	case kind == output.IntToken && v.Type.Kind == types.BigInt, kind == output.DateToken && v.Type.Kind == types.Date:
		v.Ints[c.row] = number(content)
	case kind == output.IntToken && c.setDecimal(v, number(content), 0):
	case kind == output.DecimalToken && c.setDecimal(v, number(content), scale(content)):
	case kind == output.TextToken && c.pieces == 0 && v.Type.Kind == types.Varchar && len(content) <= cap(c.texts)-len(c.texts):
		c.texts = append(c.texts, content...)
		v.Strs[c.row] = vector.View(c.texts[len(c.texts)-len(content):])
	case kind == output.FloatToken && v.Type.Kind == types.Double:
		v.Floats[c.row] = math.Float64frombits(uint64(number(content)))
	case v.Physical() == types.Strings || kind >= output.PieceToken:
		return c.addText(kind, c.spell(kind, content))
	default:
		return c.set(vector.View(c.spell(kind, content)))
	}
	c.column++
	return nil
}

func number(content []byte) int64 {
	n, _ := binary.Varint(content)
	return n
}

func scale(content []byte) int { return int(content[len(content)-1]) }

// setDecimal sets a DECIMAL, if that takes no more than 64 bits and no rounding.
func (c *converter) setDecimal(v *vector.Vector, n int64, scale int) bool {
	zeros := int(v.Type.Scale) - scale
	digits := min(int(v.Type.Precision), 18) - zeros
	if v.Type.Kind != types.Decimal || zeros < 0 || digits < 0 || uint64(max(n, -n)) >= types.Pow10(digits).Lo {
		return false
	}
	v.SetInt128(c.row, types.Wide(n*types.Pow10(zeros).Int64()))
	return true
}

func (c *converter) spell(kind output.Token, content []byte) []byte {
	switch kind {
	case output.IntToken:
		c.digits = strconv.AppendInt(c.digits[:0], number(content), 10)
	case output.DecimalToken:
		c.digits = types.AppendText(c.digits[:0], types.IntValue(types.DecimalOf(18, scale(content)), number(content)), nil)
	case output.DateToken:
		c.digits = types.AppendText(c.digits[:0], types.IntValue(types.Date.Type(), number(content)), nil)
	case output.FloatToken:
		c.digits = output.AppendFloat(c.digits[:0], math.Float64frombits(uint64(number(content))))
	default:
		return content
	}
	return c.digits
}

// set ends a field, whose text lasts as long as the batch if the column's values are strings.
func (c *converter) set(text string) error {
	v, ok := c.batch.Cols[c.column], true
	switch to := &v.Type; to.Kind {
	case types.Varchar, types.Blob, types.JSON:
		v.Strs[c.row] = text
	default:
		value := types.TextValue(text)
		if to.IsNested() {
			value.Type.Kind = types.JSON
			ok = types.ValidJSON(text)
		}
		if ok {
			value, ok = types.Convert(value, *to, time.UTC)
		}
		if ok {
			v.Set(c.row, value)
			c.converted += len(value.Str)
		}
	}
	if c.column++; !ok {
		return fmt.Errorf("column %d has %.60q, which is no %s", c.column, text, v.Type)
	}
	return nil
}

func (c *converter) addText(kind output.Token, text []byte) error {
	size := len(c.texts) + len(text)
	if limit := c.maxRow + vector.MaxBytes; size-c.rowStart > limit {
		return fmt.Errorf("a row takes more than %d bytes, and Parquet needs it whole: raise --max-record", c.maxRow)
	} else if size > cap(c.texts) && size > vector.MaxBytes { // one more copy, and no more
		c.texts = append(make([]byte, 0, limit+vector.MaxBytes), c.texts...)
	}
	c.texts, c.pieces = append(c.texts, text...), c.pieces+len(text)
	if kind == output.PieceToken {
		return nil
	}
	text, c.pieces = c.texts[len(c.texts)-c.pieces:], 0
	return c.set(vector.View(text))
}

func (c *converter) endRow() error {
	for _, v := range c.batch.Cols[c.column:] {
		v.SetNull(c.row)
	}
	c.row, c.column, c.rowStart = c.row+1, 0, len(c.texts)
	if c.row == c.batch.N || len(c.texts)+c.converted >= vector.MaxBytes/2 {
		return c.flush()
	}
	return nil
}

func (c *converter) flush() error {
	err := c.builder.Add(c.out, c.batch.Cols, vector.All(c.row))
	c.batch.Reset(c.batch.N)
	c.row, c.texts, c.rowStart, c.converted = 0, c.texts[:0], 0, 0
	return err
}
