package mr

import (
	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/sys/stress"
)

// loans are what a reducer has been lent in a stressed run.
type loans struct {
	key, recordKey, value loan
}

// A loan is the memory of one decoded copy, which is overwritten as soon as the
// engine's promise about it ends.
type loan struct {
	bytes   []byte
	scratch codec.Scratch
}

func (l *loan) end() {
	stress.Overwrite(l.bytes)
	stress.ClearLists(&l.scratch)
}

// lendingCodec decodes from a copy, in place of the loan that it made before.
type lendingCodec[T any] struct {
	codec.Value[T]
	loan func(*codec.Scratch) *loan
}

func (c lendingCodec[T]) Decode(src []byte, scratch *codec.Scratch) (T, error) {
	lent := c.loan(scratch)
	lent.end()
	*lent = loan{}
	own := &lent.scratch
	// A first decoding grows the scratch, so that each type of slice lies in one array.
	if first, err := c.Value.Decode(src, own); err != nil {
		return first, err
	}
	own.Reset()
	// What does not point into the copy is likely to fit in this much scratch.
	lent.bytes = own.Bytes(16*len(src) + 256)
	own.Reset()
	copied := own.Bytes(len(src))
	copy(copied, src)
	return c.Value.Decode(copied, own)
}

// lendingKey is a lendingCodec that is still a key.
type lendingKey[T any] struct {
	codec.Key[T]
	lender lendingCodec[T]
}

func (k lendingKey[T]) Decode(src []byte, scratch *codec.Scratch) (T, error) {
	if scratch == nil { // for a message
		return k.Key.Decode(src, nil)
	}
	return k.lender.Decode(src, scratch)
}

// lendCopies makes g decode through loans.
func (g *Groups[K, V]) lendCopies() {
	job, lent := *g.job, &loans{}
	job.Value = lendingCodec[V]{job.Value, func(*codec.Scratch) *loan { return &lent.value }}
	job.Key = lendingKey[K]{job.Key, lendingCodec[K]{job.Key, func(scratch *codec.Scratch) *loan {
		if scratch == &g.groupScratch {
			return &lent.key
		}
		return &lent.recordKey
	}}}
	g.job, g.loans, g.bytesKey, g.bytesValue = &job, lent, false, false
}

func (l *loans) endRecord() {
	l.recordKey.end()
	l.value.end()
}
