package tool

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
)

// A setting is one -D.
type setting struct{ key, value string }

func settingValue(list *[]setting) *value {
	return &value{kind: "KEY=VALUE", set: func(text string) error {
		key, value, found := strings.Cut(text, "=")
		if key = strings.TrimSpace(key); !found || key == "" {
			return errors.New("it takes KEY=VALUE")
		}
		*list = append(*list, setting{key, value})
		return nil
	}}
}

// A hadoopSetting is Hadoop's way to say one of the shared flags.
type hadoopSetting struct {
	names []string // the present one first
	flag  string
	// translate returns the flag's value, or "" to leave the flag alone.
	translate func(value string) (string, error)
}

const reducesKey = "mapreduce.job.reduces"

var hadoopSettings = []hadoopSetting{
	{[]string{"mapreduce.task.io.sort.mb", "io.sort.mb"}, "sort-buffer", inUnit("MiB")},
	{[]string{"mapreduce.task.io.sort.factor", "io.sort.factor"}, "merge-factor", inUnit("")},
	{[]string{reducesKey, "mapred.reduce.tasks"}, "reducers", reducerCount},
	{[]string{"mapreduce.map.output.compress", "mapred.compress.map.output"}, "spill-codec", spillCodec},
	{[]string{"mapreduce.input.fileinputformat.split.maxsize", "mapred.max.split.size"}, "split-size", inUnit("B")},
	{[]string{"mapreduce.local.map.tasks.maximum"}, "workers", inUnit("")},
}

func inUnit(unit string) func(string) (string, error) {
	return func(value string) (string, error) {
		if n, err := strconv.ParseInt(value, 10, 64); err != nil || n < 0 {
			return "", errors.New("it takes a whole number")
		}
		return value + unit, nil
	}
}

// reducerCount leaves 0, which means "do not reduce", to a job that can do that.
func reducerCount(value string) (string, error) {
	if value == "0" {
		return "", nil
	}
	return inUnit("")(value)
}

// reducedUnasked reports whether a job that was told not to reduce did.
func reducedUnasked(cfg mr.Config, stats mr.Stats) bool {
	return cfg.Reducers == 0 && strings.TrimSpace(cfg.Settings[reducesKey]) == "0" &&
		slices.ContainsFunc(stats.Timeline, func(span mr.Span) bool { return span.Phase == mr.PhaseReduce })
}

func spillCodec(value string) (string, error) {
	switch strings.ToLower(value) {
	case "true":
		return "snappy", nil
	case "false":
		return "none", nil
	}
	return "", errors.New("it takes true or false")
}

// settingsByName gives the last value of each key. A shared setting is there under each of its names.
func settingsByName(list []setting) map[string]string {
	values := make(map[string]string, len(list))
	for _, s := range list {
		values[s.key] = s.value
		for _, known := range hadoopSettings {
			if slices.Contains(known.names, s.key) {
				for _, name := range known.names {
					values[name] = s.value
				}
			}
		}
	}
	return values
}

// applySettings sets the flags that -D stands for. A flag that was given itself wins.
func applySettings(list []setting, flags *pflag.FlagSet) error {
	for _, known := range hadoopSettings {
		flag := flags.Lookup(known.flag)
		if _, shared := flag.Value.(*value); flag.Changed || !shared {
			continue
		}
		for _, s := range slices.Backward(list) {
			if !slices.Contains(known.names, s.key) {
				continue
			}
			text, err := known.translate(strings.TrimSpace(s.value))
			if err == nil && text != "" {
				err = flag.Value.Set(text)
			}
			if err != nil {
				return Usagef("-D %s=%s: %w", s.key, s.value, err)
			}
			break
		}
	}
	return nil
}
