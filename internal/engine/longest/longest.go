// Package longest says how long a record may be, and what that costs. The
// engine plans with it, and the command line names the -S that would do.
package longest

// Copies is how often the heap may hold one record: as read, as a key and as a
// value, as the sorter adds to it, and while one of these grows.
const Copies = 5

// Default is the limit on a record in so much memory.
func Default(memory int64) int64 { return min(memory/32, 64<<20) }
