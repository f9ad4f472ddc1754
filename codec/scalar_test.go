package codec_test

import (
	"bytes"
	"cmp"
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/codec"
)

var (
	nativeInts = rapid.Map(awkwardInts, func(v int64) int { return int(v) })
	times      = rapid.Custom(func(t *rapid.T) time.Time {
		seconds := rapid.OneOf(rapid.Int64Range(-1, 1), rapid.Int64Range(-1<<62, 1<<62)).Draw(t, "seconds")
		zone := time.FixedZone("", 3600*rapid.IntRange(-12, 12).Draw(t, "zone"))
		return time.Unix(seconds, rapid.Int64Range(0, 999_999_999).Draw(t, "nanos")).In(zone)
	})
)

func compareBools(a, b bool) int {
	rank := map[bool]int{true: 1}
	return cmp.Compare(rank[a], rank[b])
}

func TestScalarKeysKeepOrder(t *testing.T) {
	checkKey(t, "Int", codec.Int, nativeInts, cmp.Compare)
	checkKey(t, "Bool", codec.Bool, rapid.Bool(), compareBools)
	checkKey(t, "Time", codec.Time, times, time.Time.Compare)
}

func TestTimeComesBackInUTC(t *testing.T) {
	for _, v := range []time.Time{{}, time.Now(), time.Date(9999, 12, 31, 23, 59, 59, 1, time.FixedZone("", -3600)), time.Unix(math.MinInt64, 0)} {
		encoded := codec.Time.Append(nil, v)
		if got, err := codec.Time.Decode(encoded, nil); err != nil || got != v.Round(0).UTC() { //nolint:staticcheck // identical, not only equal
			t.Errorf("%v came back as %v, %v", v, got, err)
		}
		if !bytes.Equal(encoded, codec.Time.Append(nil, v.UTC())) {
			t.Errorf("the zone of %v changes its key", v)
		}
	}
}

func checkRefused[T any](t *testing.T, c codec.Value[T], damaged ...string) {
	t.Helper()
	for _, src := range damaged {
		if v, err := c.Decode([]byte(src), new(codec.Scratch)); err == nil {
			t.Errorf("%q decoded as %v", src, v)
		}
	}
}

func TestDamagedScalarsAreRefused(t *testing.T) {
	checkRefused(t, codec.Int, "", "\xf9\x01", "\x18\x18")
	checkRefused(t, codec.Bool, "", "\x02", "\x00\x00")
	checkRefused(t, codec.Time, "", "\x18", "\x18\x00\x00", "\x18\xfb\x3b\x9a\xca\x00")
}
