package mr_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// record is a line "key value".
type record struct{ key, value string }

func cut(line []byte) (key, value []byte) {
	key, value, _ = bytes.Cut(line, []byte(" "))
	return key, value
}

// drawRecords makes keys that repeat, share long prefixes, are prefixes of
// each other and hold any byte. Each value is its record's number.
func drawRecords(t *rapid.T) []record {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	count := rapid.SampledFrom([]int{0, 1, 30, 300, 3000, 3000, 12000}).Draw(t, "count")
	alphabet := rapid.SampledFrom([]string{"a", "ab", "\x00\x01\xff", "0123456789", "abcdefghijklmnopqrstuvwxyz\x80"}).Draw(t, "alphabet")
	prefix := strings.Repeat("p", rapid.SampledFrom([]int{0, 0, 0, 6, 14, 40, 1100}).Draw(t, "prefix"))
	length := rapid.SampledFrom([]int{1, 3, 9, 20}).Draw(t, "length")
	if len(prefix) > 100 {
		count = min(count, 300)
	}
	records := make([]record, count)
	for i := range records {
		key := []byte("k" + prefix)
		for range random.IntN(length + 1) {
			key = append(key, alphabet[random.IntN(len(alphabet))])
		}
		if random.IntN(2000) == 0 {
			key = append(key, strings.Repeat("long", random.IntN(50000))...)
		}
		records[i] = record{string(key), fmt.Sprint(i)}
	}
	return records
}

// drawConfig writes the records to files, some compressed or piped, and chooses all settings.
func drawConfig(t *rapid.T, dir string, records []record) mr.Config {
	cfg := mr.Config{
		OutputDir:   filepath.Join(dir, "out"),
		TempDir:     dir,
		Memory:      rapid.SampledFrom([]int64{12 << 20, 64 << 20}).Draw(t, "memory"),
		SortBuffer:  rapid.SampledFrom([]int64{0, 1, 1, 64 << 10}).Draw(t, "buffer"),
		SplitSize:   rapid.SampledFrom([]int64{0, 1, 7, 1000, 30000}).Draw(t, "split"),
		MergeFactor: rapid.SampledFrom([]int{0, 2, 3, 10}).Draw(t, "factor"),
		Workers:     rapid.IntRange(1, 5).Draw(t, "workers"),
		Reducers:    rapid.SampledFrom([]int{1, 1, 2, 7}).Draw(t, "reducers"),
		Partitioner: rapid.SampledFrom([]mr.Partitioner{mr.Hash, mr.Range}).Draw(t, "partitioner"),
		RawSpills:   rapid.Bool().Draw(t, "raw"),
	}
	size := 0
	for _, r := range records {
		size += len(r.key) + len(r.value) + 2
	}
	if cfg.SplitSize > 0 {
		cfg.SplitSize = max(cfg.SplitSize, int64(size/1500))
	}
	files := rapid.IntRange(1, 3).Draw(t, "files")
	for i := range files {
		var text []byte
		for _, r := range records[len(records)*i/files : len(records)*(i+1)/files] {
			text = fmt.Appendf(text, "%s %s\n", r.key, r.value)
		}
		if rapid.Bool().Draw(t, "unended") {
			text = bytes.TrimSuffix(text, []byte("\n"))
		}
		name := filepath.Join(dir, fmt.Sprint("in", i))
		switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
		case kind == 0 && cfg.Stdin == nil:
			cfg.Inputs, cfg.Stdin = append(cfg.Inputs, "-"), bytes.NewReader(text)
			continue
		case kind == 1:
			name, text = name+".gz", gzipped(text)
		}
		if err := os.WriteFile(name, text, 0o666); err != nil {
			t.Fatal(err)
		}
		cfg.Inputs = append(cfg.Inputs, name)
	}
	return cfg
}

func gzipped(text []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write(text)
	w.Close()
	return packed.Bytes()
}

// row is an expected line, and the bytes that hash it to its part.
type row struct{ hashed, text string }

