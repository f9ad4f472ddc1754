package yarn

import (
	"bytes"
	"slices"

	"github.com/mrbatch/mrbatch/internal/engine/cluster"
)

// A sample is a key that stands for so many bytes of records.
type sample struct {
	Key   []byte
	Bytes int64
}

// A sampler keeps from size to twice that many keys of a sorted stream, evenly spaced by bytes.
type sampler struct {
	size                 int
	step, pending, total int64
	samples              []sample
}

// add keeps at most the group's part of a key, since a bound must divide no group.
func (s *sampler) add(key, value []byte, group int) {
	const longestKept, perRecord = 256, 16
	if s.pending += int64(len(key) + len(value) + perRecord); s.pending < s.step {
		return
	}
	s.samples = append(s.samples, sample{bytes.Clone(key[:min(group, longestKept)]), s.pending})
	s.total, s.pending = s.total+s.pending, 0
	if len(s.samples) == 2*s.size {
		for i := range s.size {
			s.samples[i] = sample{s.samples[2*i+1].Key, s.samples[2*i].Bytes + s.samples[2*i+1].Bytes}
		}
		s.samples, s.step = s.samples[:s.size], s.total/int64(s.size)
	}
}

// bounds returns the first key of each range after the first, for at most so
// many ranges of even size. Every range holds one of the samples.
func bounds(samples []sample, ranges int) [][]byte {
	slices.SortFunc(samples, func(a, b sample) int { return bytes.Compare(a.Key, b.Key) })
	var left, taken int64
	for _, s := range samples {
		left += s.Bytes
	}
	var starts [][]byte
	for i, s := range samples {
		if open := int64(ranges - len(starts)); i > 0 && open > 1 && taken+s.Bytes/2 >= left/open && !bytes.Equal(s.Key, samples[i-1].Key) {
			starts, left, taken = append(starts, s.Key), left-taken, 0
		}
		taken += s.Bytes
	}
	return starts
}

// sampleSpans are short stretches spread evenly over the input. Of a file that
// cannot be divided, only the start can be seen.
func sampleSpans(files []cluster.File, ranges int) []cluster.Span {
	const length = 64 << 10
	var total int64
	for _, file := range files {
		total += file.Size
	}
	step := max(total/int64(min(max(10*ranges, 100), 2000)), length)
	var spans []cluster.Span
	next := int64(0) // from the start of the current file
	for i, file := range files {
		for first := true; next < file.Size; next, first = next+step, false {
			if file.Divisible {
				spans = append(spans, cluster.Span{File: i, Start: next, End: min(next+length, file.Size)})
			} else if first {
				spans = append(spans, cluster.Span{File: i, End: min(length, file.Size)})
			}
		}
		next -= file.Size
	}
	return spans
}
