package encode

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/mrbatch/mrbatch/internal/format/parquet"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/spill"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A table is columns, and the values of each.
type table struct {
	fields []types.Field
	values [][]types.Value
}

func column(values ...types.Value) table {
	return table{[]types.Field{{Name: "v", Type: values[0].Type}}, [][]types.Value{values}}
}

// blocks adds rows so many at a time, and leaves one of each batch unselected.
func (tb table) blocks(step int) (*Schema, []byte, error) {
	schema, err := NewSchema(tb.fields)
	if err != nil {
		return nil, nil, err
	}
	var out bytes.Buffer
	builder := NewBuilder(schema, 2<<20)
	for start := 0; start < len(tb.values[0]) && err == nil; start += step {
		var columns []*vector.Vector
		for i, values := range tb.values {
			v := vector.New(tb.fields[i].Type)
			v.AppendValue(values[0])
			for _, value := range values[start:min(start+step, len(values))] {
				v.AppendValue(value)
			}
			columns = append(columns, v)
		}
		if err = builder.Add(&out, columns, vector.All(columns[0].Len())[1:]); err == nil && start/step%3 == 0 {
			err = builder.Flush(&out)
		}
	}
	err = errors.Join(err, builder.Flush(&out))
	return schema, out.Bytes(), err
}

func newPool(t testing.TB, codec Codec) *Pool {
	return NewPool(t.Context(), Options{Codec: codec, Encoders: 3, Spill: spill.Options{Dir: t.TempDir()}})
}

