package codec_test

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/codec"
)

func byElement[T any](compare func(a, b T) int) func(a, b []T) int {
	return func(a, b []T) int { return slices.CompareFunc(a, b, compare) }
}

func few[T any](elements *rapid.Generator[T]) *rapid.Generator[[]T] {
	return rapid.SliceOfN(elements, 0, 3)
}

func TestSliceKeysKeepOrder(t *testing.T) {
	checkKey(t, "Bytes", codec.SliceKey(codec.Bytes), few(awkwardBytes), byElement(bytes.Compare))
	checkKey(t, "descending elements", codec.SliceKey(codec.Int.Desc()), few(rapid.IntRange(-1, 1)), byElement(func(a, b int) int { return cmp.Compare(b, a) }))
	checkKey(t, "nested", codec.SliceKey(codec.SliceKey(codec.Bool)), few(few(rapid.Bool())), byElement(byElement(compareBools)))
	checkKey(t, "KeyAs", codec.SliceKey(visitTriple), few(visits), byElement(compareVisits))
}

func checkSlices[T any](t *rapid.T, element codec.Value[T], elements *rapid.Generator[T], compare func(a, b T) int) {
	c := codec.SliceValue(element)
	checkValue(t, c.Append, c.Decode, few(elements).Draw(t, "slice"), byElement(compare))
}

func TestSlicesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkSlices(t, codec.Varint, awkwardInts, cmp.Compare)
		checkSlices(t, codec.Bytes, awkwardBytes, bytes.Compare)
		checkSlices(t, visitValue, visits, compareVisits)
		checkSlices(t, visitValueAsPair, visits, compareVisits)
		checkSlices(t, codec.None, rapid.Just(struct{}{}), func(_, _ struct{}) int { return 0 })
		checkSlices(t, codec.SliceValue(codec.String), few(awkwardStrings), byElement(strings.Compare))
	})
}

func TestSlicesLastUntilReset(t *testing.T) {
	c := codec.SliceValue(codec.String)
	var scratch codec.Scratch
	for range 2 {
		scratch.Reset()
		var want, got [][]string
		for i := range 100 {
			want = append(want, slices.Repeat([]string{strings.Repeat(fmt.Sprint(i), 600)}, 1+i%5))
			decoded, err := c.Decode(c.Append(nil, want[i]), &scratch)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, decoded)
		}
		for _, decoded := range got {
			_ = append(decoded, "must not land in the next slice")
		}
		runtime.GC()
		if !reflect.DeepEqual(got, want) {
			t.Fatal("a slice changed before Reset")
		}
	}
}

type tree struct{ children []tree }

// treeCodec starts a slice of trees while it decodes another.
type treeCodec struct{}

func (c treeCodec) Append(dst []byte, v tree) []byte {
	return codec.SliceValue[tree](c).Append(dst, v.children)
}

func (c treeCodec) Decode(src []byte, scratch *codec.Scratch) (tree, error) {
	children, err := codec.SliceValue[tree](c).Decode(src, scratch)
	return tree{children}, err
}

func TestSliceInsideSliceOfSameType(t *testing.T) {
	want := tree{[]tree{{}, {[]tree{{}, {[]tree{{}}}, {}}}, {[]tree{{}}}}}
	var scratch codec.Scratch
	for range 3 {
		scratch.Reset()
		if got, err := (treeCodec{}).Decode(treeCodec{}.Append(nil, want), &scratch); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v", got, err)
		}
	}
}

func TestDamagedSlicesAreRefused(t *testing.T) {
	checkRefused(t, codec.SliceValue(codec.String), "\x02a", "\xff\xff\xff\xff\xff\xff\xff\xff\x7f", "\x01a\x80")
	checkRefused(t, codec.SliceValue(codec.FloatBits), "123456789")
	checkRefused(t, codec.SliceValue(codec.None), "\x01a")
	checkRefused(t, codec.SliceKey(codec.String), "", "\x02", "\x01a", "\x01a\x00", "\x00\x00")
}

func TestSlicesDoNotAllocate(t *testing.T) {
	v := []visit{{"/a", 1, []byte("curl")}, {"/b", 2, nil}}
	checkNoAllocation(t, "SliceKey", codec.SliceKey(visitKey).Desc(), v)
	checkNoAllocation(t, "SliceValue", codec.SliceValue(codec.SliceValue(visitValue)), [][]visit{v, nil, v, v})
}

func checkNoAllocation[T any](t *testing.T, name string, c codec.Value[T], v T) {
	t.Helper()
	var scratch codec.Scratch
	var buf []byte
	allocs := testing.AllocsPerRun(1000, func() {
		buf = c.Append(buf[:0], v)
		scratch.Reset()
		if _, err := c.Decode(buf, &scratch); err != nil {
			t.Fatal(err)
		}
	})
	if allocs != 0 {
		t.Errorf("%s allocates %v times a record", name, allocs)
	}
}
