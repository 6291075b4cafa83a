package rpc

import (
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

// filesSecretKey takes the place of secretKey in a call that needs files or jobs. A service of release 0.1.0 does not
// read it, and so refuses the call before it does anything. It would otherwise drop the fields that it does not know.
const filesSecretKey = "replyslip-secret-for-files"

var errNoFilesYet = fault.Unavailable.New("unavailable",
	"This relay's tasks service is of a release that has no files and no input_offset, so nothing was changed. "+
		"Its operator must finish the upgrade.")

// needsFiles reports whether a request says something that only a release with files understands.
func needsFiles(req any) bool {
	switch req := req.(type) {
	case *tasksv1.CreateTaskRequest:
		return len(req.GetFiles()) > 0 || len(req.GetExpectFiles()) > 0
	case *tasksv1.CreateTaskGroupRequest:
		return needsFiles(req.GetTask())
	case *tasksv1.CompleteTaskRequest:
		return len(req.GetFiles()) > 0
	case *tasksv1.SendMessageRequest:
		return len(req.GetFiles()) > 0
	case *tasksv1.GetTaskRequest:
		// At 0, which may be a model's placeholder, the whole input is as good an answer.
		return req.GetInputOffset() > 0
	case *tasksv1.SaveTemplateRequest:
		return len(req.GetExpectFiles()) > 0
	case *tasksv1.CreateOfferRequest:
		return req.GetAcceptsFiles() || len(req.GetExpectFiles()) > 0
	case *tasksv1.UpsertOfferRequest:
		return req.GetAcceptsFiles() || len(req.GetExpectFiles()) > 0
	case *tasksv1.UpdateOfferRequest:
		return req.AcceptsFiles != nil || req.GetExpectFiles() != nil
	default:
		return false
	}
}
