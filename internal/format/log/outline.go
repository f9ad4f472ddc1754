package log

import (
	"bytes"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// Lines are found in batches. A search for each one would end at a branch that
// the processor cannot predict.
const (
	batchLines = 32
	stretch    = 128                  // of text, searched at once
	maxEnds    = batchLines + stretch // with room for what findEnds writes past the last
)

// findEndsPortable lists the offset of each LF and each other byte in data, a
// stretch at a time, until it has a batch. It returns where to go on.
func findEndsPortable(ends *[maxEnds]int, data []byte, from int, other byte) (count, next int) {
	for ; from < len(data) && count < batchLines; from += stretch {
		text := data[:min(from+stretch, len(data))]
		if other != '\n' && bytes.IndexByte(text[from:], other) >= 0 {
			for at := from; at < len(text); at++ {
				if text[at] == '\n' || text[at] == other {
					ends[count] = at
					count++
				}
			}
			continue
		}
		for at := from; ; at++ {
			n := bytes.IndexByte(text[at:], '\n')
			if n < 0 {
				break
			}
			at += n
			ends[count] = at
			count++
		}
	}
	return count, min(from, len(data))
}

// An outline is where a Common or Combined line would have its time and its
// request. It may reach past the line, and is only a guess until that is checked.
type outline struct {
	open    uint8 // the offset of the first bracket, or maxOpen
	request uint8 // how far the next quote is from toRequest after it, or maxRequest
}

const (
	maxOpen      = 64
	maxRequest   = 128
	toRequest    = len(`[] "`) + clock.LogTimeLength
	outlineReach = maxOpen + toRequest + maxRequest
)

// outlinePortable outlines the lines that have these ends, the first from start.
// All must start outlineReach or more before the end of data.
func outlinePortable(outlines *[maxEnds]outline, ends []int, data []byte, start int) {
	for i, end := range ends {
		open := min(uint(bytes.IndexByte(data[start:][:maxOpen], '[')), maxOpen)
		request := min(uint(bytes.IndexByte(data[start+int(open)+toRequest:][:maxRequest], '"')), maxRequest)
		outlines[i], start = outline{uint8(open), uint8(request)}, end+1
	}
}
