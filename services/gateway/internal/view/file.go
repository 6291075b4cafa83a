package view

import (
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
)

// The inputs with which a step attaches files, and a request asks for some.
var (
	Files       = field.TextList("files").Means("Ids of files to attach.")
	ExpectFiles = field.TextList("expect_files").Means("Names that the answer's files must have, such as *.diff.")
)

// File describes a file. Its bytes have a route of their own.
type File struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Size      int64  `json:"size"`
	SHA256    string `json:"sha256"`
	MediaType string `json:"media_type"`
	// Untrusted marks a file that another workspace has uploaded, wherever it has been passed on since.
	Untrusted bool `json:"untrusted,omitempty"`
	// IsText says that all of it is UTF-8, with no NUL.
	IsText bool `json:"-"`
}

func FileOf(file *tasksv1.File) File {
	return File{
		ID:        file.GetId(),
		Name:      file.GetName(),
		Size:      file.GetSize(),
		SHA256:    file.GetSha256(),
		MediaType: file.GetMediaType(),
		Untrusted: file.GetUntrusted(),
		IsText:    file.GetIsText(),
	}
}

func filesOf(files []*tasksv1.File) []File { return rpc.Map(files, FileOf) }

// IsImage reports whether the file is a picture that can be shown as it is. An SVG is none, since it can hold scripts.
func (f File) IsImage() bool {
	switch f.MediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return true
	}
	return false
}
