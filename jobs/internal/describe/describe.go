// Package describe shows how table jobs will read each file.
//
// It is a job, so that files reach it as they reach any other: listed, unpacked
// and decoded.
package describe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/jobs/internal/heapshare"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns "mrbatch describe".
func Command() tool.Command {
	var d describer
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
				d.options, d.longestHead = &options, heapshare.New(cfg).MaxRecord()
				var g mr.Graph // a head takes the room that the engine leaves for a long record
				mr.Read(&g, "describe", nil, &mr.Sink{}, d.describeAll)
				return []mr.Stage{g.Stage()}, nil
			}
		},
		Finish: func(_ mr.Stats, err error) error {
			if err == nil && d.unreadable > 0 {
				return fmt.Errorf("%d of the files cannot be read as tables", d.unreadable)
			}
			return err
		},
	}
}

type describer struct {
	options     *table.Options
	longestHead int64
	unreadable  int // files
}

func (d *describer) describeAll(files *mr.Files, out *mr.Output) error {
	for index := range files.Len() {
		file := mr.File{Name: string(files.AppendFileName(nil, index)), Index: index}
		description, err := d.describeFile(files, file)
		if err != nil {
			return err
		}
		if index > 0 {
			out.Line(nil, '\n')
		}
		out.Line([]byte(printable(file.Name)), '\n')
		for line := range strings.Lines(description) {
			out.Line([]byte(strings.TrimRight("  "+line, " \n")), '\n')
		}
	}
	return nil
}

func (d *describer) describeFile(files *mr.Files, file mr.File) (string, error) {
	task := (*schedule.Task)(files.Task)
	if task.Files().IsParquet(file.Index) {
		opened, closeFile, err := task.Queue().OpenParquet(file.Index)
		if err != nil {
			return "", err
		}
		defer closeFile()
		return d.orFailure(d.options.Describe(mr.File(opened), nil))
	}
	text, err := files.Open(file.Index)
	if err != nil {
		return "", err
	}
	description, err := d.describe(file, text)
	return description, errors.Join(err, text.Close())
}

// orFailure describes a file that is no table, and goes on to the next.
func (d *describer) orFailure(description string, err error) (string, error) {
	if _, short := errors.AsType[*mr.MemoryError](err); short || err == nil {
		return description, err
	}
	d.unreadable++
	return "cannot be read: " + printable(err.Error()) + "\n", nil
}

// describe reads as much of text as a job's [mr.FrameFunc] would be shown.
func (d *describer) describe(file mr.File, text io.Reader) (string, error) {
	var head bytes.Buffer
	for size := int64(mr.HeadSize); ; size *= 2 {
		_, err := io.CopyN(&head, text, size-int64(head.Len()))
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return "", err
		case head.Len() == 0:
			return "it is empty\n", nil
		case err != nil && head.Len()%mr.HeadSize == 0:
			head.WriteByte('\n') // or it would seem to go on
		}
		description, err := d.options.Describe(file, head.Bytes())
		if errors.Is(err, mr.ErrShortHead) && int64(head.Len()) == size {
			if size <= d.longestHead {
				continue
			}
			err = fmt.Errorf("%w (--max-record raises the limit)", err)
		}
		return d.orFailure(description, err)
	}
}

// printable quotes text that could act on a terminal.
func printable(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}
