package mr_test

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
)

// A job inside a larger program: the lines that hold a word from the settings.
func ExampleRun() {
	grep := mr.MapOnly{Map: func(in *mr.Input, out *mr.Output) error {
		word, _ := in.Setting("word")
		wanted, matches := []byte(word), in.Counter("matches")
		for line := range in.Records() {
			if bytes.Contains(line, wanted) {
				matches.Add(1)
				out.Line(line, '\n')
			}
		}
		return nil
	}}
	cfg := mr.Config{
		Stdin:    strings.NewReader("high tide\nnew moon\nlow tide\n"),
		Stdout:   os.Stdout,
		Memory:   64 << 20,
		Settings: map[string]string{"word": "tide"},
	}
	stats, err := mr.Run(context.Background(), cfg, grep.Stage())
	fmt.Println(stats.Counters["matches"], "of", stats.InputRecords, err)
	// Output:
	// high tide
	// low tide
	// 2 of 3 <nil>
}

// A job writes fields, and the run's Format says how they are spelled.
func ExampleOutput() {
	job := mr.MapOnly{
		Columns: []string{"word", "kind", "length"},
		Map: func(in *mr.Input, out *mr.Output) error {
			for word := range in.Words() {
				if out.Text(word); word[0] == '#' {
					out.String("tag")
				} else {
					out.Blank()
				}
				out.Int(int64(len(word))).End()
			}
			return nil
		},
	}
	for _, format := range []mr.Format{mr.CSV, mr.JSONL} {
		result, _ := mrtest.RunFiles(mr.Config{Stdin: strings.NewReader("yes,no #poll"), Format: format}, nil, job.Stage())
		fmt.Print(result.Output)
	}
	// Output:
	// word,kind,length
	// "yes,no",,6
	// #poll,tag,5
	// {"word":"yes,no","kind":null,"length":6}
	// {"word":"#poll","kind":"tag","length":5}
}

// Each player's two best scores. The key is the player and the score, highest
// first, but the groups go by the player alone.
func Example_secondarySort() {
	type entry = codec.Pair[[]byte, int64]
	job := mr.Job[entry, struct{}]{
		Key:     codec.PairKey(codec.Bytes, codec.Int64.Desc()),
		GroupBy: codec.Bytes,
		Value:   codec.None,
		Map: func(in *mr.Input, out *mr.Emitter[entry, struct{}]) error {
			for line := range in.Records() {
				player, points, _ := bytes.Cut(line, []byte(" "))
				score, err := strconv.ParseInt(string(points), 10, 64)
				if err != nil {
					return in.Fail(line, err)
				}
				out.Emit(entry{First: player, Second: score}, struct{}{})
			}
			return nil
		},
		Reduce: func(groups *mr.Groups[entry, struct{}], out *mr.Output) error {
			for _, entries := range groups.All() {
				rank := int64(0)
				for e := range entries.Pairs() {
					if rank++; rank > 2 {
						break
					}
					out.Text(e.First).Int(rank).Int(e.Second).End()
				}
			}
			return nil
		},
	}
	result, err := mrtest.Run("red 7\nblue 9\nred 12\nred 3\n", job.Stage())
	fmt.Print(result.Output, err)
	// Output:
	// blue	1	9
	// red	1	12
	// red	2	7
	// <nil>
}

// The most frequent words: one stage counts them, and the next sorts by count.
func Example_twoStages() {
	rank := mr.Job[int64, []byte]{
		Key:   codec.Int64.Desc(),
		Value: codec.Bytes,
		Limit: 3,
		Reduce: func(groups *mr.Groups[int64, []byte], out *mr.Output) error {
			for n, word := range groups.Pairs() {
				out.Text(word).Int(n).End()
			}
			return nil
		},
	}
	count := mr.Job[[]byte, int64]{
		Key:   codec.Bytes,
		Value: codec.Varint,
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, int64]) error {
			for word := range in.Words() {
				out.Emit(word, 1)
			}
			return nil
		},
		Combine: func(a, b int64) int64 { return a + b },
		Reduce: func(groups *mr.Groups[[]byte, int64], out *mr.Output) error {
			next := rank.Emitter(out)
			for word, counts := range groups.All() {
				var total int64
				for n := range counts.All() {
					total += n
				}
				next.Emit(total, word)
			}
			return nil
		},
	}
	result, err := mrtest.Run("to be or not to be\nto do\n", count.Stage(), rank.Stage())
	fmt.Print(result.Output, err)
	// Output:
	// to	3
	// be	2
	// do	1
	// <nil>
}

// Most visits are by "guest", which would make one part far larger than the
// others. Its records are spread by their page instead; every other user's stay together.
func Example_hotKey() {
	job := mr.Job[[]byte, []byte]{
		Key:   codec.Bytes,
		Value: codec.Bytes,
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, []byte]) error {
			for line := range in.Records() {
				user, page, _ := bytes.Cut(line, []byte(" "))
				out.Emit(user, page)
			}
			return nil
		},
		Partition: func(user, page []byte, parts int) int {
			by := user
			if string(user) == "guest" {
				by = page
			}
			return int(crc32.ChecksumIEEE(by) % uint32(parts))
		},
		Reduce: func(groups *mr.Groups[[]byte, []byte], out *mr.Output) error {
			for user, page := range groups.Pairs() {
				out.Text(user).Text(page).End()
			}
			return nil
		},
	}
	visits := "guest /a\nu1 /a\nguest /d\nguest /b\nu1 /d\nguest /e\n"
	result, err := mrtest.RunFiles(mr.Config{Stdin: strings.NewReader(visits), Reducers: 2}, nil, job.Stage())
	fmt.Print(strings.Join(result.Parts, "--\n"), err)
	// Output:
	// guest	/a
	// guest	/b
	// u1	/a
	// u1	/d
	// --
	// guest	/d
	// guest	/e
	// <nil>
}

// A list of words to leave out is read once, and shared by all the workers.
func Example_sideFile() {
	dull := map[string]bool{}
	job := mr.MapOnly{
		Setup: func(setup *mr.Setup) error {
			return setup.Read([]string{"mem://dull.txt"}, nil, func(in *mr.Input) error {
				for word := range in.Records() {
					// What the job holds comes out of the engine's memory.
					if err := setup.Reserve(int64(len(word)) + 80); err != nil {
						return err
					}
					dull[string(word)] = true
				}
				return nil
			})
		},
		Map: func(in *mr.Input, out *mr.Output) error {
			for word := range in.Records() {
				if !dull[string(word)] {
					out.Text(word).End()
				}
			}
			return nil
		},
	}
	files := map[string]string{"dull.txt": "of\nthe\n", "words.txt": "the\nturn\nof\nthe\ntide\n"}
	result, err := mrtest.RunFiles(mr.Config{Inputs: []string{"mem://words.txt"}}, files, job.Stage())
	fmt.Print(result.Output, err)
	// Output:
	// turn
	// tide
	// <nil>
}
