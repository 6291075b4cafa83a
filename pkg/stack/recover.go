package stack

import (
	"fmt"
	"runtime/debug"
)

// Recover turns a panic into an error, which has the stack. It works only if it is the deferred call itself.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
