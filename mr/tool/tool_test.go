package tool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/testing/scripttest"
	"github.com/mrbatch/mrbatch/mr"
)

func TestMain(m *testing.M) {
	scripttest.Main(m, map[string]func(){
		"alone": func() { Main(Job("alone", distinct.Stage())) },
		// demo runs as if its cgroup were limited to 256 MiB.
		"demo": func() {
			plugins := []Plugin{WithOutputFormat("upper", openUpper), WithCluster("fake", defineFakeCluster)}
			os.Exit(newProcess("demo", plugins, func() int64 { return 256 * mib }).main(demo(), os.Args[1:]))
		},
	})
}

func TestScripts(t *testing.T) { scripttest.Run(t, "testdata") }

// distinct writes each line once. A line with a question mark is bad.
var distinct = mr.Job[[]byte, struct{}]{
	Key:   codec.Bytes,
	Value: codec.None,
	Map: func(in *mr.Input, out *mr.Emitter[[]byte, struct{}]) error {
		for line := range in.Records() {
			if strings.Contains(string(line), "?") {
				in.Reject(line, "unsure of "+string(line))
				continue
			}
			in.Counter("good lines").Add(1)
			out.Emit(line, struct{}{})
		}
		return nil
	},
	Reduce: func(groups *mr.Groups[[]byte, struct{}], out *mr.Output) error {
		for line := range groups.All() {
			out.Text(line).End()
		}
		return nil
	},
}

func demo() Command {
	return Command{Name: "demo", Commands: []Command{
		Job("distinct", distinct.Stage()),
		{Name: "config", Define: defineConfig},
		{Name: "many", Define: defineMany},
		{Name: "panic", Define: func(*pflag.FlagSet) Build {
			return func(*mr.Config, []string) ([]mr.Stage, error) { panic("out of\nideas") }
		}},
		hooks(),
		{Name: "group", Commands: []Command{{Name: "echo", DefineAction: func(*pflag.FlagSet) Action {
			return func(_ context.Context, env *Env, args []string) error {
				env.Progress("echo", 1, 2)
				_, err := fmt.Fprintln(env.Stdout, args)
				return err
			}
		}}}},
	}}
}

// defineConfig prints what the flags came to.
func defineConfig(*pflag.FlagSet) Build {
	return func(cfg *mr.Config, _ []string) ([]mr.Stage, error) {
		fmt.Printf("%+v\n", *cfg)
		return nil, &ExitError{}
	}
}

// defineMany sorts 64 MB that it makes up, after reserving what -D hold says.
func defineMany(*pflag.FlagSet) Build {
	return func(cfg *mr.Config, _ []string) ([]mr.Stage, error) {
		hold, _ := ParseSize(cfg.Settings["hold"])
		return []mr.Stage{(&mr.Job[int64, []byte]{
			Key: codec.Int64, Value: codec.Bytes,
			Setup: func(setup *mr.Setup) error { return setup.Reserve(hold) },
			Map: func(_ *mr.Input, out *mr.Emitter[int64, []byte]) error {
				filler := make([]byte, 4000)
				for i := range int64(16_000) {
					out.Emit(i%3, filler)
				}
				return nil
			},
			Reduce: func(groups *mr.Groups[int64, []byte], out *mr.Output) error {
				for key := range groups.All() {
					out.Int(key).End()
				}
				return nil
			},
		}).Stage()}, nil
	}
}

// hooks uses all that lets a job take after another program.
func hooks() Command {
	var status int
	return Command{
		Name: "hooks", Summary: "Use the hooks", Examples: "\n\t\tdemo hooks -in a\n\t\t  more\n\t",
		FlagAliases: map[string]string{"parallel": "workers"},
		Rewrite: func(args []string) ([]string, error) {
			if len(args) > 0 && args[0] == "-in" {
				return args[1:], nil
			}
			return args, nil
		},
		Define: func(flags *pflag.FlagSet) Build {
			flags.IntVarP(&status, "strict", "h", 0, "hides two shared flags")
			return func(*mr.Config, []string) ([]mr.Stage, error) { return []mr.Stage{distinct.Stage()}, nil }
		},
		Finish: func(stats mr.Stats, err error) error {
			if err != nil {
				return &ExitError{Status: status, Err: err}
			}
			fmt.Println("finished with workers:", stats.Plan.Workers)
			return nil
		},
	}
}

type upper struct{ io.Writer }

func openUpper(cfg *mr.Config) (mr.OutputFormat, error) {
	if cfg.Settings["upper"] == "no" {
		return nil, Usagef("told not to")
	}
	return upper{}, nil
}

func (upper) Extension() string                        { return ".up" }
func (upper) Wrap(w io.Writer) (io.WriteCloser, error) { return upper{w}, nil }
func (upper) Close() error                             { return nil }
func (u upper) Write(b []byte) (int, error) {
	return io.WriteString(u.Writer, strings.ToUpper(string(b)))
}

func defineFakeCluster(flags *pflag.FlagSet) Runner {
	dryRun := flags.Bool("dry-run", false, "only say what would run")
	return func(_ context.Context, cfg mr.Config, stages ...mr.Stage) (mr.Stats, error) {
		if !*dryRun {
			return mr.Stats{}, errors.New("the cluster is away")
		}
		_, err := fmt.Fprintln(cfg.Stdout, "would run", len(stages), "on", cfg.Inputs, flags.Changed("workers"))
		return mr.Stats{}, err
	}
}
