package result

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/control"
	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/exec"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/suggest"
	"github.com/mrbatch/mrbatch/sortmerge"
)

// A folderColumn is one that names a folder, and is left out of the rows.
type folderColumn struct {
	index  int
	prefix []byte // its escaped name, and =
}

func (w *Writer) findFolders(names []string) error {
	for _, name := range w.PartitionBy {
		i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
		switch near, ok := suggest.Nearest(name, names); {
		case i < 0 && ok:
			return control.ConfigErrorf("--partition-by: the result has no column %s; did you mean %s?", name, near)
		case i < 0:
			return control.ConfigErrorf("--partition-by: the result has no column %s", name)
		case w.isFolder(i):
			return control.ConfigErrorf("--partition-by names %s twice", name)
		}
		prefix := appendEscaped(nil, names[i])
		if storage.IsHidden(names[i]) { // so that the folder is read again
			prefix = appendEscaped(fmt.Appendf(nil, "%%%02X", names[i][0]), names[i][1:])
		}
		w.folders = append(w.folders, folderColumn{i, append(prefix, '=')})
	}
	if len(w.folders) == len(names) {
		return control.ConfigErrorf("--partition-by takes every column, which leaves none for the files")
	}
	return nil
}

func (w *Writer) isFolder(column int) bool {
	return slices.ContainsFunc(w.folders, func(f folderColumn) bool { return f.index == column })
}

// appendEscaped escapes the characters that Hive does in a path.
func appendEscaped(dst []byte, text string) []byte {
	const hex = "0123456789ABCDEF"
	for _, c := range vector.Bytes(text) {
		if c < ' ' || c == 0x7f || strings.IndexByte("\"#%'*/:=?\\{[]^", c) >= 0 {
			dst = append(dst, '%', hex[c>>4], hex[c&15])
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

func (w *Writer) appendFolder(dst []byte, f *formatter, b *vector.Batch, i int) []byte {
	for _, folder := range w.folders {
		dst = append(dst, folder.prefix...)
		v := b.Cols[folder.index]
		switch text := f.textOf(v, i); {
		case v.IsNull(i):
			dst = append(dst, storage.NullFolder...)
		case text == storage.NullFolder:
			dst = append(append(dst, "%5F"...), text[1:]...)
		default:
			dst = appendEscaped(dst, text)
		}
		dst = append(dst, '/')
	}
	return dst[:len(dst)-1]
}

// writeFolders sorts the rows by their folders, so that one file is open at a time.
func (w *Writer) writeFolders(q *exec.Query, s *schedule.Session) error {
	sorted := &schedule.Dataset{Ranked: true, Parts: 1, Partitioner: sortmerge.Range}
	err := q.Execute(s, &exec.Consumer{Ordered: true, Into: []*schedule.Dataset{sorted}, Open: func(worker *exec.Worker, _ exec.Push) (exec.Operator, error) {
		f := &formatter{zone: q.Env.Zone}
		columns := make([]*vector.Vector, len(w.columns))
		var key, row []byte
		return exec.Operator{Push: func(b *vector.Batch) error {
			for k, c := range w.columns {
				columns[k] = b.Cols[c]
			}
			to := worker.Writer(sorted)
			for _, i := range b.Rows() {
				key, row = w.appendFolder(key[:0], f, b, int(i)), vector.AppendRow(row[:0], columns, int(i))
				to.Add(key, row)
			}
			return nil
		}}, nil
	}})
	if err != nil {
		return err
	}
	var kinds []types.Type
	all := q.Plan.Root.Columns()
	for _, c := range w.columns {
		kinds = append(kinds, all[c].Type)
	}
	return s.Run(&schedule.Step{Name: "folders", From: []*schedule.Dataset{sorted}, WholeParts: true, Run: func(task *schedule.Task) error {
		rows, records := newRowDecoder(w.newRowWriter(q.Env.Zone), kinds), task.Slice()
		var folder []byte
		for more := records.Next(); more; {
			folder = append(folder[:0], records.Key()...)
			err := s.WriteFolder(task, string(folder), w.header, func(out *output.Rows) {
				var err error
				for ; more && err == nil && bytes.Equal(records.Key(), folder); more = records.Next() {
					err = rows.add(out, records.Value())
				}
				if err == nil {
					err = rows.end(out)
				}
				s.Control().Fail(err)
			})
			if err != nil {
				return err
			}
		}
		return records.Err()
	}}, false)
}

// A rowDecoder gathers encoded rows into batches, and writes those.
type rowDecoder struct {
	to    *rowWriter
	batch *vector.Batch
	count int
	held  []byte // the rows, into which the batch's strings point
}

func newRowDecoder(to *rowWriter, kinds []types.Type) *rowDecoder {
	const fields, bytes = 4 << 10, 64 << 10
	d := &rowDecoder{to: to, batch: vector.NewBatch(kinds), held: make([]byte, 0, bytes)}
	d.batch.Reset(max(min(fields/len(kinds), vector.MaxRows), 1))
	return d
}

func (d *rowDecoder) add(out *output.Rows, row []byte) error {
	fits := len(row) <= cap(d.held)-len(d.held)
	if fits {
		d.held = append(d.held, row...)
		row = d.held[len(d.held)-len(row):]
	}
	vector.DecodeRow(d.batch.Cols, d.count, row)
	if d.count++; fits && d.count < d.batch.N {
		return nil
	}
	return d.write(out)
}

func (d *rowDecoder) write(out *output.Rows) error {
	err := d.to.write(out, d.batch.Cols, vector.All(d.count))
	d.batch.Reset(d.batch.N)
	d.count, d.held = 0, d.held[:0]
	return err
}

func (d *rowDecoder) end(out *output.Rows) error {
	if err := d.write(out); err != nil {
		return err
	}
	return d.to.flush()
}
