package sharedflag_test

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/sharedflag"
)

func newSet() *pflag.FlagSet { return pflag.NewFlagSet("", pflag.ContinueOnError) }

func offer(flags *pflag.FlagSet, names ...string) *string {
	library, value := newSet(), new(string)
	for _, name := range names {
		library.StringVar(value, name, "", "the library's")
		sharedflag.Offer(flags, library.Lookup(name))
	}
	return value
}

func TestTheProgramsFlagWins(t *testing.T) {
	for _, declaredFirst := range []bool{true, false} {
		flags := newSet()
		var own, shared *string
		if declaredFirst {
			own, shared = flags.String("skip", "", "the program's"), offer(flags, "skip", "quote")
		} else {
			shared, own = offer(flags, "skip", "quote"), flags.String("skip", "", "the program's")
		}
		if err := flags.Parse([]string{"--quote", "q", "--skip", "s"}); err != nil || *own != "s" || *shared != "q" {
			t.Errorf("declared first %v: own %q, shared %q, error %v", declaredFirst, *own, *shared, err)
		}
		if usage := flags.FlagUsages(); strings.Count(usage, "\n") != 2 || strings.Count(usage, "the library's") != 1 {
			t.Errorf("usage:\n%s", usage)
		}
	}
}

func TestAnOfferTravelsWithItsSet(t *testing.T) {
	inner, outer := newSet(), newSet()
	shared := offer(inner, "skip", "quote")
	outer.AddFlagSet(inner)
	sharedflag.Settle(outer)
	if err := outer.Parse([]string{"--skip=3"}); err != nil || *shared != "3" {
		t.Fatalf("got %q, error %v", *shared, err)
	}
	var given []string
	inner.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			given = append(given, flag.Name)
		}
	})
	if len(given) != 1 || given[0] != "skip" {
		t.Errorf("the inner set has %q as given", given)
	}
}
