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
	ints   map[string]*Counter
	floats map[string]*Sum
}

func entry[T any](m *map[string]*T, name string) *T {
	if (*m)[name] == nil {
		if *m == nil {
			*m = map[string]*T{}
		}
		(*m)[name] = new(T)
	}
	return (*m)[name]
}

// Int returns the counter of that name.
func (c *Counters) Int(name string) *Counter { return entry(&c.ints, name) }

// Float returns the sum of that name.
func (c *Counters) Float(name string) *Sum { return entry(&c.floats, name) }

// Take returns the counts, and starts again.
func (c *Counters) Take() Totals {
	t := Totals{Counters: map[string]int64{}, Floats: c.floats}
	for name, counter := range c.ints {
		t.Counters[name] = counter.n
	}
	*c = Counters{}
	return t
}

// Totals are the counters of many tasks. The zero value is ready.
type Totals struct {
	Counters map[string]int64
	Floats   map[string]*Sum
}

// Merge adds others, and shares no memory with them.
func (t *Totals) Merge(others Totals) {
	if t.Counters == nil {
		t.Counters = map[string]int64{}
	}
	for name, n := range others.Counters {
		t.Counters[name] += n
	}
	for name, sum := range others.Floats {
		entry(&t.Floats, name).Merge(sum)
	}
}

func (t Totals) clone() (copied Totals) {
	copied.Merge(t)
	return copied
}
