package tool

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/sharedflag"
)

// The help is put together here and not by cobra's templates, which would link
// text/template and so keep every method of every type in the program.

const (
	helpWidth = 100

	kindKey       = "kind" // a command's annotation
	jobKind       = "job"
	groupKind     = "group"
	sectionKey    = sharedflag.Section // a flag's annotation: its heading in the help
	hiddenSection = "-"
)

// addSection adds flags to cmd, to be listed under heading. A name or letter
// that cmd already has keeps its meaning.
func addSection(cmd *cobra.Command, heading string, flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.VisitAll(func(flag *pflag.Flag) {
		if cmd.Flags().Lookup(flag.Name) != nil {
			return
		}
		if cmd.Flags().ShorthandLookup(flag.Shorthand) != nil {
			flag.Shorthand = ""
		}
		flag.Annotations = map[string][]string{sectionKey: {heading}}
		cmd.Flags().AddFlag(flag)
	})
}

func printHelp(cmd *cobra.Command, _ []string) {
	var blocks []string
	add := func(heading, body string) {
		if body = strings.TrimRight(strings.TrimLeft(body, "\n"), " \t\n"); body != "" {
			blocks = append(blocks, heading+body)
		}
	}
	add("", cmd.Short)
	add("Examples:\n", indent(cmd.Example))
	add("Usage:\n", indent(cmd.CommandPath()+strings.TrimPrefix(cmd.Use, cmd.Name())))
	add("", cmd.Long)
	add("Jobs:\n", listMembers(cmd, true))
	add("Commands:\n", listMembers(cmd, false))
	headings, sections := flagSections(cmd)
	for _, heading := range headings {
		add(heading+":\n", sections[heading].FlagUsagesWrapped(helpWidth))
	}
	if cmd.HasAvailableSubCommands() {
		add("", fmt.Sprintf("'%s COMMAND --help' shows each one's examples and flags.", cmd.CommandPath()))
	}
	_, _ = io.WriteString(cmd.OutOrStdout(), strings.Join(blocks, "\n\n")+"\n")
}

// indent sets text in by two spaces, in place of its first line's indentation.
func indent(text string) string {
	text = strings.TrimLeft(text, "\n")
	margin := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	var b strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			b.WriteString("  ")
		}
		b.WriteString(strings.TrimPrefix(line, margin))
	}
	return b.String()
}

func listMembers(cmd *cobra.Command, jobs bool) string {
	var b strings.Builder
	for _, member := range cmd.Commands() {
		if member.IsAvailableCommand() && (member.Annotations[kindKey] == jobKind) == jobs {
			fmt.Fprintf(&b, "  %-*s %s\n", member.NamePadding(), member.Name(), member.Short)
		}
	}
	return b.String()
}

// flagSections groups cmd's flags by heading, in the order they were declared.
func flagSections(cmd *cobra.Command) (headings []string, sections map[string]*pflag.FlagSet) {
	headings, sections = []string{"Flags"}, map[string]*pflag.FlagSet{"Flags": newFlagSet()}
	sections["Flags"].SortFlags = false
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		heading := "Flags"
		if names := flag.Annotations[sectionKey]; len(names) > 0 && names[0] != "" {
			heading = names[0]
		}
		if heading == hiddenSection || flag.Hidden {
			return
		}
		if sections[heading] == nil {
			headings = append(headings, heading)
			sections[heading] = newFlagSet()
			sections[heading].SortFlags = false
		}
		sections[heading].AddFlag(flag)
	})
	return headings, sections
}
