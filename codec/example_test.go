package codec_test

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/mrbatch/mrbatch/codec"
)

// Sorting the encoded keys as bytes puts towns in order, and the warmest
// reading of each first.
func ExamplePairKey() {
	type reading = codec.Pair[string, float64]
	key := codec.PairKey(codec.String, codec.Float64.Desc())

	encoded := [][]byte{
		key.Append(nil, reading{First: "Oslo", Second: -3}),
		key.Append(nil, reading{First: "Lima", Second: 19}),
		key.Append(nil, reading{First: "Oslo", Second: 12.5}),
	}
	slices.SortFunc(encoded, bytes.Compare)
	for _, b := range encoded {
		fmt.Println(key.Decode(b, nil))
	}
	// Output:
	// {Lima 19} <nil>
	// {Oslo 12.5} <nil>
	// {Oslo -3} <nil>
}

func ExampleStructValue() {
	type sale struct {
		Item  string
		Count uint64
		Price float64
	}
	value := codec.StructValue(
		codec.ValueField(codec.String, func(s *sale) *string { return &s.Item }),
		codec.ValueField(codec.Uvarint, func(s *sale) *uint64 { return &s.Count }),
		codec.ValueField(codec.FloatBits, func(s *sale) *float64 { return &s.Price }),
	)

	encoded := value.Append(nil, sale{"nail", 40, 0.05})
	fmt.Println(len(encoded), "bytes")
	fmt.Println(value.Decode(encoded, nil))
	// Output:
	// 14 bytes
	// {nail 40 0.05} <nil>
}

func ExampleStructKey() {
	type score struct {
		Level  uint64
		Points int64
	}
	key := codec.StructKey(
		codec.KeyField(codec.Uint64, func(s *score) *uint64 { return &s.Level }),
		codec.KeyField(codec.Int64.Desc(), func(s *score) *int64 { return &s.Points }),
	)

	best, second := key.Append(nil, score{1, 900}), key.Append(nil, score{1, 20})
	fmt.Println(bytes.Compare(best, second))
	// Output: -1
}

func ExampleKeyAs() {
	instant := codec.KeyAs(codec.Int64, time.Time.Unix, func(s int64) time.Time { return time.Unix(s, 0).UTC() })

	encoded := instant.Append(nil, time.Date(2024, 3, 4, 10, 15, 0, 0, time.UTC))
	fmt.Println(instant.Decode(encoded, nil))
	// Output: 2024-03-04 10:15:00 +0000 UTC <nil>
}

// A time takes fewer bytes when it is stored as its distance from a known one.
func ExampleValueAs() {
	const base = 1_700_000_000
	seconds := codec.ValueAs(codec.Varint, func(t int64) int64 { return t - base }, func(d int64) int64 { return d + base })

	fmt.Println(len(seconds.Append(nil, base+60)), "byte")
	// Output: 1 byte
}
