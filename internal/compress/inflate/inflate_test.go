package inflate

import (
	"bufio"
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"unsafe"
)

// sample returns bytes of one of several kinds, which between them make every sort of block and match.
func sample(random *rand.Rand, size int) []byte {
	var data []byte
	kind := random.IntN(5)
	for len(data) < size {
		switch {
		case kind == 0:
			data = append(data, byte(random.Uint32()))
		case kind == 1: // for long codes
			data = append(data, byte(random.ExpFloat64()*6))
		case kind == 2:
			data = fmt.Appendf(data, "10.0.%d.%d GET /page/%d HTTP/1.1 200\n", random.IntN(4), random.IntN(256), random.IntN(999))
		case len(data) == 0 || random.IntN(3) == 0:
			data = append(data, byte(random.Uint32()))
		default:
			distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
			for range random.IntN(1 << random.IntN(11)) {
				data = append(data, data[len(data)-distance])
			}
		}
	}
	return data[:size]
}

func deflated(data []byte, level, flushEvery int) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, level)
	for ; len(data) > flushEvery; data = data[flushEvery:] {
		_, _ = w.Write(data[:flushEvery])
		_ = w.Flush()
	}
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

// pieces gives at most size bytes at a time.
type pieces struct {
	rest []byte
	size int
}

func (p *pieces) Read(buf []byte) (int, error) {
	n := copy(buf[:min(len(buf), p.size)], p.rest)
	if p.rest = p.rest[n:]; len(p.rest) == 0 {
		return n, io.EOF
	}
	return n, nil
}

// unpack reads with the given sizes on each side, and fails the test at a write outside the buffer.
func unpack(t testing.TB, r *Reader, packed []byte, inSize, outSize int) (data []byte, err error) {
	guard := bytes.Repeat([]byte{0xa5}, 2*overrun)
	buf := append(append(bytes.Clone(guard), make([]byte, outSize)...), guard...)
	out := buf[len(guard):][:outSize]
	for err = r.Reset(&pieces{packed, inSize}); err == nil; {
		var n int
		n, err = r.Read(out)
		data = append(data, out[:n]...)
	}
	if !bytes.HasPrefix(buf, guard) || !bytes.HasSuffix(buf, guard) {
		t.Fatal("bytes outside the buffer were written")
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data, err
}

// agree holds r to the standard library. Near the end of its input, either may be the
// first to see that a stream is corrupt and not just short, or decode a few more symbols.
func agree(t testing.TB, r *Reader, packed []byte, inSize, outSize int) error {
	t.Helper()
	want, wantErr := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
	got, err := unpack(t, r, packed, inSize, outSize)
	if errors.Is(wantErr, io.ErrUnexpectedEOF) {
		got = got[:min(len(got), len(want))]
	}
	if (err == nil) != (wantErr == nil) || !bytes.Equal(got, want) {
		t.Fatalf("%.200x in reads of %d and %d: %d bytes and %v, want %d and %v", packed, inSize, outSize, len(got), err, len(want), wantErr)
	}
	return err
}

func anySize(random *rand.Rand) int { return 1 + random.IntN(1<<random.IntN(19)) }

func TestRoundTrip(t *testing.T) {
	random, r := rand.New(rand.NewPCG(1, 1)), new(Reader)
	for level := flate.HuffmanOnly; level <= flate.BestCompression; level++ {
		for range 16 {
			want := sample(random, random.IntN(1<<(3+3*random.IntN(6))))
			packed := deflated(want, level, 100+8*anySize(random))
			for range 4 {
				inSize, outSize := anySize(random), anySize(random)
				if got, err := unpack(t, r, packed, inSize, outSize); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("level %d in reads of %d and %d: %d bytes came back as %d, %v", level, inSize, outSize, len(want), len(got), err)
				}
			}
		}
	}
}

func TestUnusualCodes(t *testing.T) {
	random, r := rand.New(rand.NewPCG(2, 2)), new(Reader)
	for range 150 {
		packed := unusualStream(random, 1<<random.IntN(13))
		if err := agree(t, r, packed, anySize(random), anySize(random)); err != nil {
			t.Fatal(err)
		}
		packed[random.IntN(len(packed))] ^= 1 << random.IntN(8)
		_ = agree(t, r, packed, anySize(random), anySize(random))
	}
}

func TestEveryCutAndFlip(t *testing.T) {
	random, r := rand.New(rand.NewPCG(3, 3)), new(Reader)
	for i := range 8 {
		packed := unusualStream(random, 20)
		if i >= 2 {
			packed = deflated(sample(random, 200), []int{flate.HuffmanOnly, flate.NoCompression, 1, 6, 6, 9}[i-2], 150)
		}
		for at := range packed {
			if _, err := unpack(t, r, packed[:at], 1<<10, 1<<10); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%x cut to %d bytes: %v", packed, at, err)
			}
			for bit := range 8 {
				packed[at] ^= 1 << bit
				_ = agree(t, r, packed, 1<<10, 1<<10)
				packed[at] ^= 1 << bit
			}
		}
	}
}

