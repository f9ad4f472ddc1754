package codec_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/mrbatch/mrbatch/codec"
)

// A contest is a composed codec and a hand-written one, with records for both.
type contest[T any] struct {
	composed, hand codec.Value[T]
	draw           func(r *rand.Rand) T
}

var contests = []struct {
	name    string
	contest interface {
		check(t *testing.T)
		measure(b *testing.B)
	}
}{
	{"StructValue", contest[request]{
		codec.StructValue(
			codec.ValueField(codec.Bytes, func(r *request) *[]byte { return &r.Client }),
			codec.ValueField(codec.Bytes, func(r *request) *[]byte { return &r.Path }),
			codec.ValueField(codec.Varint, func(r *request) *int64 { return &r.When }),
			codec.ValueField(codec.Varint, func(r *request) *int64 { return &r.Status }),
			codec.ValueField(codec.Varint, func(r *request) *int64 { return &r.Size }),
		), handRequest{},
		func(r *rand.Rand) request {
			return request{fmt.Append(nil, "192.0.2.", r.IntN(256)), fmt.Append(nil, "/pages/", r.Int32()), 1.7e9 + r.Int64N(1e6), 200, r.Int64N(1e5)}
		},
	}},
	{"StructKey", contest[visit]{visitKey, handVisit{}, func(r *rand.Rand) visit {
		return visit{fmt.Sprint("/pages/", r.Int32()), 1.7e9 + r.Int64N(1e6), []byte("curl/8.5.0")}
	}}},
	{"PairValue", contest[share]{codec.PairValue(codec.Varint, codec.FloatBits), handShare{}, func(r *rand.Rand) share {
		return share{First: r.Int64N(1e6), Second: r.Float64()}
	}}},
	{"PairKey", contest[edge]{codec.PairKey(codec.Int64, codec.Int64), handEdge{}, func(r *rand.Rand) edge {
		return edge{First: r.Int64N(1e6), Second: r.Int64N(1e6)}
	}}},
	{"TripleKey", contest[score]{codec.TripleKey(codec.Int64, codec.Float64.Desc(), codec.Int64), handScore{}, func(r *rand.Rand) score {
		return score{First: r.Int64N(1e6), Second: r.Float64(), Third: r.Int64N(1e4)}
	}}},
}

const sampleLen = 1 << 10

func (c contest[T]) sample() (records [sampleLen]T, encoded [sampleLen][]byte) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range records {
		records[i] = c.draw(r)
		encoded[i] = c.hand.Append(nil, records[i])
	}
	return records, encoded
}

func (c contest[T]) check(t *testing.T) {
	records, encoded := c.sample()
	for i, want := range records {
		if got := c.composed.Append(nil, want); !bytes.Equal(got, encoded[i]) {
			t.Fatalf("%v is %q, and by hand %q", want, got, encoded[i])
		}
		for _, either := range []codec.Value[T]{c.composed, c.hand} {
			if got, err := either.Decode(encoded[i], nil); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%T turned %v into %v, %v", either, want, got, err)
			}
		}
	}
	checkNoAllocation(t, "it", c.composed, records[0])
}

func (c contest[T]) measure(b *testing.B) {
	records, encoded := c.sample()
	for i, name := range []string{"composed", "hand"} {
		either := []codec.Value[T]{c.composed, c.hand}[i]
		b.Run("encode/"+name, func(b *testing.B) {
			var buf []byte
			for i := range uint(b.N) {
				buf = either.Append(buf[:0], records[i%sampleLen])
			}
		})
		b.Run("decode/"+name, func(b *testing.B) {
			var scratch codec.Scratch
			for i := range uint(b.N) {
				scratch.Reset()
				if _, err := either.Decode(encoded[i%sampleLen], &scratch); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestComposedCodecsAgreeWithHandWritten(t *testing.T) {
	for _, c := range contests {
		t.Run(c.name, c.contest.check)
	}
}

func BenchmarkAgainstHandWritten(b *testing.B) {
	for _, c := range contests {
		b.Run(c.name, c.contest.measure)
	}
}
