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
	drawKey := func() slotKey { return slotKey{random.Uint64N(8) << (8 * random.IntN(8)), 1 << (8 * random.IntN(8))} }
	for range 2000 {
		slots := make([]slot[[3]uint64], 4<<random.IntN(8))
		array := slotArray{unsafe.Pointer(&slots[0]), uint32(unsafe.Sizeof(slots[0])), uint32(len(slots))}
		seed := hashSeed{random.Uint32(), random.Uint32(), random.Uint32(), random.Uint32()}
		for range len(slots) * 3 / 4 {
			key := drawKey()
			at := seed.hash(key)
			for slots[at%array.count].second != 0 {
				at++
			}
			slots[at%array.count].slotKey = key
		}
		var keys [batchLen]slotKey
		for i := range keys {
			keys[i] = drawKey()
		}
		var got, want struct {
			offsets [batchLen]uint32
			missing uint64
		}
		homeSlots(&array, &seed, &keys, &got.offsets)
		homes := got.offsets
		got.missing = findSlots(&array, &keys, &got.offsets, &homes)
		homeSlotsGo(&array, &seed, &keys, &want.offsets)
		want.missing = findSlotsGo(&array, &keys, &want.offsets, &homes)
		if got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
