package rpc

import (
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

var errNoJobsYet = fault.Unavailable.New("unavailable",
	"This relay's tasks service is of a release that has no retries, priority, not_before, follows or release, "+
		"so nothing was changed. Its operator must finish the upgrade.")

// refusalByFirstRelease returns what to tell the caller if release 0.1.0 gets this request, or nil if that release
// understands all of it.
func refusalByFirstRelease(req any) error {
	switch {
	case needsFiles(req):
		return errNoFilesYet
	case needsJobs(req):
		return errNoJobsYet
	case comesByA2A(req):
		return errNoA2AYet
	case describesAgent(req):
		return errNoDescribingYet
	default:
		return nil
	}
}

// needsJobs reports whether a request says something about retries, holds, order or leases that 0.1.0 would drop.
func needsJobs(req any) bool {
	switch req := req.(type) {
	case *tasksv1.CreateTaskRequest:
		retries := req.GetMaxAttempts() != 0 || req.GetRetryDelaySeconds() != 0
		hasPriority := req.GetPriority() != "" && req.GetPriority() != "normal"
		return retries || hasPriority || req.GetNotBefore() != "" || req.GetFollows() != ""
	case *tasksv1.CreateTaskGroupRequest:
		return needsJobs(req.GetTask())
	case *tasksv1.FailTaskRequest:
		return req.GetRetryable()
	case *tasksv1.ClaimTaskRequest:
		return req.GetRelease() || req.GetDelaySeconds() != 0 || req.GetAny()
	default:
		return false
	}
}
