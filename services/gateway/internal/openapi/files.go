package openapi

import (
	"reflect"

	"github.com/replyslip-go/replyslip/services/gateway/internal/caller"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

const anyType = "*/*"

var (
	fileID      = object{"name": "id", "in": "path", "required": true, "schema": text("id")}
	bytesSchema = object{"type": "string", "format": "binary"}
	bySignature = object{signatureScheme: []string{}}
)

func (s schemas) uploadFile() object {
	described := s.upload("UploadFile", "Stores the body as a file, to attach by its id within 24 hours. "+
		"With Content-Length, one that is too large is refused before it is read. "+whoMay(operation.PutFile.Operation))
	described["parameters"] = []object{{"name": "name", "in": "query", "required": true, "schema": text("name")}}
	return described
}

func (s schemas) uploadToURL(id string) object {
	described := s.upload(id, "An upload_url from the tool put_file. It works for one file, and for 10 minutes.")
	described["security"] = []object{bySignature}
	described["parameters"] = []object{fileID}
	return described
}

func (s schemas) upload(id, notes string) object {
	described := routeOutline{
		id:         id,
		tag:        "File",
		notes:      notes,
		credential: caller.SessionTokenOrAgentKey,
		leastRole:  operation.PutFile.LeastRole(),
		responses: object{
			"201": response("Stored.", jsonType, s.reply(reflect.TypeFor[operation.FileReply]())),
			"403": ref("responses", "RefusedOrOverPlan"),
		},
	}.describe()
	described["requestBody"] = object{"content": content(anyType, bytesSchema)}
	return described
}

func downloadFile() object {
	described := routeOutline{
		id:  "DownloadFile",
		tag: "File",
		notes: "The file's bytes, as an attachment. Its ETag is its SHA-256. HEAD works too. " +
			"With a signature, this is a download_url from the tool read_file.",
		leastRole: operation.ReadFile.LeastRole(),
		responses: object{
			"200": response("The whole file.", anyType, bytesSchema),
			"206": response("The range that was asked for.", anyType, bytesSchema),
			"304": object{"description": "If-None-Match has the file's ETag."},
		},
	}.describe()
	described["security"] = append([]object{bySignature}, securityOf(caller.SessionTokenOrAgentKey)...)
	described["parameters"] = []object{
		fileID,
		{"name": "Range", "in": "header", "schema": text(""), "description": "One range, such as bytes=1024-."},
		{"name": "If-Range", "in": "header", "schema": text("")},
		{"name": "If-None-Match", "in": "header", "schema": text("")},
	}
	return described
}
