// Package behavior sums up what each user did: clicks, purchases, and when they
// were last active.
package behavior

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// Command returns the behavior job.
func Command() tool.Command {
	return tool.Command{
		Name:    "behavior",
		Summary: "Count each user's clicks and purchases, and find their last activity",
		Examples: `mrbatch behavior events.csv
mrbatch behavior --format csv -o users.csv events/
# Other columns, and other names for the actions:
mrbatch behavior --user 1 --action 4 --time 5 --click pv --purchase buy shop.csv
mrbatch behavior --user user.id --action type --time at events.jsonl`,
		Help: `Reads rows of "user, item, action, time", with or without a header, and writes
"user, clicks, purchases, last_active". Any action counts as activity.

A time that is a whole number, of Unix seconds or down to nanoseconds, is kept as
it is. Any other becomes Unix seconds. A row without a user or a time is bad.`,
		Define: define,
	}
}

const (
	userColumn = iota
	actionColumn
	timeColumn
)

func define(flags *pflag.FlagSet) tool.Build {
	user := flags.String("user", "user", "the `COLUMN` of the user; without a header, the first")
	action := flags.String("action", "action", "the `COLUMN` of the action; without a header, the third")
	at := flags.String("time", "time", "the `COLUMN` of the time; without a header, the fourth")
	click := flags.String("click", "click", "the `ACTION` that is a click, in any case")
	purchase := flags.String("purchase", "purchase", "the `ACTION` that is a purchase, in any case")
	var options table.Options
	options.Flags(flags, "input-format", "delimiter", "header", "no-header", "tz")

	return func(*mr.Config, []string) ([]mr.Stage, error) {
		events := &table.Table{Options: options, Columns: []string{*user, *action, *at}, Usual: []string{"user", "item", "action", "time"}}
		if err := events.Check(); err != nil {
			return nil, tool.Usagef("%w", err)
		}
		m := mapper{click: bytes.TrimSpace([]byte(*click)), purchase: bytes.TrimSpace([]byte(*purchase)), formatted: flags.Changed("time-format")}
		job := mr.Job[[]byte, activity]{
			Name: "behavior", Key: codec.Bytes, Value: activityCodec{},
			Frame: events.Frame, Map: m.read, Combine: combine, Reduce: reduce,
			Columns: []string{"user", "clicks", "purchases", "last_active"},
		}
		return []mr.Stage{job.Stage()}, nil
	}
}

type activity struct{ clicks, purchases, last int64 }

func combine(a, b activity) activity {
	// One file may count seconds and another milliseconds.
	last := max(a.last, b.last)
	bothSeconds := uint64(a.last|b.last) < 1<<36
	if !bothSeconds && (min(a.last, b.last) < 1e12 || last >= 1e13) {
		last = clock.Later(a.last, b.last)
	}
	return activity{a.clicks + b.clicks, a.purchases + b.purchases, last}
}

type mapper struct {
	click, purchase []byte
	formatted       bool // --time-format says what a number means
}

func (m mapper) read(in *mr.Input, out *mr.Emitter[[]byte, activity]) error {
	numbered := !m.formatted // the last row's time was a whole number
	for row := range table.Rows(in) {
		var last int64
		var ok bool
		if numbered {
			last, ok = row.Int(timeColumn)
		}
		if !ok {
			last, numbered, ok = m.readTime(row)
		}
		switch {
		case !ok:
			row.Reject(row.Problem(timeColumn, table.Time))
		case row.Blank(userColumn):
			row.Reject("the user is blank")
		default:
			action := row.Text(actionColumn)
			out.Emit(row.Text(userColumn), activity{matches(action, m.click), matches(action, m.purchase), last})
		}
	}
	return nil
}

// readTime returns a whole number as it is, and any other time as Unix seconds.
func (m mapper) readTime(row *table.Row) (last int64, isNumber, ok bool) {
	// Row.Int would take a while to refuse a date.
	text := row.Text(timeColumn)
	if isDate := len(text) > 7 && text[4] == '-' && text[7] == '-'; !isDate && !m.formatted {
		if last, ok = row.Int(timeColumn); ok {
			return last, true, true
		}
	}
	at, ok := row.Time(timeColumn)
	return at.Unix(), false, ok
}

// matches returns 1 if action is name, ignoring case and outer spaces, or else 0.
func matches(action, name []byte) int64 {
	if string(action) == string(name) {
		return 1
	}
	// Most actions differ in their first letter, if both have a plain one.
	if len(action) > 0 && len(name) > 0 && action[0]|0x20 != name[0]|0x20 && action[0] > ' ' && action[0]|name[0] < 0x80 {
		return 0
	}
	if bytes.EqualFold(bytes.TrimSpace(action), name) {
		return 1
	}
	return 0
}

func reduce(groups *mr.Groups[[]byte, activity], out *mr.Output) error {
	for user, parts := range groups.All() {
		var total activity
		first := true
		for part := range parts.All() {
			if first {
				total, first = part, false
			} else {
				total = combine(total, part)
			}
		}
		out.Text(user).Int(total.clicks).Int(total.purchases).Int(total.last).End()
	}
	return nil
}

// activityCodec is written out because millions of users pass through it.
type activityCodec struct{}

func (activityCodec) Append(dst []byte, a activity) []byte {
	dst = binary.AppendUvarint(dst, uint64(a.clicks))
	dst = binary.AppendUvarint(dst, uint64(a.purchases))
	return binary.LittleEndian.AppendUint64(dst, uint64(a.last))
}

func (activityCodec) Decode(src []byte, _ *codec.Scratch) (activity, error) {
	clicks, n := binary.Uvarint(src)
	purchases, m := binary.Uvarint(src[max(n, 0):])
	if n <= 0 || m <= 0 || len(src) != n+m+8 {
		return activity{}, errors.New("not a user's activity")
	}
	return activity{int64(clicks), int64(purchases), int64(binary.LittleEndian.Uint64(src[n+m:]))}, nil
}
