package words

import (
	"fmt"
	"iter"
	"unicode/utf8"

	"github.com/mrbatch/mrbatch/internal/format/byteset"
	"github.com/mrbatch/mrbatch/mr"
)

// batchSize keeps a batch's text and spans in the fastest cache.
const batchSize = 8 << 10

type span = byteset.Span

// A Batch holds some words until the next batch.
type Batch struct {
	Text  []byte
	Words []span
}

// Len returns the number of words.
func (b *Batch) Len() int { return len(b.Words) }

// Word returns one word. Its capacity runs on past its end, which lets the
// combine table load it whole.
func (b *Batch) Word(i int) []byte {
	word := b.Words[i]
	return b.Text[word.Start:word.End]
}

// Batches reads the words of in, which must be framed by r.Frame.
func (r *Rule) Batches(in *mr.Input) iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		s := &splitter{Rule: r}
		if r.pattern != nil {
			for line := range in.Records() {
				if !s.match(line, yield) {
					return
				}
			}
			return
		}
		for chunk := range in.Chunks() {
			if !s.split(chunk, yield) {
				return
			}
			if s.sawInvalid {
				r.notUTF8.Do(func() {
					in.Warn(fmt.Sprintf("%s is not valid UTF-8, so some words are cut apart; name its encoding with --encoding", in.File().Name))
				})
			}
		}
	}
}

// A splitter holds the working space of one task.
type splitter struct {
	*Rule
	text                   []byte
	runs, undecided, words []span
	sawInvalid             bool
}

// split yields the words of chunk, and reports whether to go on.
func (s *splitter) split(chunk []byte, yield func(Batch) bool) bool {
	for len(chunk) > 0 {
		end := s.firstCut(chunk, batchSize)
		if end < 0 {
			end = len(chunk)
		}
		if !yield(s.longEnough(s.findWords(chunk[:end]))) {
			return false
		}
		chunk = chunk[end:]
	}
	return true
}

func (s *splitter) findWords(text []byte) Batch {
	// Lower case never changes where a word ends, so it can come first.
	if s.options.Lower || s.options.Unicode {
		s.text = s.appendCased(s.text[:0], text)
		text = s.text
	}
	s.runs = s.wordBytes.FindRuns(s.runs, text)
	if !s.options.Unicode {
		return Batch{text, s.runs}
	}
	s.undecided = s.Rule.undecided.FindRuns(s.undecided, text)
	undecided, runs, words := s.undecided, s.runs, s.words[:0]
	for len(undecided) > 0 {
		plain := 0
		for runs[plain].End <= undecided[0].Start {
			plain++
		}
		run, valid := runs[plain], false
		words, valid = appendUnicodeWords(append(words, runs[:plain]...), text, run)
		s.sawInvalid = s.sawInvalid || !valid
		runs = runs[plain+1:]
		for len(undecided) > 0 && undecided[0].Start < run.End {
			undecided = undecided[1:]
		}
	}
	words = append(words, runs...)
	s.words = words
	return Batch{text, s.words}
}

// match yields the pattern's matches in line, and reports whether to go on.
func (s *splitter) match(line []byte, yield func(Batch) bool) bool {
	more := true
	flush := func() {
		more = more && yield(s.longEnough(Batch{s.text, s.words}))
		s.text, s.words = s.text[:0], s.words[:0]
	}
	// This is the one method that visits each match, with ^ and \b seeing the
	// whole line, and does not gather them all first.
	s.pattern.ReplaceAllFunc(line, func(word []byte) []byte {
		if start := len(s.text); len(word) > 0 {
			s.text = s.appendCased(s.text, word)
			s.words = append(s.words, span{Start: uint32(start), End: uint32(len(s.text))})
		}
		if len(s.text) >= batchSize {
			flush()
		}
		return nil
	})
	flush()
	return more
}

func (s *splitter) appendCased(dst, text []byte) []byte {
	if s.options.Lower {
		return AppendLower(dst, text)
	}
	return append(dst, text...)
}

// longEnough drops the words that --min-length leaves out.
func (s *splitter) longEnough(b Batch) Batch {
	least := s.options.MinLength
	if least <= 1 {
		return b
	}
	kept := b.Words[:0]
	for i, word := range b.Words {
		if text := b.Word(i); len(text) >= least && utf8.RuneCount(text) >= least {
			kept = append(kept, word)
		}
	}
	return Batch{b.Text, kept}
}
