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
	comment       string
	quote, escape byte

	// Whether the user chose, if only "none".
	hasComment, hasQuote, hasEscape bool
}

func (o *syntaxSettings) flags(flags *pflag.FlagSet) {
	flags.Func("skip", "pass over the first `N` lines of each file", o.setSkip)
	flags.Func("comment", "pass over the lines that open with this `TEXT`, such as '#', or none", o.setComment)
	flags.Func("quote", "the `CHARACTER` that encloses fields, or none (default: \", in TSV if it plainly does)", func(text string) (err error) {
		o.hasQuote = true
		o.quote, err = parsePunctuation(text)
		return err
	})
	flags.Func("escape", `the `+"`CHARACTER`"+` that makes the next one text, such as '\' (default none)`, func(text string) (err error) {
		o.hasEscape = true
		o.escape, err = parsePunctuation(text)
		return err
	})
}

func (o *syntaxSettings) setSkip(text string) (err error) {
	o.skip, err = strconv.Atoi(text)
	if err != nil || o.skip < 0 {
		return errors.New("give a number of lines")
	}
	return nil
}

func (o *syntaxSettings) setComment(text string) error {
	if len(text) > delimited.MaxComment || strings.ContainsAny(text, "\"\r\n") {
		return fmt.Errorf("give up to %d bytes, such as '#' or '//', without a quote or a line end", delimited.MaxComment)
	}
	o.comment, o.hasComment = text, true
	if text == "none" {
		o.comment = ""
	}
	return nil
}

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
