package join

import (
	"bytes"
	"sync"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/jobs/internal/sortable"
	"github.com/mrbatch/mrbatch/mr"
)

// The last byte of a record's key. Rows whose key has a blank part match
// nothing, so they need not be held.
const (
	rightRow = iota
	leftRow
	loneLeftRow
	loneRightRow
)

func (j *join) sortedStage() mr.Stage {
	output := sync.OnceValue(j.newOutput)
	job := &mr.Job[[]byte, []byte]{
		Name: "join", Key: codec.Bytes, Value: codec.Bytes, GroupBy: sortable.Parts(len(j.keyTypes)),
		Frame:  func(file mr.File, head []byte) (mr.Framing, error) { return j.sources[file.Arg].Frame(file, head) },
		Map:    j.mapSide,
		Header: func() mr.Header { return output().header() },
		Reduce: func(groups *mr.Groups[[]byte, []byte], out *mr.Output) error {
			if err := j.checkTimes(); err != nil {
				return err
			}
			m := merger{kind: j.kind, pairWriter: output().newWriter(groups.Task, out), others: groups.NewSpool()}
			return m.run(groups)
		},
	}
	return job.Stage()
}

func (j *join) mapSide(in *mr.Input, out *mr.Emitter[[]byte, []byte]) error {
	side := in.File().Arg
	tag, loneTag, lines := byte(leftRow), byte(loneLeftRow), j.lines
	if side == right {
		tag, loneTag, lines = rightRow, loneRightRow, j.rightLines
	}
	keys := j.newKeyReader(side, in.Warn)
	for row, packer := range j.sources[side].Rows(in, j.style, lines) {
		key, blank := keys.read(row)
		switch {
		case !blank:
			key = append(key, tag)
		case j.unmatched[side]:
			key = append(key, loneTag)
		default:
			continue
		}
		if side == right && !j.pairs {
			out.Emit(key, nil)
		} else if packed, ok := packer.Pack(row); ok {
			out.Emit(key, packed)
		}
	}
	return nil
}

// A merger joins the sorted rows of one task.
type merger struct {
	kind
	*pairWriter

	// The right rows that are held. Most keys have just one, which then is
	// unpacked and encoded once.
	holding  bool
	key      []byte
	first    half
	firstRow []byte
	others   *mr.Spool
	met      bool // by a left row

	left, other half
}

func (m *merger) run(groups *mr.Groups[[]byte, []byte]) error {
	for tagged, packed := range groups.Pairs() {
		key, tag := tagged[:len(tagged)-1], tagged[len(tagged)-1]
		if m.holding && !bytes.Equal(key, m.key) {
			m.release()
		}
		switch {
		case tag == rightRow:
			m.hold(key, packed)
		case tag == loneRightRow:
			m.write(m.missing, m.other.set(packed))
		case m.holding && m.pairs:
			m.met = true
			m.writeHeld(m.left.set(packed))
		case m.holding && m.matched, !m.holding && m.unmatched[left]:
			m.write(m.left.set(packed), m.missing)
		}
		if m.err != nil {
			return m.err
		}
	}
	m.release()
	return m.err
}

func (m *merger) hold(key, packed []byte) {
	switch {
	case !m.holding:
		m.holding, m.met, m.key = true, false, append(m.key[:0], key...)
		if m.pairs {
			m.firstRow = append(m.firstRow[:0], packed...)
			m.first.set(m.firstRow)
		}
	case m.pairs:
		m.others.Add(packed)
	}
}

func (m *merger) writeHeld(l *half) {
	m.write(l, &m.first)
	if m.others.Len() > 0 {
		for packed := range m.others.All() {
			m.write(l, m.other.set(packed))
		}
	}
}

func (m *merger) release() {
	if m.holding && !m.met && m.unmatched[right] {
		m.writeHeld(m.missing)
	}
	if m.holding = false; m.others.Len() > 0 {
		m.others.Reset()
	}
}