// checkAgainst runs the stages on random input and settings, and compares the
// parts with the rows that plain gives in order.
func checkAgainst(t *testing.T, stages func(*rapid.T, *mr.Config) ([]mr.Stage, func([]record) []row)) {
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(parent, "")
		if err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(dir)
		records := drawRecords(t)
		cfg := drawConfig(t, dir, records)
		job, plain := stages(t, &cfg)
		stats, err := mr.Run(context.Background(), cfg, job...)
		if err != nil {
			t.Fatal(err)
		}
		rows := plain(records)
		if stats.InputRecords != int64(len(records)) || stats.OutputRecords != int64(len(rows)) {
			t.Fatalf("counted %d records in and %d out, want %d and %d", stats.InputRecords, stats.OutputRecords, len(records), len(rows))
		}
		got, want := make([]string, cfg.Reducers), make([]strings.Builder, cfg.Reducers)
		for part := range got {
			text, err := os.ReadFile(filepath.Join(cfg.OutputDir, fmt.Sprintf("part-r-%05d", part)))
			if err != nil {
				t.Fatal(err)
			}
			got[part] = string(text)
		}
		if cfg.Partitioner == mr.Range {
			got = []string{strings.Join(got, "")}
		}
		for _, r := range rows {
			want[xxhash.Sum64String(r.hashed)%uint64(len(got))].WriteString(r.text + "\n")
		}
		for part := range got {
			if got[part] != want[part].String() {
				t.Fatalf("part %d is\n%.300q\nwant\n%.300q", part, got[part], want[part].String())
			}
		}
	})
}

func grouped(records []record) (keys []string, values map[string][]string) {
	values = map[string][]string{}
	for _, r := range records {
		values[r.key] = append(values[r.key], r.value)
	}
	return slices.Sorted(maps.Keys(values)), values
}

// listJob writes each key with all its values.
func listJob() *mr.Job[[]byte, []byte] {
	return &mr.Job[[]byte, []byte]{
		Key: codec.Bytes, Value: codec.Bytes,
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, []byte]) error {
			for line := range in.Records() {
				out.Emit(cut(line))
			}
			return nil
		},
		Reduce: listValues,
	}
}

func listValues(groups *mr.Groups[[]byte, []byte], out *mr.Output) error {
	spool := groups.NewSpool()
	for key, values := range groups.All() {
		spool.Reset()
		for value := range values.All() {
			spool.Add(value)
		}
		out.Text(key).BeginText()
		for value := range spool.All() {
			out.Piece(value).Piece([]byte(";"))
		}
		out.EndText().End()
	}
	return nil
}

// countJob counts the records of each key.
func countJob() *mr.Job[[]byte, int64] {
	return &mr.Job[[]byte, int64]{
		Key: codec.Bytes, Value: codec.Varint,
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, int64]) error {
			for line := range in.Records() {
				key, _ := cut(line)
				out.Emit(key, 1)
			}
			return nil
		},
		Combine: func(a, b int64) int64 { return a + b },
		Reduce: func(groups *mr.Groups[[]byte, int64], out *mr.Output) error {
			for key, counts := range groups.All() {
				out.Text(key).Int(sum(counts)).End()
			}
			return nil
		},
	}
}

func sum(counts *mr.Values[[]byte, int64]) (total int64) {
	for n := range counts.All() {
		total += n
	}
	return total
}

func TestValuesComeInInputOrder(t *testing.T) {
	checkAgainst(t, func(t *rapid.T, _ *mr.Config) ([]mr.Stage, func([]record) []row) {
		job := listJob()
		job.WholePartitions = rapid.Bool().Draw(t, "whole")
		return []mr.Stage{job.Stage()}, func(records []record) (rows []row) {
			keys, values := grouped(records)
			for _, key := range keys {
				rows = append(rows, row{key, key + "\t" + strings.Join(values[key], ";") + ";"})
			}
			return rows
		}
	})
}

func TestCombinedCountsWithLimit(t *testing.T) {
	checkAgainst(t, func(t *rapid.T, _ *mr.Config) ([]mr.Stage, func([]record) []row) {
		job := countJob()
		job.Limit = rapid.SampledFrom([]int64{0, 0, 0, 5, 500}).Draw(t, "limit")
		return []mr.Stage{job.Stage()}, func(records []record) (rows []row) {
			keys, values := grouped(records)
			for i, key := range keys {
				if job.Limit == 0 || int64(i) < job.Limit {
					rows = append(rows, row{key, fmt.Sprint(key, "\t", len(values[key]))})
				}
			}
			return rows
		}
	})
}

