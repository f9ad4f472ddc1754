package stream

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/jobs/internal/stream/script"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// A job is what a command line asks for.
type job struct {
	cfg      *mr.Config
	settings *settings

	source                    *source
	mapper, combiner, reducer *command // nil is the identity
	aggregates                bool     // in the place of a reducer
	shuffle                   *shuffle // nil if there is only a map
	sink                      *sink
	tasks                     *tasks

	mapIn, mapOut, reduceIn, reduceOut wire
	splitSize                          int64
}

// hadoopClass returns the short name of one of Hadoop's own classes. Any other name stays as it is.
func hadoopClass(name string) string {
	for _, javaPackage := range []string{"mapred.lib.", "mapred.", "mapreduce.lib.partition."} {
		if short, ok := strings.CutPrefix(name, "org.apache.hadoop."+javaPackage); ok {
			return short
		}
	}
	return name
}

func needsJava(option, class, known string) error {
	return tool.Usagef("%s %s needs Java; what works here is %s", option, class, known)
}

// newJob checks all that it can before any work, and adjusts cfg to the job.
func newJob(o *options, flags *pflag.FlagSet, cfg *mr.Config, temp *script.TempDir) (*job, error) {
	s := newSettings(cfg.Settings)
	j := &job{cfg: cfg, settings: s}
	mapOnly := o.reducer == "NONE" || s.number(reducesKey, 1) == 0 && !flags.Changed("reducers")
	if mapOnly {
		o.combiner, o.reducer, cfg.Reducers = "", "", 0
	}
	if j.aggregates = strings.EqualFold(o.reducer, "aggregate"); j.aggregates {
		o.combiner, o.reducer = "", "" // Hadoop, too, puts its own combiner in that one's place
	}
	var echo io.Writer
	if flags.Changed("verbose") {
		echo = os.Stderr
	}

	err := j.findPaths(o)
	if err == nil {
		err = j.findCommands(o, temp, echo)
	}
	if err == nil {
		err = j.readWires(o.io)
	}
	if err == nil {
		j.source, err = j.newSource(o.inputFormat, flags.Changed("split-size"))
	}
	if err == nil && !mapOnly {
		j.shuffle, err = j.newShuffle(o.partitioner)
	}
	if err == nil {
		j.sink, err = j.newSink(o.outputFormat)
	}
	if err == nil {
		j.tasks, err = j.newTasks(o.env, temp)
	}
	j.refuseSettings()
	if err = cmp.Or(s.err, err); err != nil {
		return nil, err
	}
	cfg.SkipEmptyParts = o.lazyOutput
	cfg.PartName = func(part int) string { return fmt.Sprintf("part-%05d", part) }
	if cfg.OutputDir != "" && !isURL(cfg.OutputDir) {
		// Hadoop makes the parents too. The engine reports it if they are still missing.
		_ = os.MkdirAll(filepath.Dir(filepath.Clean(cfg.OutputDir)), 0o777)
	}
	return j, nil
}

func (j *job) findPaths(o *options) error {
	cfg := j.cfg
	if len(o.inputs) > 0 && len(cfg.Inputs) > 0 {
		return tool.Usagef("%q belongs to no option; a command with arguments needs quotes around it", cfg.Inputs[0])
	}
	if system := j.settings.word(defaultFSKey, "local"); system != "local" && !strings.HasPrefix(system, "file:") {
		paths := append(splitList(strings.Join(o.inputs, ",")), cfg.OutputDir)
		if slices.ContainsFunc(paths, func(path string) bool { return !isURL(path) }) {
			j.settings.refuse(defaultFSKey, "paths are local unless they are whole URLs, so write each as hdfs://HOST:PORT/PATH")
		}
	}
	paths, err := expandInputs(o.inputs, cfg.FileSystems)
	cfg.Inputs, cfg.OutputDir = append(cfg.Inputs, paths...), localPath(cfg.OutputDir)
	return err
}

// shippedFiles returns the path of each file for the working directory, by its name there.
func (j *job) shippedFiles(o *options) (map[string]string, error) {
	lists := append([]string{j.settings.word("mapreduce.job.cache.files", ""), j.settings.word("tmpfiles", "")}, o.files...)
	files := map[string]string{}
	for _, item := range append(strings.Split(strings.Join(lists, ","), ","), o.file...) {
		if item == "" {
			continue
		}
		path, name, _ := strings.Cut(localPath(item), "#")
		name = cmp.Or(name, filepath.Base(path))
		switch other, taken := files[name]; {
		case isURL(path):
			return nil, tool.Usagef("-files %s: only local files can be shown to scripts; fetch it first with 'mrbatch fs get'", item)
		case name != filepath.Base(name) || !filepath.IsLocal(name):
			return nil, tool.Usagef("-files %s: %q is not a plain name", item, name)
		case taken && !sameFile(other, path):
			return nil, tool.Usagef("-files: %s and %s would both be called %s; rename one with PATH#NAME", other, path, name)
		}
		files[name] = path
	}
	return files, nil
}

