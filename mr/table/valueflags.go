package table

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/decimal"
)

// valueSettings are the options that say how numbers, times and blanks are written.
type valueSettings struct {
	thousands   byte // as in [decimal.Written], or noThousands
	timeFormats []*clock.Format
	nulls       []string
}

const noThousands = 'n'

// valueFlags declares the flags that set them.
func (o *Options) valueFlags(flags *pflag.FlagSet) {
	flags.Func("decimal", "the decimal `MARK` in CSV and TSV: point or comma", o.setDecimal)
	flags.Func("thousands", "the `SEPARATOR` of thousands: comma, point, space, apostrophe or none", o.setThousands)
	flags.Func("tz", "the `ZONE` for times: a name such as Asia/Shanghai, or an offset (default UTC)", func(name string) (err error) {
		o.Zone, err = clock.LoadZone(name)
		return err
	})
	flags.Func("time-format", "read times by this `FORMAT`: '%d/%m/%Y', dmy, mdy, unix_ms, excel...; may repeat", func(pattern string) error {
		format, err := clock.NewFormat(pattern)
		if err == nil {
			o.values.timeFormats = append(o.values.timeFormats, format)
		}
		return err
	})
	flags.Func("null", "read these `WORDS` as blank, such as 'NA,\\N'; may repeat", func(words string) error {
		for word := range strings.SplitSeq(words, ",") {
			o.values.nulls = append(o.values.nulls, strings.TrimSpace(word))
		}
		return nil
	})
}

var markNames = map[string]byte{".": '.', "point": '.', "dot": '.', ",": ',', "comma": ','}

func (o *Options) setDecimal(text string) error {
	o.Decimal = markNames[strings.ToLower(text)]
	if o.Decimal == 0 {
		return errors.New("choose point or comma")
	}
	return o.checkMarks()
}

func (o *Options) setThousands(text string) error {
	others := map[string]byte{" ": ' ', "space": ' ', "'": '\'', "apostrophe": '\'', "": noThousands, "none": noThousands}
	name := strings.ToLower(text)
	o.values.thousands = max(markNames[name], others[name])
	if o.values.thousands == 0 {
		return errors.New("choose comma, point, space, apostrophe or none")
	}
	return o.checkMarks()
}

func (o *Options) checkMarks() error {
	if o.Decimal == o.values.thousands {
		return errors.New("--decimal and --thousands must differ")
	}
	return nil
}

// chosenMark returns the decimal mark that the options name or imply, or 0.
func (o *Options) chosenMark() byte {
	if separator := o.values.thousands; o.Decimal == 0 && (separator == '.' || separator == ',') {
		return decimal.OtherMark(separator)
	}
	return o.Decimal
}
