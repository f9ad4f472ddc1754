package metrics

// Counter is one worker's share of a total.
type Counter struct {
	n int64
	_ [56]byte // keeps other workers' counters off this cache line
}

// Add is not safe for concurrent use.
func (c *Counter) Add(n int64) { c.n += n }

// Counters are those of one worker. The zero value is ready.
type Counters struct {
	ints map[string]*Counter
}

// Int returns the counter of that name.
func (c *Counters) Int(name string) *Counter {
	if c.ints[name] == nil {
		if c.ints == nil {
			c.ints = map[string]*Counter{}
		}
		c.ints[name] = &Counter{}
	}
	return c.ints[name]
}

// Flush moves the counts into stats.
func (c *Counters) Flush(stats *Stats) {
	for name, counter := range c.ints {
		stats.Counters[name] += counter.n
	}
	c.ints = nil
}
