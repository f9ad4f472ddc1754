package memory

const (
	// parquetPart of a run's memory is the most that one task decodes Parquet in, by
	// default, and also the most for all the other tasks together.
	parquetPart = 5
	// An ordinary row group is read at full speed in ampleShare, and none in less than leastShare.
	ampleShare, leastShare = 16 << 20, 1 << 20
)

// Parquet is the heap that tasks may decode row groups in.
type Parquet struct {
	Share int64 // any task
	Most  int64 // the oldest task
}

// parquet is the zero value if no input is Parquet.
func (d Demands) parquet(memory, workers int64) Parquet {
	limits := d.Parquet
	switch {
	case !d.ReadsParquet:
		return Parquet{}
	case limits == Parquet{}:
		limits.Most = max(memory/parquetPart, leastShare)
		limits.Share = max(min(limits.Most/max(workers-1, 1), ampleShare), leastShare)
	}
	limits.Most = max(limits.Most, limits.Share)
	return limits
}

func (p Parquet) total(workers int64) int64 { return p.Most + (workers-1)*p.Share }

// ParquetError refuses what takes need bytes to decode, in a run with so much memory.
func ParquetError(what string, need, memory int64) error {
	return &Error{What: what, Need: max(parquetPart*need, memory+need)}
}
