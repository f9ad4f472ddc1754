package sort

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/sharedflag"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// gnuOptions are the long names that GNU sort has, and so those that can be
// shortened. Ours cannot, so that a new flag never makes a script's ambiguous.
var gnuOptions = []string{
	"batch-size", "buffer-size", "check", "compress-program", "debug", "dictionary-order", "field-separator",
	"files0-from", "general-numeric-sort", "help", "human-numeric-sort", "ignore-case", "ignore-leading-blanks",
	"ignore-nonprinting", "key", "merge", "month-sort", "numeric-sort", "output", "parallel", "random-sort",
	"random-source", "reverse", "sort", "stable", "temporary-directory", "unique", "version", "version-sort",
	"zero-terminated",
}

// knownFlags returns sort's own flags, and the shared ones that take no value.
// The real set does not exist yet when arguments are rewritten.
func knownFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("sort", pflag.ContinueOnError)
	Command().Define(flags)
	sharedflag.Settle(flags)
	flags.BoolP("quiet", "q", false, "")
	flags.BoolP("verbose", "v", false, "")
	for _, name := range []string{"dry-run", "help", "output-header", "overwrite", "strict", "sync", "version"} {
		flags.Bool(name, false, "")
	}
	return flags
}

func takesValue(flag *pflag.Flag) bool { return flag == nil || flag.NoOptDefVal == "" }

// rewrite spells out what GNU sort takes and pflag does not: shortened long
// options, and keys written +POS [-POS]. Values, and all after --, stay as they are.
func rewrite(args []string) ([]string, error) {
	flags := knownFlags()
	out := make([]string, 0, len(args))
	for len(args) > 0 {
		arg, used, valueFollows := args[0], 1, false
		switch {
		case arg == "--":
			return append(out, args...), nil
		case strings.HasPrefix(arg, "--"):
			short, _, hasValue := strings.Cut(arg[2:], "=")
			name, err := longName(short, flags)
			if err != nil {
				return nil, err
			}
			arg = "--" + name + arg[2+len(short):]
			valueFollows = !hasValue && takesValue(flags.Lookup(name))
		case strings.HasPrefix(arg, "-"):
			// The first letter that takes a value has the rest of the argument, if there is any.
			valued := slices.IndexFunc([]byte(arg[1:]), func(letter byte) bool {
				return takesValue(flags.ShorthandLookup(string([]byte{letter})))
			})
			valueFollows = valued >= 0 && valued == len(arg)-2
		case strings.HasPrefix(arg, "+"):
			arg, used = obsoleteKey(args)
		}
		out, args = append(out, arg), args[used:]
		if valueFollows && len(args) > 0 {
			out, args = append(out, args[0]), args[1:]
		}
	}
	return out, nil
}

// longName returns the option of GNU's that name is short for, or else name.
func longName(name string, flags *pflag.FlagSet) (string, error) {
	if flags.Lookup(name) != nil {
		return name, nil
	}
	switch names := startingWith(name, gnuOptions); len(names) {
	case 0:
		return name, nil
	case 1:
		return names[0], nil
	default:
		return "", tool.Usagef("--%s is ambiguous: it could be --%s", name, strings.Join(names, " or --"))
	}
}

// startingWith returns the words that prefix could be short for. A whole word means only itself.
func startingWith(prefix string, words []string) (found []string) {
	for _, word := range words {
		if word == prefix {
			return []string{word}
		}
		if prefix != "" && strings.HasPrefix(word, prefix) {
			found = append(found, word)
		}
	}
	return found
}

// obsoleteKey translates the +POS [-POS] that opens args, whose fields and bytes
// count from zero, and says how many arguments it took. Where a lone +POS is the
// name of a file, it stays that.
func obsoleteKey(args []string) (arg string, used int) {
	position := regexp.MustCompile(`^[+-](\d+)(?:\.(\d+))?([bdfghiMnRrV]*)$`)
	start := position.FindStringSubmatch(args[0])
	var end []string
	if len(args) > 1 && strings.HasPrefix(args[1], "-") {
		end = position.FindStringSubmatch(args[1])
	}
	if start == nil || end == nil && exists(args[0]) {
		return args[0], 1
	}
	key := fmt.Sprintf("--key=%d.%d%s", count(start[1])+1, count(start[2])+1, start[3])
	if end == nil {
		return key, 1
	}
	field, offset := count(end[1]), count(end[2])
	if offset > 0 || field == 0 { // otherwise the key ends with the field before
		field++
	}
	return fmt.Sprintf("%s,%d.%d%s", key, field, offset, end[3]), 2
}

// count reads digits. None are zero, and too many are past the end of any line.
func count(digits string) uint64 {
	n, _ := strconv.ParseUint(digits, 10, 63)
	return n
}
