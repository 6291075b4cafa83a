package task

import "slices"

// Priorities names the priorities, the lowest first. A task stores its distance from NormalPriority.
var Priorities = []string{"low", NormalPriority, "high", "urgent"}

// NormalPriority is that of a task whose sender has named none, and of every guest's task.
const NormalPriority = "normal"

// PriorityNamed returns the value of Request.Priority for one of Priorities. Any other name is normal.
func PriorityNamed(name string) int32 {
	place := slices.Index(Priorities, name)
	if place < 0 {
		return 0
	}
	return int32(place - slices.Index(Priorities, NormalPriority))
}

// PriorityName returns "" for normal, which is not worth showing.
func (r *Request) PriorityName() string {
	if r.Priority == 0 {
		return ""
	}
	return Priorities[int(r.Priority)+slices.Index(Priorities, NormalPriority)]
}
