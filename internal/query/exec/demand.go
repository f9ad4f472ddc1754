package exec

import (
	"unsafe"

	"github.com/mrbatch/mrbatch/internal/query/expr"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// batchRows is the most rows in any batch of a plan: fewer if it has very many columns.
func batchRows(p *plan.Plan) int {
	const cells = 64 << 10
	widest := 1
	for _, root := range p.Roots() {
		plan.Walk(*root, func(n plan.Node) { widest = max(widest, len(n.Columns())) })
	}
	return min(max(cells/widest, 1), vector.MaxRows)
}

// HeapPerWorker is the Go heap that a worker's batches take in the plan's
// longest pipeline, for Setup.ReservePerWorker. It leaves out the buffers with
// which a table is parsed and the result is written.
func HeapPerWorker(p *plan.Plan) int64 {
	var most int64
	rows := int64(batchRows(p))
	// flow returns the heap of the pipeline up to and including n.
	var flow func(n plan.Node) int64
	flow = func(n plan.Node) int64 {
		own, upstream := nodeHeap(n, rows), int64(0)
		for i, input := range n.Inputs() {
			heap := flow(*input)
			most = max(most, heap+own)
			if passesOn(n, i) {
				upstream = max(upstream, heap)
			}
		}
		return own + upstream
	}
	for _, root := range p.Roots() {
		heap := flow(*root)
		most = max(most, heap)
	}
	return most + 2*chunkSize
}

// passesOn reports whether rows flow from an input of n through n in one step.
func passesOn(n plan.Node, input int) bool {
	switch n.(type) {
	case *plan.Aggregate, *plan.Sort, *plan.Window, *plan.Exchange:
		return false
	case *plan.Join:
		return input == 0
	}
	return true
}

func nodeHeap(n plan.Node, rows int64) (bytes int64) {
	const text = 32 // bytes in a string that is made or copied
	vectorOf := func(t types.Type, text int64) int64 {
		if t.Physical() == types.Strings {
			return int64(unsafe.Sizeof(vector.Vector{})) + (17+text)*rows
		}
		return int64(unsafe.Sizeof(vector.Vector{})) + 9*rows
	}
	for _, e := range plan.Exprs(n) {
		expr.Walk(*e, func(e *expr.Expr) bool {
			if e.Op != expr.OpColumn && e.Op != expr.OpConst {
				bytes += vectorOf(e.Type, text)
			}
			return true
		})
	}
	switch n := n.(type) {
	case *plan.Join:
		bytes += int64(unsafe.Sizeof(prober{}))
	case *plan.Window:
		bytes += 2*vector.MaxBytes + int64(len(n.Calls))*2*windowPageBytes
		for _, c := range n.Input.Columns() {
			bytes += livePages * vectorOf(c.Type, 0)
		}
	case *plan.Filter, *plan.Project, *plan.Limit, *plan.UnionAll:
		return bytes
	case *plan.Values:
		bytes = 0 // whose expressions are evaluated one at a time
	case *plan.Aggregate, *plan.Sort:
		bytes += 2 * vector.MaxBytes
	case *plan.Exchange:
		bytes += int64(unsafe.Sizeof(exchangeWriter{})) + 2*packedBytes
		if len(n.Keys) > 0 {
			bytes += 2 * exchangeBytes
		}
	}
	for _, c := range n.Columns() {
		bytes += vectorOf(c.Type, 0)
	}
	return bytes + 16*vector.MaxRows
}

// mostHolders bounds the number of operators that hold a [Memory] at once.
func mostHolders(p *plan.Plan) int {
	var holders func(n plan.Node) int
	holders = func(n plan.Node) (count int) {
		for _, input := range n.Inputs() {
			count = max(count, holders(*input))
		}
		switch n.(type) {
		case *plan.Aggregate, *plan.Sort, *plan.Window, *plan.Join:
			count++
		}
		return count
	}
	count := len(p.Shared)
	for _, root := range p.Roots() {
		count += holders(*root)
	}
	return count
}
