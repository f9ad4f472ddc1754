package yarn

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/internal/testing/fakehadoop"
	"github.com/mrbatch/mrbatch/jobs"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/hdfs"
	"github.com/mrbatch/mrbatch/mr/parquet"
	"github.com/mrbatch/mrbatch/mr/seqfile"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// The test binary is also, under other names, a user's program and a fake hadoop command.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "hadoop":
		os.Exit(fakehadoop.Main(os.Args[1:]))
	case programName:
		system := hdfs.New()
		if fake := fakehadoop.FromEnvironment(); fake != "" {
			system = fake
		}
		own := []tool.Command{tool.Job("own", ownJob()...), tool.Job("spread", spreadJob()), tool.Job("shout", shoutJob())}
		tool.Main(tool.Command{Name: "program", Commands: slices.Concat(jobs.All(), own, graphCommands())},
			tool.WithFileSystem("hdfs", system), Plugin(), tool.WithInputFormat(seqfile.Input{}),
			tool.WithInputFormat(parquet.Input{}), tool.WithOutputFormat("parquet", parquet.OutputFor),
			tool.WithOutputFormat("seq", func(*mr.Config) (mr.OutputFormat, error) { return seqfile.Output{}, nil }))
	}
	os.Exit(m.Run())
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// titled is the framing of lines below a title.
type titled struct {
	mr.Framing
	title string
}

func (f titled) Skip() int { return len(f.title) + 1 }

// ownJob changes its output if any promise to a job's author is broken: the
// order of framing, of a secondary sort or of values, in either stage.
func ownJob() []mr.Stage {
	var titles string
	buckets := &mr.Job[int64, string]{
		Name: "buckets", Key: codec.Int64, Value: codec.String,
		Header: func() mr.Header { return mr.Header{Columns: []string{titles, "digest"}} },
		Reduce: func(groups *mr.Groups[int64, string], out *mr.Output) error {
			for bucket, values := range groups.All() {
				digest := crc32.NewIEEE()
				for value := range values.All() {
					digest.Write([]byte(value))
				}
				out.Int(bucket).Int(int64(digest.Sum32())).End()
			}
			return nil
		},
	}
	type key = codec.Pair[string, int64]
	gather := &mr.Job[key, string]{
		Name: "gather", Key: codec.PairKey(codec.String, codec.Int64.Desc()), Value: codec.String, GroupBy: codec.String,
		Frame: func(_ mr.File, head []byte) (mr.Framing, error) {
			title, _, _ := bytes.Cut(head, []byte("\n"))
			titles += string(title)
			return titled{mr.Lines, string(title)}, nil
		},
		Map: func(in *mr.Input, out *mr.Emitter[key, string]) error {
			for line := range in.Records() {
				word, _, found := bytes.Cut(line, []byte(" "))
				switch {
				case string(line) == "boom":
					return in.Fail(line, errors.New("it went boom"))
				case string(line) == "stall":
					<-in.Context().Done()
				case !found:
					in.Reject(line, "one word")
					in.Warn("some lines are short")
				default:
					in.Counter("lines").Add(1)
					out.Emit(key{First: string(word), Second: int64(len(line) % 3)}, in.Framing().(titled).title+in.File().Name+string(line))
				}
			}
			return nil
		},
		Reduce: func(groups *mr.Groups[key, string], out *mr.Output) error {
			next := buckets.Emitter(out)
			for _, lines := range groups.All() {
				groups.Counter("groups").Add(1)
				digest := crc32.NewIEEE()
				for line := range lines.All() {
					digest.Write([]byte(line))
				}
				next.Emit(int64(digest.Sum32()%16), fmt.Sprint(digest.Sum32()))
			}
			return nil
		},
	}
	return []mr.Stage{gather.Stage(), buckets.Stage()}
}

// spreadJob chooses its parts, and leaves the first empty.
func spreadJob() mr.Stage {
	job := &mr.Job[[]byte, int64]{
		Key: codec.Bytes, Value: codec.Varint,
		Partition: func(_ []byte, length int64, parts int) int { return min(1+int(length%2), parts-1) },
		Map: func(in *mr.Input, out *mr.Emitter[[]byte, int64]) error {
			for line := range in.Records() {
				out.Emit(line[:min(len(line), 2)], int64(len(line)))
			}
			return nil
		},
		Reduce: func(groups *mr.Groups[[]byte, int64], out *mr.Output) error {
			for key, length := range groups.Pairs() {
				out.Int(int64(groups.Partition())).Text(key).Int(length).End()
			}
			return nil
		},
	}
	return job.Stage()
}

func shoutJob() mr.Stage {
	job := &mr.MapOnly{Map: func(in *mr.Input, out *mr.Output) error {
		for line := range in.Records() {
			out.Text(bytes.ToUpper(line)).Int(int64(len(line))).End()
		}
		return nil
	}}
	return job.Stage()
}
