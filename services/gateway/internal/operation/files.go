package operation

import (
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var fileOperations = list(GetFile)

type FileReply struct {
	File view.File `json:"file"`
}

var GetFile = forward[*tasksv1.GetFileRequest](Operation{
	Method: tasksv1.FileService_GetFile_FullMethodName,
	Route: Route{
		Pattern:       "GET /files/{id}",
		Notes:         "Describes a file. One that you may not read gives 404.",
		TakesAgentKey: true,
	},
	Inputs: []field.Input{id},
}, func(res *tasksv1.GetFileResponse) FileReply {
	return FileReply{File: view.FileOf(res.GetFile())}
})
