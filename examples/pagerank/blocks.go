package main

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// A page's number is its block and its offset in that.
const (
	blockBits = 14
	blockSize = 1 << blockBits

	linksAtOnce = 1 << 14
	taskMemory  = 128 * linksAtOnce
)

// A tile is a target block, and the links into it: two offsets of two bytes each.
type tile = codec.Pair[int64, []byte]

// amounts has a number for each page of a block. A message adds to some of them:
// an offset of two bytes and a float of eight for each.
type amounts [blockSize]float64

var le = binary.LittleEndian

func appendEntry(message []byte, offset uint16, amount float64) []byte {
	return le.AppendUint64(le.AppendUint16(message, offset), math.Float64bits(amount))
}

// appendAlong sends each link's target the amount of its source.
func (a *amounts) appendAlong(message []byte, t tile) []byte {
	for link := range slices.Chunk(t.Second, 4) {
		message = appendEntry(message, le.Uint16(link[2:]), a[le.Uint16(link)])
	}
	return message
}

func (a *amounts) add(message []byte) {
	for entry := range slices.Chunk(message, 10) {
		a[le.Uint16(entry)] += math.Float64frombits(le.Uint64(entry[2:]))
	}
}

func readLinks(in *mr.Input, out *mr.Emitter[int64, tile]) error {
	tiles, count := map[[2]int64][]byte{}, 0
	flush := func() {
		for blocks, links := range tiles {
			out.Emit(blocks[0], tile{First: blocks[1], Second: links})
		}
		clear(tiles)
	}
	for row := range table.Rows(in) {
		from, fromOK := row.Int(0)
		to, toOK := row.Int(1)
		if !fromOK || !toOK {
			row.Reject("a link is two whole numbers")
			continue
		}
		blocks := [2]int64{from >> blockBits, to >> blockBits}
		tiles[blocks] = le.AppendUint16(le.AppendUint16(tiles[blocks], uint16(from)%blockSize), uint16(to)%blockSize)
		count++
		if count%linksAtOnce == 0 {
			flush()
		}
	}
	flush()
	return nil
}

// countLinks sends each link's source a 1, and its target a 0, so that both are listed.
func countLinks(tiles *mr.Groups[int64, tile], out *mr.Emitter[int64, []byte]) error {
	var sources, targets []byte
	for block, t := range tiles.Pairs() {
		sources, targets = sources[:0], targets[:0]
		for link := range slices.Chunk(t.Second, 4) {
			sources, targets = appendEntry(sources, le.Uint16(link), 1), appendEntry(targets, le.Uint16(link[2:]), 0)
		}
		out.Emit(block, sources)
		out.Emit(t.First, targets)
	}
	return nil
}

func listPages(blocks *mr.Groups[int64, []byte], out *mr.Emitter[int64, []page]) error {
	var links amounts
	var seen [blockSize]bool
	var pages []page
	for block, messages := range blocks.All() {
		pages = pages[:0]
		for message := range messages.All() {
			links.add(message)
			for entry := range slices.Chunk(message, 10) {
				if offset := le.Uint16(entry); !seen[offset] {
					pages, seen[offset] = append(pages, page{offset: int64(offset), rank: 1}), true
				}
			}
		}
		slices.SortFunc(pages, func(a, b page) int { return cmp.Compare(a.offset, b.offset) })
		for i, p := range pages {
			pages[i].links, links[p.offset], seen[p.offset] = int64(links[p.offset]), 0, false
		}
		blocks.Counter("listed").Add(int64(len(pages)))
		out.Emit(block, pages)
	}
	return nil
}
