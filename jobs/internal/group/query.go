package group

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/heapshare"
	"github.com/mrbatch/mrbatch/jobs/internal/rowcopy"
	"github.com/mrbatch/mrbatch/jobs/internal/sortable"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A measure is what is gathered of one column. Aggregates share it where they
// can, as --sum and --avg do.
type measure struct {
	method method
	column int        // of the table
	as     table.Type // if the column does not say
	// listsGaps lists an empty value for each row that has none.
	listsGaps bool
}

type method uint8

const (
	summed method = iota + 1
	least
	greatest
	counted // the cell counts rows
	ranked  // every value is listed, and the cell counts them
	listed  // every value is listed, and there is no cell
)

var methods = [...]method{sum: summed, average: summed, minimum: least, maximum: greatest, percentile: ranked, distinct: listed}

// A query is a request, worked out into columns, measures and cells.
type query struct {
	table      *table.Table // its first columns are those of --by
	keys       sortable.Parts
	types      []table.Type // what the suffix of each column says
	aggregates []aggregate
	measures   []measure
	cells      int     // the first so many measures have one each
	users      [][]int // the aggregates of each measure
	top        int64
	notes      []string
	heap       *heapshare.Share
	stored     storedTypes
}

func newQuery(r *request, heap *heapshare.Share) *query {
	q := &query{
		table: &table.Table{Options: r.options, Columns: slices.Clone(r.by)},
		keys:  sortable.Parts(len(r.by)), aggregates: slices.Clone(r.aggregates), top: r.top, notes: r.notes, heap: heap,
	}
	if len(q.aggregates) == 0 {
		q.aggregates = []aggregate{countRows}
	}
	for i, a := range q.aggregates {
		if a.function != count && a.function != distinct {
			q.aggregates[i].measure = q.measure(methods[a.function], a.column, table.Num)
		}
	}
	for i, a := range q.aggregates {
		if a.function == count {
			q.aggregates[i].measure = q.rowCounter()
		}
	}
	q.cells = len(q.measures)
	for i, a := range q.aggregates {
		if a.function == distinct {
			q.aggregates[i].measure = q.measure(listed, a.column, table.Text)
		}
	}
	if len(q.table.Columns)+len(q.table.Where) == 0 { // no name shows whether there is a header
		q.table.Header = cmp.Or(q.table.Header, table.LikelyHeader)
	}
	q.users = make([][]int, len(q.measures))
	for i, a := range q.aggregates {
		q.users[a.measure] = append(q.users[a.measure], i)
	}
	for _, column := range q.table.Columns {
		_, as := table.ParseColumn(column)
		q.types = append(q.types, as)
	}
	return q
}

func (q *query) measure(method method, column string, as table.Type) int {
	return findOrAdd(&q.measures, measure{method: method, column: findOrAdd(&q.table.Columns, column), as: as})
}

// rowCounter returns the measure for --count. It saves a cell by taking one that
// counts its values anyway, if there is one.
func (q *query) rowCounter() int {
	i := slices.IndexFunc(q.measures, func(m measure) bool { return m.method == summed || m.method == ranked })
	if i < 0 {
		return findOrAdd(&q.measures, measure{method: counted})
	}
	q.measures[i].listsGaps = true
	return i
}

func findOrAdd[T comparable](list *[]T, item T) int {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
	return slices.Index(*list, item)
}

// stages picks the smallest tally that will do.
func (q *query) stages() []mr.Stage {
	switch {
	case q.cells == 0, q.cells == 1 && q.measures[0].method >= counted:
		return stagesOf(q, countTally())
	case q.cells == 1:
		return stagesOf(q, cellTally())
	case q.cells == 2:
		return stagesOf(q, arrayTally[[2]cell]())
	case q.cells <= 4:
		return stagesOf(q, arrayTally[[4]cell]())
	}
	return stagesOf(q, arrayTally[[8]cell]())
}

func stagesOf[T any](q *query, tally tallyType[T]) []mr.Stage {
	job := &mr.Job[[]byte, T]{
		Name: "group", Key: codec.Bytes, Value: tally.codec, GroupBy: q.keys,
		Setup: q.reserve, Frame: q.frame, Combine: tally.combine, Header: q.header,
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, T]) error {
			return mapRows(q, tally, in, out)
		},
	}
	if q.top == 0 {
		job.Reduce = func(groups *mr.Groups[[]byte, T], out *mr.Output) error {
			return reduce(q, tally, groups, q.newRowWriter(out).write)
		}
		return []mr.Stage{job.Stage()}
	}
	rank := q.newRanking()
	job.Setup = rank.reserve
	job.Reduce = func(groups *mr.Groups[[]byte, T], out *mr.Output) error {
		k := &ranker{ranking: rank, out: rank.job.Emitter(out)}
		defer k.close()
		return reduce(q, tally, groups, k.rank)
	}
	return []mr.Stage{job.Stage(), rank.job.Stage()}
}

// frame refuses to add up a time that is cut, once the file shows that it is one.
func (q *query) frame(file mr.File, head []byte) (mr.Framing, error) {
	framing, err := q.table.Frame(file, head)
	first := q.table.First()
	if err != nil || first == nil {
		return framing, err
	}
	if len(head) > 0 || file.Parquet != nil {
		q.stored.add(framing, len(q.types))
	}
	for _, m := range q.measures {
		if m.method == summed && q.types[m.column].IsTime() && first.Types[m.column].IsTime() {
			return nil, fmt.Errorf("%s: %w", q.table.Columns[m.column], errNotSummable)
		}
	}
	return framing, nil
}

// explain adds to the complaint about a column without numbers, if text would do.
func (q *query) explain(unreadable error) error {
	compares := func(m measure) bool {
		return m.method != summed && m.method != counted && m.as == table.Num && q.types[m.column] == 0
	}
	if slices.ContainsFunc(q.measures, compares) {
		return fmt.Errorf("%w; --min, --max and percentiles compare text under COL:text", unreadable)
	}
	return unreadable
}

// reserve sets aside what thousands of aggregates take. A few hundred fit among
// the small things that nobody counts.
func (q *query) reserve(setup *mr.Setup) error {
	const uncounted, perAggregate = 256, 512
	more := int64(len(q.aggregates) - uncounted)
	if more <= 0 {
		return nil
	}
	return setup.ReservePerWorker(more * perAggregate)
}

func (q *query) header() mr.Header {
	var names []string
	for column := range int(q.keys) {
		names = append(names, q.columnName(column))
	}
	for _, a := range q.aggregates {
		if a.function == count {
			names = append(names, a.name)
		} else {
			names = append(names, a.name+"_"+q.columnName(q.measures[a.measure].column))
		}
	}
	return mr.Header{Columns: rowcopy.Distinct(names), Types: q.outputTypes()}
}

// columnName is the name as the user gave it, or the first file's for a position.
func (q *query) columnName(column int) string {
	name, as := table.ParseColumn(q.table.Columns[column])
	if first := q.table.First(); first != nil && as != 0 && first.Types[column] == 0 {
		return q.table.Columns[column] // the suffix is part of the name
	}
	if _, err := strconv.ParseUint(name, 10, 31); err != nil {
		return name
	}
	if first := q.table.First(); first != nil {
		if at := first.Positions[column]; at >= 0 && at < len(first.Names) {
			return cmp.Or(first.Names[at], "c"+name)
		}
	}
	return "c" + name
}
