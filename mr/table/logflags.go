package table

import (
	"errors"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/format/log"
)

// logSettings are the options that say how a log is written.
type logSettings struct {
	format   *log.Format // from --log-format or --pattern
	unescape bool
	year     int
}

// logFlags declares the flags that set them.
func (o *Options) logFlags(flags *pflag.FlagSet) {
	flags.Func("log-format", "read logs in this nginx log_format or Apache LogFormat, given as the `TEXT` of the configuration", o.logFormatSetter(log.Compile))
	flags.Func("pattern", "read each line with this `REGEXP`, whose named groups are the columns", o.logFormatSetter(log.Pattern))
	flags.BoolVar(&o.log.unescape, "unescape", o.log.unescape, `undo a log's escapes, such as \x22 and \xC3\xBC`)
	flags.Func("log-year", "the `YEAR` of syslog's times, which have none (default: the past twelve months)", func(text string) error {
		year, err := strconv.Atoi(text)
		if err != nil || year < 1000 || year > 9999 {
			return errors.New("give a year of four digits")
		}
		o.log.year = year
		return nil
	})
}

func (o *Options) logFormatSetter(compile func(string) (*log.Format, error)) func(string) error {
	return func(text string) (err error) {
		if o.log.format != nil {
			return errors.New("give one --log-format or --pattern")
		}
		o.log.format, err = compile(text)
		return err
	}
}
