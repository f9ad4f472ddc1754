package mr

import (
	"iter"

	"github.com/mrbatch/mrbatch/internal/format/byteset"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// wordBatch keeps a piece of text and its words' places in the fastest cache.
const wordBatch = 8 << 10

// Words yields what lies between ASCII white space, each borrowed until the
// next. It is faster than bytes.Fields on each of the Records.
func (in *Input) Words() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for text, words := range in.WordSpans() {
			for _, word := range words {
				if !yield(text[word.Start:word.End]) {
					return
				}
			}
		}
	}
}

// WordSpans yields the same words many at a time, for [EmitSpans]: a piece of
// text and where they lie in it, both borrowed until the next.
func (in *Input) WordSpans() iter.Seq2[[]byte, []sortmerge.Span] {
	return func(yield func([]byte, []sortmerge.Span) bool) {
		var batches wordBatches
		for chunk := range in.Chunks() {
			for len(chunk) > 0 {
				text, words := batches.first(chunk)
				if !yield(text, words) {
					return
				}
				chunk = chunk[len(text):]
			}
		}
	}
}

type wordBatches struct {
	wordBytes *byteset.Set
	words     []byteset.Span
}

// first returns a start of text that cuts no word in two, and the words in it.
func (b *wordBatches) first(text []byte) ([]byte, []byteset.Span) {
	if b.wordBytes == nil {
		b.wordBytes = byteset.NotSpace()
	}
	batch := text[:min(len(text), wordBatch)]
	b.words = b.wordBytes.FindRuns(b.words, batch)
	end := len(batch)
	if last := len(b.words) - 1; last >= 0 && int(b.words[last].End) == end {
		for end < len(text) && b.wordBytes.Has(text[end]) {
			end++
		}
		b.words[last].End = uint32(end)
	}
	return text[:end], b.words
}
