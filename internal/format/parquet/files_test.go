package parquet

import (
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// samples returns the files that testdata/make.py wrote with other programs.
func samples() (names []string, files map[string][]byte) {
	files = map[string][]byte{}
	for _, path := range must(filepath.Glob("testdata/*.parquet")) {
		names = append(names, filepath.Base(path))
		files[filepath.Base(path)] = must(os.ReadFile(path))
	}
	return names, files
}

func TestFilesReadAsInDuckDB(t *testing.T) {
	want := strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/read.tsv")))), "\n")
	names, files := samples()
	for _, o := range []Options{{Memory: 1 << 24}, {MaxRows: 7}} {
		var got []string
		for _, name := range names {
			f, columns, err := readAll(files[name], o)
			check(t, err)
			for k, c := range f.Columns {
				got = append(got, fmt.Sprintf("%s\t%s\t%s\t%x", name, c.Name, c.Type, md5.Sum([]byte(strings.Join(columns[k], "\n")+"\n"))))
			}
		}
		if len(got) != len(want) {
			t.Fatalf("%d columns, want %d", len(got), len(want))
		}
		for i := range got {
			if got[i] != want[i] {
				t.Errorf("got  %s\nwant %s", got[i], want[i])
			}
		}
	}
}

func TestSpooledChunksReadAlike(t *testing.T) {
	names, files := samples()
	for _, name := range names {
		_, want, err := readAll(files[name], Options{})
		check(t, err)
		spooled := 0
		_, err = eachBatch(files[name], Options{Temp: &Temp{t.Context(), t.TempDir()}}, func(r *Reader, b *vector.Batch) error {
			for k, v := range b.Cols {
				for _, i := range b.Rows() {
					if got, want := v.Value(int(i)).String(), want[k][r.Row()+int64(i)]; got != want {
						return fmt.Errorf("%s: column %d has %s, want %s", name, k, got, want)
					}
				}
			}
			spooled += int(r.spool.size)
			return nil
		})
		if check(t, err); spooled == 0 && name != "plain.parquet" {
			t.Errorf("%s was not spooled", name)
		}
	}
}

// TestFilters compares the rows that filters leave, whether they see values or dictionaries, with the whole file's.
func TestFilters(t *testing.T) {
	names, files := samples()
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range names {
		_, all, err := readAll(files[name], Options{})
		check(t, err)
		for range 30 {
			o := Options{MaxRows: 1 + random.IntN(70)}
			rows := slices.Clone(vector.All(len(all[0])))
			for range 1 + random.IntN(3) {
				k, salt, share := random.IntN(len(all)), random.Uint32(), 2+random.Uint32N(8)
				passes := func(text string) bool {
					return crc32.Update(salt, crc32.IEEETable, []byte(text))%share > share/2 || text == all[k][0]
				}
				rows = slices.DeleteFunc(rows, func(row int32) bool { return !passes(all[k][row]) })
				o.Filters = append(o.Filters, Filter{Columns: []int{k}, Repeatable: random.IntN(4) > 0, Keep: func(b *vector.Batch) ([]int32, error) {
					return slices.DeleteFunc(slices.Clone(b.Rows()), func(i int32) bool { return !passes(b.Cols[k].Value(int(i)).String()) }), nil
				}})
			}
			_, got, err := readAll(files[name], o)
			check(t, err)
			for k := range all {
				var want []string
				for _, row := range rows {
					want = append(want, all[k][row])
				}
				if !slices.Equal(got[k], want) {
					t.Fatalf("%s: column %d is %q, want %q", name, k, got[k], want)
				}
			}
		}
	}
}

// coded is a column of 1,000 rows that are 10 and 20 by turns, from a dictionary that also has 30.
func coded() sketch {
	dictionary := append(appendThrift(nil, record{1: dictionaryPage, 2: 12, 3: 12, 7: record{1: 3, 2: 0}}), "\x0a\x00\x00\x00\x14\x00\x00\x00\x1e\x00\x00\x00"...)
	codes := append([]byte{2, 0xfb, 1}, bytes.Repeat([]byte{0b01000100}, 250)...)
	return sketch{schema: leafOf(int32Type, nil), rows: 1000, pages: append(dictionary, page(1000, dictionaryEncoding, len(codes), codes)...)}
}

func TestFiltersAreTriedOnDictionaries(t *testing.T) {
	for _, failsAt30 := range []bool{false, true} {
		seen := 0
		keep := func(b *vector.Batch) (kept []int32, err error) {
			for _, i := range b.Rows() {
				if seen++; failsAt30 && b.Cols[0].Ints[i] == 30 {
					return nil, errors.New("no row has this entry")
				} else if b.Cols[0].Ints[i] == 20 {
					kept = append(kept, i)
				}
			}
			return kept, nil
		}
		_, got, err := readAll(coded().bytes(), Options{Filters: []Filter{{Columns: []int{0}, Keep: keep, Repeatable: true}}})
		if check(t, err); !slices.Equal(got[0], slices.Repeat([]string{"20"}, 500)) || !failsAt30 && seen != 4 {
			t.Errorf("the filter saw %d values, and left %v", seen, got)
		}
	}
}

type countingReader struct {
	io.ReaderAt
	requests, bytes int
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	c.requests, c.bytes = c.requests+1, c.bytes+len(p)
	return c.ReaderAt.ReadAt(p, offset)
}

func TestRequestsAreFew(t *testing.T) {
	_, files := samples()
	src := &countingReader{ReaderAt: bytes.NewReader(files["plain.parquet"])}
	f := must(Open(src, int64(len(files["plain.parquet"]))))
	if src.requests != 1 {
		t.Errorf("the footer took %d requests", src.requests)
	}
	var r Reader
	r.Reset(f, Options{Columns: []int{2, 0, 3}, Memory: 1 << 20})
	*src = countingReader{ReaderAt: src.ReaderAt}
	check(t, r.Read(src, 0, func(*vector.Batch) error { return nil }))
	if src.requests != 1 || int64(src.bytes) > f.RowGroups[0].Bytes/4 {
		t.Errorf("three neighbours took %d requests and %d bytes, of %d", src.requests, src.bytes, f.RowGroups[0].Bytes)
	}
}

func TestLongFooterIsNotHeld(t *testing.T) {
	s := sketch{schema: leafOf(int32Type, nil), rows: 1, groups: 2000, pages: page(1, plainEncoding, 4, []byte{7, 0, 0, 0})}
	s.chunk = record{12: record{5: strings.Repeat("z", 1000)}}
	f, got, err := readAll(s.bytes(), within(64<<10, 64<<10))
	if check(t, err); f.Size() > 200<<10 || !slices.Equal(got[0], slices.Repeat([]string{"7"}, 2000)) {
		t.Errorf("it holds %d bytes, and read %d rows", f.Size(), len(got[0]))
	}
}
