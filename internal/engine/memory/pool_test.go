package memory

import "testing"

func TestAGuaranteeIsKeptFromOthers(t *testing.T) {
	pool := NewPool(100)
	modest, greedy := pool.Reserve(ForMerging, 10), pool.Reserve(ForSorting, 0)
	modest.Guarantee(30)
	if got := greedy.Grow(0, 1000); got != 70 || greedy.TryGrow(1) || !modest.TryGrow(20) || modest.TryGrow(1) {
		t.Fatalf("the greedy one got %d of 100, and the other has %d", got, modest.Used())
	}
	if got := greedy.Grow(5, 1000); got != 5 || pool.Free() != 0 {
		t.Errorf("a least of 5 got %d, and leaves %d", got, pool.Free())
	}
	greedy.Shrink(25)
	modest.Release()
	if peaks := pool.Peaks(); pool.Free() != 50 || peaks[ForSorting] != 75 || peaks[ForMerging] != 30 || pool.TakePeak() != 105 || pool.TakePeak() != 50 {
		t.Errorf("%d are free, after the peaks %v", pool.Free(), peaks)
	}
}
