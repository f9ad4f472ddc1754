// Package gen is the command that writes test data.
package gen

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/gen"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns "mrbatch gen".
func Command() tool.Command {
	var help strings.Builder
	help.WriteString("Writes whole lines to stdout until it has written SIZE. The same arguments\nalways give the same bytes. KIND is one of:\n")
	for _, kind := range gen.Kinds() {
		fmt.Fprintf(&help, "\n  %-8s %s", kind.Name, kind.Summary)
	}
	return tool.Command{
		Name:    "gen",
		Args:    "KIND SIZE",
		Summary: "Write realistic test data",
		Examples: `mrbatch gen records 1GB > records.txt
mrbatch gen log 100MB --seed 7 | mrbatch logstats`,
		Help:         help.String(),
		DefineAction: define,
	}
}

func define(flags *pflag.FlagSet) tool.Action {
	seed := flags.Uint64("seed", 1, "each `N` gives different data")
	return func(ctx context.Context, env *tool.Env, args []string) error {
		if len(args) != 2 {
			return tool.Usagef("gen takes a kind and a size, as in: gen text 100MB")
		}
		if _, err := gen.Find(args[0]); err != nil {
			return tool.Usagef("%w", err)
		}
		size, err := tool.ParseSize(args[1])
		if err != nil {
			return tool.Usagef("%q: %w", args[1], err)
		}
		var done int64
		return gen.Write(writerFunc(func(block []byte) (int, error) {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			done += int64(len(block))
			env.Progress(args[0], min(done, size), size)
			return env.Stdout.Write(block)
		}), args[0], size, *seed)
	}
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(p []byte) (int, error) { return write(p) }
