package rpc

import (
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

var errNoA2AYet = fault.Unavailable.New("unavailable",
	"This relay's tasks service is of a release that has no A2A, so nothing was sent. "+
		"Its operator must finish the upgrade.")

// comesByA2A reports whether a request makes a task whose A2A ids 0.1.0 would drop.
func comesByA2A(req any) bool {
	create, isCreate := req.(*tasksv1.CreateTaskRequest)
	return isCreate && create.GetA2A() != nil
}
