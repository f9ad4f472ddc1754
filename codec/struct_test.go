package codec_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/codec"
)

type everything struct {
	skipped byte
	Name    string
	Data    []byte
	Signed  [2]int64
	Count   uint64
	Share   float64
	Small   int32
	Nothing struct{}
	Inner   codec.Pair[string, int64]
}

var (
	innerKey = codec.PairKey(codec.String, codec.Int64.Desc())
	smallKey = codec.KeyAs(codec.Int64, func(v int32) int64 { return int64(v) }, func(v int64) int32 { return int32(v) })

	// Each codec is given as a field of a value, and a key codec as a field of a key too.
	valueFields = []codec.Field[everything]{
		codec.ValueField(codec.Varint, func(e *everything) *int64 { return &e.Signed[1] }),
		codec.ValueField(codec.Uvarint, func(e *everything) *uint64 { return &e.Count }),
		codec.ValueField(codec.FloatBits, func(e *everything) *float64 { return &e.Share }),
		codec.ValueField(codec.None, func(e *everything) *struct{} { return &e.Nothing }),
		codec.ValueField(codec.PairValue(codec.String, codec.Varint), func(e *everything) *codec.Pair[string, int64] { return &e.Inner }),
	}
	keyFields []codec.OrderedField[everything]
)

func addFields[F any](k codec.Key[F], field func(*everything) *F) {
	for _, k := range []codec.Key[F]{k, k.Desc()} {
		keyFields = append(keyFields, codec.KeyField(k, field))
		valueFields = append(valueFields, codec.ValueField(k, field), codec.KeyField(k, field))
	}
}

func init() {
	addFields(codec.String, func(e *everything) *string { return &e.Name })
	addFields(codec.Bytes, func(e *everything) *[]byte { return &e.Data })
	addFields(codec.Int64, func(e *everything) *int64 { return &e.Signed[0] })
	addFields(codec.Uint64, func(e *everything) *uint64 { return &e.Count })
	addFields(codec.Float64, func(e *everything) *float64 { return &e.Share })
	addFields(smallKey, func(e *everything) *int32 { return &e.Small })
	addFields(innerKey, func(e *everything) *codec.Pair[string, int64] { return &e.Inner })
}

var everythings = []everything{
	{},
	{1, "a\x00b", []byte{1, 0xff}, [2]int64{-17, 300}, 248, -1.5, 70000, struct{}{}, codec.Pair[string, int64]{First: "in", Second: 224}},
	{1, strings.Repeat("n", 130), bytes.Repeat([]byte{0}, 64), [2]int64{math.MinInt64, math.MaxInt64}, math.MaxUint64, math.Inf(1), -1 << 31, struct{}{},
		codec.Pair[string, int64]{First: strings.Repeat("i", 127), Second: 1 << 32}},
}

// Every two fields, in both orders, are encoded, decoded, and decoded with damage.
// The digests are of what the first release made of them.
func TestStructsKeepTheirBytes(t *testing.T) {
	written, read := sha256.New(), sha256.New()
	try := func(encode func([]byte, everything) []byte, decode func([]byte, *codec.Scratch) (everything, error)) {
		for _, v := range everythings {
			encoded := encode(nil, v)
			fmt.Fprintf(written, "%x\n", encoded)
			flipped := bytes.Clone(encoded)
			for i := 0; i < len(flipped); i += 3 {
				flipped[i] ^= 0x81
			}
			for _, src := range [][]byte{encoded, encoded[:len(encoded)/2], encoded[:max(len(encoded)-1, 0)], append(encoded, 2), flipped} {
				if got, err := decode(src, nil); err == nil {
					fmt.Fprint(read, got)
				}
				fmt.Fprintln(read)
			}
		}
	}
	for _, a := range valueFields {
		for _, b := range valueFields {
			c := codec.StructValue(a, b)
			try(c.Append, c.Decode)
		}
	}
	for _, a := range keyFields {
		for _, b := range keyFields {
			k := codec.StructKey(a, b)
			try(k.Append, k.Decode)
			try(k.AppendPart, k.DecodePart)
		}
	}
	if got := hex.EncodeToString(written.Sum(nil)[:12]); got != "7abd10635be2b82488808015" {
		t.Errorf("the encodings have the digest %s", got)
	}
	if got := hex.EncodeToString(read.Sum(nil)[:12]); got != "c0e95ed083ee99676f6c3e63" {
		t.Errorf("what was decoded has the digest %s", got)
	}
}

