package sortmerge

import "testing"

func TestAKeyWithoutItsPartIsRefused(t *testing.T) {
	s := mustNew(t, Options{Memory: MinMemory, TempDir: t.TempDir(), Partitioner: Prefixed, Parts: 2})
	defer s.Close()
	for _, key := range [][]byte{AppendPart(nil, 0), {1}, AppendPart(nil, 1)} {
		s.Writer(0).Add(key, nil)
	}
	if _, err := s.Merge(MergeOptions{}); err == nil {
		t.Error("the merge began, and would cut two bytes off a key of one")
	}
}