func TestCombinerOfBorrowedValues(t *testing.T) {
	checkAgainst(t, func(*rapid.T, *mr.Config) ([]mr.Stage, func([]record) []row) {
		job := listJob()
		job.Combine = func(a, b []byte) []byte { return slices.MaxFunc([][]byte{a, b}, bytes.Compare) }
		job.Reduce = func(groups *mr.Groups[[]byte, []byte], out *mr.Output) error {
			for key, values := range groups.All() {
				var most string
				for value := range values.All() {
					most = max(most, string(value))
				}
				out.Text(key).String(most).End()
			}
			return nil
		}
		return []mr.Stage{job.Stage()}, func(records []record) (rows []row) {
			keys, values := grouped(records)
			for _, key := range keys {
				rows = append(rows, row{key, key + "\t" + slices.Max(values[key])})
			}
			return rows
		}
	})
}

func TestSecondarySortSkipsUnreadValues(t *testing.T) {
	type key = codec.Pair[string, string]
	checkAgainst(t, func(*rapid.T, *mr.Config) ([]mr.Stage, func([]record) []row) {
		job := mr.Job[key, struct{}]{
			Key: codec.PairKey(codec.String, codec.String.Desc()), Value: codec.None, GroupBy: codec.String,
			Map: func(in *mr.Input, out *mr.Emitter[key, struct{}]) error {
				for line := range in.Records() {
					k, v := cut(line)
					out.Emit(key{First: string(k), Second: string(v)}, struct{}{})
				}
				return nil
			},
			Reduce: func(groups *mr.Groups[key, struct{}], out *mr.Output) error {
				for first, values := range groups.All() {
					out.String(first.First)
					taken := 0
					for k := range values.Pairs() {
						out.String(k.Second)
						if taken++; taken == 2 {
							break
						}
					}
					out.End()
				}
				return nil
			},
		}
		return []mr.Stage{job.Stage()}, func(records []record) (rows []row) {
			keys, values := grouped(records)
			for _, k := range keys {
				slices.Sort(values[k])
				slices.Reverse(values[k])
				rows = append(rows, row{string(codec.String.AppendPart(nil, k)), k + "\t" + strings.Join(values[k][:min(2, len(values[k]))], "\t")})
			}
			return rows
		}
	})
}

func TestChainedStagesKeepOrder(t *testing.T) {
	checkAgainst(t, func(*rapid.T, *mr.Config) ([]mr.Stage, func([]record) []row) {
		rank := mr.Job[int64, []byte]{
			Key: codec.Int64.Desc(), Value: codec.Bytes,
			Reduce: func(groups *mr.Groups[int64, []byte], out *mr.Output) error {
				for count, key := range groups.Pairs() {
					out.Text(key).Int(count).End()
				}
				return nil
			},
		}
		count := countJob()
		count.Reduce = func(groups *mr.Groups[[]byte, int64], out *mr.Output) error {
			next := rank.Emitter(out)
			for key, counts := range groups.All() {
				next.Emit(sum(counts), key)
			}
			return nil
		}
		return []mr.Stage{count.Stage(), rank.Stage()}, func(records []record) (rows []row) {
			keys, values := grouped(records)
			slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(len(values[b]), len(values[a])) })
			for _, key := range keys {
				n := int64(len(values[key]))
				rows = append(rows, row{string(rank.Key.Append(nil, n)), fmt.Sprint(key, "\t", n)})
			}
			return rows
		}
	})
}

func TestCustomPartitionSeesValues(t *testing.T) {
	checkAgainst(t, func(_ *rapid.T, cfg *mr.Config) ([]mr.Stage, func([]record) []row) {
		cfg.Partitioner = 0
		job := listJob()
		job.Partition = func(_, value []byte, parts int) int { return int(xxhash.Sum64(value) % uint64(parts)) }
		job.Reduce = func(groups *mr.Groups[[]byte, []byte], out *mr.Output) error {
			for key, value := range groups.Pairs() {
				out.Raw(key).Line(value, '\n')
			}
			return nil
		}
		return []mr.Stage{job.Stage()}, func(records []record) (rows []row) {
			slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.key, b.key) })
			for _, r := range records {
				rows = append(rows, row{r.value, r.key + r.value})
			}
			return rows
		}
	})
}

func TestMapOnlyKeepsInputOrder(t *testing.T) {
	checkAgainst(t, func(_ *rapid.T, cfg *mr.Config) ([]mr.Stage, func([]record) []row) {
		cfg.Reducers = 1
		job := mr.MapOnly{Map: func(in *mr.Input, out *mr.Output) error {
			for line := range in.Records() {
				out.Line(line, '\n')
			}
			return nil
		}}
		return []mr.Stage{job.Stage()}, func(records []record) (rows []row) {
			for _, r := range records {
				rows = append(rows, row{"", r.key + " " + r.value})
			}
			return rows
		}
	})
}
