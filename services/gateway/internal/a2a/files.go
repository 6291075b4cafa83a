package a2a

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/services/gateway/internal/operation"
)

// storeFiles returns the ids of the files that the parts hold or name. The tasks service judges whether the caller may
// read a named one. If the message is then refused, what was stored is swept as any file that is never attached.
func (r *request) storeFiles(ctx context.Context, parts []*a2a.Part) ([]string, error) {
	fileIDs := make([]string, len(parts))
	// The URLs go first, so that a wrong one stores nothing.
	for i, part := range parts {
		if part.URL() == "" {
			continue
		}
		id, isOwn := fileIDIn(string(part.URL()), r.call.Origin)
		if !isOwn {
			return nil, input.Refuse("message.parts", "has a url that is none of this relay's files, and the relay "+
				"fetches no other; send the bytes as raw, upload them to /api/v1/files, or put the link in a text part")
		}
		fileIDs[i] = id
	}
	for i, part := range parts {
		if fileIDs[i] != "" {
			continue
		}
		file, err := r.call.Upload(ctx, operation.Upload{
			Name:      cmp.Or(strings.TrimSpace(part.Filename), fmt.Sprint("file-", i+1)),
			MediaType: part.MediaType,
			Size:      int64(len(part.Raw())),
			Body:      bytes.NewReader(part.Raw()),
		})
		if err != nil {
			return nil, fmt.Errorf("store a file part: %w", err)
		}
		fileIDs[i] = file.ID
	}
	return fileIDs, nil
}

// fileIDIn returns the id in the URL of one of the relay's files. A signature in its query counts for nothing.
func fileIDIn(address, origin string) (id string, isOwn bool) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !strings.EqualFold(parsed.Scheme+"://"+parsed.Host, origin) {
		return "", false
	}
	id, isFile := strings.CutPrefix(strings.TrimSuffix(parsed.Path, "/content"), "/api/v1/files/")
	return id, isFile && id != "" && !strings.Contains(id, "/")
}