func (tb table) write(t *testing.T, pool *Pool, step, piece int) []byte {
	t.Helper()
	schema, blocks, err := tb.blocks(step)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	w := pool.NewWriter(&file, schema)
	for data := range slices.Chunk(blocks, piece) {
		if _, err := w.Write(data); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// check requires that a file has the table's values, and statistics that are true of them.
func (tb table) check(t *testing.T, data []byte) (file *parquet.File, last []parquet.Statistics) {
	t.Helper()
	src := bytes.NewReader(data)
	file, err := parquet.Open(src, src.Size())
	if err != nil {
		t.Fatal(err)
	}
	options := parquet.Options{Memory: 64 << 20}
	for i := range tb.fields {
		options.Columns = append(options.Columns, i)
	}
	var reader parquet.Reader
	reader.Reset(file, options)
	row := 0
	for group := range file.RowGroups {
		start := row
		err := reader.Read(src, group, func(b *vector.Batch) error {
			for _, i := range b.Rows() {
				for c, v := range b.Cols {
					if got, want := v.Value(int(i)), tb.values[c][row]; !got.Identical(want) {
						return fmt.Errorf("row %d has the %s %.200q, not the %s %.200q", row, got.Type, types.AppendText(nil, got, nil), want.Type, types.AppendText(nil, want, nil))
					}
				}
				row++
			}
			return nil
		})
		if err == nil {
			last, err = reader.Statistics(src, group)
		}
		if err != nil {
			t.Fatal(err)
		}
		for c, stated := range last {
			checkStatistics(t, stated, tb.values[c][start:row])
		}
	}
	if row != len(tb.values[0]) || file.Rows != int64(row) {
		t.Fatalf("%d rows read and %d stated, of %d", row, file.Rows, len(tb.values[0]))
	}
	return file, last
}

func checkStatistics(t *testing.T, stated parquet.Statistics, values []types.Value) {
	t.Helper()
	nulls := int64(0)
	for _, v := range values {
		if v.Null {
			nulls++
		} else if stated.HasRange && (types.Compare(stated.Min, v) > 0 || types.Compare(v, stated.Max) > 0) {
			t.Fatalf("%+v is outside %+v", v, stated)
		}
	}
	if !values[0].Type.IsNested() && stated.Nulls != nulls {
		t.Fatalf("%d NULLs of %s, and %d stated", nulls, values[0].Type, stated.Nulls)
	}
}

func randomType(random *rand.Rand, depth int) types.Type {
	switch choice := random.IntN(10); {
	case depth > 0 && choice == 0:
		return types.ListOf(randomType(random, depth-1))
	case depth > 0 && choice == 1:
		return types.StructOf(types.Field{Name: "a", Type: randomType(random, depth-1)}, types.Field{Name: "b", Type: randomType(random, depth-1)})
	case depth > 0 && choice == 2:
		return types.MapOf(types.Integer.Type(), randomType(random, depth-1))
	case choice == 3:
		return types.DecimalOf(2+random.IntN(37), 2)
	}
	kinds := []types.Kind{
		types.Boolean, types.TinyInt, types.SmallInt, types.Integer, types.BigInt, types.UTinyInt, types.USmallInt, types.UInteger, types.UBigInt, types.Float,
		types.Double, types.UUID, types.Varchar, types.Varchar, types.Blob, types.Date, types.Time, types.Timestamp, types.TimestampNS, types.TimestampTZ, types.Interval,
	}
	return kinds[random.IntN(len(kinds))].Type()
}

// valueOf makes a value of a number, so that a column's values repeat, rise or scatter as its numbers do.
func valueOf(of types.Type, n int64) types.Value {
	v, count := types.Value{Type: of}, int64(uint64(n)%4)
	switch of.Kind {
	case types.List, types.Map, types.Struct:
		var elements []types.Value
		if of.Kind == types.Struct {
			count = 2
		}
		for i := range count {
			element := valueOf(of.ElementType(int(i)), n/3+i)
			if of.Kind == types.Map {
				element = types.NestedValue(element.Type, types.IntValue(types.Integer.Type(), i), valueOf(element.Type.Fields[1].Type, n/3+i))
			} else if (n+i)%5 == 0 {
				element = types.NullValue(element.Type)
			}
			elements = append(elements, element)
		}
		return types.NestedValue(of, elements...)
	case types.Boolean:
		return types.BoolValue(n&1 != 0)
	case types.Float, types.Double:
		v.Float = float64(float32(n) / 8)
	case types.Varchar:
		v.Str = strings.Repeat(fmt.Sprint("é", n), int(count*count))
	case types.Blob:
		v.Str = string([]byte{byte(n), 0, byte(n >> 8), 0xff, 0, 0, 0, 0})[:uint64(n)%9]
	case types.UUID:
		v.Str = fmt.Sprintf("%08x-0000-4000-a000-%012x", uint32(n), uint64(n)>>16)
	case types.Interval:
		return types.IntervalValue(types.Span{Months: int32(count), Days: int32(n & 0xff), Micros: n & 0xffff * 1000})
	case types.Date:
		v.Int = types.Wide(n % 1e6)
	case types.Time:
		v.Int = types.Wide(int64(uint64(n) % types.Day))
	case types.Timestamp, types.TimestampTZ, types.TimestampNS:
		v.Int = types.Wide(n / 4)
	case types.UBigInt:
		v.Int.Lo = uint64(n)
	default:
		if v.Int = types.Wide(n); of.Precision > 20 {
			v.Int, _ = v.Int.Mul(types.Pow10(int(of.Precision) - 20))
		}
		for !of.Holds(v.Int) {
			n = n>>3 ^ n>>63&count
			if v.Int = types.Wide(n); n < 0 && n > -8 {
				n = -n
			}
		}
	}
	return v
}

func randomColumn(random *rand.Rand, of types.Type, rows int) (values []types.Value) {
	shape, spread, nulls, n := random.IntN(4), random.IntN(64), random.IntN(5), int64(random.Uint64())>>random.IntN(64)
	for i := range rows {
		switch {
		case shape == 0:
			n += random.Int64N(9) - 2
		case shape == 1:
			n = random.Int64N(1<<(spread%11)) - 3
		case shape == 2 || random.IntN(40) == 0:
			n = int64(random.Uint64()) >> spread
		}
		v := valueOf(of, n)
		if nulls == 0 && random.IntN(3) == 0 || nulls == 1 && i/1500%2 == 0 {
			v = types.NullValue(of)
		}
		values = append(values, v)
	}
	return values
}

func TestRandomTables(t *testing.T) {
	codecs := []Codec{Zstd, Snappy, Gzip, LZ4, Uncompressed}
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			rows := []int{1, 9, 130, 2500, 2500, 7000}[random.IntN(6)]
			var tb table
			for i := range 1 + random.IntN(6) {
				of := randomType(random, 3)
				tb.fields, tb.values = append(tb.fields, types.Field{Name: fmt.Sprint("f", i), Type: of}), append(tb.values, randomColumn(random, of, rows))
			}
			pool := newPool(t, codecs[seed%5])
			if seed%2 == 0 { // many row groups, whose pages cannot all wait
				pool.sizes.blocks, pool.sizes.entries, pool.sizes.page, pool.sizes.pages = 40<<10, 2000, 8<<10, 1<<10
			}
			tb.check(t, tb.write(t, pool, 1+random.IntN(vector.MaxRows-1), 5+random.IntN(1<<random.IntN(18))))
		})
	}
}

func TestSignedDecimals(t *testing.T) {
	of := types.DecimalOf(20, 2)
	tb := column(types.IntValue(of, 0), types.IntValue(of, -150), types.IntValue(of, 225))
	_, stated := tb.check(t, tb.write(t, newPool(t, Zstd), 3, 100))
	if got := fmt.Sprintf("%s %s", types.AppendText(nil, stated[0].Min, nil), types.AppendText(nil, stated[0].Max, nil)); !stated[0].HasRange || got != "-1.50 2.25" {
		t.Errorf("the bounds are %s", got)
	}
}

func TestNaNLeavesNoBounds(t *testing.T) {
	tb := column(types.DoubleValue(1), types.DoubleValue(math.NaN()), types.DoubleValue(math.Inf(-1)))
	if _, stated := tb.check(t, tb.write(t, newPool(t, Zstd), 3, 100)); stated[0].HasRange {
		t.Errorf("got %+v", stated[0])
	}
}

