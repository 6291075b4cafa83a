package tasks

import (
	"fmt"

	"github.com/replyslip-go/replyslip/services/tasks/internal/filestore"
)

// Bucket is an object store with the bytes of files. Backups read and fill it without the service.
type Bucket = filestore.Store

// ErrNoObject is the error of reading a key that a Bucket does not have.
var ErrNoObject = filestore.ErrNoObject

// OpenBucket returns the object store that the settings name, or nil if they name none.
func OpenBucket(settings Files) (Bucket, error) {
	if settings.FilesURL == "" {
		return nil, nil
	}
	bucket, err := filestore.NewS3(settings.FilesURL)
	if err != nil {
		return nil, fmt.Errorf("REPLYSLIP_FILES_URL: %w", err)
	}
	return bucket, nil
}
