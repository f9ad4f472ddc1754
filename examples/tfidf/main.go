// Tfidf lists the words that set each file apart from the others. It shows a dataset
// that two stages read, a count that a later stage needs, and the best few of a group.
package main

import (
	"cmp"
	"math"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

func main() { tool.Main(tool.Job("tfidf", tfidf(10))) }

type (
	wordInFile = codec.Pair[[]byte, int]
	inFile     = codec.Pair[int, int64]      // a file, and a count in it
	scored     = codec.Pair[string, float64] // a word, and its weight
)

func add(a, b int64) int64 { return a + b }

func tfidf(top int) mr.Stage {
	var g mr.Graph
	counts := &mr.Dataset[wordInFile, int64]{Key: codec.PairKey(codec.Bytes, codec.Int), GroupBy: codec.Bytes, Value: codec.Varint, Combine: add}
	lengths := &mr.Dataset[int, int64]{Key: codec.Int, Value: codec.Varint, Combine: add}
	weights := &mr.Dataset[int, scored]{Key: codec.Int, Value: codec.PairValue(codec.String, codec.FloatBits)}

	mr.Map(&g, "count", mr.Source{}, mr.Both(counts, lengths),
		func(in *mr.Input, out codec.Pair[*mr.Emitter[wordInFile, int64], *mr.Emitter[int, int64]]) error {
			file, length := in.File().Index, int64(0)
			for word := range in.Words() {
				out.First.Emit(wordInFile{First: word, Second: file}, 1)
				length++
			}
			if length > 0 {
				out.Second.Emit(file, length)
			}
			return nil
		})
	// This stage only counts, but its counter goes with the dataset that it fills.
	mr.Reduce(&g, "count files", lengths, weights, func(files *mr.Groups[int, int64], _ *mr.Emitter[int, scored]) error {
		count := files.Counter("files")
		for range files.All() {
			count.Add(1)
		}
		return nil
	})
	mr.Reduce(&g, "weigh", counts, weights, func(words *mr.Groups[wordInFile, int64], out *mr.Emitter[int, scored]) error {
		files := float64(weights.Counters(words.Task).Int("files"))
		var found []inFile
		for key, parts := range words.All() {
			found = found[:0]
			for part, count := range parts.Pairs() {
				if len(found) == 0 || found[len(found)-1].First != part.Second {
					found = append(found, inFile{First: part.Second})
				}
				found[len(found)-1].Second += count
			}
			word, rarity := string(key.First), math.Log(files/float64(len(found)))
			for _, f := range found {
				out.Emit(f.First, scored{First: word, Second: float64(f.Second) * rarity})
			}
		}
		return nil
	})
	mr.CoGroup(&g, "rank", lengths, weights, &mr.Sink{Columns: []string{"file", "word", "tfidf"}},
		func(files *mr.CoGroups[int, int64, scored], out *mr.Output) error {
			best := mr.Top[scored]{N: top, Compare: func(a, b scored) int { return cmp.Compare(b.Second, a.Second) }}
			for file, sides := range files.All() {
				var length int64
				for part := range sides.Left.All() {
					length += part
				}
				best.Reset()
				for word := range sides.Right.All() { // in their order, which breaks ties
					best.Add(word)
				}
				for word := range best.All() {
					out.Text(files.AppendFileName(nil, file)).String(word.First).Float(word.Second / float64(length)).End()
				}
			}
			return nil
		})
	return g.Stage()
}
