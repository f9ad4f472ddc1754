package yarn

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/golang/snappy"

	"github.com/mrbatch/mrbatch/sortmerge"
)

// Hadoop's "rawbytes" are a key and a value, each after its length in four bytes. Ours are:
//
//	key    reducer (4)  sender (4)  number of the batch (8)
//	value  snappy of any number of: uvarint uvarint key value
//
// The sender is the task that emitted the records, counted across the datasets that a step reads.
// Hadoop's cost is by the record, so a batch makes it a thousandth of ours.
const (
	batchSize    = 256 << 10
	reducerBytes = 4
	batchKeySize = reducerBytes + 4 + 8
	allSenders   = math.MaxInt32
	maxReducers  = sortmerge.MaxParts
)

var errDamaged = errors.New("the records from another task are damaged")

// appendReducer writes bytes that Hadoop's BinaryPartitioner sends to that
// reducer. Its hash starts at 1 and multiplies by 31 before adding each byte,
// so four digits of base 31 can give it any remainder.
func appendReducer(dst []byte, reducer, reducers int) []byte {
	const base = 31
	n := (reducer + reducers - base*base*base*base%reducers) % reducers
	return append(dst, byte(n/(base*base*base)), byte(n/(base*base)%base), byte(n/base%base), byte(n%base))
}

func reducerOf(batchKey []byte, reducers int) int {
	hash := 1
	for _, digit := range batchKey[:reducerBytes] {
		hash = 31*hash + int(digit)
	}
	return hash % reducers
}

// A batchWriter packs one task's records, which come in the order of their reducers and keys.
type batchWriter struct {
	w                io.Writer
	sender, reducers int
	bounds           [][]byte // if set, they choose the reducer
	reducer          int
	batches, records int64
	bytes            int64 // once packed
	batch, packed    []byte
}

// add is a [cluster.Sink].
func (b *batchWriter) add(reducer int, key, value []byte, _ int) error {
	if len(b.bounds) > 0 {
		for reducer = b.reducer; reducer < len(b.bounds) && bytes.Compare(key, b.bounds[reducer]) >= 0; {
			reducer++
		}
	}
	if reducer != b.reducer || len(b.batch) >= batchSize {
		if err := b.flush(); err != nil {
			return err
		}
		b.reducer = reducer
	}
	b.batch = binary.AppendUvarint(binary.AppendUvarint(b.batch, uint64(len(key))), uint64(len(value)))
	b.batch = append(append(b.batch, key...), value...)
	b.records++
	return nil
}

func (b *batchWriter) flush() error {
	if len(b.batch) == 0 {
		return nil
	}
	b.packed = snappy.Encode(b.packed[:cap(b.packed)], b.batch)
	head := binary.BigEndian.AppendUint32(make([]byte, 0, batchKeySize+8), batchKeySize)
	head = appendReducer(head, b.reducer, b.reducers)
	head = binary.BigEndian.AppendUint32(head, uint32(b.sender))
	head = binary.BigEndian.AppendUint64(head, uint64(b.batches))
	head = binary.BigEndian.AppendUint32(head, uint32(len(b.packed)))
	b.batch, b.batches = b.batch[:0], b.batches+1
	b.bytes += int64(len(head) + len(b.packed))
	if _, err := b.w.Write(head); err != nil {
		return err
	}
	_, err := b.w.Write(b.packed)
	return err
}

// A batchReader reads a stream of batches.
type batchReader struct {
	in                 *bufio.Reader
	reducers           int
	records            int64
	key, packed, batch []byte // key is empty unless its value is next
}

func newBatchReader(r io.Reader, reducers int) *batchReader {
	return &batchReader{in: bufio.NewReaderSize(r, 64<<10), reducers: reducers}
}

// read calls visit for each record, up to the first batch whose sender is end or later.
func (b *batchReader) read(end int, visit func(reducer int, key, value []byte) error) (err error) {
	for ; ; b.key = b.key[:0] {
		if len(b.key) == 0 {
			if _, err := b.in.Peek(1); err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure
				return nil
			}
			if b.key, err = readField(b.in, b.key); err != nil {
				return err
			}
		}
		if len(b.key) != batchKeySize {
			return errDamaged
		}
		if int64(binary.BigEndian.Uint32(b.key[reducerBytes:])) >= int64(end) {
			return nil
		}
		if b.packed, err = readField(b.in, b.packed); err != nil {
			return err
		}
		if b.batch, err = snappy.Decode(b.batch[:cap(b.batch)], b.packed); err != nil {
			return errDamaged
		}
		if err := b.unpack(visit); err != nil {
			return err
		}
	}
}

func (b *batchReader) unpack(visit func(reducer int, key, value []byte) error) error {
	reducer := reducerOf(b.key, b.reducers)
	for rest := b.batch; len(rest) > 0; b.records++ {
		keyLen, n := binary.Uvarint(rest)
		valueLen, m := binary.Uvarint(rest[max(n, 0):])
		if n <= 0 || m <= 0 || max(keyLen, valueLen, keyLen+valueLen) > uint64(len(rest)-n-m) {
			return errDamaged
		}
		rest = rest[n+m:]
		if err := visit(reducer, rest[:keyLen], rest[keyLen:keyLen+valueLen]); err != nil {
			return err
		}
		rest = rest[keyLen+valueLen:]
	}
	return nil
}

// readField reads a key or a value of rawbytes into buf.
func readField(r io.Reader, buf []byte) ([]byte, error) {
	var length int32
	err := binary.Read(r, binary.BigEndian, &length)
	if err == nil && length < 0 {
		return nil, errDamaged
	}
	if err == nil {
		buf = slices.Grow(buf[:0], int(length))[:length]
		_, err = io.ReadFull(r, buf)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the records from another task: %w", err)
	}
	return buf, nil
}
