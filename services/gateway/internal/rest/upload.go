package rest

import (
	"fmt"
	"mime"
	"net/http"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/edge"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
	"github.com/replyslip-go/replyslip/services/gateway/internal/signedurl"
)

var errMultipart = fault.UnsupportedMedia.New("unsupported_media_type",
	"Send the file's bytes as the whole body, and not in a form. With curl, use -T or --data-binary in place of -F.")

var errEncoded = fault.UnsupportedMedia.New("unsupported_media_type",
	"The relay stores the bytes that it gets, and unpacks nothing. Send them without Content-Encoding, "+
		"and give a packed file a name such as report.txt.gz.")

// UploadOnlyByPost answers the other methods. PUT is the likely one, since curl -T sends that.
func UploadOnlyByPost(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Allow", http.MethodPost)
	edge.WriteError(w, fault.WrongMethod.New("method_not_allowed",
		"This route does not take %s. Upload a file with POST, as in curl -X POST -T FILE.", r.Method))
}

// UploadFile stores the request's body as a file.
func (a API) UploadFile(w http.ResponseWriter, r *http.Request) {
	upload := operation.Upload{Name: r.URL.Query().Get("name")}
	a.serveUpload(w, r, a.byCredential(r), upload)
}

// UploadToURL stores the request's body as the file that an upload_url names.
func (a API) UploadToURL(w http.ResponseWriter, r *http.Request) {
	grant, err := a.grantOf(r, signedurl.Upload)
	if err != nil {
		a.refuseUpload(w, r, err)
		return
	}
	a.serveUpload(w, r, a.byGrant(r, grant), operation.Upload{ID: grant.FileID, Name: grant.Name})
}

func (a API) serveUpload(w http.ResponseWriter, r *http.Request, identify identifier, upload operation.Upload) {
	reply, err := a.receive(w, r, identify, upload)
	if err != nil {
		a.refuseUpload(w, r, err)
		return
	}
	edge.WriteJSON(w, http.StatusCreated, reply)
}

func (a API) receive(
	w http.ResponseWriter, r *http.Request, identify identifier, upload operation.Upload,
) (operation.FileReply, error) {
	ctx, call, err := a.admitTransfer(w, r, identify)
	if err != nil {
		return operation.FileReply{}, err
	}
	// A caller who may not upload is told that, and not what is wrong with her request.
	if err := operation.PutFile.Permit(principal.From(ctx)); err != nil {
		return operation.FileReply{}, fmt.Errorf("check the permission: %w", err)
	}
	if upload.Name == "" {
		return operation.FileReply{}, input.Refuse("name", "must be in the query, percent-encoded: ?name=report.pdf")
	}
	// The packed bytes would be stored under the name and the type of the unpacked ones.
	encoding := r.Header.Get("Content-Encoding")
	if encoding != "" && !strings.EqualFold(encoding, "identity") {
		return operation.FileReply{}, errEncoded
	}
	upload.MediaType, _, _ = mime.ParseMediaType(r.Header.Get("Content-Type")) // a broken one counts as none
	if upload.MediaType == "multipart/form-data" {
		return operation.FileReply{}, errMultipart
	}
	upload.Size = r.ContentLength
	upload.Body = r.Body
	file, err := call.Upload(ctx, upload)
	if err != nil {
		return operation.FileReply{}, fmt.Errorf("upload a file: %w", err)
	}
	return operation.FileReply{File: file}, nil
}

// refuseUpload answers at once, so that a client that is still sending can stop.
func (a API) refuseUpload(w http.ResponseWriter, r *http.Request, err error) {
	// Otherwise the server would first read on, to keep the connection for another request.
	w.Header().Set("Connection", "close")
	a.writeError(w, r, err)
	_ = http.NewResponseController(w).Flush() // the client may have gone
}
