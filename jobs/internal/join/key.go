package join

import (
	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/sortable"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A keyReader encodes the keys of one task's rows.
type keyReader struct {
	types      []table.Type
	key, value []byte
	noteBlank  func() // nil once it has been called
}

// read returns the row's key, borrowed until the next call and with room for one
// more byte, and whether a part of it is blank.
func (k *keyReader) read(row *table.Row) (key []byte, blank bool) {
	key = k.key[:0]
	for i, as := range k.types {
		var part []byte
		switch own := row.Layout().Types[i]; {
		case row.Blank(i):
			part, blank = row.Text(i), true
		case as == table.Num:
			part = k.number(row, i)
		case own.IsTime():
			part = k.time(row, i, own)
		default:
			part = row.Text(i)
		}
		key = codec.Bytes.AppendPart(key, part)
	}
	if blank && k.noteBlank != nil {
		k.noteBlank()
		k.noteBlank = nil
	}
	k.key = append(key, 0) //nolint:gocritic // only makes the room
	return k.key[:len(key)], blank
}

// number falls back on the text, so that the row still meets its like.
func (k *keyReader) number(row *table.Row, column int) []byte {
	var ok bool
	if k.value, ok = sortable.AppendValue(k.value[:0], row, column, table.Num); !ok {
		row.Flag(row.Problem(column, table.Num))
		k.value, _ = sortable.AppendValue(k.value, row, column, table.Text)
	}
	return k.value
}
