package transfer

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// lookEvery is how many bytes move between two looks at the heap. So a slow transfer causes few collections.
	lookEvery = 1 << 20
	// allowedGarbage is how much may pile up in a small heap. A larger one may double, since it costs more to collect.
	allowedGarbage = 12 << 20
)

// movedBytes counts for the whole process, as the heap does.
var movedBytes atomic.Int64

// Moved is told of each piece, and collects the garbage that the pieces leave.
// A busy service lets much garbage pile up between collections, which makes calls fast. A large file is copied several
// times on its way, and would use all of that room within a second.
func Moved(bytes int) {
	total := movedBytes.Add(int64(bytes))
	isTimeToLook := total%lookEvery < int64(bytes)
	if !isTimeToLook {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	live := samples[0].Value.Uint64()
	inUse := samples[1].Value.Uint64()
	if inUse > live+max(live, allowedGarbage) {
		runtime.GC()
	}
}
