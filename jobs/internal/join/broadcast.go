package join

import (
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/mrbatch/mrbatch/jobs/internal/rowcopy"
	"github.com/mrbatch/mrbatch/mr"
)

func (j *join) broadcastStage(rightPath string) mr.Stage {
	var held lookup
	output := sync.OnceValue(j.newOutput)
	job := &mr.MapOnly{
		Name:   "join",
		Setup:  func(setup *mr.Setup) error { return j.load(setup, rightPath, &held) },
		Frame:  j.sources[left].Frame,
		Header: func() mr.Header { return output().header() },
		Map:    func(in *mr.Input, out *mr.Output) error { return j.probe(in, out, &held, output) },
	}
	return job.Stage()
}

func (j *join) load(setup *mr.Setup, path string, held *lookup) error {
	source, keys, room := j.sources[right], j.newKeyReader(right, nil), setup.Available() // LEFT comes later, and warns
	held.reserve = func(bytes int) error {
		if setup.Reserve(int64(bytes)) == nil {
			return nil
		}
		// The engine's error names the memory for what has been read so far, which is no help.
		return fmt.Errorf("%s does not fit in the %s that is left for --broadcast; leave that flag out, or raise -S", path, humanize.IBytes(uint64(room)))
	}
	style := j.style
	if j.cfg.Format == 0 {
		style = nil // it is LEFT's, which is not open yet
	}
	err := setup.Read([]string{path}, source.Frame, func(in *mr.Input) error {
		for row, packer := range source.Rows(in, style, rowcopy.NoLines) {
			key, blank := keys.read(row)
			packed, ok := []byte(nil), !blank
			if ok && j.pairs {
				packed, ok = packer.Pack(row)
			}
			if !ok {
				continue
			}
			if err := held.add(key, packed); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := j.checkTimes(); err != nil {
		return err
	}
	return held.index(setup.Context())
}

func (j *join) probe(in *mr.Input, out *mr.Output, held *lookup, output func() *output) error {
	keys := j.newKeyReader(left, in.Warn)
	var l, r half
	var w *pairWriter
	for row, packer := range j.sources[left].Rows(in, j.style, j.lines) {
		key, _ := keys.read(row) // no blank key is held
		last, found := held.find(key)
		if wanted := found && (j.pairs || j.matched) || !found && j.unmatched[left]; !wanted {
			continue
		}
		packed, ok := packer.Pack(row)
		if !ok {
			continue
		}
		if w == nil { // not sooner, as a blank file does not show the columns
			w = output().newWriter(in.Task, out)
		}
		if l.set(packed); found && j.pairs {
			for partner := range held.rows(last) {
				w.write(&l, r.set(partner))
			}
		} else {
			w.write(&l, w.missing)
		}
		if w.err != nil {
			return w.err
		}
	}
	return nil
}