func TestEdgesOfCodes(t *testing.T) {
	const match = endOfBlock + 1
	literals := func(a, end, length uint8) []uint8 {
		lengths := make([]uint8, match+1)
		lengths['a'], lengths[endOfBlock], lengths[match] = a, end, length
		return lengths
	}
	for name, c := range map[string]struct {
		literals, distances []uint8 // nil for the fixed codes
		symbols             []int   // a length is followed by its distance
		valid               bool
	}{
		"no distances":              {literals(1, 1, 0), []uint8{0}, []int{'a'}, true},
		"only the end":              {literals(0, 1, 0), []uint8{0}, nil, true},
		"one distance":              {literals(1, 2, 2), []uint8{1}, []int{'a', match, 0}, true},
		"match without distances":   {literals(1, 2, 2), []uint8{0}, []int{'a', match, 0}, false},
		"one distance of two bits":  {literals(1, 2, 2), []uint8{2}, []int{'a'}, false},
		"incomplete literals":       {literals(1, 2, 0), []uint8{1}, []int{'a'}, false},
		"incomplete distances":      {literals(1, 2, 2), []uint8{1, 15}, []int{'a'}, false},
		"over-subscribed literals":  {literals(1, 1, 15), []uint8{1}, []int{'a'}, false},
		"over-subscribed distances": {literals(1, 2, 2), []uint8{1, 1, 1}, []int{'a'}, false},
		"no literals":               {literals(0, 0, 0), []uint8{1}, nil, false},
		"too many literals":         {append(literals(1, 1, 0), make([]uint8, 29)...), []uint8{1}, nil, false},
		"too many distances":        {literals(1, 1, 0), make([]uint8, 31), nil, false},
		"before the start":          {nil, nil, []int{'a', match, 1}, false},
		"unused length":             {nil, nil, []int{'a', 286, 0}, false},
		"unused distance":           {nil, nil, []int{'a', match, 30}, false},
	} {
		var w blockWriter
		w.begin(true, c.literals, c.distances)
		for i, symbol := range c.symbols {
			if i > 0 && c.symbols[i-1] > endOfBlock {
				w.put(w.distances[symbol])
			} else {
				w.put(w.literals[symbol])
			}
		}
		w.put(w.literals[endOfBlock])
		packed := append(w.bytes, make([]byte, 4*inputMargin)...) //nolint:gocritic // w is done with
		for _, inSize := range []int{1, 1 << 10} {
			err := agree(t, new(Reader), packed, inSize, 1<<10)
			if _, corrupt := errors.AsType[flate.CorruptInputError](err); corrupt == c.valid {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

// The portable loop is otherwise unused where there is assembly.
func TestPortableLoop(t *testing.T) {
	random, d := rand.New(rand.NewPCG(4, 4)), new(decoder)
	for range 60 {
		packed := unusualStream(random, 1<<random.IntN(12))
		want, _ := unpack(t, new(Reader), packed, 1<<20, 1<<16)
		d.in.reset(bytes.NewReader(packed))
		d.begin()
		var got []byte
		for out := make([]byte, 1+anySize(random)); d.state != ended; {
			n, err := d.read(out, portableLoop)
			if got = append(got, out[:n]...); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(got, want) {
			t.Fatalf("%.200x: the loops differ", packed)
		}
	}
}

func TestMemory(t *testing.T) {
	r := &Reader{Format: Gzip}
	packed := gzipped("some text")
	_, _ = unpack(t, r, packed, 100, 100)
	if size := int(unsafe.Sizeof(*r)) + r.decoder.in.own.Size(); size > 90<<10 {
		t.Errorf("a Reader holds %d bytes", size)
	}
	source, out := bytes.NewReader(nil), make([]byte, 100)
	if n := testing.AllocsPerRun(10, func() {
		source.Reset(packed)
		_ = r.Reset(source)
		_, _ = r.Read(out)
	}); n > 0 {
		t.Errorf("a stream makes %v allocations", n)
	}
}

func FuzzInflate(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 5))
	for level := range 10 {
		f.Add(deflated(sample(random, 2000), level, 1500), uint16(1000), uint16(100*level))
		f.Add(unusualStream(random, 50), uint16(10*level), uint16(1000))
	}
	r := new(Reader)
	f.Fuzz(func(t *testing.T, packed []byte, inSize, outSize uint16) {
		_ = agree(t, r, packed, 1+int(inSize), 1+int(outSize))
	})
}

func BenchmarkRead(b *testing.B) {
	random := rand.New(rand.NewPCG(6, 6))
	var text []byte
	for len(text) < 4<<20 {
		text = fmt.Appendf(text, "10.0.%d.%d - - \"GET /page/%d HTTP/1.1\" 200 %d\n", random.IntN(4), random.IntN(256), random.IntN(999), random.IntN(9999))
	}
	for _, memberSize := range []int{100, 1000, 64 << 10, 4 << 20} {
		b.Run(fmt.Sprint("members of ", memberSize), func(b *testing.B) {
			var packed []byte
			members := min(len(text)/memberSize, 500)
			for i := range members {
				packed = append(packed, gzipped(string(text[i*memberSize:][:memberSize]))...)
			}
			r, in, out := &Reader{Format: Gzip}, bufio.NewReaderSize(nil, 64<<10), make([]byte, 256<<10)
			b.SetBytes(int64(members * memberSize))
			for b.Loop() {
				in.Reset(bytes.NewReader(packed))
				for err := r.Reset(in); err == nil; {
					_, err = r.Read(out)
				}
			}
		})
	}
}
