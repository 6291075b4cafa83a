package dashboard

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

const (
	// maxTextBytes is how much of one file a preview has. An image that is over maxImageBytes gets none.
	maxTextBytes  = 64 << 10
	maxImageBytes = 5 << 20

	// These bound all the previews of a page, apart from the one that its address chooses.
	maxPreviews       = 12
	maxPageTextBytes  = 256 << 10
	maxPageImageBytes = 20 << 20
	// previewTimeout is how long a page waits for them, since it can do without.
	previewTimeout = 5 * time.Second

	// chosenParameter names a file to preview although the page has no room left.
	chosenParameter = "file"
	// keptHeader is where live.js names the files whose text it has. A live page loads itself every second.
	keptHeader = "Replyslip-Kept"
)

// listedFile is a file as a page shows it.
type listedFile struct {
	view.File
	// At most one of these two is set, and says what preview it has.
	ShowsImage bool
	ShowsText  bool
	// Text is nil if the browser has it already.
	Text *textPreview
	// Unreadable says that reading its text has failed.
	Unreadable bool
	// PreviewAddress is set if the page had no room for its preview. That page has, and there it is Chosen.
	PreviewAddress string
	Chosen         bool
}

// previews is what the previews of one page have taken.
type previews struct {
	count      int
	textBytes  int64
	imageBytes int64
	hasChosen  bool
	// deadline is set by the first read.
	deadline time.Time
}

// take reports whether the page has room for one more preview, and if so counts it.
func (p *previews) take(file view.File) bool {
	after := *p
	after.count++
	if file.IsImage() {
		after.imageBytes += file.Size
	} else {
		after.textBytes += min(file.Size, maxTextBytes)
	}
	if after.count > maxPreviews || after.textBytes > maxPageTextBytes || after.imageBytes > maxPageImageBytes {
		return false
	}
	*p = after
	return true
}

func canPreview(file view.File) bool {
	if file.IsImage() {
		return file.Size <= maxImageBytes
	}
	return file.IsText && file.Size > 0
}

// ListFiles gives previews to the files that come first on the page.
func (v *visit) ListFiles(attached []view.File) []listedFile {
	var listed []listedFile
	for _, file := range attached {
		listed = append(listed, v.listFile(file))
	}
	return listed
}

func (v *visit) listFile(file view.File) listedFile {
	listed := listedFile{File: file}
	if !canPreview(file) {
		return listed
	}
	switch {
	case file.ID == v.Query(chosenParameter) && !v.previews.hasChosen:
		v.previews.hasChosen = true
		listed.Chosen = true
	case !v.previews.take(file):
		listed.PreviewAddress = v.With(chosenParameter, file.ID)
		return listed
	}

	listed.ShowsImage = file.IsImage()
	listed.ShowsText = !listed.ShowsImage
	if listed.ShowsImage || strings.Contains(v.r.Header.Get(keptHeader), file.ID) {
		return listed
	}
	start, err := v.readStart(file)
	if err != nil {
		v.desk.Relay.Log.WarnContext(v.r.Context(), "a preview was left out", "file_id", file.ID, "error", err)
		listed.Unreadable = true
		return listed
	}
	listed.Text = previewOf(file.Name, file.Size, start)
	return listed
}

// readStart reads as much of a file as a preview has.
func (v *visit) readStart(file view.File) ([]byte, error) {
	if v.previews.deadline.IsZero() {
		v.previews.deadline = time.Now().Add(previewTimeout)
	}
	ctx, cancel := context.WithDeadline(principal.With(v.r.Context(), v.person), v.previews.deadline)
	defer cancel()
	start, err := v.newCall().ReadRange(ctx, file.ID, 0, maxTextBytes)
	if err != nil {
		return nil, fmt.Errorf("read the file: %w", err)
	}
	return start, nil
}
