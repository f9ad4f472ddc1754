package sortmerge

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/mrbatch/mrbatch/codec"
)

// Sort yields the records in the order of their keys, and those with equal keys
// in the order they came. Each is a pair of key and value, both safe to keep.
// If sorting fails or ctx is cancelled, the last thing yielded is the error.
//
// The work is done by ranging over the result, which reads records once. They
// are copied, so their source may reuse its buffers. However the loop ends,
// all memory and files are freed.
//
// The zero Options works. Sort has one worker and one part, and refuses the
// options that are about more, or about encoded records. It takes Memory,
// MergeMemory, Reserve, SortBuffer, MergeFactor, TempDir, RawSpills, Limit and Observe.
func Sort[K, V any](ctx context.Context, records iter.Seq2[K, V], key codec.Key[K], value codec.Value[V], opts Options) iter.Seq2[codec.Pair[K, V], error] {
	return func(yield func(codec.Pair[K, V], error) bool) {
		s := typedSort[K, V]{ctx, key, value}
		if err := s.run(records, opts, yield); err != nil {
			yield(codec.Pair[K, V]{}, err)
		}
	}
}

type typedSort[K, V any] struct {
	ctx   context.Context
	key   codec.Key[K]
	value codec.Value[V]
}

func (s typedSort[K, V]) run(records iter.Seq2[K, V], opts Options, yield func(codec.Pair[K, V], error) bool) error {
	if records == nil || s.key == nil || s.value == nil {
		return errors.New("sortmerge.Sort needs records, a key codec and a value codec")
	}
	if name := unsuitedToSort(opts); name != "" {
		return fmt.Errorf("sortmerge.Sort does not take Options.%s: use a Sorter", name)
	}
	var failed bool
	opts.Failed = func(error) { failed = true }
	sorter, err := New(s.ctx, opts)
	if err != nil {
		return err
	}
	defer sorter.Close()

	writer := sorter.Writer(0)
	var key, value []byte
	for k, v := range records {
		key, value = s.key.Append(key[:0], k), s.value.Append(value[:0], v)
		writer.Add(key, value)
		if failed || s.ctx.Err() != nil {
			break
		}
	}
	// A source that watches ctx may have ended early without a word.
	if err := context.Cause(s.ctx); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	var reserved int64 // for the merge
	if opts.Reserve != nil {
		reserved = opts.Reserve(MinMemory/2, max(sorter.opts.MergeMemory-int64(writer.reserved), MinMemory/2))
		defer func() { opts.Reserve(-reserved, -reserved) }()
	}
	merge, err := sorter.Merge(MergeOptions{Memory: reserved})
	if err != nil {
		return err
	}
	if unused := reserved - merge.Memory(); unused > 0 {
		reserved += opts.Reserve(-unused, -unused)
	}
	sorted, err := merge.Next(0) // one part is one slice
	if err != nil {
		return err
	}
	return s.decode(sorted, yield)
}

// unsuitedToSort names an option that Sort cannot honour, if one is set.
func unsuitedToSort(opts Options) string {
	switch {
	case opts.Workers > 1:
		return "Workers"
	case opts.Parts > 1:
		return "Parts"
	case opts.Partitioner != Range:
		return "Partitioner"
	case opts.Ranked:
		return "Ranked"
	case opts.Combine != nil:
		return "Combine"
	case opts.GroupLen != nil:
		return "GroupLen"
	case opts.Failed != nil:
		return "Failed"
	}
	return ""
}

// decode makes records safe to keep by decoding copies, with a Scratch that is
// never reset. It is soon replaced, as one kept record keeps all of it alive.
func (s typedSort[K, V]) decode(sorted *Slice, yield func(codec.Pair[K, V], error) bool) error {
	const bytesPerScratch = 4 << 10
	scratch, used := new(codec.Scratch), 0
	var key codec.Value[K] = s.key // converted once, not for each record
	for sorted.Next() {
		if s.ctx.Err() != nil {
			return context.Cause(s.ctx)
		}
		if used >= bytesPerScratch {
			scratch, used = new(codec.Scratch), 0
		}
		used += 1 + len(sorted.Key()) + len(sorted.Value())
		k, err := decodeCopy(key, sorted.Key(), scratch)
		if err != nil {
			return fmt.Errorf("decoding a key: %w", err)
		}
		v, err := decodeCopy(s.value, sorted.Value(), scratch)
		if err != nil {
			return fmt.Errorf("decoding a value: %w", err)
		}
		if !yield(codec.Pair[K, V]{First: k, Second: v}, nil) {
			return nil
		}
	}
	return sorted.Err()
}

func decodeCopy[T any](c codec.Value[T], encoded []byte, scratch *codec.Scratch) (T, error) {
	return c.Decode(append(scratch.Bytes(len(encoded))[:0], encoded...), scratch)
}
