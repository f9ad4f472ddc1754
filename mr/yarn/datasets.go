package yarn

import (
	"fmt"
	"io"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
	"github.com/mrbatch/mrbatch/internal/engine/metrics"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
)

// datasets are those that have been filled and are still to be read. Each lies on HDFS,
// as a directory for each step that filled it, with a file of sorted records for each task.
type datasets struct {
	stored map[*schedule.Dataset]*stored
	// totals are the counters of the steps that filled a dataset. They outlast its records.
	totals map[*schedule.Dataset]*metrics.Totals
}

// stored is the records of a dataset, or of several that a loop has made the same.
type stored struct {
	files   []recordFile // in the order of steps and tasks, which is that of a key's values
	samples []sample
	totals  metrics.Totals
	remove  []func()
	names   int // datasets that stand for them
}

// A recordFile is what one task gave a dataset.
type recordFile struct {
	URL            string
	Reducers       int // that its batches name
	Records, Bytes int64
}

// written is a file that a task has just made, with a sample of its keys.
type written struct {
	File   recordFile
	Sample []sample
}

func newDatasets() datasets {
	return datasets{map[*schedule.Dataset]*stored{}, map[*schedule.Dataset]*metrics.Totals{}}
}

// add takes the files of a step's tasks, and the function that removes them.
func (ds datasets) add(d *schedule.Dataset, files []written, totals metrics.Totals, remove func()) {
	if ds.stored[d] == nil {
		ds.stored[d] = &stored{names: 1}
	}
	s := ds.stored[d]
	for _, file := range files {
		if file.File.Records > 0 {
			s.files, s.samples = append(s.files, file.File), append(s.samples, file.Sample...)
		}
	}
	s.totals.Merge(totals)
	s.remove, ds.totals[d] = append(s.remove, remove), &s.totals
}

func (ds datasets) Alias(d, other *schedule.Dataset) {
	s := ds.stored[other]
	s.names++
	ds.Free(d)
	ds.stored[d], ds.totals[d] = s, ds.totals[other]
}

func (ds datasets) Free(d *schedule.Dataset) {
	s := ds.stored[d]
	if s == nil {
		return
	}
	delete(ds.stored, d)
	if s.names--; s.names == 0 {
		for _, remove := range s.remove {
			remove()
		}
	}
}

// storedRecords is the [cluster.Records] of a task that reads whole datasets, and stores its own.
type storedRecords struct {
	*plan
	work    store
	piece   *cluster.Piece
	task    int
	written []written
}

func (r *storedRecords) Receive(input int, add func(key, value []byte)) error {
	for _, file := range r.Inputs[input] {
		if err := file.read(r.work, func(_ int, key, value []byte) error { add(key, value); return nil }); err != nil {
			return err
		}
	}
	return nil
}

func (r *storedRecords) Send(output int, send func(cluster.Sink) error) error {
	const leastSamples, samplesPerRange = 128, 32
	dir, name := r.work.at(r.Outputs[output]), recordsName(r.task)
	keys := &sampler{size: max(leastSamples, samplesPerRange*r.Ranges/r.piece.Tasks)}
	return dir.write(name, func(file io.Writer) error {
		out := &batchWriter{w: file, reducers: max(r.piece.Onward[output].Reducers, 1)}
		err := send(func(reducer int, key, value []byte, group int) error {
			keys.add(key, value, group)
			return out.add(reducer, key, value, group)
		})
		if err == nil {
			err = out.flush()
		}
		r.written = append(r.written, written{recordFile{dir.path(name), out.reducers, out.records, out.bytes}, keys.samples})
		return err
	})
}

func (f recordFile) read(work store, visit func(reducer int, key, value []byte) error) error {
	return work.readURL(f.URL, func(r io.Reader) error {
		in := newBatchReader(r, f.Reducers)
		if err := in.read(allSenders, visit); err != nil {
			return err
		}
		if in.records != f.Records {
			return fmt.Errorf("%s has %d records, but %d were written to it", f.URL, in.records, f.Records)
		}
		return nil
	})
}
