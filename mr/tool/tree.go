package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/sharedflag"
)

// version is set by the linker in a release.
var version string

// execute parses args and runs the command that they name.
func (p *process) execute(ctx context.Context, root Command, args []string) error {
	return guard(func() error {
		parsed := parseFrugally(len(args))
		args, err := rewrite(root, args)
		if err != nil {
			return err
		}
		cmd := p.tree(withoutUnused(root, args))
		cmd.SilenceErrors, cmd.SilenceUsage = true, true
		cmd.PersistentPreRun = func(*cobra.Command, []string) {
			cmd.SetArgs([]string{}) // the budget has no room for a rewritten copy
			parsed()
		}
		cmd.SetOut(p.stdout)
		cmd.SetHelpFunc(printHelp)
		cmd.SetFlagErrorFunc(explainFlagError)
		addBuiltins(cmd)
		if args == nil {
			args = []string{} // cobra takes nil to mean os.Args
		}
		cmd.SetArgs(args)
		return pointToDescribe(cmd, cmd.ExecuteContext(ctx))
	})
}

// withoutUnused leaves out the commands that args cannot reach, since to declare
// all their flags takes longer than many a run.
func withoutUnused(root Command, args []string) Command {
	named := func(member Command) bool { return len(args) > 0 && member.Name == args[0] }
	if slices.ContainsFunc(root.Commands, named) {
		root.Commands = slices.DeleteFunc(slices.Clone(root.Commands), func(member Command) bool {
			return !named(member) && member.Name != describeName
		})
	}
	return root
}

const describeName = "describe"

// pointToDescribe ends an error about a table's columns with the command that lists
// them, if the program has it.
func pointToDescribe(root *cobra.Command, err error) error {
	var about interface{ AboutColumns() }
	if !errors.As(err, &about) {
		return err
	}
	for _, cmd := range root.Commands() {
		if cmd.Name() == describeName && cmd.Flags().Lookup("input-format") != nil {
			return fmt.Errorf("%w; see '%s FILE'", err, cmd.CommandPath())
		}
	}
	return err
}

// rewrite applies the Rewrite of the command that args name.
func rewrite(command Command, args []string) ([]string, error) {
	if command.Rewrite != nil {
		return command.Rewrite(args)
	}
	for _, member := range command.Commands {
		if len(args) > 0 && args[0] == member.Name && (member.Rewrite != nil || member.Commands != nil) {
			rest, err := rewrite(member, args[1:])
			return slices.Concat(args[:1], rest), err
		}
	}
	return args, nil
}

// tree turns a command and its members into cobra's.
func (p *process) tree(command Command) *cobra.Command {
	cmd := &cobra.Command{
		Short: command.Summary, Long: command.Help, Example: command.Examples,
		Args: cobra.ArbitraryArgs,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(cmp.Or(command.FlagAliases[name], name))
	})
	switch {
	case command.Define != nil:
		cmd.Use = command.Name + " [flags] " + cmp.Or(command.Args, "[INPUT...]")
		cmd.Annotations = map[string]string{kindKey: jobKind}
		p.defineJob(cmd, command)
	case command.DefineAction != nil:
		cmd.Use = command.Name + " [flags] " + command.Args
		p.defineAction(cmd, command)
	default:
		cmd.Use = command.Name + " " + cmp.Or(command.Args, "COMMAND ...")
		makeGroup(cmd)
		for _, member := range command.Commands {
			cmd.AddCommand(p.tree(member))
		}
	}
	help := newFlagSet()
	help.BoolP("help", "h", false, "show this help")
	addSection(cmd, hiddenSection, help)
	sharedflag.Settle(flags)
	completeChoices(cmd)
	return cmd
}

// makeGroup gives cmd its behaviour for when no member is named.
func makeGroup(cmd *cobra.Command) {
	// A mistyped job is a better complaint than the first of its flags.
	cmd.Flags().SetInterspersed(false)
	cmd.Annotations = map[string]string{kindKey: groupKind}
	cmd.Args = cobra.ArbitraryArgs
	cmd.SuggestionsMinimumDistance = 2
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			cmd.SetOut(cmd.ErrOrStderr())
			printHelp(cmd, nil)
			return &ExitError{Status: statusUsage}
		}
		return unknownCommand(cmd, args[0])
	}
}

func unknownCommand(group *cobra.Command, name string) error {
	if similar := group.SuggestionsFor(name); len(similar) > 0 && name != "" {
		return Usagef("unknown command %q; did you mean %s?", name, orList(similar))
	}
	return Usagef("unknown command %q; '%s --help' lists them", name, group.CommandPath())
}

// addBuiltins adds --version, and to a group the commands help, version and completion.
func addBuiltins(root *cobra.Command) {
	printVersion := func(cmd *cobra.Command, _ []string) error {
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s %s (%s, %s/%s)\n",
			root.Name(), programVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return err
	}
	flags := newFlagSet()
	wantVersion := flags.Bool("version", false, "print the version")
	addSection(root, hiddenSection, flags)
	run := root.RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if *wantVersion {
			return printVersion(cmd, args)
		}
		return run(cmd, args)
	}
	if root.Annotations[kindKey] != groupKind {
		return
	}

	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version", RunE: printVersion, ValidArgsFunction: cobra.NoFileCompletions,
	})
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.Use, cmd.Short = "completion SHELL", "Print a shell's completion script"
			makeGroup(cmd)
		case "help":
			cmd.RunE = func(_ *cobra.Command, args []string) error {
				topic, rest, _ := root.Find(args)
				if len(rest) > 0 && topic.HasSubCommands() {
					return unknownCommand(topic, rest[0])
				}
				return topic.Help()
			}
		}
	}
}

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return version
}

// explainFlagError makes a one-line usage error of what pflag refused.
func explainFlagError(cmd *cobra.Command, err error) error {
	var invalid *pflag.InvalidValueError
	var unknown *pflag.NotExistError
	switch {
	case errors.As(err, &invalid):
		return Usagef("--%s %q: %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	case cmd.HasSubCommands():
		return Usagef("%w; the command comes first, then its flags", err)
	case errors.As(err, &unknown) && unknown.GetSpecifiedShortnames() == "":
		if similar := similarFlags(cmd, unknown.GetSpecifiedName()); len(similar) > 0 {
			return Usagef("%w; did you mean --%s?", err, strings.Join(similar, " or --"))
		}
	}
	return Usagef("%w; see '%s --help'", err, cmd.CommandPath())
}

// similarFlags applies cobra's rule for mistyped commands to the names of flags.
func similarFlags(cmd *cobra.Command, name string) []string {
	names := &cobra.Command{SuggestionsMinimumDistance: min(2, len(name)/3)}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		names.AddCommand(&cobra.Command{Use: flag.Name, Hidden: flag.Hidden, Run: func(*cobra.Command, []string) {}})
	})
	return names.SuggestionsFor(name)
}

func completeChoices(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if v, ok := flag.Value.(*value); ok && v.choices != nil {
			// This fails only for a flag that is missing or was registered before.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(v.choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
}
