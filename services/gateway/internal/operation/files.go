package operation

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	gatewayv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/gateway/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/transfer"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
	"github.com/replyslip-go/replyslip/services/gateway/internal/signedurl"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

var fileOperations = list(GetFile, PutFile, ReadFile)

type FileReply struct {
	File view.File `json:"file"`
}

var GetFile = declare(Operation{
	Method: tasksv1.FileService_GetFile_FullMethodName,
	Route: Route{
		Pattern:       "GET /files/{id}",
		Notes:         "Describes a file. One that you may not read gives 404.",
		TakesAgentKey: true,
	},
	Inputs: []field.Input{id},
}, func(ctx context.Context, call *Call, req *tasksv1.GetFileRequest) (FileReply, error) {
	res, err := call.Files.GetFile(ctx, req)
	if err != nil {
		return FileReply{}, fmt.Errorf("describe the file: %w", transfer.Explain(err))
	}
	return FileReply{File: view.FileOf(res.GetFile())}, nil
})

type PutFileReply struct {
	File NewFile `json:"file"`
	// These two are set while the file's bytes are still to come.
	UploadURL string `json:"upload_url,omitempty"`
	Curl      string `json:"curl,omitempty"`
}

// NewFile has null for what only a file's bytes can tell, until they have come.
type NewFile struct {
	ID        string  `json:"id"`
	Name      string  `json:"name"`
	Size      *int64  `json:"size"`
	SHA256    *string `json:"sha256"`
	MediaType *string `json:"media_type"`
}

var PutFile = declare(Operation{
	Method: tasksv1.FileService_UploadFile_FullMethodName,
	Name:   "PutFile",
	Tool: Tool{
		Name: "put_file",
		Description: "Store a file, to attach by its id. For one on disk give only name, " +
			"then run the curl line of the reply in the file's folder within 10 minutes.",
	},
	Inputs: []field.Input{
		field.Text("name").Required().Means("Such as fix.diff."),
		field.Text("text").Means("A small file's content."),
		field.Text("base64").Means("In place of text."),
	},
}, putFile)

func putFile(ctx context.Context, call *Call, req *gatewayv1.PutFileRequest) (PutFileReply, error) {
	name, err := transfer.CleanName(req.GetName())
	if err != nil {
		return PutFileReply{}, fmt.Errorf("check the name: %w", err)
	}
	if req.GetText() == "" && req.GetBase64() == "" {
		return call.offerUpload(name), nil
	}
	content, err := contentOf(req)
	if err != nil {
		return PutFileReply{}, err
	}
	file, err := call.store(ctx, Upload{Name: name, Size: int64(len(content)), Body: bytes.NewReader(content)})
	if err != nil {
		return PutFileReply{}, err
	}
	return PutFileReply{File: NewFile{
		ID:        file.ID,
		Name:      file.Name,
		Size:      &file.Size,
		SHA256:    &file.SHA256,
		MediaType: &file.MediaType,
	}}, nil
}

// toPlainBase64 takes wrapped lines, missing padding and the alphabet for URLs, all of which programs write.
var toPlainBase64 = strings.NewReplacer(" ", "", "\t", "", "-", "+", "_", "/")

func contentOf(req *gatewayv1.PutFileRequest) ([]byte, error) {
	if req.GetBase64() == "" {
		return []byte(req.GetText()), nil
	}
	if req.GetText() != "" {
		return nil, input.Refuse("base64", "cannot go with text")
	}
	unpadded := strings.TrimRight(toPlainBase64.Replace(req.GetBase64()), "=\r\n")
	content, err := base64.RawStdEncoding.DecodeString(unpadded)
	if err != nil {
		return nil, input.Refuse("base64", "must be only the base64 of the bytes, with no prefix such as data:")
	}
	return content, nil
}

// offerUpload stores nothing. The file's id is in the URL, which so works only until a file has that id.
func (c *Call) offerUpload(name string) PutFileReply {
	fileID := ids.New()
	url := c.signURL(signedurl.Grant{Purpose: signedurl.Upload, FileID: fileID, Name: name})
	// Without -g, curl reads brackets in a name as a pattern. Without ./, it reads the name - as its input.
	curl := "curl -sS --fail-with-body -g -T " + shellWord("./"+name) + " " + shellWord(url)
	return PutFileReply{File: NewFile{ID: fileID, Name: name}, UploadURL: url, Curl: curl}
}

// signURL returns a URL that acts for the caller's key.
func (c *Call) signURL(grant signedurl.Grant) string {
	grant.KeyHash = sha256.Sum256([]byte(c.Key))
	return c.FileURLs.URL(c.Origin, grant)
}

// shellWord quotes text so that a POSIX shell reads it as one word, and expands nothing in it.
func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
