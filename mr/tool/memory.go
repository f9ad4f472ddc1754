package tool

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"sync"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/longest"
	"github.com/mrbatch/mrbatch/internal/sys/host"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool/internal/human"
)

const (
	leastMemory    = 32 * mib
	largestDefault = 2048 * mib
	assumedLimit   = 2048 * mib // where the machine does not say

	// runtimeBytes is the Go runtime's share: its tables, the stacks, and the
	// heap that the libraries and this package hold.
	runtimeBytes = 3 * mib
	// codeInUse covers the pages of a large program that one job touches, and ampleCode
	// leaves so much over that they seldom have to be dropped.
	codeInUse, ampleCode = 12 * mib, 18 * mib
	// mostOverrun is what the heap gives up, at most, to code in use that outgrows its share.
	mostOverrun = 3 * mib
	// processorBytes is what the runtime keeps for each of GOMAXPROCS, which is
	// lowered to one for each memoryPerProcessor: more workers would not fit.
	processorBytes     = 64 * kib
	memoryPerProcessor = 4 * mib
)

// defaultMemory is the cap without -S: a quarter of limit, within bounds.
func defaultMemory(limit int64) int64 {
	if limit <= 0 {
		limit = assumedLimit
	}
	return min(max(limit/4/mib*mib, leastMemory), largestDefault)
}

// chooseMemory returns the cap, given the value of -S or 0.
func (p *process) chooseMemory(given int64) int64 {
	if given == 0 {
		limit, high := p.memoryLimit(), p.memoryHigh()
		if high > 0 && (limit == 0 || high < limit) {
			limit = high
		}
		return defaultMemory(limit)
	}
	if most := p.memoryMax(); most > 0 && given > most {
		p.warn(fmt.Sprintf("-S %s is more than the %s that this cgroup allows (memory.max), so a large run may be killed; give a smaller -S",
			human.Bytes(given), human.Bytes(most)))
	}
	return given
}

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

// parseFrugally keeps a very long command line, of which parsing makes many
// copies, within the least cap until the real one is known.
func parseFrugally(args int) (parsed func()) {
	if args < 10_000 {
		return func() {}
	}
	host.ShedImage(0)
	// On one processor, the parser cannot outrun the collector.
	processors, percent := runtime.GOMAXPROCS(1), debug.SetGCPercent(10)
	return func() {
		debug.FreeOSMemory()
		runtime.GOMAXPROCS(processors)
		debug.SetGCPercent(percent)
	}
}

// A budget divides the cap on the process between the program and the engine.
type budget struct {
	total      int64
	image      int64 // the program's code and data
	wholeImage int64 // the same, if all were resident
	args       int64 // as the kernel laid them out
	heap       int64 // Go's memory that is not the engine's
	processors int   // for GOMAXPROCS

	collector *collector

	fixedHeap      int64 // the part of heap that is the same under any cap
	allProcessors  int
	fixedMaxRecord bool // by the user, so that it does not grow with the cap
}

func newBudget(memoryCap, imageBytes int64, processors int, args []string, profile profileKind) budget {
	b := budget{wholeImage: imageBytes, allProcessors: processors, fixedHeap: runtimeBytes + profile.memory, collector: &collector{}}
	for _, arg := range args {
		b.args += int64(len(arg)) + 9 // with its terminator and pointer
		b.fixedHeap += 3 * 16         // a string in os.Args, in cobra's copy and in pflag's
	}
	return b.resized(memoryCap)
}

// resized is the same process's budget under another cap.
func (b budget) resized(memoryCap int64) budget {
	b.total, b.processors = memoryCap, min(b.allProcessors, int(memoryCap/memoryPerProcessor))
	// Under a small cap the program keeps only the pages in use, which are well under two thirds of it.
	// Past codeInUse a larger program is mostly code that this run does not call.
	inUse := max(min(b.wholeImage/3*2, codeInUse), b.wholeImage/3)
	b.image = min(b.wholeImage, max(inUse, min(memoryCap/8*3, ampleCode), memoryCap/16))
	b.heap = b.fixedHeap + int64(b.processors)*processorBytes
	return b
}

// engine is the part for mr.Config.Memory. It stays positive, so that the engine says what it needs.
func (b budget) engine() int64 { return max(1, b.total-b.image-b.args-b.heap) }

// apply holds the process to the budget. It returns a function to call now and then during the run.
func (b budget) apply() (keepUp func()) {
	b.limitHeap(b.engine())
	// The limit holds the heap, so the collector can wait, and a small run ends before it starts.
	debug.SetGCPercent(200)
	if b.processors < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(b.processors)
	}
	if b.image < b.wholeImage {
		shed := host.ShedImage(b.image / 3 * 2)
		keepUp = func() { b.collector.allowFor(shed() - b.image) }
		// A run touches the most code as it starts, and can fill its memory before it first reports progress.
		for _, after := range []time.Duration{20, 40, 70} {
			time.AfterFunc(after*time.Millisecond, keepUp)
		}
		return keepUp
	}
	return func() {}
}

// limitHeap has the collector keep the engine's heap within engineHeap.
func (b budget) limitHeap(engineHeap int64) (limit int64) {
	// The runtime counts tables that it never touches. A large share keeps them
	// as a margin; under a small one the collector would never stop.
	untouched := 3*mib + int64(b.processors)*mib/2
	small := untouched + 4*mib
	return b.collector.setShare(b.heap + max(engineHeap, min(engineHeap+untouched, small)))
}

// A collector keeps the runtime's memory limit. A run that uses TLS and a cloud's library touches
// more code than a small cap sets aside, and that comes out of the room for garbage.
type collector struct {
	mu             sync.Mutex
	share, overrun int64
}

func (c *collector) setShare(share int64) (limit int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.share = share
	debug.SetMemoryLimit(c.share - c.overrun)
	return c.share - c.overrun
}

// allowFor lowers the limit for good, as the code that was in use may come back at any moment.
func (c *collector) allowFor(overrun int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if overrun = min(overrun, mostOverrun); overrun > c.overrun {
		c.overrun = overrun
		debug.SetMemoryLimit(c.share - c.overrun)
	}
}

// follow holds the heap to its share in the engine's plan.
func (b budget) follow(plan mr.Plan) {
	limit := b.limitHeap(plan.HeapBytes)
	// The collector would take its time to give back what the engine is about to map.
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	if metrics.Read(held); int64(held[0].Value.Uint64()-held[1].Value.Uint64()) > limit {
		debug.FreeOSMemory()
	}
}

// explain adds to an error for lack of memory the -S that would do.
func (b budget) explain(err error) error {
	var short *mr.MemoryError
	if !errors.As(err, &short) {
		return err
	}
	// A larger cap also raises the default --max-record, and the engine keeps
	// room for several records of that size. The margin is for another command line.
	const margin = mib / 2
	need := (short.Need/mib + 1) * mib
	for ; ; need += mib {
		engine := b.resized(need).engine()
		if !b.fixedMaxRecord {
			engine -= longest.Copies * (longest.Default(need) - longest.Default(b.total))
		}
		if need > b.total && engine >= short.Need+margin {
			break
		}
	}
	return fmt.Errorf("%w; use -S %s", err, flagSize(need))
}
