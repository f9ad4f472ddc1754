package inflate

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func gzipped(text string) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.Bytes()
}

func zlibbed(text, dictionary string) string {
	var packed strings.Builder
	var preset []byte
	if dictionary != "" {
		preset = []byte(dictionary)
	}
	w, _ := zlib.NewWriterLevelDict(&packed, zlib.DefaultCompression, preset)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

// labelled gives a member every optional field.
func labelled(member, comment string) string {
	header := []byte("\x1f\x8b\x08\x1ftime\x00\x03" + "\x04\x00ab\x00\x00" + "name\x00" + comment + "\x00")
	return string(binary.LittleEndian.AppendUint16(header, uint16(crc32.ChecksumIEEE(header)))) + member[10:]
}

func flipped(s string, at int, bit byte) string {
	b := []byte(s)
	b[(at+len(b))%len(b)] ^= bit
	return string(b)
}

func TestMembers(t *testing.T) {
	a, b, empty, z := string(gzipped("a")), string(gzipped("b")), string(gzipped("")), zlibbed("z", "")
	zeros := strings.Repeat("\x00", 40000)
	var back blockWriter
	back.begin(true, nil, nil)
	back.put(back.literals[endOfBlock+1])
	back.put(back.distances[0])
	for name, c := range map[string]struct {
		format           Format
		packed, want, is string
	}{
		"joined":           {Gzip, empty + a + empty + b + empty, "ab", "<nil>"},
		"labels":           {Gzip, labelled(a, strings.Repeat("c", 70000)) + labelled(b, ""), "ab", "<nil>"},
		"header's sum":     {Gzip, flipped(labelled(a, "c"), 17, 1), "", "gzip: invalid header"},
		"magic":            {Gzip, flipped(a, 1, 1), "", "gzip: invalid header"},
		"method":           {Gzip, flipped(a, 2, 1), "", "gzip: invalid header"},
		"reserved flag":    {Gzip, flipped(a, 3, 0x20), "", "gzip: invalid header"},
		"sum":              {Gzip, flipped(a, -8, 1) + b, "a", "gzip: invalid checksum"},
		"size":             {Gzip, flipped(a, -1, 1), "a", "gzip: invalid checksum"},
		"into the last":    {Gzip, a + b[:10] + string(back.bytes) + zeros, "a", "flate: corrupt input before offset 2"},
		"unwanted zeros":   {Gzip, a + zeros, "a", "gzip: invalid header"},
		"one zero":         {PaddedGzip, a + "\x00", "a", "<nil>"},
		"zeros":            {PaddedGzip, a + b + zeros, "ab", "<nil>"},
		"only zeros":       {PaddedGzip, zeros, "", "gzip: invalid header"},
		"short hole":       {PaddedGzip, a + "\x00b", "a", "follows a run of zeros"},
		"long hole":        {PaddedGzip, a + zeros + b, "a", "follows a run of zeros"},
		"garbage":          {PaddedGzip, a + "this is no member", "a", "gzip: invalid header"},
		"a little garbage": {PaddedGzip, a + "\x1f", "a", "unexpected EOF"},
		"zlib joined":      {Zlib, z + zlibbed("", "") + z, "zz", "<nil>"},
		"zlib header":      {Zlib, flipped(z, 1, 1), "", "zlib: invalid header"},
		"zlib sum":         {Zlib, flipped(z, -1, 1), "z", "zlib: invalid checksum"},
		"zlib dictionary":  {Zlib, zlibbed("z", "preset"), "", "zlib: invalid dictionary"},
		"raw":              {Raw, a[10:], "a", "<nil>"},
	} {
		r := &Reader{Format: c.format}
		for _, size := range []int{1, 7, 1 << 16} {
			if got, err := unpack(t, r, []byte(c.packed), size, size); string(got) != c.want || !strings.Contains(fmt.Sprint(err), c.is) {
				t.Errorf("%s in reads of %d: %q, %v", name, size, got, err)
			}
		}
	}
}

func TestMembersCutShort(t *testing.T) {
	broken := errors.New("the disk failed")
	for format, member := range map[Format]string{PaddedGzip: labelled(string(gzipped("some text")), "c"), Zlib: zlibbed("some text", "")} {
		r := &Reader{Format: format}
		for size := range 2*len(member) + 1 {
			packed := (member + member)[:size]
			_, err := unpack(t, r, []byte(packed), 100, 100)
			if whole := size > 0 && size%len(member) == 0; whole && err != nil || !whole && !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%x: %v", packed, err)
			}
			_ = r.Reset(io.MultiReader(strings.NewReader(packed), iotest.ErrReader(broken)))
			if _, err := io.ReadAll(r); !errors.Is(err, broken) {
				t.Errorf("%x and a failure: %v", packed, err)
			}
		}
	}
}
