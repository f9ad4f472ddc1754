package spill

import (
	"encoding/binary"
	"math"
)

const blocksPerWrite = 4

// writer builds blocks in place in the buffer that goes to disk.
type writer struct {
	out     []byte // finished blocks, then the open one
	written int64  // bytes of the file before out
	block   int    // where the open block's header is in out
	room    int    // payload bytes that the open block still takes; 0 if none is open
	packer  packer

	run       Run
	index     []byte
	link      int64 // where the last index page's link is
	markEvery int64
	nextMark  int64 // in run.bytes
	lastMark  int64
	err       error
}

func (w *writer) init(blockSize int) {
	w.out = make([]byte, 0, (blocksPerWrite+1)*(blockSize+headerSize)+indexPageSize+linkSize+5*headerSize+packSlack)
	w.index = make([]byte, 0, indexPageSize)
	w.packer = newPacker(blockSize)
	w.block, w.markEvery = -1, math.MaxInt32
}

// MarkEvery asks for a [Mark] after every so many bytes of records, besides
// the one that opens each block.
func (f *File) MarkEvery(bytes int64) { f.markEvery = max(bytes, 1) }

// Add appends a record to the run being written. An error sticks, and is
// returned by [File.Finish].
func (f *File) Add(key, value []byte) {
	size := RecordSize(key, value)
	if size > f.room || f.run.bytes >= f.nextMark {
		if !f.prepare(key, size) {
			f.addOversize(key, nil, value)
			return
		}
	}
	PutRecord(f.claim(size), key, value)
}

// AddJoined is [File.Add] for a long record whose value is head and then rest, which saves
// joining them in memory. The record gets a block to itself.
func (f *File) AddJoined(key, head, rest []byte) {
	f.prepare(key, math.MaxInt)
	f.addOversize(key, head, rest)
}

// AddEncoded is [File.Add] for one record as [PutRecord] wrote it.
func (f *File) AddEncoded(record []byte) {
	size := len(record)
	if size > f.room || f.run.bytes >= f.nextMark {
		key, value, _ := CutRecord(record)
		f.Add(record[key:value], record[value:])
		return
	}
	copy(f.claim(size), record)
}

// claim counts a record, and returns its place in the open block.
func (f *File) claim(size int) []byte {
	at := len(f.out)
	f.out = f.out[:at+size]
	f.room -= size
	f.run.bytes += int64(size)
	f.run.records++
	return f.out[at:]
}

// prepare marks the coming record, and reports whether a block now has room for it.
func (f *File) prepare(key []byte, size int) bool {
	indexFull := len(f.index)+maxMarkSize > indexPageSize
	if size > f.room || indexFull {
		f.closeBlock()
	}
	if indexFull {
		f.closeIndexPage()
	}
	if f.block >= 0 {
		f.mark(key, f.written+int64(f.block))
		return true
	}
	f.mark(key, f.written+int64(len(f.out)))
	if size > f.opts.BlockSize {
		return false
	}
	f.block, f.room = len(f.out), f.opts.BlockSize
	f.out = f.out[:len(f.out)+headerSize]
	return true
}

func (f *File) mark(key []byte, block int64) {
	var buf [2 * binary.MaxVarintLen64]byte
	value := binary.AppendUvarint(buf[:0], uint64(block-f.run.start))
	value = binary.AppendUvarint(value, uint64(f.run.bytes-f.lastMark))
	key = key[:min(len(key), MaxMarkKey)]
	at := len(f.index)
	f.index = f.index[:at+RecordSize(key, value)]
	PutRecord(f.index[at:], key, value)
	f.lastMark, f.nextMark = f.run.bytes, f.run.bytes+f.markEvery
}

func (f *File) closeBlock() {
	if f.block < 0 {
		return
	}
	start := f.block + headerSize
	payload, kind := f.out[start:], byte(kindRaw)
	f.run.largest = max(f.run.largest, len(payload))
	if !f.opts.Raw {
		if payload, kind = f.packer.pack(payload); kind != kindRaw {
			f.out = append(f.out[:start], payload...)
		}
	}
	putHeader(f.out[f.block:], updateSum(0, payload), f.written+int64(f.block), len(payload), kind)
	f.block, f.room = -1, 0
	f.flushIfFull()
}

func (f *File) closeIndexPage() {
	if len(f.index) == 0 {
		return
	}
	if page := f.written + int64(len(f.out)); f.run.firstPage == 0 {
		f.run.firstPage = page
	} else {
		f.fillLink(page)
	}
	f.appendBlock(kindIndex, f.index)
	f.index, f.link = f.index[:0], f.written+int64(len(f.out))
	f.appendBlock(kindLink, make([]byte, linkSize))
}

func (f *File) fillLink(page int64) {
	block := make([]byte, headerSize+linkSize)
	binary.LittleEndian.PutUint64(block[headerSize:], uint64(page))
	putHeader(block, updateSum(0, block[headerSize:]), f.link, linkSize, kindLink)
	if f.link >= f.written {
		copy(f.out[f.link-f.written:], block)
	} else if f.err == nil {
		if _, err := f.disk.WriteAt(block, f.link); err != nil {
			f.err = f.describe(err)
		}
	}
}

func (f *File) appendBlock(kind byte, payload []byte) {
	at := len(f.out)
	f.out = append(f.out[:at+headerSize], payload...)
	putHeader(f.out[at:], updateSum(0, payload), f.written+int64(at), len(payload), kind)
	f.flushIfFull()
}

// addOversize writes a block of one record straight from the caller's memory.
func (f *File) addOversize(key, valueHead, valueRest []byte) {
	var head [headerSize + 2*binary.MaxVarintLen64]byte
	end := headerSize + putLengths(head[headerSize:], len(key), len(valueHead)+len(valueRest))
	size, sum := 0, uint32(0)
	for _, piece := range [][]byte{head[headerSize:end], key, valueHead, valueRest} {
		size, sum = size+len(piece), updateSum(sum, piece)
	}
	putHeader(head[:], sum, f.written+int64(len(f.out)), size, kindRaw)
	f.out = append(f.out, head[:end]...)
	f.flush()
	f.write(key)
	f.write(valueHead)
	f.write(valueRest)
	f.run.largest = max(f.run.largest, size)
	f.run.bytes += int64(size)
	f.run.records++
}

func (f *File) flushIfFull() {
	if len(f.out) >= blocksPerWrite*f.opts.BlockSize {
		f.flush()
	}
}

func (f *File) flush() {
	f.write(f.out)
	f.out = f.out[:0]
}

func (f *File) write(data []byte) {
	if f.err == nil && len(data) > 0 {
		if _, err := f.disk.Write(data); err != nil {
			f.err = f.describe(err)
		}
	}
	f.written += int64(len(data))
}

// Err is the first error in writing, if there was one.
func (f *File) Err() error { return f.err }

// Finish ends the run being written. The next Add starts another.
func (f *File) Finish() (*Run, error) {
	f.closeBlock()
	f.closeIndexPage()
	f.appendBlock(kindFooter, binary.LittleEndian.AppendUint64(nil, uint64(f.run.records)))
	f.flush()
	if f.err != nil {
		return nil, f.err
	}
	run := f.run
	run.file, run.end = f, f.written
	f.run, f.lastMark = Run{start: f.written}, 0
	return &run, nil
}
