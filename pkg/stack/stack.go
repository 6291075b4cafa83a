// Package stack looks after the stack of a goroutine that serves a call: how it grows, and what a panic leaves of it.
package stack

// Reserve grows the caller's stack to 16 KB in one step. Go walks every frame each time that it doubles a stack, so
// call this at the start of a goroutine, while there are few.
//
//go:noinline
func Reserve() {
	var frame [10 << 10]byte
	keep(&frame)
}

// keep stops the compiler from optimising the frame away.
//
//go:noinline
func keep(*[10 << 10]byte) {}
