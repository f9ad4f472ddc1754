package schedule

import "github.com/mrbatch/mrbatch/internal/engine/memory"

// ReserveForParquet replaces the default heap for decoding row groups: share for any
// task, and most for the oldest.
func (s *Setup) ReserveForParquet(share, most int64) error {
	d := &s.budget.demands
	before := d.Parquet
	d.Parquet = memory.Parquet{Share: share, Most: most}
	_, err := d.Plan(s.budget.total)
	if err != nil {
		d.Parquet = before
	}
	return err
}
