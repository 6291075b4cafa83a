package task

import "time"

// Hold keeps a task from its recipient until some time. A send can begin one, and so can a retry and a release.
type Hold struct {
	// NotBefore is when the latest hold ends, or has ended.
	NotBefore time.Time
	// Held stays set on a task that closes before its recipient has ever had it.
	Held bool
	// Returns counts the releases and the retries.
	Returns int32
}
