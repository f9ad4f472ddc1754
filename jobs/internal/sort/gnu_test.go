package sort

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
)

var (
	gnuSort  = flag.String("gnu-sort", "sort", "the GNU sort to compare with")
	gnuCases = flag.Int("gnu-cases", 250, "how many random cases to compare with GNU sort")
)

// runGNU returns GNU sort's stdout, stderr and exit status.
func runGNU(args []string, input string) (stdout, stderr string, status int) {
	cmd := exec.Command(*gnuSort, args...)
	var messages strings.Builder
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), "LC_ALL=C"), strings.NewReader(input), &messages
	output, _ := cmd.Output() // the status tells
	return string(output), messages.String(), cmd.ProcessState.ExitCode()
}

func runOurs(args []string, cfg mr.Config, input string) (mrtest.Result, error) {
	args, err := rewrite(args)
	if err != nil {
		return mrtest.Result{}, err
	}
	return jobtest.Run(Command(), args, cfg, input)
}

// A vocabulary lists the pieces of lines that are hard for one kind of order.
type vocabulary struct {
	option string
	pieces []string
}

func vocabularies() []vocabulary {
	list := func(text string) []string { return strings.Split(text, "|") }
	numbers := "0|1|2|9|00|10|-|-|.|.|+|5|99999999999999999999|" + strings.Repeat("7", 101)
	text := "a|b|A|z|Z|0|9|/|:|@|[|`|{|~|_|-|\x00|\x01|\x1f|\x7f|\r|\v|\t|é|\xff| "
	return []vocabulary{
		{"", list("a|b|A|B|ab|_|z|\x00|\x01|\x02|\r|\xff|\xfe|é| ")},
		{"n", list(numbers + "|e|,|x|\x80| ")},
		{"h", list(numbers + "|K|k|M|m|G|T|P|E|Z|Y|R|Q|i|B")},
		{"g", list(numbers + "|e|e|E-|e4932|e-4950|e-4945|e300|0x|0X|p|p-16445|f|inf|INFINITY|nan|\v|" +
			"18446744073709551616|18446744073709551617|1.0000000000000000000|1.18973149535723176")},
		{"V", list("0|1|2|00|10|9|.|.|.|a|b|Z|~|-|_|.tar|.gz|rc|\xff|\x00|\x01|" + strings.Repeat("7", 101))},
		{"d", list(text)},
		{"i", list(text)},
		{"R", list(text)},
		{"M", list("jan|JAN|Feb|mar|April|May|jUN|jul|aug|sep|oct|nov|december|ja|n|ma|1|.| |\v|\xca")},
	}
}

// A dispute is text that an older GNU sort orders differently from today's,
// which is the one to follow, under any of some options.
type dispute struct {
	options string
	sorted  string // shows today's order under the first option
	text    *regexp.Regexp
}

func findDisputes() []dispute {
	return slices.DeleteFunc([]dispute{
		{"h", "1Y\n1R\n1Q\n", regexp.MustCompile(`[RQrq]`)},
		{"g", "-nan\nnan\n", regexp.MustCompile(`nan`)},
		{"nh", "\x802\n1\n", regexp.MustCompile(`\x{fffd}`)},        // any byte that is not UTF-8
		{"V", ".1\n.a\n", regexp.MustCompile(`\.[^ -~]*[A-Za-z~]`)}, // -i drops what is between
	}, func(d dispute) bool {
		got, _, _ := runGNU([]string{"-" + d.options[:1]}, d.sorted)
		return got == d.sorted
	})
}

// A caseMaker makes one random command line and input.
type caseMaker struct {
	*rand.Rand
	vocabulary
}

func (m caseMaker) oneOf(choices ...string) string { return choices[m.IntN(len(choices))] }
func (m caseMaker) oneIn(n int) bool               { return m.IntN(n) == 0 }

func (m caseMaker) letters() (letters string) {
	if !m.oneIn(4) {
		letters = m.option
	}
	for _, letter := range "bfr" {
		if m.oneIn(4) {
			letters += string(letter)
		}
	}
	if m.oneIn(20) {
		letters += m.oneOf("d", "g", "h", "i", "M", "n", "R", "V")
	}
	if strings.ContainsAny(m.option, "diRV") && m.oneIn(4) { // these go together
		letters += m.oneOf("d", "i", "R", "V")
	}
	return letters
}

func (m caseMaker) position(leastOffset int) string {
	position := fmt.Sprint(1 + m.IntN(3))
	if m.oneIn(4) {
		position += fmt.Sprint(".", leastOffset+m.IntN(4))
	}
	if m.oneIn(2) {
		position += m.letters()
	}
	return position
}

