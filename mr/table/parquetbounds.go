package table

import (
	"bytes"
	"slices"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/columnar"
)

// chooseRowGroups leaves out those whose statistics show that no row passes some condition.
func (s *source) chooseRowGroups(open *input.Parquet) error {
	p := s.parquet
	ruledOut := make([]bool, p.file.RowGroups())
	if first := len(s.table.Columns); len(s.table.Where) > 0 {
		probe := &Row{source: s, texts: make([][]byte, len(s.columns))}
		probe.startValues()
		err := p.file.Bounds(open, p.picks[first:], func(group int, bounds []columnar.Bounds) {
			ruledOut[group] = slices.ContainsFunc(probe.tests, func(t test) bool { return probe.rulesOut(&t, bounds[t.column-first]) })
		})
		if err != nil {
			return err
		}
	}
	p.groups = make([]input.RowGroup, 0, len(ruledOut))
	for i, skipped := range ruledOut {
		if g := p.file.RowGroup(i); g.Rows > 0 && !skipped {
			p.groups = append(p.groups, input.RowGroup{Index: i, Offset: g.Offset, Size: g.Size})
		}
	}
	return nil
}

// rulesOut reports whether every value within the bounds fails a test.
func (r *Row) rulesOut(t *test, b columnar.Bounds) bool {
	if b.HasNull || r.source.table.values.nulls != nil {
		r.texts[t.column] = nil
		if order, ok := r.compare(t); ok && t.passes[order+1] {
			return false
		}
	}
	if b.OnlyNull {
		return true
	}
	if b.Least == nil || t.pattern != nil {
		return false
	}
	least, isOrdered := r.compareBound(t, b.Least, -1)
	greatest, alsoOrdered := r.compareBound(t, b.Greatest, 1)
	return isOrdered && alsoOrdered && least <= greatest && !slices.Contains(t.passes[least+1:greatest+2], true)
}

// compareBound is compare for the lower (-1) or upper (1) bound. It is not ok unless the
// test orders values as the statistics do.
func (r *Row) compareBound(t *test, bound []byte, side int64) (order int, ok bool) {
	v := &r.values[t.column]
	switch kind := r.source.parquet.picked[t.column].Kind; {
	case kind == columnar.Number && (t.asNumber || t.equalsNumber):
		number, ok := ParseNumber(bound)
		return number.Compare(t.number), ok
	case kind == columnar.Time && t.asTime:
		at, ok := r.clock.ParseWritten(bound)
		if zone := r.source.table.Zone; zone != nil && zone != time.UTC {
			at.Seconds += side * 2 * secondsPerDay // where clocks are changed, later on the wall may be earlier
		}
		if v.as > Time || v.length != 0 {
			at = clock.Instant{Seconds: v.cut(r.clock, at.Seconds)}
		}
		return at.Compare(t.time), ok
	case t.asNumber || t.asTime || v.as.IsTime():
		return 0, false
	case kind == columnar.Text, kind == columnar.Boolean, kind == columnar.Time && len(bound) == len(time.DateOnly):
		return bytes.Compare(bound, t.value), true
	}
	return 0, false
}
