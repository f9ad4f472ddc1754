package codec_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/keyshape"
)

// foreign hides a codec, so that it counts as a user's own.
type foreign[T any] struct{ codec.Key[T] }

func TestLeads(t *testing.T) {
	const yes, no, unknown = keyshape.Yes, keyshape.No, keyshape.Unknown
	textInt := codec.PairKey(codec.Bytes, codec.Int64)
	intText := codec.PairKey(codec.Int64, codec.Bytes)
	words := codec.SliceKey(codec.String)
	for i, c := range []struct {
		group, key codec.Part
		want       keyshape.Answer
	}{
		{codec.Bytes, textInt, yes},
		{codec.String, textInt, yes},
		{textInt, textInt, yes},
		{textInt, visitKey, yes},
		{textInt, visitTriple, yes},
		{textInt, visitPairs, yes},
		{codec.String.Desc(), visitPairs.Desc(), yes},
		{codec.KeyField(codec.String, func(v *visit) *string { return &v.Page }), visitKey, yes},
		{codec.Int.Desc(), intText, yes},
		{codec.Time, codec.PairKey(codec.Time, codec.Bool), yes},
		{words, codec.PairKey(codec.SliceKey(codec.Bytes), codec.Int), yes},
		{codec.Bytes, codec.PairKey(codec.Bytes, foreign[int]{codec.Int}), yes},
		{textInt, codec.TripleKey(codec.Bytes, smallKey, codec.Bool), yes},

		{codec.Int64, textInt, no},
		{codec.Bytes, intText, no},
		{intText, textInt, no},
		{codec.Float64, intText, no},
		{codec.Bytes, codec.Int64, no},
		{codec.Bytes.Desc(), textInt, no},
		{codec.String, visitKey.Desc(), no},
		{codec.PairKey(codec.Bytes, codec.Bytes), visitTriple, no},
		{codec.String, codec.PairKey(words, codec.Int), no},
		{codec.SliceKey(codec.Int), codec.PairKey(words, codec.Int), no},
		{codec.Int64, codec.PairKey(codec.Bytes, foreign[int]{codec.Int}), no},

		{codec.Int64, codec.Bytes, unknown},
		{textInt, codec.String, unknown},
		{codec.String, codec.String.Desc(), unknown},
		{codec.PairKey(codec.Int64, codec.Float64), intText, unknown},
		{codec.Uint64, intText, unknown},
		{codec.Uint64.Desc(), codec.PairKey(codec.Uint64, codec.Int), unknown},
		{intText, codec.Int64, unknown},
		{foreign[int]{codec.Int}, textInt, unknown},
		{codec.Bytes, codec.PairKey(foreign[int]{codec.Int}, codec.Int), unknown},
	} {
		if got := keyshape.Leads(c.group, c.key); got != c.want {
			t.Errorf("case %d: %v leads %v: got %d, want %d", i, keyshape.Of(c.group), keyshape.Of(c.key), got, c.want)
		}
	}
}

// A sampled codec can encode random values, whatever their type.
type sampled struct {
	codec.Part
	part   func(t *rapid.T) []byte
	inPair codec.Part
}

func bothWays[T any](k codec.Key[T], values *rapid.Generator[T]) (both []sampled) {
	for _, k := range []codec.Key[T]{k, k.Desc()} {
		both = append(both, sampled{k, func(t *rapid.T) []byte { return k.AppendPart(nil, values.Draw(t, "v")) }, codec.PairKey(k, codec.Bytes)})
	}
	return both
}

func TestLeadsIsYesOnlyIfTheEndIsFound(t *testing.T) {
	var all []sampled
	for _, both := range [][]sampled{
		bothWays(codec.Bytes, awkwardBytes), bothWays(codec.String, awkwardStrings), bothWays(codec.Int64, awkwardInts),
		bothWays(codec.Int, nativeInts), bothWays(codec.Uint64, awkwardUints), bothWays(codec.Float64, awkwardFloats),
		bothWays(codec.Bool, rapid.Bool()), bothWays(codec.Time, times), bothWays(visitKey, visits), bothWays(visitPairs, visits),
		bothWays(codec.SliceKey(codec.Int), few(nativeInts)), bothWays(codec.SliceKey(codec.Int64.Desc()), few(awkwardInts)),
	} {
		all = append(all, both...)
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, key := range all {
			part := key.part(t)
			for _, group := range all {
				sameCount := len(keyshape.Of(group.Part)) == len(keyshape.Of(key.Part))
				if sameCount && keyshape.Leads(group.Part, key.inPair) == keyshape.Yes && group.PartLen(append(part, "rest"...)) != len(part) {
					t.Fatalf("%v misses the end of %q", keyshape.Of(group.Part), part)
				}
			}
		}
	})
}
