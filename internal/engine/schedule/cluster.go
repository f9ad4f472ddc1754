package schedule

import (
	"cmp"
	"slices"

	"github.com/mrbatch/mrbatch/internal/compress"
	"github.com/mrbatch/mrbatch/internal/engine/input"
)

// Cluster is what a process knows of the cluster that its run is on. The zero value is a local run.
type Cluster struct {
	// Reducers is the number of tasks among which a dataset is divided.
	Reducers int
	// Shipment is set in a task, which is number Task of its job's Tasks.
	Shipment    *Shipment
	Task, Tasks int
}

// A Shipment is what the setup of the submitting process has found, so that all tasks agree on it.
type Shipment struct {
	Blob     []byte
	Listings []Listing
}

// A Listing is the files that some paths stood for.
type Listing struct {
	Paths    []string
	Files    []input.Listed
	Decoders compress.Needs
	HasText  bool
}

// ListingOf describes files to another process.
func ListingOf(paths []string, files *input.Listing) Listing {
	l := Listing{Paths: paths, Decoders: files.Decoders, HasText: files.HasText.Load()}
	for i := range files.Len() {
		l.Files = append(l.Files, files.Listed(i))
	}
	return l
}

// Restore returns the files as the other process had them.
func (l Listing) Restore() *input.Listing {
	files := input.Relist(l.Files, l.Decoders)
	files.HasText.Store(l.HasText)
	return files
}

// lister finds files. On a cluster the submitting process remembers them, and a task finds the same again.
type lister struct {
	reader   *input.Reader
	cluster  Cluster
	paths    [][]string
	listings []*input.Listing
}

func (l *lister) list(paths []string) (files *input.Listing, err error) {
	if files = l.shipped(paths); files == nil {
		files, err = l.reader.List(paths)
	}
	if err == nil && l.cluster.Reducers > 0 {
		l.paths, l.listings = append(l.paths, paths), append(l.listings, files)
	}
	return files, err
}

// shipped gives paths that are listed several times their listings in turn, as a file may have come in between.
func (l *lister) shipped(paths []string) *input.Listing {
	if l.cluster.Shipment == nil {
		return nil
	}
	matches := slices.DeleteFunc(slices.Clone(l.cluster.Shipment.Listings), func(s Listing) bool { return !slices.Equal(s.Paths, paths) })
	if len(matches) == 0 {
		return nil
	}
	earlier := slices.DeleteFunc(slices.Clone(l.paths), func(other []string) bool { return !slices.Equal(other, paths) })
	return matches[min(len(earlier), len(matches)-1)].Restore()
}

// Shipment is for the tasks, once the setups have run and the files are framed.
func (e *Engine) Shipment() *Shipment {
	s := &Shipment{Blob: e.blob}
	for i, files := range e.lister.listings {
		s.Listings = append(s.Listings, ListingOf(e.lister.paths[i], files))
	}
	return s
}

// Cluster is the number of reducers on a cluster, and 0 in a local run.
func (s *Setup) Cluster() (reducers int) { return s.engine.cfg.Cluster.Reducers }

// Ship sends a blob to the setup of every task on the cluster.
func (s *Setup) Ship(blob []byte) { s.engine.blob = blob }

// Shipped is that blob in a task, and otherwise nil.
func (s *Setup) Shipped() []byte { return cmp.Or(s.engine.cfg.Cluster.Shipment, &Shipment{}).Blob }

// Replace has steps run in place of the graph's, within the memory that those asked for.
// Their sources must have Files. Every process of a cluster must give the same list.
func (s *Setup) Replace(steps []*Step) { s.engine.steps = steps }

// Share narrows a source to what this process reads of the Source of the step that is driven.
func (s *Session) Share(source *Source) {
	own := s.step.Source
	source.Files, source.Spans, source.Again = own.Files, own.Spans, source.Again || own.Again
}

// Task is the place of this process among those that drive the step.
func (s *Session) Task() (index, count int) {
	return s.engine.cfg.Cluster.Task, max(s.engine.cfg.Cluster.Tasks, 1)
}
