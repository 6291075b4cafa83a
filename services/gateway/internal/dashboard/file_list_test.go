package dashboard

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

func TestAPageHasRoomForSoManyPreviews(t *testing.T) {
	t.Parallel()
	for want, file := range map[int]view.File{
		0:  {MediaType: "image/png", Size: 5<<20 + 1},
		4:  {MediaType: "image/svg+xml", IsText: true, Size: 100 << 20},
		5:  {MediaType: "image/png", Size: 4 << 20},
		12: {MediaType: "text/plain", IsText: true, Size: 1},
	} {
		var page previews
		for range maxFormFiles {
			if canPreview(file) {
				page.take(file)
			}
		}
		require.Equal(t, want, page.count, file)
	}
}

func TestFileSizes(t *testing.T) {
	t.Parallel()
	for bytes, want := range map[int64]string{
		0: "0 bytes", 1: "1 byte", 1023: "1,023 bytes", 1536: "1.5 KiB", 1<<20 - 1: "1023.9 KiB", 100 << 20: "100 MiB",
	} {
		require.Equal(t, want, fileSize(bytes))
	}
}
