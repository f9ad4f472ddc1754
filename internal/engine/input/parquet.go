package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/memory"
	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/internal/storage"
)

// Parquet is an open Parquet file. The engine does not parse it: the job's FrameFunc
// reads the footer, and returns a Framing that is also [RowGroups].
type Parquet struct {
	io.ReaderAt // until the file's last task ends
	Memory      MemoryLimit
	Context     context.Context // of the run
	TempDir     string
	MaxRecord   int64
	Decoder     columnar.Decoder // that of the Options
}

// ParquetFile is a [Parquet] as the library's users see it, with nothing that they could come to rely on.
type ParquetFile struct{ open Parquet }

// Opened returns what is inside.
func Opened(f *ParquetFile) *Parquet { return &f.open }

// Expect is [storage.Expect].
func (p *Parquet) Expect(offset, length int64) { storage.Expect(p.ReaderAt, offset, length) }

// MemoryLimit is how much of the heap a task may decode in. See [Task.Hold].
type MemoryLimit struct {
	memory.Parquet
	plan *memory.Plan
}

// Exceeded is the error for what would take need bytes, which is more than Most.
func (m MemoryLimit) Exceeded(what string, need int64) error {
	return memory.ParquetError(what, need, m.plan)
}

// Footer is how much of a footer may be parsed. It is more than Most, so that a refusal mostly knows the whole size.
func (m MemoryLimit) Footer() int64 { return mostForFooter(m.plan.Memory) }

func mostForFooter(memory int64) int64 { return memory / 2 }

// RowGroups is the Framing of a Parquet file.
type RowGroups interface {
	// RowGroups returns those that are worth reading, in the order of their rows.
	// The engine may correct their offsets, in place.
	RowGroups() []RowGroup
}

// A RowGroup is the least that a task reads of a Parquet file.
type RowGroup struct {
	Index        int
	Offset, Size int64 // of its stored bytes
}

var errNotLines = errors.New("it is a Parquet file, which holds columns and not lines; " +
	"read it with sql, group, join or sort --by, or pipe in: mrbatch sql \"SELECT COLUMN FROM 'FILE'\" --format tsv |")

// IsParquet reports whether the file of that index is.
func (l *Listing) IsParquet(index int) bool { return l.entries[index].parquet }

// HasParquet reports whether any file is.
func (l *Listing) HasParquet() bool { return l.Decoders.Parquet }

// ParquetDemand is what a task would like for decoding, going by the largest file.
func (l *Listing) ParquetDemand() int64 { return l.parquetDemand }

// weighParquet reads the largest file's footer. Its errors are left for that file's turn.
func (r *Reader) weighParquet(l *Listing) {
	if !l.HasParquet() || r.opts.Parquet == nil {
		return
	}
	largest := -1
	for i, e := range l.entries {
		if e.parquet && (largest < 0 || e.size > l.entries[largest].size) {
			largest = i
		}
	}
	if largest < 0 {
		return
	}
	s := &source{File: l.File(largest)}
	s.users.Store(1)
	defer s.release()
	if _, err := r.openRaw(l, s); err != nil {
		return
	}
	if file, err := r.opts.Parquet.Open(s.raw, s.Size, mostForFooter(r.opts.Memory)); err == nil {
		l.parquetDemand = file.Demand()
	}
}

// OpenParquet opens a file before its tasks, for its footer.
func (q *Queue) OpenParquet(index int) (file File, closeFile func(), err error) {
	s := &source{File: q.files.File(index)}
	s.users.Store(1)
	if _, err = q.openRaw(q.files, s); err != nil {
		s.release()
		return File{}, nil, readError(s.Name, err)
	}
	q.takeAsParquet(s)
	return s.File, s.release, nil
}

func (q *Queue) takeAsParquet(s *source) {
	s.Parquet = &ParquetFile{Parquet{
		ReaderAt: s.raw, Memory: MemoryLimit{q.plan.Parquet, q.plan}, MaxRecord: q.plan.MaxRecord,
		Context: q.control.Context(), TempDir: q.opts.TempDir, Decoder: q.opts.Parquet,
	}}
}

