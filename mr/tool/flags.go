package tool

import (
	"context"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/engine/longest"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/sys/host"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/spill"
)

const leastSortBuffer = 64 * kib

var formats = map[string]mr.Format{"tsv": mr.TSV, "csv": mr.CSV, "jsonl": mr.JSONL, "excel": mr.Excel}

var partitioners = map[string]mr.Partitioner{"hash": mr.Hash, "range": mr.Range}

// options are the values of the flags that every job has.
type options struct {
	cfg                             mr.Config // the settings that a flag holds as they are
	memory                          int64
	format, partitioner, spillCodec string
	settings                        []setting
	quiet, verbose                  bool
	stats, report                   string
	profile, profileDir             string
}

func newFlagSet() *pflag.FlagSet { return pflag.NewFlagSet("", pflag.ContinueOnError) }

func quietFlag(quiet *bool) *pflag.FlagSet {
	f := newFlagSet()
	f.BoolVarP(quiet, "quiet", "q", false, "show no progress or summary")
	return f
}

func (o *options) define(cmd *cobra.Command, p *process) {
	addSection(cmd, "Input", o.inputFlags())
	addSection(cmd, "Output", o.outputFlags(p.plugins))
	addSection(cmd, "Storage", p.plugins.fileSystemFlags())
	addSection(cmd, "Resources", o.resourceFlags(p.memoryLimit))
	addSection(cmd, "Insight", quietFlag(&o.quiet))
	addSection(cmd, "Insight", o.insightFlags())
}

func (o *options) inputFlags() *pflag.FlagSet {
	f := newFlagSet()
	f.Var(textValue("NAME", &o.cfg.Encoding), "encoding", "decode the input from latin1, gbk, shift_jis, ...")
	f.Var(sizeValue(&o.cfg.MaxRecord, 1), "max-record", "longest record (default: a 32nd of the memory, up to 64MiB)")
	f.Var(textValue("FILE", &o.cfg.Rejects), "rejects", "save the bad records in this file")
	f.Var(badLimitValue(&o.cfg.MaxBad), "max-bad", "fail if there are more bad records than this number, or share such as 1%")
	f.BoolVar(&o.cfg.Strict, "strict", false, "fail on the first bad record")
	return f
}

func (o *options) outputFlags(p *plugins) *pflag.FlagSet {
	formatNames := append([]string{"tsv", "csv", "jsonl", "excel"}, slices.Sorted(maps.Keys(p.outputFormats))...)
	f := newFlagSet()
	f.VarP(textValue("FILE", &o.cfg.Output), "output", "o", "write one file, whole or not at all; .gz and .zst compress")
	f.VarP(textValue("DIR", &o.cfg.OutputDir), "output-dir", "O", "write part files and _SUCCESS, whole or not at all")
	f.BoolVar(&o.cfg.Overwrite, "overwrite", false, "let -O replace a directory of part files")
	f.Var(countValue(&o.cfg.Reducers, 1), "reducers", "number of part files (default 1)")
	f.Var(choiceValue(&o.partitioner, "hash", "range"), "partitioner", "hash, or range for parts that read as one sorted whole")
	f.Var(choiceValue(&o.format, formatNames...), "format", orList(formatNames))
	f.BoolVar(&o.cfg.OutputHeader, "output-header", false, "give TSV a header, as CSV has")
	f.BoolVar(&o.cfg.Sync, "sync", false, "sync new output to the disk, as a replaced file always is")
	return f
}

func (o *options) resourceFlags(memoryLimit func() int64) *pflag.FlagSet {
	sortBuffer := sizeValue(&o.cfg.SortBuffer, leastSortBuffer)
	sizeOrAuto := &value{kind: "SIZE", set: func(text string) error {
		if text == "auto" {
			o.cfg.SortBuffer = 0
			return nil
		}
		return sortBuffer.set(text)
	}}
	f := newFlagSet()
	f.VarP(memoryValue(&o.memory, memoryLimit), "memory", "S", "cap on the whole process, as 256MiB or 50% (default 25%, up to 2GiB)")
	f.VarP(textValue("DIR", &o.cfg.TempDir), "temp-dir", "T", "where spills go (default: $TMPDIR, /tmp or /var/tmp)")
	f.Var(countValue(&o.cfg.Workers, 1), "workers", "tasks run at once (default: the number of CPUs)")
	f.Var(sizeOrAuto, "sort-buffer", "size of all workers' sort buffers together (default auto)")
	f.Var(countValue(&o.cfg.MergeFactor, 2), "merge-factor", "most runs merged at once (default: what memory allows)")
	f.Var(choiceValue(&o.spillCodec, "snappy", "none"), "spill-codec", "snappy or none (default snappy)")
	f.Var(sizeValue(&o.cfg.SplitSize, 1), "split-size", "input for each map task (default: from the input's size)")
	f.VarP(settingValue(&o.settings), "define", "D", "a setting by its Hadoop name, or one of the job's own")
	return f
}

func (o *options) insightFlags() *pflag.FlagSet {
	f := newFlagSet()
	f.BoolVarP(&o.verbose, "verbose", "v", false, "show the chosen settings, the phases and the counters")
	f.Var(textValue("FILE", &o.stats), "stats", "write the run's figures as JSON")
	f.Var(textValue("FILE", &o.report), "report", "write the run as one HTML page")
	f.Var(choiceValue(&o.profile, profileNames()...), "profile", orList(profileNames()))
	f.Var(textValue("DIR", &o.profileDir), "profile-dir", "where the profile goes (default: the current directory)")
	return f
}

// check refuses flags that make no sense together, where the engine does not know of them,
// and a temporary directory that cannot be used.
func (o *options) check() error {
	if o.profileDir != "" && o.profile == "" {
		return Usagef("--profile-dir needs --profile")
	}
	// The default is not tried, as a job that never spills needs none.
	if _, isURL := storage.Scheme(o.cfg.TempDir); o.cfg.TempDir != "" && !isURL && !cluster.InTask() {
		file, err := spill.Create(context.Background(), spill.Options{Dir: o.cfg.TempDir})
		if err != nil {
			return err
		}
		file.Close()
	}
	return nil
}

// config returns what the flags say, with the defaults that depend on the machine.
func (o *options) config(p *process, inputs []string) (mr.Config, budget, error) {
	o.memory = p.chooseMemory(o.memory)
	memory := newBudget(o.memory, host.ImageBytes(), runtime.GOMAXPROCS(0), os.Args, profileNamed(o.profile))

	cfg := o.cfg
	cfg.Inputs = inputs
	cfg.Memory = memory.engine()
	cfg.Format = formats[o.format]
	cfg.Partitioner = partitioners[o.partitioner]
	cfg.RawSpills = o.spillCodec == "none"
	cfg.Settings = settingsByName(o.settings)
	cfg.FileSystems, cfg.InputFormats = p.plugins.fileSystems, p.plugins.inputFormats
	if memory.fixedMaxRecord = cfg.MaxRecord > 0; !memory.fixedMaxRecord {
		cfg.MaxRecord = longest.Default(o.memory)
	}
	if cfg.TempDir == "" {
		cfg.TempDir = host.TempDir()
	}
	var err error
	if open := p.plugins.outputFormats[o.format]; open != nil {
		cfg.OutputFormat, err = open(&cfg)
	}
	return cfg, memory, err
}
