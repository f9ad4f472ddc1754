package memory

import "sort"

const (
	// parquetPart of a run's memory is what one task is sure of for decoding Parquet, by
	// default, and also the most for all the other tasks together.
	parquetPart = 5
	// widestPart of it is the most that one task gets, if a file wants that and the run can spare it.
	widestPart = 2
	// An ordinary row group is read at full speed in ampleShare, and none in less than leastShare.
	ampleShare, leastShare = 16 << 20, 1 << 20
)

// Parquet is the heap that tasks may decode row groups in.
type Parquet struct {
	Share int64 // any task
	Most  int64 // the oldest task
}

func usualMost(memory int64) int64 { return max(memory/parquetPart, leastShare) }

// parquet is the zero value if no input is Parquet.
func (d Demands) parquet(memory, workers int64) Parquet {
	if !d.ReadsParquet {
		return Parquet{}
	}
	most := usualMost(memory)
	share := max(min(most/max(workers-1, 1), ampleShare), leastShare)
	if d.Parquet != (Parquet{}) {
		share, most = min(d.Parquet.Share, most), min(d.Parquet.Most, most)
	}
	return Parquet{Share: share, Most: max(most, share) + d.widening}
}

func (p Parquet) total(workers int64) int64 { return p.Most + (workers-1)*p.Share }

// lacking is how much more than the usual part the oldest task would like.
func (d Demands) lacking(memory int64) int64 {
	wanted := d.ParquetWanted
	if d.Parquet != (Parquet{}) {
		wanted = d.Parquet.Most
	}
	return max(min(wanted, memory/widestPart)-usualMost(memory), 0)
}

// widened gives the oldest task what it lacks, as far as that leaves the steps some room.
func (d Demands) widened(memory int64) Demands {
	if lacking := d.lacking(memory); lacking > 0 && d.widening == 0 {
		d.widening = min(lacking, d.room(memory)/4*3)
	}
	return d
}

// ParquetError refuses what takes need bytes to decode, in a run with that plan.
func ParquetError(what string, need int64, p *Plan) error {
	enough := max(parquetPart*need, p.Memory+need)
	d := p.demands
	d.Parquet, d.widening = Parquet{}, 0
	least := sort.Search(int(enough>>20), func(mib int) bool {
		size := int64(mib) << 20
		larger := d.scaled(p.Memory, size)
		// Half of the room is counted on, as an output's encoders grow with it too.
		return size > p.Memory && usualMost(size)+min(larger.lacking(size), larger.room(size)/2) >= need
	})
	return &Error{What: what, Need: min(int64(least+1)<<20, enough)}
}
