package codec_test

import (
	"bytes"
	"cmp"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/codec"
)

var (
	// Few letters make shared prefixes likely, and these are the ones that are escaped.
	awkwardBytes = rapid.OneOf(
		rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 2, 'a', 0xfe, 0xff}), 0, 4),
		rapid.SliceOfN(rapid.SampledFrom([]byte("\x00\x01\x02\x80\x81aaaaaaaaaaaaaaaaaaaaaaaaaaa")), 0, 300),
	)
	awkwardStrings = rapid.Map(awkwardBytes, func(b []byte) string { return string(b) })
	awkwardUints   = rapid.Custom(func(t *rapid.T) uint64 {
		return 1<<rapid.IntRange(0, 64).Draw(t, "bit") + uint64(rapid.IntRange(-40, 40).Draw(t, "offset"))
	})
	awkwardInts = rapid.OneOf(
		rapid.Int64(),
		rapid.Map(awkwardUints, func(v uint64) int64 { return int64(v) }),
		rapid.Map(awkwardUints, func(v uint64) int64 { return -int64(v) }),
	)
	awkwardFloats = rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{
		0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN(), math.SmallestNonzeroFloat64,
	}))
)

// checkValue checks that v comes back, and that dst and src are left alone.
func checkValue[T any](t *rapid.T, encode func([]byte, T) []byte, decode func([]byte, *codec.Scratch) (T, error), v T, compare func(a, b T) int) {
	encoded, kept := bytes.CutPrefix(encode([]byte("before"), v), []byte("before"))
	if !kept {
		t.Fatalf("encoding %v changed what came before it", v)
	}
	for _, scratch := range []*codec.Scratch{nil, {}} {
		src := bytes.Clone(encoded)
		if got, err := decode(src, scratch); err != nil || compare(got, v) != 0 {
			t.Fatalf("%v came back as %v, %v", v, got, err)
		}
		if !bytes.Equal(src, encoded) {
			t.Fatalf("decoding %v wrote to its source", v)
		}
	}
	// Other bytes may or may not decode, but never panic.
	_, _ = decode(awkwardBytes.Draw(t, "junk"), nil)
	_, _ = decode(encoded[:len(encoded)/2], nil)
}

func checkKey[T any](t *testing.T, name string, key codec.Key[T], values *rapid.Generator[T], compare func(a, b T) int) {
	t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
		a, b := values.Draw(t, "a"), values.Draw(t, "b")
		k, want := key, compare(a, b)
		for range 3 {
			checkValue(t, k.Append, k.Decode, a, compare)
			checkValue(t, k.AppendPart, k.DecodePart, a, compare)
			if got := bytes.Compare(k.Append(nil, a), k.Append(nil, b)); got != want {
				t.Fatalf("whole keys compare as %d, want %d", got, want)
			}
			partA, partB := k.AppendPart(nil, a), k.AppendPart(nil, b)
			if got := bytes.Compare(partA, partB); got != want {
				t.Fatalf("parts compare as %d, want %d", got, want)
			}
			if got := k.PartLen(append(partA, partB...)); got != len(partA) {
				t.Fatalf("PartLen = %d, want %d", got, len(partA))
			}
			for cut := range partA {
				if got := k.PartLen(partA[:cut]); got != -1 {
					t.Fatalf("PartLen of %d of %d bytes = %d, want -1", cut, len(partA), got)
				}
			}
			k, want = k.Desc(), -want
		}
	}))
}

type visit struct {
	Page  string
	When  int64
	Agent []byte
}

