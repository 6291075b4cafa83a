package dashboard

import (
	"slices"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// filePicker is the part of a form that takes files.
type filePicker struct {
	// Files are uploaded already, and go with the form while they are ticked.
	Files []view.File
	// Lost counts those that the form named, and that are gone.
	Lost int
	// Problem is the form's refusal, if that is about its files.
	Problem string
}

// IsInUse reports whether it has anything to show but its field.
func (p filePicker) IsInUse() bool { return len(p.Files) > 0 || p.Lost > 0 || p.Problem != "" }

// pickerOfSubmitted shows the files of the form that has come.
func (v *visit) pickerOfSubmitted() (filePicker, error) {
	var picker filePicker
	// A form can have too many, with as many ticked as it may have and as many again uploaded.
	for _, id := range firstOf(v.submitted.fileIDs(), 2*maxFormFiles) {
		file, err := v.file(id)
		switch {
		case fault.Is(err, "not_found"):
			picker.Lost++
		case err != nil:
			return filePicker{}, err
		default:
			picker.Files = append(picker.Files, file)
		}
	}
	switch {
	case v.FieldAtFault != filesField:
	case v.refusal.Code == "missing_file":
		picker.Problem = "Nothing was sent. Your answer " + v.refusal.Problem + "."
	case v.refusal.Code == "not_found" && picker.Lost > 0:
		picker.Problem = "Nothing was sent."
	default:
		picker.Problem = v.Problem
	}
	return picker, nil
}

// fileIDs returns each ticked file once.
func (f form) fileIDs() []string {
	var ids []string
	seen := map[string]bool{}
	for _, id := range f.list(filesField) {
		if !seen[id] {
			seen[id] = true
			ids = append(ids, id)
		}
	}
	return ids
}

// addFiles leaves the arguments of a form without files as they are.
func (given arguments) addFiles(f form) {
	if ids := f.fileIDs(); len(ids) > 0 {
		given[filesField] = ids
	}
}

// knowFiles saves asking for files that this request has met already.
func (v *visit) knowFiles(known ...view.File) { v.knownFiles = append(v.knownFiles, known...) }

func (v *visit) file(id string) (view.File, error) {
	at := slices.IndexFunc(v.knownFiles, func(known view.File) bool { return known.ID == id })
	if at >= 0 {
		return v.knownFiles[at], nil
	}
	reply, err := ask(v, operation.GetFile, &tasksv1.GetFileRequest{Id: strings.ToValidUTF8(id, "?")})
	return reply.File, err
}
