package tool

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool/internal/host"
)

const (
	leastMemory      = 32 * mib
	largestDefault   = 2048 * mib
	assumedLimit     = 2048 * mib // where the machine does not say
	largestMaxRecord = 64 * mib

	// runtimeBytes is the Go runtime's share: its tables, the stacks, and the
	// heap that the libraries and this package hold.
	runtimeBytes = 3 * mib
)

// defaultMemory is the cap without -S: a quarter of limit, within bounds.
func defaultMemory(limit int64) int64 {
	if limit <= 0 {
		limit = assumedLimit
	}
	return min(max(limit/4/mib*mib, leastMemory), largestDefault)
}

func defaultMaxRecord(memoryCap int64) int64 { return min(largestMaxRecord, memoryCap/32) }

// memoryValue is -S: a size, or a percentage of what limit returns.
func memoryValue(target *int64, limit func() int64) *value {
	size := sizeValue(target, leastMemory)
	return &value{kind: size.kind, set: func(text string) error {
		number, unit := cutNumber(text)
		if unit != "%" {
			return size.set(text)
		}
		percent, err := strconv.ParseFloat(number, 64)
		if err != nil || percent > 100 {
			return errors.New("a percentage is a number up to 100, such as 25%")
		}
		whole := limit()
		if *target = int64(float64(whole) * percent / 100); *target < leastMemory {
			return fmt.Errorf("that share of %s is less than the least, %s", flagSize(whole), flagSize(leastMemory))
		}
		return nil
	}}
}

// A budget divides the cap on the process between the program and the engine.
type budget struct {
	total int64
	image int64 // the program's code and data
	heap  int64 // Go's memory that is not the engine's
}

func newBudget(memoryCap int64, args []string, profile profileKind) budget {
	b := budget{total: memoryCap, image: host.ImageBytes(), heap: runtimeBytes + profile.memory}
	for _, arg := range args {
		b.image += int64(len(arg)) + 9 // with its terminator and pointer, on the first stack
		b.heap += 6 * 16               // a string in each of the copies that parsing makes
	}
	return b
}

// engine is the part for mr.Config.Memory. It stays positive, so that the engine says what it needs.
func (b budget) engine() int64 { return max(1, b.total-b.image-b.heap) }

// limitHeap has the collector keep the engine's heap within engineHeap.
func (b budget) limitHeap(engineHeap int64) { debug.SetMemoryLimit(b.heap + engineHeap) }

// explain adds to an error for lack of memory the -S that would do.
func (b budget) explain(err error) error {
	var short *mr.MemoryError
	if !errors.As(err, &short) {
		return err
	}
	// A larger cap also raises the default --max-record, and the engine keeps
	// room for up to eight records of that size: a quarter of the cap.
	need := short.Need + b.image + b.heap
	need += min(need/3, 8*largestMaxRecord)
	return fmt.Errorf("%w; use -S %s", err, flagSize(need))
}
