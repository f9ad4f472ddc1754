package stream

import (
	"encoding/xml"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr/tool"
)

// options are the values of the job's own flags.
type options struct {
	inputs, file, files, env  []string
	mapper, combiner, reducer string
	inputFormat, outputFormat string
	partitioner, io           string
	lazyOutput                bool
}

func (o *options) define(f *pflag.FlagSet) {
	f.StringArrayVar(&o.inputs, "input", nil, "a file, directory or glob, or a `LIST` of them with commas")
	f.StringVar(&o.mapper, "mapper", "", "the `COMMAND` that maps (default: the identity)")
	f.StringVar(&o.combiner, "combiner", "", "a `COMMAND` that reduces each mapper's output")
	f.StringVar(&o.reducer, "reducer", "", "the `COMMAND` that reduces, or aggregate, or NONE (default: the identity)")
	f.StringArrayVar(&o.file, "file", nil, "a `FILE` to show in the scripts' working directory")
	f.StringArrayVar(&o.files, "files", nil, "a `LIST` of such files, each PATH or PATH#NAME")
	f.StringArrayVar(&o.env, "cmdenv", nil, "`NAME=VALUE` for the scripts' environment")
	f.StringVar(&o.inputFormat, "inputformat", "", "the `CLASS` of the input (default TextInputFormat)")
	f.StringVar(&o.outputFormat, "outputformat", "", "the `CLASS` of the output (default TextOutputFormat)")
	f.StringVar(&o.partitioner, "partitioner", "", "the `CLASS` that picks a key's part (default HashPartitioner)")
	f.StringVar(&o.io, "io", "", "`KIND` of the scripts' records: text or keyonlytext")
	f.BoolVar(&o.lazyOutput, "lazyOutput", false, "write no empty part files")
}

// refusedOptions gives the reason for each option of Hadoop's that cannot work here.
var refusedOptions = map[string]string{
	"libjars":      "needs Java",
	"inputreader":  "needs Java",
	"archives":     "is not supported: unpack the archive, and pass its directory with -files DIR#NAME",
	"cacheArchive": "is not supported: unpack the archive, and pass its directory with -files DIR#NAME",
	"background":   "is not supported: end the command with &",
}

// rewrite turns Hadoop's options, which have one dash or two, into flags.
func rewrite(args []string) ([]string, error) {
	// The last -D of a key wins, so those that stand for other options are put in Hadoop's order.
	var fromFiles, flags, overrides []string
	for len(args) > 0 && args[0] != "--" {
		option := args[0]
		name := ""
		if strings.HasPrefix(option, "-") {
			name = strings.TrimPrefix(option[1:], "-")
		}
		if reason, refused := refusedOptions[name]; refused {
			return nil, tool.Usagef("%s %s", option, reason)
		}
		count := valueCount(name, args[1:])
		if count >= len(args) {
			return nil, tool.Usagef("%s needs a value", option)
		}
		values := args[1 : 1+count]
		args = args[1+count:]

		switch name {
		case "input", "file", "files", "cmdenv", "mapper", "combiner", "reducer", "inputformat", "outputformat", "partitioner", "io":
			flags = append(flags, prefixed("--"+name+"=", values)...)
		case "cacheFile":
			flags = append(flags, prefixed("--files=", values)...)
		case "output":
			flags = append(flags, "--output-dir="+values[0])
		case "conf", "additionalconfspec":
			pairs, err := readConf(values[0])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", option, err)
			}
			fromFiles = append(fromFiles, prefixed("--define=", pairs)...)
		case "jobconf":
			overrides = append(overrides, "--define="+values[0])
		case "numReduceTasks":
			overrides = append(overrides, "--define="+reducesKey+"="+values[0])
		case "fs", "dfs":
			overrides = append(overrides, "--define="+defaultFSKey+"="+values[0])
		case "lazyOutput", "verbose", "help":
			flags = append(flags, "--"+name)
		case "info":
			flags = append(flags, "--help")
		case "debug", "jt", "tokenCacheFile", "mapdebug", "reducedebug":
			// None of these has a bearing on the result.
		default:
			flags = append(flags, option)
		}
	}
	return slices.Concat(fromFiles, flags, overrides, args), nil
}

// valueCount says how many of the words after one of Hadoop's options belong to it.
func valueCount(name string, after []string) int {
	switch name {
	case "input", "file", "cacheFile": // any number, which lets the shell expand a glob
		count := 1
		for count < len(after) && !strings.HasPrefix(after[count], "-") {
			count++
		}
		return count
	case "files", "cmdenv", "mapper", "combiner", "reducer", "inputformat", "outputformat", "partitioner", "io",
		"output", "conf", "additionalconfspec", "jobconf", "numReduceTasks", "fs", "dfs",
		"jt", "tokenCacheFile", "mapdebug", "reducedebug":
		return 1
	}
	return 0
}

func prefixed(prefix string, values []string) (words []string) {
	for _, value := range values {
		words = append(words, prefix+value)
	}
	return words
}

// readConf returns the KEY=VALUE pairs of one of Hadoop's configuration files.
func readConf(path string) (pairs []string, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var conf struct {
		XMLName    xml.Name `xml:"configuration"`
		Properties []struct {
			Name      string `xml:"name"`
			Value     string `xml:"value"`
			NameAttr  string `xml:"name,attr"`
			ValueAttr string `xml:"value,attr"`
		} `xml:"property"`
		Others []struct{ XMLName xml.Name } `xml:",any"`
	}
	if err := xml.Unmarshal(text, &conf); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(conf.Others) > 0 {
		return nil, fmt.Errorf("%s: <%s> is not read; give each file its own -conf", path, conf.Others[0].XMLName.Local)
	}
	for _, p := range conf.Properties {
		if name, value := strings.TrimSpace(p.Name+p.NameAttr), p.Value+p.ValueAttr; name != "" && value != "" {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs, nil
}
