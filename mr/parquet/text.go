package parquet

import (
	"time"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// appendText appends a value that is not NULL as a CSV file would have it.
func appendText(dst []byte, v types.Value, zone *time.Location) []byte {
	switch {
	case v.Type.IsNested(), v.Type.Kind == types.Decimal:
		return types.AppendJSON(dst, v, zone)
	case v.Type.Kind == types.Blob: // which is what older writers call their text
		return append(dst, v.Str...)
	}
	return types.AppendText(dst, v, zone)
}

const digitPairs = "00010203040506070809101112131415161718192021222324252627282930313233343536373839" +
	"40414243444546474849505152535455565758596061626364656667686970717273747576777879" +
	"8081828384858687888990919293949596979899"

// shortText has room for any number that is held in 64 bits, and for a timestamp.
type shortText [types.MaxPrecision + len("-0.")]byte

// scaled returns n divided by 10^scale, with that many places.
func (t *shortText) scaled(n int64, scale int) []byte {
	at, rest := len(t), uint64(n)
	if n < 0 {
		rest = -rest
	}
	if scale > 0 {
		for ; scale >= 2; scale -= 2 {
			at, rest = t.pair(at, rest%100), rest/100
		}
		if scale == 1 {
			at, rest = t.one(at, '0'+byte(rest%10)), rest/10
		}
		at = t.one(at, '.')
	}
	for rest >= 100 {
		at, rest = t.pair(at, rest%100), rest/100
	}
	if at = t.pair(at, rest); rest < 10 {
		at++
	}
	if n < 0 {
		at = t.one(at, '-')
	}
	return t[at:]
}

func (t *shortText) one(before int, c byte) int {
	t[before-1] = c
	return before - 1
}

func (t *shortText) pair(before int, n uint64) int {
	t[before-2], t[before-1] = digitPairs[2*n], digitPairs[2*n+1]
	return before - 2
}

// timestamp returns a moment as [types.AppendText] has it in UTC, or nil if its day is far off.
func (t *shortText) timestamp(known *dates, n, perSecond int64, zoned bool) []byte {
	const secondsPerDay = 86400
	seconds, fraction := types.FloorDiv(n, perSecond), uint64(types.FloorMod(n, perSecond))
	date, ofDay := known.text(types.FloorDiv(seconds, secondsPerDay)), uint64(types.FloorMod(seconds, secondsPerDay))
	if date == nil {
		return nil
	}
	end := len(time.DateTime)
	*(*[len(date)]byte)(t[:]) = *date
	at := t.one(t.pair(end, ofDay%60), ':')
	at = t.one(t.pair(at, ofDay/60%60), ':')
	t.one(t.pair(at, ofDay/3600), ' ')
	if fraction != 0 {
		fraction *= uint64(1e10 / perSecond) // which makes five pairs of digits
		t[end], end = '.', end+len(".1234567890")
		for at = end; at > len(time.DateTime)+1; fraction /= 100 {
			at = t.pair(at, fraction%100)
		}
		for t[end-1] == '0' {
			end--
		}
	}
	if zoned {
		t[len(date)], t[end], end = 'T', 'Z', end+1
	}
	return t[:end]
}

// dates remembers the text of days. It holds any eleven years in a row.
type dates [1 << 12]struct {
	day  int32
	text [len(time.DateOnly)]byte
}

// text returns nil for a day whose year has other than four digits.
func (d *dates) text(day int64) *[len(time.DateOnly)]byte {
	const firstDay, lastDay = -719162, 2932896 // 0001-01-01 and 9999-12-31
	if day < firstDay || day > lastDay {
		return nil
	}
	known := &d[uint64(day)%uint64(len(d))]
	if int64(known.day) != day || known.text[0] == 0 {
		known.day = int32(day)
		types.AppendText(known.text[:0], types.IntValue(types.Date.Type(), day), nil)
	}
	return &known.text
}