// longOption spells a letter as a long option, cut short anywhere, which may leave it ambiguous.
func (m caseMaker) longOption(letter string) string {
	name := knownFlags().ShorthandLookup(letter).Name
	if order, ok := strings.CutSuffix(name, "-sort"); ok && m.oneIn(2) {
		return "--sort=" + order[:1+m.IntN(len(order))]
	}
	if short := name[:1+m.IntN(len(name))]; short != "version" { // an option of its own
		name = short
	}
	return "--" + name
}

func (m caseMaker) key() []string {
	start, end, obsolete := m.position(1), m.position(0), m.oneIn(8)
	switch toEndOfLine := m.oneIn(3); {
	case obsolete && toEndOfLine:
		return []string{"+" + m.oneOf(end, "0")}
	case obsolete:
		return []string{"+" + m.oneOf(start, "0"), "-" + m.oneOf(end, end, "0")}
	case toEndOfLine:
		return []string{"-k" + start}
	}
	return []string{"-k" + start + "," + end}
}

func (m caseMaker) make() (args []string, input string) {
	for _, letter := range m.letters() + m.oneOf("", "", "s", "u", "su") {
		option := "-" + string(letter)
		if m.oneIn(5) {
			option = m.longOption(string(letter))
		}
		args = append(args, option)
	}
	for range m.IntN(4) {
		args = append(args, m.key()...)
	}
	separators, terminator := []string{" ", " ", "\t", "  "}, "\n"
	if m.oneIn(6) {
		args, separators, terminator = append(args, "-z"), append(separators, "\n"), "\x00"
	}
	if m.oneIn(2) {
		separator := m.oneOf(",", " ", "\t", ".", "=", "\xff", `\0`)
		args = append(args, "-t", separator)
		separators = []string{strings.Replace(separator, `\0`, "\x00", 1)}
	}
	var text strings.Builder
	text.WriteString("a" + terminator) // never a byte-order mark
	lines := m.IntN(200)
	if m.oneIn(20) {
		lines = 4000 // enough to spill
	}
	for range lines {
		for field := range m.IntN(5) {
			if field > 0 || m.oneIn(8) {
				text.WriteString(m.oneOf(separators...))
			}
			for range m.IntN(5) {
				text.WriteString(m.oneOf(m.pieces...))
			}
		}
		text.WriteString(terminator)
	}
	return args, text.String() + m.oneOf("", "", "1")
}

func TestEqualsGNUSort(t *testing.T) {
	version, _, _ := runGNU([]string{"--version"}, "")
	if !strings.Contains(version, "GNU coreutils") {
		t.Skip("GNU sort is not installed")
	}
	kinds, disputes := vocabularies(), findDisputes()
	for seed := range *gnuCases {
		m := caseMaker{rand.New(rand.NewPCG(uint64(seed), 0)), kinds[seed%len(kinds)]}
		args, input := m.make()
		for _, d := range disputes {
			// A long option is taken to be any.
			if line := strings.Join(args, ""); strings.ContainsAny(line, d.options) || strings.Contains(line, "--") {
				input = d.text.ReplaceAllString(input, "_")
			}
		}
		args = append(args, writeSeed(t, seed))
		cfg := jobtest.Cramped(m.Rand)
		cfg.SplitSize += int64(len(input) / 50)
		want, complaint, status := runGNU(args, input)
		got, err := runOurs(args, cfg, input)
		switch {
		case (err != nil) != (status != 0):
			t.Errorf("seed %d, sort %q: we say %v, GNU sort says %q", seed, args, err, complaint)
		case got.Output != want:
			t.Errorf("seed %d, sort %q: %s", seed, args, firstDifference(got.Output, want))
		case status == 0 && want[0] < 0xfe: // not a byte-order mark
			// Sorted text with a random tail is out of order somewhere deep, if at all.
			args, input = append(args, "-c"), want+input[m.IntN(2)*len(input):]
			_, complaint, status = runGNU(args, input)
			cfg.Reducers, cfg.Partitioner = 0, 0
			_, err = runOurs(args, cfg, input)
			if errors.Is(err, errDisorder) != (status == 1) || (err == nil) != (status == 0) {
				t.Errorf("seed %d, sort %q: we say %v, GNU sort says %q", seed, args, err, complaint)
			}
		}
	}
}

func firstDifference(got, want string) string {
	at := 0
	for at < len(got) && at < len(want) && got[at] == want[at] {
		at++
	}
	at = strings.LastIndexByte(got[:at], '\n') + 1
	return fmt.Sprintf("from byte %d, got %.60q, want %.60q", at, got[at:], want[at:])
}
