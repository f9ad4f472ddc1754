package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/golang/snappy"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// patterned returns strings with repeats of every short period and length, and their plain encoding.
func patterned(size int) (values []string, plain []byte) {
	random := rand.New(rand.NewPCG(3, 4))
	for len(plain) < size {
		unit := make([]byte, 1+random.IntN(1+random.IntN(100)))
		for i := range unit {
			unit[i] = byte(random.IntN(256))
		}
		value := strings.Repeat(string(unit), random.IntN(12))
		if len(values) > 0 && random.IntN(3) == 0 {
			value = values[max(len(values)-1-random.IntN(400), 0)]
		}
		values, plain = append(values, value), append(binary.LittleEndian.AppendUint32(plain, uint32(len(value))), value...)
	}
	return values, plain
}

func through[W io.WriteCloser](open func(io.Writer) W, data []byte) []byte {
	var out bytes.Buffer
	w := open(&out)
	must(w.Write(data))
	must(0, w.Close())
	return out.Bytes()
}

func lz4Block(data []byte) []byte {
	out := make([]byte, lz4.CompressBlockBound(len(data)))
	return out[:must(lz4.CompressBlock(data, out, nil))]
}

// hadoopFrames has frames of two blocks each.
func hadoopFrames(data []byte) (out []byte) {
	for frame := range slices.Chunk(data, 200<<10) {
		out = binary.BigEndian.AppendUint32(out, uint32(len(frame)))
		for block := range slices.Chunk(frame, 128<<10) {
			packed := lz4Block(block)
			out = append(binary.BigEndian.AppendUint32(out, uint32(len(packed))), packed...)
		}
	}
	return out
}

func compareStrings(data []byte, o Options, want []string) error {
	_, err := eachBatch(data, o, func(r *Reader, b *vector.Batch) error {
		if size := vector.DataSize(b.Cols, b.Rows()) - 8*b.Len(); size > vector.MaxBytes && b.Len() > 1 {
			return fmt.Errorf("a batch has %d bytes", size)
		}
		for _, i := range b.Rows() {
			if len(want) == 0 || b.Cols[0].Strs[i] != want[0] {
				return fmt.Errorf("row %d is wrong", r.Row()+int64(i))
			}
			want = want[1:]
		}
		return nil
	})
	if err == nil && len(want) > 0 {
		return fmt.Errorf("%d rows are missing", len(want))
	}
	return err
}

func TestHugePagesAreStreamed(t *testing.T) {
	values, plain := patterned(2 << 20)
	fastGzip := func(w io.Writer) *gzip.Writer { return must(gzip.NewWriterLevel(w, 1)) }
	for name, c := range map[string]struct {
		codec  codec
		stored []byte
	}{
		"none":         {noCodec, plain},
		"snappy":       {snappyCodec, snappy.Encode(nil, plain)},
		"lz4":          {lz4Codec, lz4Block(plain)},
		"hadoop":       {hadoopLZ4Codec, hadoopFrames(plain)},
		"bare lz4":     {hadoopLZ4Codec, lz4Block(plain)},
		"gzip members": {gzipCodec, append(through(fastGzip, plain[:1000]), through(fastGzip, plain[1000:])...)},
		"zstd":         {zstdCodec, through(func(w io.Writer) *zstd.Encoder { return must(zstd.NewWriter(w, zstd.WithWindowSize(128<<10))) }, plain)},
		"brotli": {brotliCodec, through(func(w io.Writer) *brotli.Writer {
			return brotli.NewWriterOptions(w, brotli.WriterOptions{Quality: 2, LGWin: 18})
		}, plain)},
	} {
		data := sketch{schema: leafOf(bytesType, nil), rows: len(values), pages: page(len(values), plainEncoding, len(plain), c.stored), chunk: record{4: int(c.codec)}}.bytes()
		for _, o := range []Options{within(0, 1<<20), within(64<<20, 64<<20)} {
			if err := compareStrings(data, o, values); err != nil {
				t.Errorf("%s in %d bytes: %v", name, o.Memory, err)
			}
		}
	}
}

func TestSnappyMayReferFarBack(t *testing.T) {
	values, plain := patterned(1 << 20)
	_, n := binary.Uvarint(snappy.Encode(nil, plain))
	stored := append(binary.AppendUvarint(nil, uint64(2*len(plain))), snappy.Encode(nil, plain)[n:]...)
	for part := range slices.Chunk(plain, 64) {
		stored = binary.LittleEndian.AppendUint32(append(stored, byte(len(part)-1)<<2|3), uint32(len(plain)))
	}
	values = slices.Repeat(values, 2)
	data := sketch{schema: leafOf(bytesType, nil), rows: len(values), pages: page(len(values), plainEncoding, 2*len(plain), stored), chunk: record{4: int(snappyCodec)}}.bytes()
	check(t, compareStrings(data, within(0, 4<<20), values))
	if err := compareStrings(data, within(0, 1<<20), values); !errors.Is(err, errMemory) {
		t.Errorf("with no room for the page: %v", err)
	}
}

func TestSplitPageIsReadInParts(t *testing.T) {
	const count = 100_000
	plain, want := make([]byte, 8*count), make([]string, count)
	for i := range count {
		want[i] = fmt.Sprintf("%08d", i*997)
		for k := range 8 {
			plain[k*count+i] = want[i][k]
		}
	}
	s := sketch{schema: leafOf(fixedType, record{2: 8}), rows: count, pages: page(count, splitEncoding, len(plain), snappy.Encode(nil, plain)), chunk: record{4: int(snappyCodec)}}
	check(t, compareStrings(s.bytes(), within(0, 400<<10), want))
}

func TestLongEntriesMakeShortBatches(t *testing.T) {
	entry := strings.Repeat("a", 100<<10)
	dictionary := append(binary.LittleEndian.AppendUint32(nil, uint32(len(entry))), entry...)
	header := appendThrift(nil, record{1: dictionaryPage, 2: len(dictionary), 3: len(dictionary), 7: record{1: 1, 2: 0}})
	data := sketch{schema: leafOf(bytesType, nil), rows: 51, pages: slices.Concat(header, dictionary, page(51, dictionaryEncoding, 2, []byte{0, 102}))}.bytes()
	check(t, compareStrings(data, Options{}, slices.Repeat([]string{entry}, 51)))
	if _, _, err := readAll(data, Options{MaxValue: 1000}); err == nil || !strings.Contains(err.Error(), "--max-record") {
		t.Errorf("beyond the longest value: %v", err)
	}
}

func TestUnpack(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	src := make([]byte, 200+slack)
	for width := range 33 {
		for bit := range 8 {
			for i := range src {
				src[i] = byte(random.IntN(256))
			}
			want := make([]uint32, 1+random.IntN(45))
			for i := range len(want) * width {
				want[i/width] |= uint32(src[(bit+i)/8]>>((bit+i)%8)&1) << (i % width)
			}
			got := make([]uint32, len(want))
			if greatest := unpack(got, src[:(bit+len(want)*width+7)/8], bit, width); !slices.Equal(got, want) || greatest != slices.Max(want) {
				t.Fatalf("%d bits from bit %d: got %v and %d, want %v", width, bit, got, greatest, want)
			}
		}
	}
}
