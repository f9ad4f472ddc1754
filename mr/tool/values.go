package tool

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/mr"
)

// A value is a flag that is checked as it is parsed. Its zero setting always
// means "not given", so the help shows no default for it.
type value struct {
	kind    string // what the help calls the argument
	set     func(text string) error
	choices []string // for shell completion
	text    string
}

func (v *value) Type() string   { return v.kind }
func (v *value) String() string { return v.text }

func (v *value) Set(text string) error {
	v.text = text
	return v.set(text)
}

func textValue(kind string, target *string) *value {
	return &value{kind: kind, set: func(text string) error {
		// An unset shell variable must not send the output somewhere else.
		if text == "" {
			return errors.New("it is empty")
		}
		*target = text
		return nil
	}}
}

func sizeValue(target *int64, least int64) *value {
	return &value{kind: "SIZE", set: func(text string) (err error) {
		if *target, err = ParseSize(text); err == nil && *target < least {
			return fmt.Errorf("the least is %s", flagSize(least))
		}
		return err
	}}
}

func countValue(target *int, least int) *value {
	return &value{kind: "N", set: func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target < least {
			return fmt.Errorf("it takes a whole number, %d or more", least)
		}
		return nil
	}}
}

func badLimitValue(target **mr.BadLimit) *value {
	return &value{kind: "N", set: func(text string) (err error) {
		limit := &mr.BadLimit{}
		if number, isShare := strings.CutSuffix(text, "%"); isShare {
			limit.Percent, err = strconv.ParseFloat(number, 64)
		} else {
			limit.Records, err = strconv.ParseInt(text, 10, 64)
		}
		if inRange := limit.Records >= 0 && limit.Percent >= 0 && limit.Percent <= 100; err != nil || !inRange {
			return errors.New("it takes a number of records, or a share such as 0.5%")
		}
		*target = limit
		return nil
	}}
}

func choiceValue(target *string, choices ...string) *value {
	return &value{kind: "NAME", choices: choices, set: func(text string) error {
		if *target = strings.ToLower(text); !slices.Contains(choices, *target) {
			return fmt.Errorf("it takes %s", orList(choices))
		}
		return nil
	}}
}

// orList joins words as "a, b or c".
func orList(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}