var (
	visits = rapid.Custom(func(t *rapid.T) visit {
		return visit{awkwardStrings.Draw(t, "page"), awkwardInts.Draw(t, "when"), awkwardBytes.Draw(t, "agent")}
	})
	visitKey = codec.StructKey(
		codec.KeyField(codec.String, func(v *visit) *string { return &v.Page }),
		codec.KeyField(codec.Int64.Desc(), func(v *visit) *int64 { return &v.When }),
		codec.KeyField(codec.Bytes, func(v *visit) *[]byte { return &v.Agent }),
	)
	visitValue = codec.StructValue(
		codec.ValueField(codec.String, func(v *visit) *string { return &v.Page }),
		codec.ValueField(codec.Varint, func(v *visit) *int64 { return &v.When }),
		codec.ValueField(codec.Bytes, func(v *visit) *[]byte { return &v.Agent }),
	)
	visitTriple = codec.KeyAs(
		codec.TripleKey(codec.String, codec.Int64.Desc(), codec.Bytes),
		func(v visit) codec.Triple[string, int64, []byte] {
			return codec.Triple[string, int64, []byte]{First: v.Page, Second: v.When, Third: v.Agent}
		},
		func(t codec.Triple[string, int64, []byte]) visit { return visit{t.First, t.Second, t.Third} },
	)
	visitPairs       = codec.KeyAs(codec.PairKey(codec.PairKey(codec.String, codec.Int64.Desc()), codec.Bytes), nest, unnest)
	visitValueAsPair = codec.ValueAs(codec.PairValue(codec.PairValue(codec.String, codec.Int64), codec.Bytes), nest, unnest)
)

type nested = codec.Pair[codec.Pair[string, int64], []byte]

func nest(v visit) nested {
	return nested{First: codec.Pair[string, int64]{First: v.Page, Second: v.When}, Second: v.Agent}
}

func unnest(n nested) visit { return visit{n.First.First, n.First.Second, n.Second} }

func compareVisits(a, b visit) int {
	return cmp.Or(cmp.Compare(a.Page, b.Page), cmp.Compare(b.When, a.When), bytes.Compare(a.Agent, b.Agent))
}

func TestKeysKeepOrder(t *testing.T) {
	checkKey(t, "Bytes", codec.Bytes, awkwardBytes, bytes.Compare)
	checkKey(t, "String", codec.String, awkwardStrings, strings.Compare)
	checkKey(t, "Int64", codec.Int64, awkwardInts, cmp.Compare)
	checkKey(t, "Uint64", codec.Uint64, awkwardUints, cmp.Compare)
	checkKey(t, "Float64", codec.Float64, awkwardFloats, cmp.Compare)
	checkKey(t, "StructKey", visitKey, visits, compareVisits)
	checkKey(t, "TripleKey", visitTriple, visits, compareVisits)
	checkKey(t, "PairKey", visitPairs, visits, compareVisits)
}

func TestNeighbouringIntegersKeepOrder(t *testing.T) {
	for v := int64(-70000); v < 70000; v++ {
		if bytes.Compare(codec.Int64.Append(nil, v), codec.Int64.Append(nil, v+1)) >= 0 {
			t.Fatalf("Int64: %d does not sort before its successor", v)
		}
		if u := uint64(v + 70000); bytes.Compare(codec.Uint64.Append(nil, u), codec.Uint64.Append(nil, u+1)) >= 0 {
			t.Fatalf("Uint64: %d does not sort before its successor", u)
		}
	}
}

func TestValuesComeBack(t *testing.T) {
	sameBits := func(a, b float64) int { return cmp.Compare(math.Float64bits(a), math.Float64bits(b)) }
	type mixed = codec.Pair[codec.Pair[float64, struct{}], uint64]
	mixedValue := codec.PairValue(codec.PairValue(codec.FloatBits, codec.None), codec.Uvarint)
	rapid.Check(t, func(t *rapid.T) {
		v := visits.Draw(t, "visit")
		checkValue(t, visitValue.Append, visitValue.Decode, v, compareVisits)
		checkValue(t, visitValueAsPair.Append, visitValueAsPair.Decode, v, compareVisits)
		checkValue(t, codec.Varint.Append, codec.Varint.Decode, v.When, cmp.Compare)
		var m mixed
		m.First.First, m.Second = awkwardFloats.Draw(t, "float"), awkwardUints.Draw(t, "uint")
		checkValue(t, mixedValue.Append, mixedValue.Decode, m, func(a, b mixed) int {
			return cmp.Or(sameBits(a.First.First, b.First.First), cmp.Compare(a.Second, b.Second))
		})
	})
}

