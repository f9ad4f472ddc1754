package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A record is a Thrift struct, for files that no library would write.
type record map[int]any

func wireOf(value any) byte {
	switch value := value.(type) {
	case bool:
		if value {
			return wireTrue
		}
		return wireFalse
	case int:
		return wireInt64
	case string:
		return wireBinary
	case record:
		return wireStruct
	}
	return wireList
}

func appendThrift(dst []byte, value any) []byte {
	switch value := value.(type) {
	case int:
		return binary.AppendVarint(dst, int64(value))
	case string:
		return append(binary.AppendUvarint(dst, uint64(len(value))), value...)
	case record:
		for _, id := range slices.Sorted(maps.Keys(value)) {
			dst = appendThrift(binary.AppendVarint(append(dst, wireOf(value[id])), int64(id)), value[id])
		}
		return append(dst, 0)
	case []record:
		dst = binary.AppendUvarint(append(dst, 0xf0|wireStruct), uint64(len(value)))
		for _, element := range value {
			dst = appendThrift(dst, element)
		}
	}
	return dst
}

func with(r, changes record) record {
	r = maps.Clone(r)
	maps.Copy(r, changes)
	return r
}

// page returns a data page of the first version, whose body has size bytes when it is decompressed.
func page(values int, e encoding, size int, stored []byte) []byte {
	return append(appendThrift(nil, record{1: dataPage, 2: size, 3: len(stored), 5: record{1: values, 2: int(e), 3: int(rleEncoding), 4: int(rleEncoding)}}), stored...)
}

// A sketch is a file of one column, each of whose row groups has the same chunk.
type sketch struct {
	schema        []record // below the root
	rows, groups  int
	pages         []byte
	chunk, footer record // changes to these
}

func leafOf(p physical, changes record) []record {
	return []record{with(record{1: int(p), 3: required, 4: "x"}, changes)}
}

func (s sketch) bytes() []byte {
	chunk := with(record{4: int(noCodec), 5: s.rows, 6: len(s.pages), 7: len(s.pages), 9: len(Magic)}, s.chunk)
	groups := slices.Repeat([]record{{1: []record{{3: chunk}}, 3: s.rows}}, max(s.groups, 1))
	footer := appendThrift(nil, with(record{2: append([]record{{4: "root", 5: 1}}, s.schema...), 4: groups}, s.footer))
	return slices.Concat([]byte(Magic), s.pages, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(Magic))
}

var errMemory = errors.New("beyond the limit")

// within returns options whose buffers may take no more than most.
func within(memory, most int64) Options {
	return Options{Memory: memory, MaxValue: 1 << 20, Hold: func(total int64) error {
		if total > most {
			return fmt.Errorf("%w: %d", errMemory, total)
		}
		return nil
	}}
}

// eachBatch reads all columns of a file.
func eachBatch(data []byte, o Options, push func(*Reader, *vector.Batch) error) (*File, error) {
	src := bytes.NewReader(data)
	f, err := Open(src, src.Size())
	if err != nil {
		return nil, err
	}
	for i := range f.Columns {
		o.Columns = append(o.Columns, i)
	}
	var r Reader
	r.Reset(f, o)
	for group := range f.RowGroups {
		if _, err := r.Statistics(src, group); err != nil {
			return f, err
		}
		if err := r.Read(src, group, func(b *vector.Batch) error { return push(&r, b) }); err != nil {
			return f, err
		}
	}
	return f, nil
}

// readAll returns the text of each column's values.
func readAll(data []byte, o Options) (f *File, columns [][]string, err error) {
	f, err = eachBatch(data, o, func(_ *Reader, b *vector.Batch) error {
		columns = slices.Grow(columns, len(b.Cols))[:len(b.Cols)]
		for k, v := range b.Cols {
			for _, i := range b.Rows() {
				columns[k] = append(columns[k], v.Value(int(i)).String())
			}
		}
		return nil
	})
	return f, columns, err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