// frameParquet asks the job for the file's row groups.
func (q *Queue) frameParquet(s *source) error {
	q.takeAsParquet(s)
	q.files.HasText.Store(true)
	if q.job.Frame != nil {
		framing, err := q.job.Frame(s.File, nil)
		if err != nil {
			return err
		}
		if groups, ok := framing.(RowGroups); ok {
			s.framing, s.rowGroups = framing, inFileOrder(groups.RowGroups(), s.Size)
			return nil
		}
	}
	return readError(s.Name, errNotLines)
}

// inFileOrder makes offsets rise and stay inside the file, whatever its footer says, so
// that spans which cover the file have each row group once, and in order.
func inFileOrder(groups []RowGroup, fileSize int64) []RowGroup {
	offset := int64(0)
	for i := range groups {
		g := &groups[i]
		offset = min(max(g.Offset, offset), fileSize-1)
		g.Offset, g.Size = offset, min(max(g.Size, 0), fileSize-offset)
	}
	return groups
}

// assignRowGroups gives a task the next row group, and those after it that fit in a split.
func (q *Queue) assignRowGroups(t *Task) {
	s := q.current
	rest := rowGroupsFrom(s.rowGroups, q.offset)
	t.start, t.end = q.offset, s.Size
	for i := 1; i < len(rest); i++ {
		if g := rest[i]; g.Offset > rest[0].Offset && g.Offset+g.Size-rest[0].Offset > q.plan.SplitSize {
			t.end = g.Offset
			break
		}
	}
	if q.offset = t.end; q.offset == s.Size {
		q.endFile()
	}
}

func rowGroupsFrom(groups []RowGroup, offset int64) []RowGroup {
	i, _ := slices.BinarySearchFunc(groups, offset, func(g RowGroup, offset int64) int { return cmp.Compare(g.Offset, offset) })
	return groups[i:]
}

// RowGroups are those that start in the task's span.
func (t *Task) RowGroups() []RowGroup {
	groups := rowGroupsFrom(t.source.rowGroups, t.start)
	return groups[:len(groups)-len(rowGroupsFrom(groups, t.end))]
}

// Hold returns once the task may have so many bytes of heap in all for decoding. What
// is beyond its share is only for the oldest task, and must be dropped before that ends.
func (t *Task) Hold(bytes int64) error {
	switch limit := t.source.Parquet.open.Memory; {
	case bytes <= limit.Share:
		return nil
	case bytes > limit.Most:
		return limit.Exceeded(fmt.Sprintf("a row group of %s, which takes %s to decode", displayName(t.source.Name), memory.Show(bytes)), bytes)
	}
	t.queue.long.Expect()
	t.heldMore = true
	return t.turn.Wait()
}

// RowGroup is the current one. To NextChunk each is a chunk of no bytes.
func (t *Task) RowGroup() RowGroup { return t.RowGroups()[t.groupsBegun-1] }

func (t *Task) nextRowGroup() bool {
	t.groupsBegun++
	return t.groupsBegun <= len(t.RowGroups())
}

// KeepScanner leaves buffers to the worker's next task, unless they are more than its share.
func (t *Task) KeepScanner(scanner columnar.Scanner) {
	if !t.heldMore {
		t.buffers.scanner = scanner
	}
}

// TakeScanner returns what the worker's last task kept, or nil.
func (t *Task) TakeScanner() (scanner columnar.Scanner) {
	scanner, t.buffers.scanner = t.buffers.scanner, nil
	return scanner
}

// OnEnd has end called once the job has returned or panicked.
func (t *Task) OnEnd(end func()) { t.atEnd = append(t.atEnd, end) }

// SavesRejects reports whether bad records go to a file.
func (t *Task) SavesRejects() bool { return t.queue.bad.rejects != nil }
