package stream

import (
	"maps"
	"os"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/mr/tool"
)

const (
	reducesKey   = "mapreduce.job.reduces"
	defaultFSKey = "fs.defaultFS"
	timeoutKey   = "mapreduce.task.timeout"
	exitKey      = "stream.non.zero.exit.is.failure"
	enoughKey    = "stream.minRecWrittenToEnableSkip_"
)

// oldNames pairs settings with their names in Hadoop 1, which still work there.
// It has those that this job reads or that scripts commonly do.
var oldNames = [][2]string{
	{defaultFSKey, "fs.default.name"},
	{reducesKey, "mapred.reduce.tasks"},
	{timeoutKey, "mapred.task.timeout"},
	{"mapreduce.input.fileinputformat.inputdir", "mapred.input.dir"},
	{"mapreduce.input.fileinputformat.split.minsize", "mapred.min.split.size"},
	{"mapreduce.input.keyvaluelinerecordreader.key.value.separator", "key.value.separator.in.input.line"},
	{"mapreduce.input.linerecordreader.line.maxlength", "mapred.linerecordreader.maxlength"},
	{"mapreduce.input.pathFilter.class", "mapred.input.pathFilter.class"},
	{"mapreduce.job.cache.archives", "mapred.cache.archives"},
	{"mapreduce.job.cache.files", "mapred.cache.files"},
	{"mapreduce.job.id", "mapred.job.id"},
	{"mapreduce.job.maps", "mapred.map.tasks"},
	{"mapreduce.job.name", "mapred.job.name"},
	{"mapreduce.job.output.group.comparator.class", "mapred.output.value.groupfn.class"},
	{"mapreduce.job.output.key.comparator.class", "mapred.output.key.comparator.class"},
	{"mapreduce.map.env", "mapred.map.child.env"},
	{"mapreduce.map.input.file", "map.input.file"},
	{"mapreduce.map.input.length", "map.input.length"},
	{"mapreduce.map.input.start", "map.input.start"},
	{"mapreduce.map.output.key.field.separator", "map.output.key.field.separator"},
	{"mapreduce.output.fileoutputformat.compress", "mapred.output.compress"},
	{"mapreduce.output.fileoutputformat.compress.codec", "mapred.output.compression.codec"},
	{"mapreduce.output.fileoutputformat.compress.type", "mapred.output.compression.type"},
	{"mapreduce.output.fileoutputformat.outputdir", "mapred.output.dir"},
	{"mapreduce.output.textoutputformat.separator", "mapred.textoutputformat.separator"},
	{"mapreduce.partition.keycomparator.options", "mapred.text.key.comparator.options"},
	{"mapreduce.partition.keypartitioner.options", "mapred.text.key.partitioner.options"},
	{"mapreduce.reduce.env", "mapred.reduce.child.env"},
	{"mapreduce.task.attempt.id", "mapred.task.id"},
	{"mapreduce.task.id", "mapred.tip.id"},
	{"mapreduce.task.ismap", "mapred.task.is.map"},
	{"mapreduce.task.output.dir", "mapred.work.output.dir"},
	{"mapreduce.task.partition", "mapred.task.partition"},
}

// settings are the job's -D values, under both names where one has two. The
// first that cannot be used is kept in err, so that one check covers them all.
type settings struct {
	values map[string]string
	err    error
}

func newSettings(given map[string]string) *settings {
	s := &settings{values: map[string]string{}}
	maps.Copy(s.values, given)
	addOldNames(s.values)
	return s
}

func addOldNames(values map[string]string) {
	for _, names := range oldNames {
		if value, ok := values[names[0]]; ok {
			values[names[1]] = value
		} else if value, ok := values[names[1]]; ok {
			values[names[0]] = value
		}
	}
}

func (s *settings) has(key string) bool {
	_, ok := s.values[key]
	return ok
}

func (s *settings) refuse(key, reason string) {
	if s.err == nil {
		s.err = tool.Usagef("-D %s=%s: %s", key, s.values[key], reason)
	}
}

// text returns a setting with each ${key} or ${env.NAME} in it replaced, as Hadoop does.
func (s *settings) text(key, otherwise string) string {
	const mostReplacements = 20 // Hadoop's limit, which ends a cycle
	value, ok := s.values[key]
	if !ok {
		return otherwise
	}
	for range mostReplacements {
		before, rest, _ := strings.Cut(value, "${")
		name, after, closed := strings.Cut(rest, "}")
		inner, known := s.values[name]
		if variable, ok := strings.CutPrefix(name, "env."); ok {
			inner, known = os.LookupEnv(variable)
		}
		if !closed || !known {
			break
		}
		value = before + inner + after
	}
	return value
}

func (s *settings) word(key, otherwise string) string {
	return strings.TrimSpace(s.text(key, otherwise))
}

func (s *settings) number(key string, otherwise int64) int64 {
	if !s.has(key) {
		return otherwise
	}
	n, err := strconv.ParseInt(s.word(key, ""), 10, 64)
	if err != nil || n < 0 {
		s.refuse(key, "it takes a whole number")
		return otherwise
	}
	return n
}

func (s *settings) flag(key string, otherwise bool) bool {
	word := strings.ToLower(s.word(key, strconv.FormatBool(otherwise)))
	if word != "true" && word != "false" {
		s.refuse(key, "it takes true or false")
	}
	return word == "true"
}

// separator returns a setting that cuts lines, and is a tab by default.
func (s *settings) separator(key string) string {
	value := s.text(key, "\t")
	if value == "" {
		s.refuse(key, "a separator cannot be empty")
		return "\t"
	}
	return value
}
