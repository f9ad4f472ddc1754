package sort

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"io"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

const (
	mergeBuffer = 64 << 10
	// defaultMaxRecord applies where no command line has chosen one.
	defaultMaxRecord = 8 << 20
)

// A merger is -m. It reads all the files side by side, and writes the least of
// their next lines. If they cannot all be open at once, the engine sorts the lines
// instead, each under the greatest key so far in its file: that is the order of a
// merge too, whether or not the files are sorted.
type merger struct {
	*lineOrder
	memory   int64 // of the engine
	reserved int64 // for the open files, and as much again for their long lines
	long     int64 // that those take now
}

type mergeTargets = codec.Pair[*mr.Output, *mr.Emitter[[]byte, []byte]]

func merging(order *lineOrder, cfg *mr.Config) ([]mr.Stage, error) {
	if cfg.Reducers > 1 {
		return nil, tool.Usagef("-m writes one stream of lines, so --reducers does not apply")
	}
	cfg.SkipEmptyParts = true // only one of the two stages writes
	order.maxRecord = cmp.Or(order.maxRecord, defaultMaxRecord)
	m := &merger{lineOrder: order, memory: cfg.Memory}
	g := mr.Graph{Setup: func(setup *mr.Setup) error {
		if err := order.setup(setup); err != nil {
			return err
		}
		for range setup.Splits() { // after which the decompressors of pipes are counted
			break
		}
		m.reserved = setup.Available() / 3
		return setup.Reserve(2 * m.reserved)
	}}
	rows := &mr.Sink{}
	if order.asColumn {
		rows.Columns = []string{"line"}
	}
	overflow := &mr.Dataset[[]byte, []byte]{Key: codec.Bytes, Value: codec.Bytes, WholePartitions: order.unique}
	mr.Read(&g, "merge", nil, mr.Both(rows, overflow), func(files *mr.Files, out mergeTargets) error {
		if files.Len() > files.MostOpen(m.reserved, 2*mergeBuffer) {
			return m.emitAll(files, out.Second)
		}
		return m.merge(files, out.First)
	})
	mr.Reduce(&g, "merge of more files than can be open", overflow, rows, func(lines *mr.Groups[[]byte, []byte], out *mr.Output) error {
		w, encode := mergeWriter{lineOrder: order, out: out}, order.newEncoder()
		var key []byte
		for _, line := range lines.Pairs() {
			if order.unique {
				key = encode(key[:0], line)
			}
			w.writeUnlessRepeated(key, line)
		}
		return nil
	})
	return []mr.Stage{g.Stage()}, nil
}

func (m *merger) merge(files *mr.Files, out *mr.Output) error {
	var open cursors
	defer func() {
		for _, c := range open {
			c.close()
		}
	}()
	encode := m.newEncoder()
	for index := range files.Len() {
		c, err := m.open(files, index, encode)
		if err != nil {
			return err
		}
		if c.next() {
			heap.Push(&open, c)
		} else if err := c.close(); err != nil {
			return err
		}
	}
	w := mergeWriter{lineOrder: m.lineOrder, out: out}
	for len(open) > 0 {
		least := open[0]
		w.writeUnlessRepeated(least.key, least.line)
		if least.next() {
			heap.Fix(&open, 0)
		} else if err := heap.Pop(&open).(*cursor).close(); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) emitAll(files *mr.Files, out *mr.Emitter[[]byte, []byte]) error {
	encode := m.newEncoder()
	for index := range files.Len() {
		c, err := m.open(files, index, encode)
		if err != nil {
			return err
		}
		var greatest []byte
		for c.next() {
			if bytes.Compare(c.key, greatest) > 0 {
				greatest = append(greatest[:0], c.key...)
			}
			out.Emit(greatest, c.line)
		}
		if err := c.close(); err != nil {
			return err
		}
	}
	return nil
}

type mergeWriter struct {
	*lineOrder
	out     *mr.Output
	last    []byte
	started bool
}

func (w *mergeWriter) writeUnlessRepeated(key, line []byte) {
	if w.unique {
		if w.started && bytes.Equal(key, w.last) {
			return
		}
		w.last, w.started = append(w.last[:0], key...), true
	}
	w.write(w.out, line)
}

// A cursor is at a line of one file.
type cursor struct {
	merger    *merger
	files     *mr.Files
	index     int
	file      io.Closer
	text      *bufio.Reader
	encode    func(dst, line []byte) []byte
	line, key []byte
	lines     int64
	long      int64 // its share of merger.long
	err       error
}

func (m *merger) open(files *mr.Files, index int, encode func(dst, line []byte) []byte) (*cursor, error) {
	file, err := files.Open(index)
	if err != nil {
		return nil, err
	}
	return &cursor{merger: m, files: files, index: index, file: file, text: bufio.NewReaderSize(file, mergeBuffer), encode: encode}, nil
}

// next reports whether there is another line. close tells why there is not.
func (c *cursor) next() bool {
	m := c.merger
	if c.long > 0 {
		m.long, c.long, c.key = m.long-c.long, 0, nil
	}
	line, err := c.text.ReadSlice(m.terminator)
	if err != nil {
		if line, c.err = c.finishLine(line, err); c.err != nil || len(line) == 0 {
			return false
		}
	}
	if last := len(line) - 1; line[last] == m.terminator {
		line = line[:last]
	}
	c.lines++
	if int64(len(line)) > m.maxRecord {
		c.err = fmt.Errorf("%s:%d: the record that starts here is longer than %d bytes (--max-record raises the limit)", c.files.AppendFileName(nil, c.index), c.lines, m.maxRecord)
		return false
	}
	c.line, c.key = line, c.encode(c.key[:0], line)
	if len(line) >= mergeBuffer || cap(c.key) > mergeBuffer {
		c.long = int64(cap(line) + cap(c.key))
		m.long += c.long
	}
	if m.long > m.reserved+3*m.maxRecord { // the engine has room for one long line
		c.err = &mr.MemoryError{What: "merging so many files with long lines", Need: m.memory + 8*m.maxRecord*int64(c.files.Len())}
	} else if c.lines%1024 == 0 {
		c.err = c.files.Context().Err()
	}
	return c.err == nil
}

// finishLine goes on where a read has filled the buffer, or met the end.
func (c *cursor) finishLine(start []byte, err error) ([]byte, error) {
	line := bytes.Clone(start)
	for errors.Is(err, bufio.ErrBufferFull) && int64(len(line)) <= c.merger.maxRecord {
		start, err = c.text.ReadSlice(c.merger.terminator)
		line = append(line, start...)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
		err = nil
	}
	return line, err
}

func (c *cursor) close() error {
	c.files.CountRecords(c.lines)
	c.merger.long -= c.long
	c.file.Close()
	return c.err
}

// cursors are a heap, in which the earlier file wins a tie.
type cursors []*cursor

func (h cursors) Len() int      { return len(h) }
func (h cursors) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *cursors) Push(c any)   { *h = append(*h, c.(*cursor)) }

func (h cursors) Less(i, j int) bool {
	order := bytes.Compare(h[i].key, h[j].key)
	return order < 0 || order == 0 && h[i].index < h[j].index
}

func (h *cursors) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
