package sort

import (
	"bytes"
	"iter"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/sort/linekey"
	"github.com/mrbatch/mrbatch/mr"
)

// A lineOrder is what GNU's options ask of lines.
type lineOrder struct {
	keys       *linekey.Keys // nil to compare whole lines only
	reverse    bool
	stable     bool
	unique     bool
	terminator byte
	maxRecord  int64
	asColumn   bool // write lines as values in the format that --format names

	random     *randomSource // nil unless a key is in random order
	listMemory int64         // that the names from --files0-from hold
}

// keysOnly reports whether lines with equal keys are equal. Otherwise they are
// compared whole, as a last resort.
func (o *lineOrder) keysOnly() bool { return o.keys != nil && (o.stable || o.unique) }

// wholeLine returns the codec that compares whole lines.
func (o *lineOrder) wholeLine() codec.Key[[]byte] {
	if o.reverse {
		return codec.Bytes.Desc()
	}
	return codec.Bytes
}

// newEncoder returns a function that appends all that is compared of a line.
func (o *lineOrder) newEncoder() func(dst, line []byte) []byte {
	wholeLine := o.wholeLine()
	if o.keys == nil {
		return wholeLine.Append
	}
	keys := o.keys.NewEncoder()
	if o.keysOnly() {
		return keys.Append
	}
	return func(dst, line []byte) []byte { return wholeLine.Append(keys.Append(dst, line), line) }
}

// stage sorts the lines. In each of its forms a line is stored only once,
// apart from the stretches that are keys.
func (o *lineOrder) stage(parts int) mr.Stage {
	switch {
	case o.keys == nil:
		return o.byWholeLine()
	case o.keysOnly():
		return o.byKeys()
	default:
		return o.byKeysAndLine(parts)
	}
}

func newJob[V any](o *lineOrder, key codec.Key[[]byte], value codec.Value[V]) *mr.Job[[]byte, V] {
	job := &mr.Job[[]byte, V]{Name: "sort", Key: key, Value: value, Setup: o.setup, Frame: o.frame, Partitioner: mr.Range}
	if o.asColumn {
		job.Columns = []string{"line"}
	}
	return job
}

func (o *lineOrder) byWholeLine() mr.Stage {
	job := newJob(o, o.wholeLine(), codec.None)
	job.Map = func(in *mr.Input, out *mr.Emitter[[]byte, struct{}]) error {
		for line := range o.lines(in) {
			out.Emit(line, struct{}{})
		}
		return nil
	}
	if o.unique {
		job.Combine = func(struct{}, struct{}) struct{} { return struct{}{} }
	}
	job.Reduce = func(groups *mr.Groups[[]byte, struct{}], out *mr.Output) error {
		if o.unique {
			for line := range groups.All() {
				o.write(out, line)
			}
			return nil
		}
		for line := range groups.Pairs() {
			o.write(out, line)
		}
		return nil
	}
	return job.Stage()
}

// byKeys relies on values coming in input order.
func (o *lineOrder) byKeys() mr.Stage {
	job := newJob(o, codec.Bytes, codec.Bytes)
	job.Map = func(in *mr.Input, out *mr.Emitter[[]byte, []byte]) error {
		var key []byte
		encode := o.newEncoder()
		for line := range o.lines(in) {
			key = encode(key[:0], line)
			out.Emit(key, line)
		}
		return nil
	}
	job.Reduce = func(groups *mr.Groups[[]byte, []byte], out *mr.Output) error {
		for _, lines := range groups.All() {
			for line := range lines.All() {
				if o.write(out, line); o.unique {
					break
				}
			}
		}
		return nil
	}
	return job.Stage()
}

// byKeysAndLine takes each line back out of the end of its key.
func (o *lineOrder) byKeysAndLine(parts int) mr.Stage {
	job := newJob(o, codec.Bytes, codec.None)
	if parts > 1 {
		// Equal keys belong in one part. With one part, the merge is better
		// off free to share a common key among workers.
		job.GroupBy = o.keys
	}
	job.Map = func(in *mr.Input, out *mr.Emitter[[]byte, struct{}]) error {
		var key []byte
		encode := o.newEncoder()
		for line := range o.lines(in) {
			key = encode(key[:0], line)
			out.Emit(key, struct{}{})
		}
		return nil
	}
	job.Reduce = func(groups *mr.Groups[[]byte, struct{}], out *mr.Output) error {
		var scratch codec.Scratch
		wholeLine := o.wholeLine()
		for key := range groups.Pairs() {
			scratch.Reset()
			line, err := wholeLine.Decode(key[o.keys.PartLen(key):], &scratch)
			if err != nil {
				return err
			}
			o.write(out, line)
		}
		return nil
	}
	return job.Stage()
}

func (o *lineOrder) setup(setup *mr.Setup) error {
	if o.random != nil {
		seed, err := o.random.seed(setup.Context())
		if err != nil {
			return err
		}
		o.keys.SetSeed(seed)
	}
	if memory := o.listMemory + o.keyMemory(); memory > 0 {
		return setup.Reserve(memory)
	}
	return nil
}

// keyMemory is for the keys of the longest line. The engine has room for one
// copy of it already.
func (o *lineOrder) keyMemory() int64 {
	if o.keys == nil {
		return 0
	}
	// The longest line grows with the memory, so more than this would never fit.
	const mostCopies = 10
	return min(o.keys.Copies()-1, mostCopies) * o.maxRecord
}

func (o *lineOrder) frame(mr.File, []byte) (mr.Framing, error) {
	if o.terminator == '\n' {
		return mr.Lines, nil
	}
	return mr.EndedBy(string(o.terminator)), nil
}

// lines differs from in.Records in keeping a CR, as GNU sort does.
func (o *lineOrder) lines(in *mr.Input) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for chunk := range in.Chunks() {
			var count int64
			for ; len(chunk) > 0; count++ {
				end := bytes.IndexByte(chunk, o.terminator)
				if end < 0 {
					end = len(chunk)
				}
				if !yield(chunk[:end]) {
					return
				}
				chunk = chunk[min(end+1, len(chunk)):]
			}
			in.CountRecords(count)
		}
	}
}

func (o *lineOrder) write(out *mr.Output, line []byte) {
	if o.asColumn {
		out.Text(line).End()
	} else {
		out.Line(line, o.terminator)
	}
}
