package join

import (
	"slices"
	"sync/atomic"

	"github.com/mrbatch/mrbatch/mr/table"
)

// blankKeys says which sides have had a key with a blank part.
type blankKeys [2]atomic.Bool

// newKeyReader returns a reader that warns once both sides have had a blank key,
// which is when a user might expect those to match.
func (j *join) newKeyReader(side int, warn func(string)) keyReader {
	return keyReader{types: j.keyTypes, noteBlank: func() {
		j.blanks[side].Store(true)
		if j.blanks[1-side].Load() {
			warn("both sides have keys with a blank part, which match nothing, not even each other")
		}
	}}
}

// time falls back on the text, as number does.
func (k *keyReader) time(row *table.Row, column int, as table.Type) []byte {
	at, ok := row.Time(column)
	if !ok {
		row.Flag(row.Problem(column, as))
		return row.Text(column)
	}
	k.value = as.AppendTime(k.value[:0], at, at.Location())
	return k.value
}

// checkTimes fails a join on times of which one side has none that can be read.
func (j *join) checkTimes() error {
	for _, source := range j.sources {
		first := source.Table.First()
		if first == nil || !slices.ContainsFunc(first.Types[:len(j.keyTypes)], table.Type.IsTime) {
			continue
		}
		if err := source.Table.CheckValues(); err != nil {
			return err
		}
	}
	return nil
}
