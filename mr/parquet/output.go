package parquet

import (
	"github.com/mrbatch/mrbatch/internal/engine/output/parquetout"
	"github.com/mrbatch/mrbatch/mr"
)

// OutputFor returns the format that writes a run's rows as Parquet, for cfg.OutputFormat
// or tool.WithOutputFormat. The setting parquet.compression chooses zstd, which is
// the default, snappy, gzip, lz4 or none.
//
// Each column gets the type that [mr.Header] states, or else the narrowest that holds all its
// fields, in all parts. So the rows wait in temporary files until the last is known.
func OutputFor(cfg *mr.Config) (mr.OutputFormat, error) {
	return parquetout.New(cfg.Settings, nil)
}
