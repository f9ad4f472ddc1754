package recommend

import (
	"bytes"
	"cmp"
	"fmt"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/codec"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

const (
	userColumn = iota
	itemColumn
	ratingColumn
)

const (
	usersCounter   = "users"
	itemsCounter   = "items"
	sampledCounter = "users_sampled"
)

// maxRating keeps the product of two sums of squares finite.
const maxRating = 1e50

func (o options) read(in *mr.Input, out *mr.Emitter[userItem, float64]) error {
	for row := range table.Rows(in) {
		rating, ok := 1.0, true
		if o.rated {
			rating, ok = row.Float(ratingColumn)
		}
		switch {
		case row.Blank(userColumn):
			row.Reject("the user is blank")
		case row.Blank(itemColumn):
			row.Reject("the item is blank")
		case !ok:
			row.Reject(row.Problem(ratingColumn, table.Num))
		case !(math.Abs(rating) <= maxRating):
			row.Reject("the rating is not between -1e50 and 1e50")
		default:
			out.Emit(userItem{First: row.Text(userColumn), Second: row.Text(itemColumn)}, rating)
		}
	}
	return nil
}

// sample drops repeated pairs, and marks the ratings from which similarities are
// taken: those of each user's maxItems items with the lowest hashes.
func (o options) sample(groups *mr.Groups[userItem, float64], out *mr.Emitter[[]byte, rater]) error {
	users, sampled := groups.Counter(usersCounter), groups.Counter(sampledCounter)
	ratings := groups.NewSpool() // each a float, and then the item
	lowest := mr.Top[uint64]{N: o.maxItems, Compare: cmp.Compare[uint64]}
	var record []byte
	for key, values := range groups.All() {
		ratings.Reset()
		record = record[:0]
		for key, rating := range values.Pairs() {
			if len(record) > 0 && !bytes.Equal(record[floatSize:], key.Second) {
				ratings.Add(record)
			}
			record = append(appendFloat(record[:0], rating), key.Second...)
		}
		ratings.Add(record)
		users.Add(1)

		user, limit := key.First, uint64(math.MaxUint64)
		heavy := o.maxItems > 0 && ratings.Len() > int64(o.maxItems)
		if heavy {
			sampled.Add(1)
			lowest.Reset()
			for r := range ratings.All() {
				lowest.Add(pairHash(user, r[floatSize:]))
			}
			for hash := range lowest.All() {
				limit = hash
			}
		}
		for r := range ratings.All() {
			item := r[floatSize:]
			out.Emit(item, rater{user: user, rating: floatAt(r), inSample: !heavy || pairHash(user, item) <= limit})
		}
	}
	return nil
}

// pairHash depends on the user, so that heavy users do not all lose the same items.
func pairHash(user, item []byte) uint64 {
	var digest xxhash.Digest
	digest.ResetWithSeed(xxhash.Sum64(user))
	_, _ = digest.Write(item) // it cannot fail
	return digest.Sum64()
}

// numbered takes the items' names, the users' sampled ratings, and the items' raters.
type numbered = codec.Pair[*mr.Emitter[itemID, []byte], codec.Pair[*mr.Emitter[[]byte, entry], *mr.Emitter[itemID, rater]]]

// number gives each item its id and its weight: the sum of its values' squares, which
// is its number of users if the measure ignores ratings. It runs as one task.
func (o options) number(groups *mr.Groups[[]byte, rater], out numbered, sampled int64) error {
	if sampled > 0 {
		groups.Warn(fmt.Sprintf("--max-items %d took a sample of the items of %d of the users", o.maxItems, sampled))
	}
	names, profiles, raters := out.First, out.Second.First, out.Second.Second
	sample := groups.NewSpool() // each a float, and then the user
	var id itemID
	var record []byte
	for item, values := range groups.All() {
		names.Emit(id, item)
		sample.Reset()
		weight := 0.0
		for r := range values.All() {
			if !o.similar {
				raters.Emit(id, r)
			}
			if r.inSample {
				value := o.measure.value(r.rating)
				weight += product(value, value)
				record = append(appendFloat(record[:0], value), r.user...)
				sample.Add(record)
			}
		}
		for r := range sample.All() {
			profiles.Emit(r[floatSize:], entry{item: id, value: floatAt(r), weight: weight})
		}
		id++
	}
	groups.Counter(itemsCounter).Add(int64(id))
	return nil
}
