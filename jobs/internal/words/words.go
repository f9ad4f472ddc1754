// Package words finds the words in a job's input, for wordcount and index.
//
// Text is taken a few kilobytes at a time. One pass finds the runs of word bytes,
// and only those that hold other characters than ASCII are then decoded.
package words

import (
	"regexp"
	"sync"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/format/byteset"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Options are the flags that say what a word is.
type Options struct {
	Unicode   bool
	Pattern   string
	Lower     bool
	MinLength int
}

// Define declares the flags.
func (o *Options) Define(flags *pflag.FlagSet) {
	flags.BoolVar(&o.Unicode, "words", false, "a word is a run of letters, marks and digits, or one Han character")
	flags.StringVar(&o.Pattern, "pattern", "", "a word is a match of `REGEX` within a line")
	flags.BoolVar(&o.Lower, "lower", false, "put words in lower case")
	flags.IntVar(&o.MinLength, "min-length", 0, "leave out words of fewer than `N` characters")
}

// A Rule says what a word is. All tasks share one.
type Rule struct {
	options   Options
	pattern   *regexp.Regexp
	wordBytes *byteset.Set // every byte that can be part of a word
	undecided *byteset.Set // under --words, those of them that may not be
	notUTF8   sync.Once
}

// Compile checks the options.
func (o Options) Compile() (*Rule, error) {
	rule := &Rule{options: o}
	switch {
	case o.MinLength < 0:
		return nil, tool.Usagef("--min-length cannot be negative")
	case o.Unicode && o.Pattern != "":
		return nil, tool.Usagef("--words and --pattern both say what a word is: give one of them")
	case o.Pattern != "":
		var err error
		if rule.pattern, err = regexp.Compile(o.Pattern); err != nil {
			return nil, tool.Usagef("--pattern: %w", err)
		}
	case o.Unicode:
		rule.wordBytes = byteset.New(func(c byte) bool { return isAlphanumeric(c) || needsDecoding(c) })
		rule.undecided = byteset.New(needsDecoding)
	default:
		rule.wordBytes = byteset.NotSpace()
	}
	return rule, nil
}

// Frame lets input be cut between any two words, so that a line may have any
// length. Only a pattern needs whole lines.
func (r *Rule) Frame(mr.File, []byte) (mr.Framing, error) {
	if r.pattern != nil {
		return mr.Lines, nil
	}
	return betweenWords{r}, nil
}

// cutAt returns the offset of the word boundary that text[i] shows by itself, or -1.
func (r *Rule) cutAt(text []byte, i int) int {
	switch c := text[i]; {
	case !r.wordBytes.Has(c):
		return i + 1
	case r.options.Unicode && opensHan(c):
		return i
	}
	return -1
}

// firstCut returns the first boundary shown at or after text[from], or -1.
func (r *Rule) firstCut(text []byte, from int) int {
	for i := from; i < len(text); i++ {
		if cut := r.cutAt(text, i); cut >= 0 {
			return cut
		}
	}
	return -1
}

type betweenWords struct{ *Rule }

func (betweenWords) Skip() int   { return 0 }
func (betweenWords) States() int { return 1 }

func (f betweenWords) Scan(_ int, data []byte) (next, first, last int) {
	first, last = f.firstCut(data, 0), -1
	for i := len(data) - 1; first >= 0 && last < 0; i-- {
		last = f.cutAt(data, i)
	}
	return 0, first, last
}
