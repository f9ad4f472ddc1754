package stream

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/jobs/internal/stream/keyfield"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// A shuffle says which part a key goes to, and where in it.
type shuffle struct {
	parts int
	hash  func(key []byte) int32
	order *keyfield.Options
}

func (j *job) newShuffle(partitioner string) (*shuffle, error) {
	s := j.settings
	offsetKeys := j.mapper == nil && j.source.kind == textInput
	sh := &shuffle{parts: max(j.cfg.Reducers, 1), hash: writable.Text.Hash}
	if offsetKeys {
		sh.hash = func(key []byte) int32 {
			offset, _ := strconv.ParseInt(string(key), 10, 64) // the source wrote it
			return writable.Long.Hash(offset)
		}
	}
	if partitioner == "" {
		partitioner = s.word("mapred.partitioner.class", "")
	}
	const partitionerKey, countKey = "mapreduce.partition.keypartitioner.options", "num.key.fields.for.partition"
	switch hadoopClass(partitioner) {
	case "", "HashPartitioner":
		j.warnUnused(partitionerKey, "-partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner")
	case "KeyFieldBasedPartitioner":
		options := s.text(partitionerKey, "")
		if count := s.number(countKey, -1); count == 0 {
			options = ""
		} else if count > 0 {
			options = fmt.Sprintf("-k1,%d", count)
		}
		sh.hash = j.keyFields(partitionerKey, options).Hash
	default:
		return nil, needsJava("-partitioner", partitioner, "HashPartitioner and KeyFieldBasedPartitioner")
	}

	const classKey, comparatorKey = "mapreduce.job.output.key.comparator.class", "mapreduce.partition.keycomparator.options"
	options := ""
	switch hadoopClass(s.word(classKey, "")) {
	case "", "org.apache.hadoop.io.Text$Comparator":
		j.warnUnused(comparatorKey, "-D "+classKey+"=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator")
		if offsetKeys {
			options = "-n"
		}
	case "KeyFieldBasedComparator":
		options = s.text(comparatorKey, "")
	default:
		s.refuse(classKey, "it needs Java; what works here is KeyFieldBasedComparator")
	}
	sh.order = j.keyFields(comparatorKey, options)
	return sh, nil
}

func (j *job) warnUnused(key, without string) {
	if j.settings.has(key) {
		j.cfg.Warn(key + " has no effect, as under Hadoop, without " + without)
	}
}

func (j *job) keyFields(key, text string) *keyfield.Options {
	options, ignored, err := keyfield.Parse(text, j.settings.separator("mapreduce.map.output.key.field.separator"))
	if err != nil {
		j.settings.refuse(key, err.Error())
	}
	if len(ignored) > 0 {
		j.cfg.Warn(fmt.Sprintf("%s: %s has no effect, as under Hadoop, which knows only -k, -n, -r and -nr", key, strings.Join(ignored, " ")))
	}
	return options
}

func (s *shuffle) part(key []byte) int {
	if s.parts == 1 {
		return 0
	}
	return writable.Partition(s.hash(key), s.parts)
}

// What a combiner writes stays in the part that it read, whatever the key has
// become. So with one, each value opens with its part, in this many bytes.
const pinSize = 4

func (j *job) sortStage() mr.Stage {
	sorting := mr.Job[[]byte, []byte]{
		Name: "stream", Setup: j.setup, Frame: j.source.frame, SplitSize: j.splitSize,
		Key: codec.Bytes, Value: codec.Bytes,
		Map: j.mapTask, Reduce: j.reduceTask, WholePartitions: j.reducer != nil,
	}
	order := j.shuffle.order.NewOrder()
	switch {
	case j.combiner != nil:
		sorting.Map = j.mapAndCombine
		sorting.Partition = func(_, value []byte, _ int) int { return int(binary.BigEndian.Uint32(value)) }
	case j.shuffle.parts > 1:
		sorting.Partition = func(key, _ []byte, _ int) int { return j.shuffle.part(order.Decode(key)) }
	}
	return sorting.Stage()
}

func (j *job) mapTask(in *mr.Input, out *mr.Emitter[[]byte, []byte]) error {
	order := j.shuffle.order.NewOrder()
	return j.runMapper(in, func(key, value []byte) error {
		out.Emit(order.Encode(key), value)
		return nil
	})
}

// valueText is a value as a reducer or combiner reads it.
func (j *job) valueText(value []byte) []byte {
	if j.mapper != nil && j.mapOut.keyOnly {
		return nullText
	}
	return value
}

var nullText = []byte("(null)")

func (j *job) reduceTask(groups *mr.Groups[[]byte, []byte], out *mr.Output) error {
	order, write := j.shuffle.order.NewOrder(), j.sink.writer(out)
	pin := 0
	if j.combiner != nil {
		pin = pinSize
	}
	if j.reducer == nil {
		for key, value := range groups.Pairs() {
			if err := write(order.Decode(key), value[pin:]); err != nil {
				return err
			}
		}
		return nil
	}
	t, release := j.tasks.ofReduce(groups.Task)
	defer release()
	hasInput := false
	return j.reducer.run(t, func(stdin *stdin) error {
		for key, value := range groups.Pairs() {
			hasInput = true
			if err := stdin.record(&j.reduceIn, order.Decode(key), j.valueText(value[pin:])); err != nil {
				return err
			}
		}
		return nil
	}, func(line []byte) error {
		if !hasInput {
			return nil // Hadoop runs such a reducer, and drops what it writes
		}
		return write(j.reduceOut.cut(line))
	})
}

func (j *job) combinerMemory() int64 {
	return min(max(j.cfg.Memory/16, 2*sortmerge.MinMemory), 32<<20)
}

// mapAndCombine sorts the task's output by itself, and pipes each part of that through the combiner.
func (j *job) mapAndCombine(in *mr.Input, out *mr.Emitter[[]byte, []byte]) error {
	var failure error
	sorter, err := sortmerge.New(in.Context(), sortmerge.Options{
		Memory: j.combinerMemory(), TempDir: j.cfg.TempDir, RawSpills: j.cfg.RawSpills,
		Parts: j.shuffle.parts, Partitioner: sortmerge.Prefixed, Failed: func(err error) { failure = err },
	})
	if err != nil {
		return err
	}
	defer sorter.Close()
	order, w := j.shuffle.order.NewOrder(), sorter.Writer(0)
	var prefixed, pinned []byte
	err = j.runMapper(in, func(key, value []byte) error {
		prefixed = append(sortmerge.AppendPart(prefixed[:0], j.shuffle.part(key)), order.Encode(key)...)
		w.Add(prefixed, value)
		return failure
	})
	if err != nil {
		return err
	}
	merge, err := sorter.Merge(sortmerge.MergeOptions{})
	if err != nil {
		return err
	}
	for {
		records, err := merge.Next(0)
		if records == nil {
			return err
		}
		if records.Next() {
			err = j.combiner.run(j.tasks.ofMap(in), func(stdin *stdin) error {
				for more := true; more; more = records.Next() {
					if err := stdin.record(&j.reduceIn, order.Decode(records.Key()), j.valueText(records.Value())); err != nil {
						return err
					}
				}
				return nil
			}, func(line []byte) error {
				key, value := j.reduceOut.cut(line)
				pinned = append(binary.BigEndian.AppendUint32(pinned[:0], uint32(records.Part)), value...)
				out.Emit(order.Encode(key), pinned)
				return nil
			})
		}
		if err = cmp.Or(records.Err(), err); err != nil {
			return err
		}
	}
}
