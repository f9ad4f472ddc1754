package mr

import (
	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/sys/stress"
)

// loans are the bytes that a reducer has been lent in a stressed run. Each is a
// copy, which is overwritten as soon as the engine's promise about it ends.
type loans struct {
	key, recordKey, value []byte
}

// lendingCodec decodes from a copy, in place of the loan that it made before.
type lendingCodec[T any] struct {
	codec.Value[T]
	loan func(*codec.Scratch) *[]byte
}

func (c lendingCodec[T]) Decode(src []byte, scratch *codec.Scratch) (T, error) {
	loan := c.loan(scratch)
	stress.Overwrite(*loan)
	// What does not point into the copy is likely to fit in this much scratch.
	var own codec.Scratch
	*loan = own.Bytes(16*len(src) + 256)
	own.Reset()
	copied := own.Bytes(len(src))
	copy(copied, src)
	return c.Value.Decode(copied, &own)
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
	job.Value = lendingCodec[V]{job.Value, func(*codec.Scratch) *[]byte { return &lent.value }}
	job.Key = lendingKey[K]{job.Key, lendingCodec[K]{job.Key, func(scratch *codec.Scratch) *[]byte {
		if scratch == &g.groupScratch {
			return &lent.key
		}
		return &lent.recordKey
	}}}
	g.job, g.loans, g.bytesKey, g.bytesValue = &job, lent, false, false
}

func (l *loans) endRecord() {
	stress.Overwrite(l.recordKey)
	stress.Overwrite(l.value)
}