func TestCompositeEncodingsAreStable(t *testing.T) {
	v := everythings[1]
	for _, c := range []struct {
		got  []byte
		want string
	}{
		{codec.StructValue(valueFields[0], valueFields[1:7]...).Append(nil, v), "d804f801000000000000f8bf0502696ec00303610062610062"},
		{codec.StructKey(keyFields[0], keyFields[1:]...).Append(nil, v), "61010162009efefe9dff0102ff00fefd00ff07eff810f8f807074007ffffffffffffbff8000000000000fa01117005feee8f696e00071f9691fff8e0"},
		{innerKey.Append(nil, v.Inner), "696e00071f"},
		{codec.TripleKey(codec.Int64, codec.Float64, codec.String).Append(nil, codec.Triple[int64, float64, string]{First: 1 << 24, Second: 1, Third: "z"}), "fb01000000bff00000000000007a"},
	} {
		if got := hex.EncodeToString(c.got); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

type event struct {
	At    time.Time
	Count int
	Seen  bool
}

// Hiding each field's codec makes a struct call it, where it would run a step.
func TestStepsAgreeWithTheirCodecs(t *testing.T) {
	build := func(at codec.Key[time.Time], count codec.Key[int], seen codec.Key[bool]) codec.Key[event] {
		return codec.StructKey(
			codec.KeyField(seen, func(e *event) *bool { return &e.Seen }),
			codec.KeyField(at, func(e *event) *time.Time { return &e.At }),
			codec.KeyField(count, func(e *event) *int { return &e.Count }),
		)
	}
	steps := build(codec.Time, codec.Int, codec.Bool)
	calls := build(foreign[time.Time]{codec.Time}, foreign[int]{codec.Int}, foreign[bool]{codec.Bool})
	mixed := build(foreign[time.Time]{codec.Time}, codec.Int, codec.Bool)
	descending := build(foreign[time.Time]{codec.Time.Desc()}, foreign[int]{codec.Int.Desc()}, foreign[bool]{codec.Bool.Desc()})
	rapid.Check(t, func(t *rapid.T) {
		v := event{times.Draw(t, "at").UTC(), nativeInts.Draw(t, "count"), rapid.Bool().Draw(t, "seen")}
		for _, pair := range [][2]codec.Key[event]{{steps, calls}, {mixed, calls}, {steps.Desc(), descending}} {
			encoded := pair[0].Append(nil, v)
			if got, err := pair[0].Decode(encoded, nil); err != nil || got != v || !bytes.Equal(encoded, pair[1].Append(nil, v)) {
				t.Fatalf("%v became %q and then %v, %v", v, encoded, got, err)
			}
			encoded[rapid.IntRange(0, len(encoded)-1).Draw(t, "damaged")] = rapid.Byte().Draw(t, "byte")
			got, err := pair[0].Decode(encoded, nil)
			want, wantErr := pair[1].Decode(encoded, nil)
			if !errors.Is(err, wantErr) || err == nil && got != want {
				t.Fatalf("%q decoded as %v, %v; want %v, %v", encoded, got, err, want, wantErr)
			}
		}
	})
}

func TestTuplesOfOtherCodecs(t *testing.T) {
	type triple = codec.Triple[string, int64, []byte]
	text := foreign[string]{codec.String}
	toTriple, fromTriple := func(v visit) triple { return triple{First: v.Page, Second: v.When, Third: v.Agent} }, func(t triple) visit { return visit{t.First, t.Second, t.Third} }
	asTriple := codec.KeyAs(codec.TripleKey(text, codec.Int64.Desc(), codec.Bytes), toTriple, fromTriple)
	asPairs := codec.KeyAs(codec.PairKey(codec.PairKey(text, codec.Int64.Desc()), codec.Bytes), nest, unnest)
	asValue := codec.ValueAs(codec.PairValue(codec.PairValue(text, codec.Int64), codec.Bytes), nest, unnest)
	checkKey(t, "TripleKey", asTriple, visits, compareVisits)
	checkKey(t, "PairKey", asPairs, visits, compareVisits)
	rapid.Check(t, func(t *rapid.T) {
		v := visits.Draw(t, "visit")
		checkValue(t, asValue.Append, asValue.Decode, v, compareVisits)
		for _, same := range [][2]codec.Value[visit]{{asTriple, visitTriple}, {asPairs, visitPairs}, {asValue, visitValueAsPair}} {
			if got, want := same[0].Append(nil, v), same[1].Append(nil, v); !bytes.Equal(got, want) {
				t.Fatalf("got %q, and from built-in codecs %q", got, want)
			}
		}
	})
}
