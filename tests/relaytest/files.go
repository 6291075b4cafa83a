package relaytest

import (
	"net/url"
	"strings"
)

// Upload tries to store a file, through POST /api/v1/files.
func (c Caller) Upload(name, content string) Reply {
	c.t.Helper()
	raw := c.With("Content-Type", "application/octet-stream")
	return raw.API("POST /files?name="+url.QueryEscape(name), strings.NewReader(content))
}

// NewFile stores a file and returns its id.
func (c Caller) NewFile(name, content string) string {
	c.t.Helper()
	return c.Upload(name, content).OK().At("file.id")
}

// Download tries to read a file. Its content is the reply's Text.
func (c Caller) Download(id string) Reply {
	c.t.Helper()
	return c.API("GET /files/" + id + "/content")
}
