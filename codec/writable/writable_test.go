package writable_test

import (
	"encoding/hex"
	"fmt"
	"math"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/codec/writable"
)

func check[T any](t *testing.T, c writable.Codec[T], v T, wantHex string, wantHash int32, wantText string) {
	t.Helper()
	got := fmt.Sprint(hex.EncodeToString(c.Append(nil, v)), " ", c.Hash(v), " ", string(c.AppendText(nil, v)))
	if want := fmt.Sprint(wantHex, " ", wantHash, " ", wantText); got != want {
		t.Errorf("%s of %v: bytes, hash and text are %q, want %q", c.Class(), v, got, want)
	}
}

// The comparison in internal/testing/hadooptest asks Hadoop itself about many more.
func TestKnownValues(t *testing.T) {
	check(t, writable.Text, nil, "00", 1, "")
	check(t, writable.Text, []byte("hello"), "0568656c6c6f", 127791473, "hello")
	check(t, writable.Text, []byte("é"), "02c3a9", -1017, "é")
	check(t, writable.Bytes, []byte("a"), "0000000161", 128, "61")
	check(t, writable.Bytes, []byte{0, 0xff}, "0000000200ff", 960, "00 ff")
	check(t, writable.Int, -2, "fffffffe", -2, "-2")
	check(t, writable.Long, 1<<32+5, "0000000100000005", 5, "4294967301")
	check(t, writable.VInt, 127, "7f", 127, "127")
	check(t, writable.VInt, 128, "8f80", 128, "128")
	check(t, writable.VInt, 300, "8e012c", 300, "300")
	check(t, writable.VLong, -112, "90", -112, "-112")
	check(t, writable.VLong, -113, "8770", -113, "-113")
	check(t, writable.VLong, -257, "860100", -257, "-257")
	check(t, writable.VLong, math.MinInt64, "807fffffffffffffff", 0, "-9223372036854775808")
	check(t, writable.Float, 1, "3f800000", 0x3f800000, "1.0")
	check(t, writable.Double, 1e7, "416312d000000000", 0, "1.0E7")
	check(t, writable.Double, -1.0/2048, "bf40000000000000", 0, "-4.8828125E-4")
	check(t, writable.Double, math.NaN(), "7ff8000000000000", 0, "NaN")
	check(t, writable.Boolean, true, "01", 0, "true")
	check(t, writable.Null, struct{}{}, "", 0, "(null)")
}

func roundTrips[T any](t *testing.T, c writable.Codec[T], values *rapid.Generator[T]) {
	t.Run(c.Class(), rapid.MakeCheck(func(t *rapid.T) {
		want := values.Draw(t, "value")
		encoded := c.Append(nil, want)
		if got, err := c.Decode(encoded, nil); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("decoded %v, %v", got, err)
		}
		short, long := encoded[:len(encoded)-1], append(c.Append(nil, want), 7)
		if c.PartLen(short) != -1 || c.PartLen(long) != len(encoded) {
			t.Fatalf("PartLen is %d when cut short and %d when followed", c.PartLen(short), c.PartLen(long))
		}
		for _, wrong := range [][]byte{short, long} {
			if _, err := c.Decode(wrong, nil); err == nil {
				t.Fatalf("decoded %x", wrong)
			}
		}
		text := make([]byte, 0, 1024)
		allocations := testing.AllocsPerRun(1, func() {
			_, _ = c.Decode(c.Append(encoded[:0], want), nil)
			c.AppendText(text, want)
		})
		if allocations > 0 {
			t.Fatalf("%v allocations", allocations)
		}
	}))
}

func TestRoundTrips(t *testing.T) {
	roundTrips(t, writable.Text, rapid.SliceOfN(rapid.Byte(), 1, 300))
	roundTrips(t, writable.Bytes, rapid.SliceOfN(rapid.Byte(), 1, 300))
	roundTrips(t, writable.Int, rapid.Int32())
	roundTrips(t, writable.Long, rapid.Int64())
	roundTrips(t, writable.VInt, rapid.Int32())
	roundTrips(t, writable.VLong, rapid.Int64())
	roundTrips(t, writable.Float, rapid.Float32())
	roundTrips(t, writable.Double, rapid.Float64())
	roundTrips(t, writable.Boolean, rapid.Bool())
}

func TestVIntRefusesALong(t *testing.T) {
	if v, err := writable.VInt.Decode(writable.VLong.Append(nil, 1<<31), nil); err == nil {
		t.Errorf("decoded %d", v)
	}
}

func ExamplePartition() {
	fmt.Println(writable.Partition(writable.Text.Hash([]byte("hello")), 4))
	// Output: 1
}
