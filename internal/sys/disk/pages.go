package disk

import (
	"io"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Window is the memory that each helper of [File.WritePages] holds. It is a
// huge page, so that the kernel can map it in one fault.
const Window = 2 << 20

// WritePages writes one or more of the leading pages to a file from
// [Staging.Create], and returns how many. The kernel lets one goroutine at a
// time write to a file, so helpers copy into mapped windows of it instead.
func (f *File) WritePages(pages [][]byte, helpers int) (int, error) {
	// Four windows each even out the goroutines' speeds.
	n, size := 0, int64(0)
	for ; n < len(pages) && size < int64(4*(helpers+1)*Window); n++ {
		size += int64(len(pages[n]))
	}
	if helpers > 0 && size >= 2*Window {
		if start, ok := reserve(f.os, size); ok {
			return n, f.fill(pages[:n], start, start+size, helpers)
		}
	}
	_, err := f.Write(pages[0])
	return 1, err
}

// fill writes pages as the bytes from start up to end, a window at a time.
func (f *File) fill(pages [][]byte, start, end int64, helpers int) error {
	for _, page := range pages {
		if err := f.hook(OpWrite, f.name, page); err != nil {
			return err
		}
	}
	var group errgroup.Group
	var claimed atomic.Int64
	for helper := range min(helpers+1, int((end-start)/Window)) {
		group.Go(func() error {
			for {
				window := (start/Window + claimed.Add(1) - 1) * Window
				from, to := max(window, start), min(window+Window, end)
				if from >= to {
					return nil
				}
				pieces := cut(pages, from-start, to-start)
				// A mapping fails without a cause, which the plain write then finds.
				if helper > 0 && to-from == Window && writeMapped(f.os, pieces, from) {
					continue
				}
				for _, piece := range pieces {
					if _, err := f.os.WriteAt(piece, from); err != nil {
						return err
					}
					from += int64(len(piece))
				}
			}
		})
	}
	err := group.Wait()
	if err == nil {
		f.behind.wrote(f.os, end-start)
		_, err = f.os.Seek(end, io.SeekStart)
	}
	return Cause(err)
}

// cut returns the bytes of pages, taken end to end, from one offset up to another.
func cut(pages [][]byte, from, to int64) (pieces [][]byte) {
	for _, page := range pages {
		size := int64(len(page))
		if from < size && to > 0 {
			pieces = append(pieces, page[max(from, 0):min(to, size)])
		}
		from, to = from-size, to-size
	}
	return pieces
}
