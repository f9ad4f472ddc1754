package table

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/format/delimited"
)

// syntaxSettings are the options that say which lines are rows, and how fields are enclosed.
type syntaxSettings struct {
	skip          int
	quote, escape byte

	// Whether the user chose, if only "none".
	noComment, hasQuote, hasEscape bool
}

func (o *Options) syntaxFlags(flags *pflag.FlagSet) {
	flags.Func("skip", "pass over the first `N` lines of each file", o.setSkip)
	flags.Func("comment", "pass over the lines that open with this `TEXT`, such as '#', or none", o.setComment)
	flags.Func("quote", "the `CHARACTER` that encloses fields, or none (default: \", in TSV if it plainly does)", func(text string) (err error) {
		o.syntax.hasQuote = true
		o.syntax.quote, err = parsePunctuation(text)
		return err
	})
	flags.Func("escape", `the `+"`CHARACTER`"+` that makes the next one text, such as '\' (default none)`, func(text string) (err error) {
		o.syntax.hasEscape = true
		o.syntax.escape, err = parsePunctuation(text)
		return err
	})
}

func (o *Options) setSkip(text string) (err error) {
	o.syntax.skip, err = strconv.Atoi(text)
	if err != nil || o.syntax.skip < 0 {
		return errors.New("give a number of lines")
	}
	return nil
}

func (o *Options) setComment(text string) error {
	o.Comment, o.syntax.noComment = text, text == "" || text == "none"
	if o.syntax.noComment {
		o.Comment = ""
	}
	return o.checkComment()
}

func (o *Options) checkComment() error {
	if len(o.Comment) > delimited.MaxComment || strings.ContainsAny(o.Comment, "\"\r\n") {
		return fmt.Errorf("a comment opens with up to %d bytes, such as '#' or '//', and no quote or line end", delimited.MaxComment)
	}
	return nil
}

// findsComments reports whether the options leave open which lines are comments.
func (o *Options) findsComments() bool { return o.Comment == "" && !o.syntax.noComment }

func parsePunctuation(text string) (byte, error) {
	switch {
	case text == "" || text == "none":
		return 0, nil
	case text == `\\`:
		return '\\', nil
	case len(text) == 1 && text[0] < utf8.RuneSelf && (unicode.IsPunct(rune(text[0])) || unicode.IsSymbol(rune(text[0]))):
		return text[0], nil
	}
	return 0, errors.New("give one ASCII punctuation mark, or none")
}
