// Package describe shows how table jobs will read each file.
//
// It is a job, so that files reach it as they reach any other: listed, unpacked
// and decoded. All the work is done as each is framed, and its text then ends.
package describe

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns "mrbatch describe".
func Command() tool.Command {
	var unreadable int
	return tool.Command{
		Name:    "describe",
		Summary: "Show how a table or a log will be read, and its columns",
		Examples: `mrbatch describe sales.csv access.log.gz
# try a flag before giving it to a job
mrbatch describe --skip 3 --delimiter ';' export.txt`,
		Help: `Shows each file's format, delimiter, header and skipped lines, with the flags that
overrule them, and each column's name, type and first values. It reads only the
start of a file.`,
		Define: func(flags *pflag.FlagSet) tool.Build {
			var options table.Options
			options.Flags(flags, "input-format", "delimiter", "header", "no-header", "decimal", "tz")
			return func(cfg *mr.Config, _ []string) ([]mr.Stage, error) {
				if cfg.Format != 0 || cfg.OutputFormat != nil {
					return nil, tool.Usagef("describe writes text for a person, and takes no --format")
				}
				reading := readOnlyHeads(cfg)
				frame := func(file mr.File, head []byte) (mr.Framing, error) {
					text, err := options.Describe(file, head)
					if errors.Is(err, mr.ErrShortHead) {
						return nil, fmt.Errorf("%s: %w", file.Name, err)
					} else if err != nil {
						text = "cannot be read: " + printable(err.Error()) + "\n"
						unreadable++
					}
					reading.stop()
					return &description{text: text}, nil
				}
				job := mr.MapOnly{Frame: frame, Map: write}
				return []mr.Stage{job.Stage()}, nil
			}
		},
		Finish: func(_ mr.Stats, err error) error {
			if err == nil && unreadable > 0 {
				return fmt.Errorf("%d of the files cannot be read as tables", unreadable)
			}
			return err
		},
	}
}

// A description is a file's framing, in which every byte ends a record, so that
// none is too long.
type description struct {
	text    string
	written atomic.Bool
}

func (*description) Skip() int   { return 0 }
func (*description) States() int { return 0 }

func (*description) Scan(_ int, data []byte) (next, first, last int) {
	if len(data) == 0 {
		return 0, -1, -1
	}
	return 0, 1, len(data)
}

func write(in *mr.Input, out *mr.Output) error {
	in.CountRecords(0)
	d, framed := in.Framing().(*description)
	if !framed {
		d = &description{text: "it is empty\n"}
	}
	if d.written.Swap(true) {
		return nil
	}
	if in.File().Index > 0 {
		out.Line(nil, '\n')
	}
	out.Line([]byte(printable(in.File().Name)), '\n')
	for line := range strings.Lines(d.text) {
		out.Line([]byte(strings.TrimRight("  "+line, " \n")), '\n')
	}
	return nil
}

// printable quotes text that could act on a terminal.
func printable(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}
