package table

import "github.com/mrbatch/mrbatch/mr"

// PassingRows is for queries, which decode the columns themselves. After enter, next returns the number
// in the file of each row of that row group that passes the conditions, and then -1, as it does after a failure.
func (s parquetSource) PassingRows(in *mr.Input, memory int64, hold func(total int64) error) (enter func(group int), next func() int64) {
	rows := s.startRows(in).parquet
	rows.scan.Memory, rows.scan.Hold = memory, hold
	enter = func(group int) {
		rows.scan.Group, rows.current = group, -1
		rows.scanner.Start(rows.scan)
	}
	return enter, func() int64 {
		if rows.row.scratch = rows.row.scratch[:0]; !rows.next() {
			return -1
		}
		return rows.current
	}
}
