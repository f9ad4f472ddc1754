package mr

import (
	"bytes"
	"errors"
	"iter"
)

// CoGroups is the sorted input of a task of [CoGroup]. It can be read once.
type CoGroups[K, L, R any] struct {
	*Task
	left  *Groups[K, L]
	right *Groups[K, R]

	// A side that is ahead is at a group that has not been yielded.
	leftAhead, rightAhead bool
	leftMore, rightMore   bool
	checked               bool

	sides   Sides[K, L, R]
	noLeft  Values[K, L]
	noRight Values[K, R]
}

// Sides are the records of one key in two datasets. Either may have none, and they
// can be read in any order.
type Sides[K, L, R any] struct {
	Left  *Values[K, L]
	Right *Values[K, R]
}

func newCoGroups[K, L, R any](left *Groups[K, L], right *Groups[K, R]) *CoGroups[K, L, R] {
	c := &CoGroups[K, L, R]{Task: left.Task, left: left, right: right}
	c.noLeft.groups, c.noRight.groups = &Groups[K, L]{pass: resumed}, &Groups[K, R]{pass: resumed}
	return c
}

func (c *CoGroups[K, L, R]) reduce(reduce func() error) error {
	return guardReducer(reduce, func() string {
		if c.sides.Left == &c.noLeft {
			return c.right.describeKey()
		}
		return c.left.describeKey()
	})
}

// All yields each group that is in either dataset, with the key of its first
// record, from the left if it has one there. The key is valid for the whole group.
func (c *CoGroups[K, L, R]) All() iter.Seq2[K, *Sides[K, L, R]] {
	return func(yield func(K, *Sides[K, L, R]) bool) {
		whole := c.left.beginTask()
		for {
			key, ok := c.next()
			if !ok {
				c.left.endTask(whole)
				c.right.endTask(whole)
				return
			}
			if !yield(key, &c.sides) {
				return
			}
		}
	}
}

func (c *CoGroups[K, L, R]) next() (key K, ok bool) {
	if !c.leftAhead {
		c.leftMore = c.left.nextGroup()
	}
	if !c.rightAhead {
		c.rightMore = c.right.nextGroup()
	}
	var order int
	switch {
	case c.leftMore && c.rightMore:
		order = bytes.Compare(c.left.group(), c.right.group())
	case c.leftMore:
		order = -1
	case c.rightMore:
		order = 1
	default:
		return key, false
	}
	c.leftAhead, c.rightAhead = order > 0, order < 0
	c.sides = Sides[K, L, R]{&c.left.values, &c.right.values}
	if c.leftAhead {
		c.sides.Left = &c.noLeft
		key, ok = c.right.decodeKey(c.right.key, &c.right.groupScratch)
	} else {
		key, ok = c.left.decodeKey(c.left.key, &c.left.groupScratch)
	}
	if c.rightAhead {
		c.sides.Right = &c.noRight
	}
	return key, ok && (c.checked || c.checkKeys(key))
}

// checkKeys tries both sides' codecs on a key, as codecs cannot be compared.
func (c *CoGroups[K, L, R]) checkKeys(key K) bool {
	c.checked = true
	left, right := c.left.job, c.right.job
	if a, b := left.Key.Append(nil, key), right.Key.Append(nil, key); bytes.Equal(a, b) && left.groupLen(a) == right.groupLen(b) {
		return true
	}
	c.engine().Control().Fail(errors.New("the two datasets of a CoGroup must have the same Key and GroupBy"))
	return false
}
