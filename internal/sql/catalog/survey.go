package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/format/cells"
	"github.com/mrbatch/mrbatch/internal/format/jsonl"
	"github.com/mrbatch/mrbatch/internal/query/plan"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/mr"
)

// A Doubt is how a mistake in a query could lie in what a sample showed.
type Doubt struct {
	Names bool                   // a table may have more of them
	Type  func(name string) bool // a column may have another; or nil
}

// Plan returns the plan that build makes with this catalog. It builds again after
// surveying the tables of which a sample is not enough.
func (c *Catalog) Plan(build func() (*plan.Plan, error), doubt func(error) Doubt) (*plan.Plan, error) {
	p, err := build()
	for err != nil {
		surveyed, failure := c.settle(doubt(err))
		if !surveyed || failure != nil {
			return nil, cmp.Or(failure, err)
		}
		p, err = build()
	}
	c.findStars(build)
	surveyed, err := c.sampleParquet(p)
	if err != nil {
		return nil, err
	}
	for id, t := range c.tables {
		used := t.usedColumns(p, id)
		misfit := c.sources.Surveyed[t.key]
		// A query that stops early, or reads a pipe, should not wait for all of its input.
		patient := !t.files.HasPipe() && !stopsEarly(p.Root)
		switch {
		case p.Mode == plan.Explain || len(used) == 0 && !t.starred:
			continue
		case t.open() && t.starred && (misfit || !stopsEarly(p.Root)):
			used = nil
		case misfit || patient && slices.ContainsFunc(used, t.needsSurvey):
		default:
			continue
		}
		if err := c.survey(t, used); err != nil {
			return nil, err
		}
		surveyed = true
	}
	if surveyed {
		if p, err = build(); err != nil {
			return nil, err
		}
	}
	return p, c.reserveForParquet(p)
}

// settle surveys what is in doubt, and reports whether there was any.
func (c *Catalog) settle(doubt Doubt) (surveyed bool, err error) {
	for _, t := range c.tables {
		var columns []*column
		for _, c := range t.columns {
			if doubt.Type != nil && t.mayWiden(c) && c.shape.kind != textual && doubt.Type(c.name) {
				columns = append(columns, c)
			}
		}
		if doubt.Names && t.open() {
			columns = nil
		} else if columns == nil {
			continue
		}
		if err := c.survey(t, columns); err != nil {
			return false, err
		}
		surveyed = true
	}
	return surveyed, nil
}

func (t *fileTable) mayWiden(c *column) bool {
	return !t.whole && !c.surveyed && t.bytes > 0 && c.inFile && c.stated == nil && !t.allText
}

// needsSurvey reports whether the sample has no value from which to tell a column's type.
func (t *fileTable) needsSurvey(c *column) bool {
	return t.mayWiden(c) && c.shape.hasGaps()
}

// findStars finds the tables of JSON whose unseen columns would be in the result.
func (c *Catalog) findStars(build func() (*plan.Plan, error)) {
	if !slices.ContainsFunc(c.tables, (*fileTable).open) {
		return
	}
	c.phantom = true
	p, err := build()
	c.phantom = false
	for id, t := range c.tables {
		t.starred = err != nil
		for scan := range scans(p, id) {
			t.starred = t.starred || slices.ContainsFunc(scan.Fields, func(f plan.Field) bool { return f.Index == len(t.columns) })
		}
	}
}

func scans(p *plan.Plan, id int) iter.Seq[*plan.Scan] {
	var found []*plan.Scan
	if p != nil {
		for _, root := range p.Roots() {
			plan.Walk(*root, func(n plan.Node) {
				if scan, ok := n.(*plan.Scan); ok && scan.Table.ID == id {
					found = append(found, scan)
				}
			})
		}
	}
	return slices.Values(found)
}

func (t *fileTable) usedColumns(p *plan.Plan, id int) (used []*column) {
	seen := map[int]bool{}
	for scan := range scans(p, id) {
		for _, f := range scan.Fields {
			if !seen[f.Index] {
				seen[f.Index], used = true, append(used, t.columns[f.Index])
			}
		}
	}
	return used
}

// stopsEarly reports whether a LIMIT may end the scan below it.
func stopsEarly(n plan.Node) bool {
	limited := false
	for {
		switch node := n.(type) {
		case *plan.Limit:
			limited = limited || node.Count >= 0
		case *plan.Project, *plan.Filter, *plan.Unnest:
		case *plan.Scan:
			return limited
		default:
			return false
		}
		n = *n.Inputs()[0]
	}
}

// findings are what one task of a survey saw.
type findings struct {
	shapes []shape // of the wanted columns
	names  nameSet
	values map[string]*shape // of each of the names
}

// survey reads all of a table, for the types of some columns. For nil it looks at every one, and finds all names.
func (c *Catalog) survey(t *fileTable, columns []*column) error {
	if err := c.setup.Spool(t.files); err != nil {
		return err
	}
	all := columns == nil
	var known map[string]bool
	if all {
		columns, known = slices.Clone(t.columns), map[string]bool{}
		for _, c := range columns {
			known[c.key] = c.inFile || !c.inPath
		}
	}
	// Tasks are merged in their order, which is then that of the new columns.
	var mu sync.Mutex
	waiting, next := map[int]*findings{}, 0
	frame := t.frame(columns)
	err := c.setup.Survey(t.files, func(f input.File, head []byte) (input.Framing, error) {
		mu.Lock()
		defer mu.Unlock()
		return frame(f, head)
	}, func(task *schedule.Task) error {
		found := surveyTask(&mr.Input{Task: (*mr.Task)(task)}, len(columns), known)
		mu.Lock()
		defer mu.Unlock()
		for waiting[task.Index()] = found; waiting[next] != nil; next++ {
			if err := t.merge(waiting[next], columns); err != nil {
				return err
			}
			delete(waiting, next)
		}
		return nil
	})
	for _, c := range columns {
		c.surveyed = true
	}
	t.whole, t.allKeys = t.whole || all, t.allKeys || all
	return err
}

// surveyTask also looks for names of JSON besides those that are known, unless that is nil.
func surveyTask(in *mr.Input, columns int, known map[string]bool) *findings {
	found := &findings{shapes: make([]shape, columns), values: map[string]*shape{}}
	f, ok := in.Framing().(*file)
	if !ok {
		return found
	}
	b := &cells.Batch{MaxRows: batchRows(columns, sampleBatch), KeepObjects: known != nil && f.layout.JSON}
	for range f.CellBatches(in, b) {
		for k, place := range f.places {
			found.shapes[k].seeCells(f, b, place)
		}
		if b.KeepObjects {
			found.seeOthers(b, known)
		}
	}
	return found
}

func (found *findings) seeOthers(b *cells.Batch, known map[string]bool) {
	var scratch []byte
	for _, object := range b.Objects[:b.N] {
		jsonl.EachMember(object, func(written, value []byte) {
			scratch = scratch[:0]
			name := vector.View(jsonl.Text(written, &scratch))
			if known[name] || len(found.values) > maxColumns {
				return
			}
			s := found.values[name]
			if s == nil {
				s = &shape{}
				found.names.add(name)
				found.values[strings.Clone(name)] = s
			}
			s.see(readMember(vector.View(value), &scratch))
		})
	}
}

func (t *fileTable) merge(found *findings, columns []*column) error {
	for k, c := range columns {
		c.shape.merge(&found.shapes[k])
	}
	added, err := t.addNames(&found.names)
	for _, c := range added {
		c.shape.merge(found.values[c.key])
	}
	return err
}
