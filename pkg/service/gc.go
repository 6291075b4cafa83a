package service

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	tuneInterval = 250 * time.Millisecond

	// The heap has room for the garbage of garbageTime, within these bounds. A busy process then seldom collects, and
	// a quiet one stays small.
	garbageTime = 4 * time.Second
	minHeadroom = 8 << 20
	maxHeadroom = 96 << 20
	// A collection costs as much as is in use, as by thousands of waits. So the bounds grow with that.
	minHeadroomPart = 0.15
	maxHeadroomPart = 0.5
	// fading is what is left after each interval of the pace of an earlier one.
	fading = 0.85

	// Go lets the heap grow to this size times GOGC, however little is in use.
	goHeapMinimum = 4 << 20

	softMemoryLimit = 320 << 20
)

// TuneGC sizes the heap by how fast the process makes garbage: calls make much and keep little.
// GOGC or GOMEMLIMIT in the environment wins.
func TuneGC() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		go keepHeadroom()
	}
}

// keepHeadroom changes a setting only when it is well off, because each change stops the world.
func keepHeadroom() {
	var allocated, bytesPerSecond, percent, limit float64
	for range time.Tick(tuneInterval) {
		use := readMemoryUse()
		bytesPerSecond = max(fading*bytesPerSecond, (use.allocated-allocated)/tuneInterval.Seconds())
		allocated = use.allocated

		wantedPercent := gcPercent(use.scanned, bytesPerSecond)
		if isWellOff(percent, wantedPercent) {
			percent = wantedPercent
			debug.SetGCPercent(int(percent))
		}
		// The limit holds the heap when what is live jumps before the percentage has followed.
		wantedLimit := max(softMemoryLimit, use.overhead+(1+maxHeadroomPart)*use.scanned)
		if isWellOff(limit, wantedLimit) {
			limit = wantedLimit
			debug.SetMemoryLimit(int64(limit))
		}
	}
}

// gcPercent returns the GOGC that gives the heap its headroom.
func gcPercent(inUse, bytesPerSecond float64) float64 {
	return 100 * headroom(inUse, bytesPerSecond) / max(inUse, goHeapMinimum)
}

// headroom returns how many bytes of garbage may pile up beside those in use.
func headroom(inUse, bytesPerSecond float64) float64 {
	least := max(minHeadroom, minHeadroomPart*inUse)
	most := max(maxHeadroom, maxHeadroomPart*inUse)
	return min(max(bytesPerSecond*garbageTime.Seconds(), least), most)
}

func isWellOff(value, wanted float64) bool { return value < 0.9*wanted || value > 1.1*wanted }

// memoryUse is in bytes.
type memoryUse struct {
	// allocated counts from the start of the process.
	allocated float64
	// scanned is what GOGC is a percentage of: the live heap, the globals and the used part of the stacks.
	scanned float64
	// overhead is what no collection can free.
	overhead float64
}

func readMemoryUse() memoryUse {
	samples := []metrics.Sample{
		{Name: "/gc/heap/allocs:bytes"},
		{Name: "/gc/heap/live:bytes"},
		{Name: "/gc/scan/globals:bytes"},
		{Name: "/gc/scan/stack:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
		{Name: "/memory/classes/heap/unused:bytes"},
		{Name: "/memory/classes/metadata/other:bytes"},
	}
	metrics.Read(samples)
	return memoryUse{allocated: sumOf(samples[:1]), scanned: sumOf(samples[1:4]), overhead: sumOf(samples[4:])}
}

func sumOf(samples []metrics.Sample) (sum float64) {
	for _, sample := range samples {
		sum += float64(sample.Value.Uint64())
	}
	return sum
}
