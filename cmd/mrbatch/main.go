// Mrbatch sorts, counts, groups and joins files of any size on one machine,
// inside a fixed memory cap.
//
// Usage:
//
//	mrbatch JOB [flags] [INPUT...]
//
// "mrbatch --help" lists the jobs, and "mrbatch JOB --help" shows one's examples and flags.
package main

import (
	"github.com/mrbatch/mrbatch/cmd/mrbatch/internal/shell"
	"github.com/mrbatch/mrbatch/jobs"
	"github.com/mrbatch/mrbatch/mr/hdfs"
	"github.com/mrbatch/mrbatch/mr/parquet"
	"github.com/mrbatch/mrbatch/mr/s3"
	"github.com/mrbatch/mrbatch/mr/seqfile"
	"github.com/mrbatch/mrbatch/mr/tool"
	"github.com/mrbatch/mrbatch/mr/yarn"
)

func main() {
	tool.Main(program(),
		tool.WithFileSystem("hdfs", hdfs.New()),
		tool.WithFileSystem("s3", s3.New(s3.Options{})),
		tool.WithInputFormat(seqfile.Input{}),
		tool.WithInputFormat(parquet.Input{}),
		tool.WithOutputFormat("seq", seqfile.OutputFor),
		tool.WithOutputFormat("parquet", parquet.OutputFor),
		yarn.Plugin(),
	)
}

func program() tool.Command {
	return tool.Command{
		Name:    "mrbatch",
		Args:    "JOB [flags] [INPUT...]",
		Summary: "Sort, count, group and join files of any size inside a fixed memory cap",
		Examples: `mrbatch wordcount --top 10 book.txt
mrbatch sort -S 256MiB -o sorted.txt big.txt
mrbatch group --by path --where 'status=404' --top 10 access.log
mrbatch join events.csv users.csv --on user
mrbatch sql "SELECT status, count(*) FROM 'access.log' GROUP BY ALL"`,
		Help: `An INPUT is a file, a directory, a named pipe or an hdfs:// or s3:// path; with
none, or -, stdin is read. gzip, zstd, bzip2, xz, lz4, tar and zip are unpacked.
The jobs that take columns read CSV, JSON, logs and Parquet.`,
		Commands: append(jobs.All(), shell.Command()),
	}
}
