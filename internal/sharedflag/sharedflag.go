// Package sharedflag lets a library add a flag to a program's command line
// without taking a name that the program uses, or will go on to declare.
//
// pflag cannot remove a flag, and panics at a second one of the same name. So an
// offered flag waits in the set, hidden under a name that cannot be typed, and
// takes its own name only when every other flag has been declared.
package sharedflag

import (
	"strings"

	"github.com/spf13/pflag"
)

// Section is the annotation that gives a flag's heading in the help.
const Section = "section"

// waiting opens the name of an offered flag. pflag refuses "--=" as bad syntax.
const waiting = "="

// Offer adds flag to flags, unless they have one of its name by the time of
// [Settle]. Parsing settles them, if nothing did before.
func Offer(flags *pflag.FlagSet, flag *pflag.Flag) {
	offer := *flag
	offer.Name, offer.Hidden = waiting+flag.Name, true
	if flags.Lookup(offer.Name) != nil {
		return
	}
	flags.AddFlag(&offer)
	normalize, settled := flags.GetNormalizeFunc(), false
	flags.SetNormalizeFunc(func(set *pflag.FlagSet, name string) pflag.NormalizedName {
		if flags.Parsed() && !settled {
			settled = true
			Settle(flags)
		}
		return normalize(set, name)
	})
}

// Settle gives each flag that was offered its name, if that is still free. An
// offer may have come from another set, through [pflag.FlagSet.AddFlagSet].
func Settle(flags *pflag.FlagSet) {
	var offers []*pflag.Flag
	flags.VisitAll(func(flag *pflag.Flag) {
		if strings.HasPrefix(flag.Name, waiting) {
			offers = append(offers, flag)
		}
	})
	for _, offer := range offers {
		name, stillWaiting := strings.CutPrefix(offer.Name, waiting)
		if !stillWaiting || flags.Lookup(name) != nil {
			continue
		}
		offer.Name = name
		flag := *offer
		flag.Hidden, flag.Value = false, taken{offer.Value, offer}
		flags.AddFlag(&flag)
	}
}

// taken marks the offer as given too, for a program that asks the set in which
// the offer was made.
type taken struct {
	pflag.Value
	offer *pflag.Flag
}

func (t taken) Set(text string) error {
	t.offer.Changed = true
	return t.Value.Set(text)
}
