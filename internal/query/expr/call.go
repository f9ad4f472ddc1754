package expr

import (
	"fmt"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// call is the state of one function call in an evaluator.
type call struct {
	ev   *Evaluator
	expr *Expr
	args []*vector.Vector
	out  *vector.Vector
	rows []int32

	i       int    // the current row, for functions that are written a row at a time
	buf     []byte // the current result, for functions that build one
	scratch []byte
	memoKey string
	memo    any
}

func (ev *Evaluator) compileCall(e *Expr) evalFunc {
	m := e.impl()
	args := ev.compileAll(e.Args)
	c := &call{ev: ev, expr: e, args: make([]*vector.Vector, len(args)), out: vector.New(e.Type)}
	var present []int32
	return func(b *vector.Batch, rows []int32) *vector.Vector {
		for k, arg := range args {
			c.args[k] = arg(b, rows)
		}
		c.out.Reset(b.N)
		c.rows = rows
		if m.flags&seesNulls == 0 {
			c.rows = propagateNulls(c.out, rows, &present, c.args...)
		}
		m.run(c)
		if cap(c.buf)+cap(c.scratch) > vector.MaxBytes {
			c.buf, c.scratch = nil, nil
		}
		return c.out
	}
}

// propagateNulls makes out NULL where any argument is, and returns the other rows.
func propagateNulls(out *vector.Vector, rows []int32, buf *[]int32, args ...*vector.Vector) []int32 {
	for _, arg := range args {
		if !arg.HasNulls() {
			continue
		}
		for _, i := range rows {
			if arg.Nulls[i] {
				out.SetNull(int(i))
			}
		}
	}
	return withoutNulls(out, rows, buf)
}

func withoutNulls(v *vector.Vector, rows []int32, buf *[]int32) []int32 {
	if !v.HasNulls() {
		return rows
	}
	*buf = v.NotNull(rows, room(buf, len(rows)))
	return *buf
}

// room returns n entries of a buffer of rows, which is never nil.
func room(buf *[]int32, n int) []int32 {
	if cap(*buf) < max(n, 1) {
		*buf = make([]int32, min(2*n+1, vector.MaxRows))
	}
	return (*buf)[:n]
}

// The arguments at the current row.

func (c *call) str(k int) string        { return c.args[k].Strs[c.i] }
func (c *call) int(k int) int64         { return c.args[k].Ints[c.i] }
func (c *call) wide(k int) types.Int128 { return c.args[k].Int128(c.i) }
func (c *call) float(k int) float64     { return c.args[k].Floats[c.i] }
func (c *call) span(k int) types.Span   { return types.Unpack(c.wide(k)) }
func (c *call) value(k int) types.Value { return c.args[k].Value(c.i) }
func (c *call) has(k int) bool          { return k < len(c.args) }
func (c *call) zone() *time.Location    { return c.ev.env.Zone }

func (c *call) strOr(k int, absent string) string {
	if c.has(k) {
		return c.str(k)
	}
	return absent
}

func (c *call) intOr(k int, absent int64) int64 {
	if c.has(k) {
		return c.int(k)
	}
	return absent
}

// null makes the current result NULL, whatever the function returns.
func (c *call) null() { c.out.SetNull(c.i) }

// fail ends the evaluation with an error that names the function.
func (c *call) fail(format string, args ...any) {
	fail(fmt.Errorf("%s: %s", c.expr.Name, fmt.Sprintf(format, args...)))
}

// check fails unless the result of the current row is in range.
func (c *call) check(ok bool) {
	if ok {
		return
	}
	shown := *c.expr
	shown.Args = nil
	for k := range c.args {
		shown.Args = append(shown.Args, Const(c.value(k)))
	}
	fail(fmt.Errorf("%s is out of range for %s", shown.String(), c.expr.Type))
}

// limit fails if a value of n bytes is too long.
func (c *call) limit(n int) { c.ev.limit(c.expr.Name, n) }

// write adds to the result that is being built.
func (c *call) write(s string) {
	c.limit(len(c.buf) + len(s))
	c.buf = append(c.buf, s...)
}

// element adds to the list or the struct that is being built.
func (c *call) element(v types.Value) {
	c.buf = types.AppendElement(c.buf, v)
	c.limit(len(c.buf))
}

// remember returns what prepare makes of an argument such as a pattern, and
// calls it again only when that changes.
func remember[T any](c *call, key string, prepare func(string) T) T {
	if c.memo == nil || key != c.memoKey {
		key = strings.Clone(key)
		c.memo, c.memoKey = prepare(key), key
	}
	return c.memo.(T)
}

// The adapters below make a function of one row into one of a batch.

func eachRow(f func(c *call)) impl {
	return impl{run: func(c *call) {
		for _, i := range c.rows {
			c.i = int(i)
			f(c)
		}
	}}
}

func intResult(f func(c *call) int64) impl {
	return impl{run: func(c *call) {
		for _, i := range c.rows {
			c.i = int(i)
			c.out.Ints[i] = f(c)
		}
	}}
}

func boolResult(f func(c *call) bool) impl {
	return impl{run: func(c *call) {
		for _, i := range c.rows {
			c.i = int(i)
			c.out.Ints[i] = int64(btoi(f(c)))
		}
	}}
}

func floatResult(f func(c *call) float64) impl {
	return eachRow(func(c *call) { c.out.Floats[c.i] = f(c) })
}

// exactResult is for integers and decimals that may be out of range.
func exactResult(f func(c *call) (types.Int128, bool)) impl {
	return eachRow(func(c *call) {
		n, ok := f(c)
		c.check(ok && c.out.Type.Holds(n))
		c.out.SetInt128(c.i, n)
	})
}

func spanResult(f func(c *call) (types.Span, bool)) impl {
	return eachRow(func(c *call) {
		s, ok := f(c)
		c.check(ok)
		c.out.SetInt128(c.i, s.Pack())
	})
}

// partResult is for a string that is a constant or part of an argument, and so needs no copy.
func partResult(f func(c *call) string) impl {
	return eachRow(func(c *call) { c.out.Strs[c.i] = f(c) })
}

// builtResult is for a string, a list or a struct that f builds in c.buf.
func builtResult(f func(c *call)) impl {
	return eachRow(func(c *call) {
		c.buf = c.buf[:0]
		f(c)
		c.ev.spend(c.expr.Name, len(c.buf))
		c.out.SetBytes(c.i, c.buf)
	})
}

func valueResult(f func(c *call) types.Value) impl {
	return eachRow(func(c *call) {
		v := f(c)
		c.ev.spend(c.expr.Name, len(v.Str))
		c.out.Set(c.i, v)
	})
}
