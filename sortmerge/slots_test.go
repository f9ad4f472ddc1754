package sortmerge

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

func TestPaddedKey(t *testing.T) {
	text := [16]byte([]byte("\xffbcdefgh\x80jklmn\xfep"))
	for n := range maxInline + 1 {
		if got, want := paddedKey(text[:n:n]), maskedKey(&text, n); got != want {
			t.Errorf("%d bytes: got %016x, want %016x", n, got, want)
		}
	}
}

func TestLoadKeysMatchesItsTwin(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	for range 5000 {
		text := make([]byte, random.IntN(500))
		_, _ = source.Read(text)
		spans := make([]Span, random.IntN(batchLen+1))
		for i := range spans {
			start := random.IntN(len(text) + 1)
			spans[i] = Span{Start: uint32(start), End: uint32(min(start+random.IntN(maxInline+2), len(text)))}
		}
		got, want := make([]slotKey, len(spans)), make([]slotKey, len(spans))
		if loadKeys(got, text, spans) != loadKeysGo(want, text, spans) || !slices.Equal(got, want) {
			t.Fatalf("%v of %d bytes: got %x, want %x", spans, len(text), got, want)
		}
	}
}

func TestFindSlotsMatchesItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	drawKey := func() slotKey { return slotKey{random.Uint64N(8) << (8 * random.IntN(8)), 1 << random.IntN(4) << 56} }
	for range 2000 {
		slots := make([]slot[[3]uint64], 4<<random.IntN(8))
		array := slotArray{unsafe.Pointer(&slots[0]), unsafe.Sizeof(slots[0]), uint32(len(slots) - 1)}
		seed := hashSeed{random.Uint64(), random.Uint64()}
		for range len(slots) * 3 / 4 {
			key := drawKey()
			at := seed.hash(key)
			for array.at(at).second != 0 {
				at++
			}
			*array.at(at) = key
		}
		var keys [batchLen]slotKey
		for i := range keys {
			keys[i] = drawKey()
		}
		var got, want struct {
			hashes  [batchLen]uint32
			found   [batchLen]unsafe.Pointer
			missing uint64
		}
		fetchSlots(&array, &seed, &keys, &got.hashes)
		got.missing = findSlots(&array, &keys, &got.hashes, &got.found)
		fetchSlotsGo(&array, &seed, &keys, &want.hashes)
		want.missing = findSlotsGo(&array, &keys, &want.hashes, &want.found)
		if got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