func sameFile(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB)
}

func (j *job) findCommands(o *options, temp *script.TempDir, echo io.Writer) error {
	files, err := j.shippedFiles(o)
	if err != nil {
		return err
	}
	shared := &commands{
		timeout:        time.Duration(min(j.settings.number(timeoutKey, 600_000), 1<<40)) * time.Millisecond,
		exitMatters:    j.settings.flag(exitKey, true),
		reporterPrefix: []byte(j.settings.text("stream.stderr.reporter.prefix", "reporter:")),
		maxLine:        int(j.cfg.MaxRecord),
		echo:           echo,
		counters:       map[string]bool{},
	}
	j.mapper = shared.add("mapper", o.mapper, "IdentityMapper")
	if j.mapper != nil { // Hadoop forgives no other script
		j.mapper.enough = j.settings.number(enoughKey, j.mapper.enough)
	}
	j.combiner = shared.add("combiner", o.combiner, "IdentityReducer")
	j.reducer = shared.add("reducer", o.reducer, "IdentityReducer")
	return shared.find(files, temp)
}

func (j *job) readWires(kindForAll string) error {
	s := j.settings
	for _, side := range []struct {
		wire *wire
		name string
	}{{&j.mapIn, "map.input"}, {&j.mapOut, "map.output"}, {&j.reduceIn, "reduce.input"}, {&j.reduceOut, "reduce.output"}} {
		kind := strings.ToLower(cmp.Or(kindForAll, s.word("stream."+side.name, "text")))
		if kind != "text" && kind != "keyonlytext" {
			return tool.Usagef("records of the kind %s (-io, stream.%s) are not supported; use text or keyonlytext", kind, side.name)
		}
		*side.wire = wire{
			separator: []byte(s.separator("stream." + side.name + ".field.separator")),
			keyFields: int(s.number("stream.num."+side.name+".key.fields", 1)),
			keyOnly:   kind == "keyonlytext",
		}
	}
	return nil
}

// refuseSettings stops at those that would change the result and are not implemented.
func (j *job) refuseSettings() {
	s := j.settings
	for _, key := range []string{
		"mapred.mapper.class", "mapred.combiner.class", "mapred.reducer.class", "mapred.map.runner.class",
		"mapreduce.job.map.class", "mapreduce.job.combine.class", "mapreduce.job.reduce.class",
		"mapreduce.job.inputformat.class", "mapreduce.job.outputformat.class", "mapreduce.job.partitioner.class",
		"mapreduce.job.output.group.comparator.class", "mapreduce.job.combiner.group.comparator.class",
		"mapreduce.input.pathFilter.class", "mapred.output.committer.class", "stream.io.identifier.resolver.class", "tmpjars",
	} {
		if s.has(key) {
			s.refuse(key, "it needs Java")
		}
	}
	for _, key := range []string{"mapreduce.job.cache.archives", "tmparchives"} {
		if s.has(key) {
			s.refuse(key, "it "+refusedOptions["archives"])
		}
	}
	const ignoreSubdirs = "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs"
	if s.flag(ignoreSubdirs, false) && !s.flag("mapreduce.input.fileinputformat.input.dir.recursive", false) {
		s.refuse(ignoreSubdirs, "directories are always read recursively; name the files with a glob")
	}
	const markSuccess = "mapreduce.fileoutputcommitter.marksuccessfuljobs"
	if !s.flag(markSuccess, true) {
		j.cfg.Warn("-D " + markSuccess + "=false has no effect: _SUCCESS is always written")
	}
}

func (j *job) stage() mr.Stage {
	switch {
	case j.shuffle == nil:
		return (&mr.MapOnly{
			Name: "stream", Setup: j.setup, Frame: j.source.frame, SplitSize: j.splitSize, Part: j.tasks.number,
			Map: func(in *mr.Input, out *mr.Output) error { return j.runMapper(in, j.sink.writer(out)) },
		}).Stage()
	case j.aggregates:
		return j.aggregateStage()
	}
	return j.sortStage()
}

func (j *job) setup(s *mr.Setup) error {
	memory := int64(commandMemory)
	if j.combiner != nil {
		memory += j.combinerMemory()
	}
	if j.aggregates {
		memory += histogramMemory
	}
	s.ReserveFilesPerWorker(commandFiles)
	if j.combiner != nil {
		s.ReserveFilesPerWorker(commandFiles) // it can run while the mapper does
	}
	if err := s.ReservePerWorker(memory); err != nil {
		return err
	}
	return j.tasks.numberSplits(s)
}

// A recordFunc takes a record, which is borrowed for the call.
type recordFunc func(key, value []byte) error

func (j *job) runMapper(in *mr.Input, use recordFunc) error {
	if j.mapper == nil {
		return j.source.records(in, use)
	}
	return j.mapper.run(j.tasks.ofMap(in),
		func(stdin *stdin) error { return j.source.feed(in, stdin, &j.mapIn) },
		func(line []byte) error { return use(j.mapOut.cut(line)) })
}
