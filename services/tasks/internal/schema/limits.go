package schema

import "time"

const (
	maxSchemaUnits = 64_000 // UTF-16 code units, as JavaScript counts length
	maxViolations  = 50
	maxCacheBytes  = 64 << 20
	// maxChain bounds the subschemas that lead one to the next without moving
	// into the instance, and with them the depth of the stack.
	maxChain = 256
	// maxEstimate caps an estimate of steps. It is far above every limit, and fits in 32 bits.
	maxEstimate = 1 << 30

	// maxLaneSlots bounds the memory of errors on a machine with many cores.
	maxLaneSlots = 4
	maxLaneQueue = 4096
	maxLaneWait  = 10 * time.Second * slowdown
)

// limits bound one attempt. A step is about the work of applying one subschema
// to one value.
//
// No verdict may depend on how busy the machine is. So steps and memory decide,
// and for backtracking, which has no steps to count, the processor time that
// the patterns got. The wall clock only ends an attempt without a verdict.
type limits struct {
	compileSteps int
	baseSteps    int
	// stepsPerByte are allowed for each byte of the instance, on top of baseSteps.
	stepsPerByte int

	// Each step earns the patterns several times what it should take.
	patternTime        time.Duration
	patternTimePerStep time.Duration
	maxPatternTime     time.Duration
	// patternClock measures the time of patterns.
	patternClock func() time.Duration

	wallTime time.Duration
	// yieldTime is how much of wallTime a check gives away to other threads, so that it ends on a busy machine too.
	yieldTime time.Duration
	// heldBytes bounds the estimated size of the errors that are alive at once.
	heldBytes int
}

// quickLimits apply to work that has not queued. They grow with the instance,
// so a large result under a plain schema seldom waits behind anything.
var quickLimits = limits{
	compileSteps:       100_000,
	baseSteps:          10_000,
	stepsPerByte:       1,
	patternTime:        10 * time.Millisecond,
	patternTimePerStep: 2 * time.Microsecond * slowdown,
	maxPatternTime:     500 * time.Millisecond * slowdown,
	// These limits give no verdict, so the cheaper clock will do.
	patternClock: wallClock,
	wallTime:     time.Second * slowdown,
	yieldTime:    20 * time.Millisecond,
	heldBytes:    4 << 20,
}

// fullLimits apply in the slow lane.
var fullLimits = limits{
	compileSteps:       4_000_000,
	baseSteps:          500_000,
	stepsPerByte:       8,
	patternTime:        time.Second,
	patternTimePerStep: 2 * time.Microsecond * slowdown,
	maxPatternTime:     10 * time.Second * slowdown,
	patternClock:       threadClock,
	wallTime:           20 * time.Second * slowdown,
	yieldTime:          500 * time.Millisecond,
	heldBytes:          192 << 20,
}

var processStart = time.Now()

// wallClock returns the real time since the process started.
func wallClock() time.Duration { return time.Since(processStart) }

// patternTimeFor returns the time that so many steps have earned.
func (l limits) patternTimeFor(steps int) time.Duration {
	return min(l.patternTime+time.Duration(steps)*l.patternTimePerStep, l.maxPatternTime)
}
