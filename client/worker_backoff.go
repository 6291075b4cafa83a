package client

import (
	"fmt"
	"time"
)

const (
	// setbacksBeforeRest is how many tasks in a row must go wrong before the worker counts as the cause.
	setbacksBeforeRest = 3
	// A worker's rests, and the delays of a task that is put off, double from firstPause to longestPause.
	firstPause   = 30 * time.Second
	longestPause = 15 * time.Minute
	// maxPutOff bounds what is remembered of tasks that other workers may long have closed.
	maxPutOff = 1000
)

// backoff keeps a broken or rate-limited worker from running through the whole queue.
// A setback is a task that has failed retryably, or was put off.
type backoff struct {
	// setbacks and rests count those since the last task that went well.
	setbacks, rests int
	lastSetback     error
	restUntil       time.Time
	putOffTasks     map[string]putOffTask
}

// putOffTask is a task that this worker has given back with a delay.
type putOffTask struct {
	times int
	until time.Time
}

// room returns how many jobs may run. After a rest, one alone finds out whether the trouble is over.
func (b *backoff) room(concurrency int) int {
	if b.rests > 0 {
		return 1
	}
	return concurrency
}

// setBack counts a setback, and returns the length of the rest that it begins, or 0.
func (b *backoff) setBack(cause error, now time.Time) time.Duration {
	b.setbacks++
	b.lastSetback = cause
	// Jobs that began before a rest do not lengthen it.
	if b.setbacks < setbacksBeforeRest || now.Before(b.restUntil) {
		return 0
	}
	rest := pauseAfter(b.rests)
	b.rests++
	b.restUntil = now.Add(rest)
	return rest
}

// recover notes that the handler has dealt with a task.
func (b *backoff) recover(id string) {
	delete(b.putOffTasks, id)
	*b = backoff{putOffTasks: b.putOffTasks}
}

func (b *backoff) why() string {
	return fmt.Sprintf("%d tasks in a row went wrong. The last: %v", b.setbacks, b.lastSetback)
}

// delayFor returns how long the task is to wait if it is put off now.
func (b *backoff) delayFor(id string) time.Duration { return pauseAfter(b.putOffTasks[id].times) }

// putOff notes that a task was given back with its delay, and reports whether that is the first time.
func (b *backoff) putOff(id string, now time.Time) bool {
	times := b.putOffTasks[id].times
	isFull := times == 0 && len(b.putOffTasks) >= maxPutOff
	if b.putOffTasks == nil || isFull {
		b.putOffTasks = map[string]putOffTask{}
	}
	b.putOffTasks[id] = putOffTask{times: times + 1, until: now.Add(pauseAfter(times))}
	return times == 0
}

func (b *backoff) isPutOff(id string, now time.Time) bool { return now.Before(b.putOffTasks[id].until) }

// pauseAfter returns the length of a pause that follows so many others.
func pauseAfter(earlier int) time.Duration {
	const enoughDoublings = 10
	return min(firstPause<<min(earlier, enoughDoublings), longestPause)
}
