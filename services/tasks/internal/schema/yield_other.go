//go:build !linux

package schema

// yieldCore does nothing, since only Linux has been measured to need it.
func yieldCore() {}
