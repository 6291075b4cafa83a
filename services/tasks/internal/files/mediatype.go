package files

import (
	"bytes"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
)

const (
	plainText    = "text/plain"
	diffText     = "text/x-diff"
	maxTypeBytes = 127
)

// shownImages are shown by pages and given to models, so only the bytes can make a file one of them.
var shownImages = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// sayNothing are the types that clients send when they have not been told any.
var sayNothing = []string{"application/octet-stream", "application/x-www-form-urlencoded", plainText}

// typeOfExtension has what the first bytes do not tell. Package mime's own table differs from machine to machine.
var typeOfExtension = map[string]string{
	".css":   "text/css",
	".csv":   "text/csv",
	".diff":  diffText,
	".docx":  "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
	".htm":   "text/html",
	".html":  "text/html",
	".js":    "text/javascript",
	".json":  "application/json",
	".md":    "text/markdown",
	".patch": diffText,
	".pdf":   "application/pdf",
	".pptx":  "application/vnd.openxmlformats-officedocument.presentationml.presentation",
	".svg":   "image/svg+xml",
	".tar":   "application/x-tar",
	".xlsx":  "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	".xml":   "application/xml",
	".yaml":  "application/yaml",
	".yml":   "application/yaml",
}

// mediaTypeOf goes by an image's bytes, then by what the uploader has claimed, then by the name, and then by the bytes.
func mediaTypeOf(name, claimed string, seen *summary) string {
	sniffed := bareType(http.DetectContentType(seen.head))
	claimed = bareType(claimed)
	named := typeOfExtension[strings.ToLower(path.Ext(name))]
	switch {
	case slices.Contains(shownImages, sniffed):
		return sniffed
	case claimed != "" && !slices.Contains(sayNothing, claimed) && !slices.Contains(shownImages, claimed):
		return claimed
	case named != "":
		return named
	case bytes.HasPrefix(seen.head, []byte("diff --git ")):
		return diffText
	case seen.isText():
		return plainText
	case sniffed == plainText:
		// Only its start looks like text, or it has another encoding.
		return "application/octet-stream"
	default:
		return sniffed
	}
}

// bareType returns a media type in lower case and without its parameters, or "" if it is malformed.
func bareType(text string) string {
	bare, _, err := mime.ParseMediaType(text)
	if err != nil || !strings.Contains(bare, "/") || len(bare) > maxTypeBytes {
		return ""
	}
	return bare
}
