// Package stress marks a run in which the engine takes every liberty that its
// promises leave it: it spills after each task, makes a task of each group, and
// overwrites the bytes that it lent. A job's mistake then shows on a few records.
// The mark travels in the context, so that the public API needs no name for it.
package stress

import "context"

type key struct{}

// With returns a context under which runs are stressed.
func With(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, true) }

// On reports whether ctx comes from With.
func On(ctx context.Context) bool { return ctx.Value(key{}) != nil }

type slicesKey struct{}

// WithSlices is [With] for thousands of groups. It cuts a merge into about n
// tasks, as one for each group would read every run for every group.
func WithSlices(ctx context.Context, n int64) context.Context {
	return context.WithValue(With(ctx), slicesKey{}, n)
}

// SliceBytes is how much of a merge of this size one task should take.
func SliceBytes(ctx context.Context, size int64) int64 {
	if n, ok := ctx.Value(slicesKey{}).(int64); ok {
		return max(size/n, 1)
	}
	return 1
}

// Overwrite spoils bytes whose loan has ended.
func Overwrite(lent []byte) {
	for i := range lent {
		lent[i] = '#'
	}
}
