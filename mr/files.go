package mr

import (
	"io"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/sys/disk"
)

// Files are the input of a stage from [Read].
type Files struct{ *Task }

// Read adds a stage of one task, which opens the files itself: several at once, say,
// to merge them. Paths are as in [Source]. Whatever it holds, it must reserve in Setup.
func Read[W any](g *Graph, name string, paths []string, to Target[W], read func(files *Files, out W) error) {
	g.add(name, func(b *graphBuilder, step *schedule.Step) {
		step.Source = &schedule.Source{Paths: paths, Frame: input.Unsplit, Opened: true}
		step.Place = schedule.OneTask
		b.checkPaths(paths, name)
		out := to.attach(b, step)
		step.Run = func(t *schedule.Task) error { return read(&Files{(*Task)(t)}, out(t)) }
	})
}

// Len is the number of files.
func (f *Files) Len() int { return f.engine().Files().Len() }

// Open returns the text of the file of that [File.Index], decompressed and decoded.
func (f *Files) Open(index int) (io.ReadCloser, error) { return f.engine().Queue().Open(index) }

// MostOpen is how many files can be open at once, if each takes extra bytes of the
// job's besides the engine's, all out of reserved. It is at least 1.
func (f *Files) MostOpen(reserved, extra int64) int {
	const otherDescriptors = 16
	fitting := reserved / (f.engine().Queue().OpenMemory() + extra)
	return max(int(min(fitting, int64(disk.MaxOpenFiles()/2-otherDescriptors))), 1)
}

// CountRecords adds to [Stats.InputRecords].
func (f *Files) CountRecords(n int64) { f.engine().CountRecords(n) }
