package attachment

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
)

// Uploader sends files to a relay. It sends none twice, so a step that is tried again takes no more storage.
type Uploader struct {
	Relay *client.Client
	// Bar may be nil.
	Bar  *Bar
	sent []sentFile
}

// sentFile is a file of the relay's with the name that it has here, which the relay may have cleaned.
type sentFile struct {
	localName string
	file      api.File
}

// Upload returns the ids of the batch's files, in the batch's order. A file that is in it twice has one id.
func (u *Uploader) Upload(ctx context.Context, batch Batch) ([]string, error) {
	// The largest goes first, so that a file over the relay's limit is refused before any other is stored.
	largestFirst := slices.Clone(batch)
	slices.SortStableFunc(largestFirst, func(a, b Local) int { return cmp.Compare(b.size, a.size) })
	idOf := map[Local]string{}
	for _, local := range largestFirst {
		file, err := u.uploadOnce(ctx, local)
		if err != nil {
			return nil, fmt.Errorf("upload %s: %w", local.name, err)
		}
		idOf[local] = file.ID
	}
	var ids []string
	for _, local := range batch {
		if !slices.Contains(ids, idOf[local]) {
			ids = append(ids, idOf[local])
		}
	}
	return ids, nil
}

func (u *Uploader) uploadOnce(ctx context.Context, local Local) (api.File, error) {
	for _, sent := range u.sent {
		if sent.localName == local.name && local.isCopyOf(sent.file) {
			return sent.file, nil
		}
	}
	progress := u.Bar.start(local.name, local.size)
	defer progress.Close()
	file, err := u.Relay.Upload(ctx, local.name, io.TeeReader(local.content(), progress), local.size)
	if err != nil {
		return api.File{}, err
	}
	u.sent = append(u.sent, sentFile{localName: local.name, file: file})
	return file, nil
}