func TestBoundsOfLongText(t *testing.T) {
	for _, unit := range []string{"a", "\x7f", "日", "\ud7ff", "\U0010ffff", "x\U0010ffff", "\xff", "a\xff", "\x80"} {
		value := strings.Repeat(unit, 100)
		content := append(appendString(nil, value), make([]byte, slack)...)
		b := stringBounds(&node{}, []segment{{content: content[:len(content)-slack]}})
		if b.known && (b.least > value || b.most <= value || len(b.least) > longestBound || !b.cutLeast || !b.cutMost) || unit == "日" && !strings.HasSuffix(b.most, "日旦") {
			t.Errorf("%q: %+v", unit, b)
		}
	}
}

func TestLongValues(t *testing.T) {
	var tb table
	for _, of := range []types.Type{types.Varchar.Type(), types.ListOf(types.Varchar.Type())} {
		var values []types.Value
		for _, size := range []int{3, 200_000, 0, 900_000, 900_001, 5} {
			v := types.TextValue(strings.Repeat("0123456", size)[:size])
			if of.IsNested() {
				v = types.NestedValue(of, v, types.NullValue(v.Type))
			}
			values = append(values, v)
		}
		tb.fields, tb.values = append(tb.fields, types.Field{Type: of}), append(tb.values, values)
	}
	for _, codec := range []Codec{Zstd, Snappy, Uncompressed} {
		tb.check(t, tb.write(t, newPool(t, codec), 6, 70_000))
	}
}

func TestFooterOfManyRowGroups(t *testing.T) {
	const rows = 6000
	tb := column(randomColumn(rand.New(rand.NewPCG(1, 1)), types.BigInt.Type(), rows)...)
	pool := newPool(t, Snappy)
	pool.sizes.entries = 1
	if file, _ := tb.check(t, tb.write(t, pool, 1, 1<<20)); len(file.RowGroups) < rows/3 {
		t.Errorf("only %d row groups", len(file.RowGroups))
	}
	// It can only have gone to a temporary file.
	pool.options.Spill.Dir += "/missing"
	schema, blocks, _ := tb.blocks(1)
	w := pool.NewWriter(io.Discard, schema)
	_, err := w.Write(blocks)
	if err = errors.Join(err, w.Close()); err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	deep := types.Integer.Type()
	for range 70 {
		deep = types.ListOf(deep)
	}
	for want, value := range map[string]types.Value{
		"never negative":     types.IntervalValue(types.Span{Days: -1}),
		"whole milliseconds": types.IntervalValue(types.Span{Micros: 1500}),
		"at most 38 digits":  {Type: types.HugeInt.Type(), Int: types.Pow10(38)},
		"raise --max-record": types.TextValue(strings.Repeat("x", 3<<20)),
		"nested too deeply":  types.NullValue(deep),
	} {
		if _, _, err := column(value).blocks(1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type failingWriter struct {
	left int
	fail func() error
}

func (w *failingWriter) Write(data []byte) (int, error) {
	if w.left -= len(data); w.left < 0 {
		return 0, w.fail()
	}
	return len(data), nil
}

func TestFailuresEndTheFile(t *testing.T) {
	tb := column(randomColumn(rand.New(rand.NewPCG(2, 1)), types.Varchar.Type(), 5000)...)
	schema, blocks, _ := tb.blocks(100)
	full := errors.New("full")
	for _, left := range []int{0, 10, 3000} {
		for _, cancels := range []bool{false, true} {
			ctx, cancel := context.WithCancelCause(t.Context())
			pool := NewPool(ctx, Options{Encoders: 2})
			pool.sizes.entries = 300
			w := pool.NewWriter(&failingWriter{left, func() error {
				if cancels {
					cancel(full)
					return nil
				}
				return full
			}}, schema)
			_, _ = w.Write(blocks)
			if err := w.Close(); !errors.Is(err, full) {
				t.Errorf("after %d bytes: got %v", left, err)
			}
			cancel(nil)
		}
	}
}

func BenchmarkColumns(b *testing.B) {
	for _, kind := range []types.Kind{types.BigInt, types.Double, types.Varchar} {
		var tb table
		for seed := range uint64(8) {
			tb.fields = append(tb.fields, types.Field{Type: kind.Type()})
			tb.values = append(tb.values, randomColumn(rand.New(rand.NewPCG(seed, 2)), kind.Type(), 100_000))
		}
		schema, blocks, _ := tb.blocks(vector.MaxRows - 1)
		b.Run(kind.String(), func(b *testing.B) {
			pool := NewPool(b.Context(), Options{Codec: Zstd, Encoders: 1, Memory: MostMemory})
			b.SetBytes(int64(len(blocks)))
			for b.Loop() {
				w := pool.NewWriter(io.Discard, schema)
				if _, err := w.Write(blocks); errors.Join(err, w.Close()) != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
