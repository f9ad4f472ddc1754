package parquet

import "math"

// A Demand is the memory that a Reader takes for some columns, besides that for requests, which it fits to what it is given.
type Demand struct {
	Usual int64 // if the pages are as writers usually make them
	Most  int64 // whatever they are
}

// unbounded is more than any machine has, and can still be added up.
const unbounded = math.MaxInt64 >> 16

// usualWindow is that of zstd, with its decoder.
const usualWindow = 3 << 20

// Max returns what does for both d and other, one after the other.
func (d Demand) Max(other Demand) Demand {
	return Demand{max(d.Usual, other.Usual), max(d.Most, other.Most)}
}

// Add returns what does for both at once.
func (d Demand) Add(other Demand) Demand {
	return Demand{min(d.Usual+other.Usual, unbounded), min(d.Most+other.Most, unbounded)}
}

// Demand returns that of a column.
func (f *File) Demand(column int) (d Demand) {
	s := f.shapes[column]
	for _, leaf := range f.leaves[s.first:s.end] {
		d = d.Add(leaf.demand)
	}
	if s.children != nil {
		d.Most = unbounded // as a list may repeat an entry of a dictionary
	}
	return d
}

// demand estimates a chunk's from its sizes. A footer tells neither those of its pages, nor its dictionary's when it is decompressed.
func (c *chunk) demand(leaf *field) Demand {
	const (
		besides   = 48 << 10
		usualPage = 1 << 20
	)
	plain := min(max(c.plain, c.stored, 0), unbounded>>8)
	d := Demand{Usual: min(plain, bestBody), Most: plain + min(max(c.values, 0), unbounded)/4}
	switch c.codec {
	case zstdCodec:
		d = Demand{min(plain, usualWindow), d.Most + plain}
	case gzipCodec, brotliCodec:
		d = Demand{min(plain, usualWindow), d.Most + 2*plain}
	}
	uses := func(e encoding) bool { return c.encodings>>e&1 != 0 }
	if uses(deltaLengthEncoding) || uses(deltaBytesEncoding) || uses(splitEncoding) {
		d = Demand{d.Usual + min(plain, bestBody), d.Most + 2*plain + 256<<10}
	}
	if uses(dictionaryEncoding) || uses(plainDictionaryEncoding) || c.dictionary > 0 || c.encodings == 0 {
		usual := min(plain, usualPage)
		if c.dictionary > 0 {
			usual = min(plain, 4*min(c.dictionary, plain))
		}
		d = d.Add(Demand{leaf.dictionarySize(usual, 12), leaf.dictionarySize(plain, 4)})
	}
	return Demand{d.Usual + besides, d.Most + d.Most/8 + besides}
}

// dictionarySize is the memory for a dictionary's page, given the size of its entries if that varies.
func (c *conversion) dictionarySize(page, entry int64) (bytes int64) {
	if c.width > 0 {
		entry = int64(c.width)
	}
	if c.form == bytesForm {
		bytes = page
	}
	return bytes + page/entry*int64(c.entrySize())
}
