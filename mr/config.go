package mr

import (
	"io"
	"io/fs"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// Config says what a run reads, where it writes and what it may use. The zero
// value of each field is its default.
type Config struct {
	// Inputs are files, directories, named pipes, URLs of FileSystems, or "-"
	// for Stdin, which is also read when there are none. Directories are read
	// recursively in name order, without names that start with "_" or ".".
	// So are tar and zip archives, which are first unpacked into TempDir. They,
	// and gzip, zstd, bzip2, xz and LZ4, are known by their first bytes; Hadoop's
	// .deflate, .snappy and .lz4 by name. On Windows, * and ? are expanded.
	Inputs []string
	Stdin  io.Reader
	// Encoding, a name such as "latin1" or "gbk", is decoded to UTF-8. Without
	// it bytes pass through as they are, unless a UTF-16 mark opens the file.
	Encoding string
	// MaxRecord is the longest record allowed. Default: a 32nd of Memory, up to 64 MiB.
	MaxRecord int64
	// Strict fails the run on the first bad record.
	Strict bool
	// Rejects is a file that receives all bad records, in input order.
	// A local file that it replaces is kept, as NAME.~1~, unless an earlier run wrote it.
	Rejects string
	// MaxBad, if set, fails a run that has more bad records than it allows.
	MaxBad *BadLimit

	// Output is a file, compressed if its name ends in .gz or .zst. OutputDir
	// is a directory of part files. With neither, rows go to Stdout.
	Output, OutputDir string
	Stdout            io.Writer
	// Overwrite lets OutputDir replace a directory of part files.
	Overwrite bool
	// Sync waits for new output to reach the disk, as replaced output always does.
	Sync bool
	// Reducers is the number of part files in OutputDir. Default 1.
	Reducers int
	// Partitioner overrules the last job's.
	Partitioner Partitioner
	// Format is how rows are written. Default: as TSV.
	Format Format
	// OutputHeader gives TSV a header.
	OutputHeader bool
	// OutputFormat wraps each output file in a container.
	OutputFormat OutputFormat
	// PartName names the files in OutputDir. Default: part-r-00000 and so on.
	PartName func(part int) string
	// SkipEmptyParts leaves the parts without rows out of OutputDir.
	SkipEmptyParts bool
	// ExtraFiles are copied into OutputDir after the last task, and committed
	// with it. They cannot be in subdirectories.
	ExtraFiles fs.FS

	// Memory bounds the engine and what jobs reserve. Default 256 MiB.
	Memory int64
	// SortBuffer is the size of all workers' sort buffers. Default: chosen as the run goes.
	SortBuffer int64
	// SplitSize is the input of one map task. Default: chosen from the input.
	SplitSize int64
	// MergeFactor is the most runs merged at once. Default: what Memory allows.
	MergeFactor int
	// Workers is the most tasks run at once; fewer are when memory or
	// descriptors are short. Default: GOMAXPROCS.
	Workers int
	// RawSpills turns off the compression of temporary files.
	RawSpills bool
	// TempDir holds temporary files. Default: the system's.
	TempDir string

	// Settings are the job's own, read with [Task.Setting].
	Settings map[string]string
	// FileSystems serve the paths that start with a scheme and "://".
	FileSystems map[string]FileSystem
	// InputFormats are offered the start of each file, in order.
	InputFormats []InputFormat

	// The callbacks are never called concurrently, nor after Run returns.

	// Warn receives each warning once, as one line.
	Warn func(message string)
	// Planned is told how the memory was divided, before the work starts. It is
	// told again if a merge of very long records takes from the heap's share.
	Planned func(Plan)
	// Progress is called about ten times a second.
	Progress func(Progress)
}

// BadLimit allows so many bad records, or so many in a hundred, whichever is more.
type BadLimit struct {
	Records int64
	Percent float64
}

// Partitioner says which part file a key goes to.
type Partitioner int

const (
	// Hash uses the xxhash of the encoded key, modulo the number of parts, so
	// that a key lands in the same part in every run and release.
	Hash Partitioner = iota + 1
	// Range makes parts that in order are one sorted whole, of even size
	// however the keys are skewed. Equal keys stay together.
	Range
)

// Format is a way to write rows of fields.
type Format int

const (
	// TSV has no header, and writes a tab or line break in a value as \t, \n or \r.
	TSV Format = iota + 1
	// CSV has a header, and quotes only where needed.
	CSV
	// JSONL writes each row as an object, and blanks as null.
	JSONL
	// Excel is CSV with a byte-order mark, in which text that a spreadsheet
	// would run as a formula gets a leading apostrophe.
	Excel
)

func (c *Config) validate() error {
	switch {
	case min(c.Memory, c.SortBuffer, c.SplitSize, c.MaxRecord, int64(c.Workers), int64(c.Reducers)) < 0:
		return control.ConfigErrorf("sizes and counts cannot be negative")
	case c.MergeFactor < 0 || c.MergeFactor == 1:
		return control.ConfigErrorf("--merge-factor must be at least 2")
	case c.Reducers > sortmerge.MaxParts:
		return control.ConfigErrorf("--reducers can be at most %d", sortmerge.MaxParts)
	case c.Output != "" && c.OutputDir != "":
		return control.ConfigErrorf("the output is either a file (-o) or a directory (-O), not both")
	case c.Reducers > 1 && c.OutputDir == "":
		return control.ConfigErrorf("--reducers %d writes part files, which need a directory (-O)", c.Reducers)
	}
	return nil
}