func TestLeadingCodecFindsLeadingParts(t *testing.T) {
	twoParts := codec.PairKey(codec.String, codec.Int64.Desc())
	rapid.Check(t, func(t *rapid.T) {
		v := visits.Draw(t, "visit")
		for _, key := range []codec.Key[visit]{visitKey, visitTriple, visitPairs} {
			encoded := key.Append(nil, v)
			if page, err := codec.String.DecodePart(encoded[:codec.String.PartLen(encoded)], nil); err != nil || page != v.Page {
				t.Fatalf("first part is %q, %v", page, err)
			}
			if rest := encoded[twoParts.PartLen(encoded):]; !bytes.Equal(rest, v.Agent) {
				t.Fatalf("after two parts comes %q, want the last as it is", rest)
			}
		}
	})
}

// Hash partitions are promised to stay put, and they hash these bytes.
func TestEncodingsAreStable(t *testing.T) {
	for _, c := range []struct {
		got  []byte
		want string
	}{
		{codec.Bytes.Append(nil, []byte("a\x00")), "a\x00"},
		{codec.Bytes.AppendPart(nil, []byte("a\x00\x01")), "a\x01\x01\x01\x02\x00"},
		{codec.String.Desc().Append(nil, "a"), "\x9e\xff"},
		{codec.Int64.Append(nil, -17), "\x07\xef"},
		{codec.Int64.Append(nil, -16), "\x08"},
		{codec.Int64.Append(nil, 223), "\xf7"},
		{codec.Int64.Append(nil, 256), "\xf9\x01\x00"},
		{codec.Uint64.Append(nil, 248), "\xf8\xf8"},
		{codec.Float64.Append(nil, 1), "\xbf\xf0\x00\x00\x00\x00\x00\x00"},
		{codec.Int.Append(nil, 256), "\xf9\x01\x00"},
		{codec.Bool.Append(nil, true), "\x01"},
		{codec.Time.Append(nil, time.Unix(256, 5)), "\xf9\x01\x00\x05"},
		{codec.SliceKey(codec.String).Append(nil, []string{"a", ""}), "\x01a\x00\x01\x00\x00"},
		{codec.SliceValue(codec.String).Append(nil, []string{"a", ""}), "\x01a\x00"},
		{visitKey.Append(nil, visit{Page: "ab", When: 3}), "ab\x00\xe4"},
	} {
		if string(c.got) != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestDecodedStringsOutliveScratchAndSource(t *testing.T) {
	var scratch codec.Scratch
	var src []byte
	var kept []string
	text := func(i int) string { return strings.Repeat(string(rune(i%100)), i) }
	for i := range 1500 {
		src = codec.String.AppendPart(src[:0], text(i))
		s, err := codec.String.DecodePart(src, &scratch)
		if err != nil {
			t.Fatal(err)
		}
		kept = append(kept, s)
		scratch.Reset()
	}
	for i, s := range kept {
		if s != text(i) {
			t.Fatalf("string %d changed to %q", i, s)
		}
	}
}

func TestNoAllocationPerRecord(t *testing.T) {
	v := visit{"/a\x00b", -1 << 40, []byte("curl")}
	for name, c := range map[string]codec.Value[visit]{
		"StructKey": visitKey, "descending": visitKey.Desc(), "TripleKey": visitTriple, "PairKey": visitPairs,
		"StructValue": visitValue, "PairValue": visitValueAsPair,
	} {
		checkNoAllocation(t, name, c, v)
	}
}

func TestFieldOutsideStructPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	var elsewhere int64
	codec.ValueField(codec.Varint, func(*visit) *int64 { return &elsewhere })
}
