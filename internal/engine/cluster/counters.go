package cluster

import "github.com/mrbatch/mrbatch/internal/engine/metrics"

// counters are totals as a [Piece] carries them. A name may come from the data, and so be any bytes.
type counters struct {
	Ints   []named[int64]
	Floats []named[*metrics.Sum]
}

type named[V any] struct {
	Name  []byte
	Value V
}

func countersOf(t *metrics.Totals) counters { return counters{listOf(t.Counters), listOf(t.Floats)} }

func (c counters) totals() *metrics.Totals {
	return &metrics.Totals{Counters: mapOf(c.Ints), Floats: mapOf(c.Floats)}
}

func listOf[V any](values map[string]V) (list []named[V]) {
	for name, value := range values {
		list = append(list, named[V]{[]byte(name), value})
	}
	return list
}

func mapOf[V any](list []named[V]) map[string]V {
	values := make(map[string]V, len(list))
	for _, n := range list {
		values[string(n.Name)] = n.Value
	}
	return values
}
