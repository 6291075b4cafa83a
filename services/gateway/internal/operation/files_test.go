package operation

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/fault"
	gatewayv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/gateway/v1"
)

func TestAPartHasWholeCharactersWhereverItStarts(t *testing.T) {
	t.Parallel()
	text := []byte("aé😀😀b€😀")
	for maxBytes := utf8.UTFMax; maxBytes <= len(text); maxBytes++ {
		for offset := range len(text) + 1 {
			read := text[offset:min(offset+maxBytes+utf8.UTFMax, len(text))]
			start, end := wholeCharacters(read, maxBytes)
			require.True(t, utf8.Valid(read[start:end]))
			require.LessOrEqual(t, end-start, maxBytes)
			require.Empty(t, bytes.ToValidUTF8(read[:start], nil), "only the end of a character is passed over")
			require.True(t, end > start || offset+end == len(text), "a reader gets ahead")
		}
	}
}

func TestBase64IsTakenAsProgramsWriteIt(t *testing.T) {
	t.Parallel()
	for _, encoded := range []string{"+/8AYQ==", "+/8AYQ", "-_8AYQ", " +/8A\r\nYQ==\n"} {
		content, err := contentOf(&gatewayv1.PutFileRequest{Base64: encoded})
		require.NoError(t, err, encoded)
		require.Equal(t, "\xfb\xff\x00a", string(content))
	}
	for _, refused := range []*gatewayv1.PutFileRequest{
		{Base64: "data:image/png;base64,YQ=="},
		{Base64: "YQ==", Text: "a"},
	} {
		_, err := contentOf(refused)
		require.True(t, fault.Is(err, "validation_error"), err)
	}
}

func TestAModelIsShownNoBrokenOrHugeImage(t *testing.T) {
	t.Parallel()
	strip := func(height int) []byte {
		var encoded bytes.Buffer
		require.NoError(t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 1, height))))
		return encoded.Bytes()
	}
	require.True(t, suitsModels("image/png", strip(maxImagePixels)))
	require.False(t, suitsModels("image/png", strip(maxImagePixels+1)))
	require.False(t, suitsModels("image/png", strip(1)[:12]))
}

func TestABodyEndsWellOnlyIfItIsWholeAndStillAllowed(t *testing.T) {
	t.Parallel()
	revoked := fault.Unauthorized.New("unauthorized", "Revoked.")
	for _, c := range []struct{ ending, atEnd, want error }{
		{ending: io.EOF},
		{ending: io.EOF, atEnd: revoked, want: revoked},
		{ending: io.ErrUnexpectedEOF, want: errUploadCutShort},
		{ending: os.ErrDeadlineExceeded, want: errUploadStalled},
	} {
		body := io.MultiReader(strings.NewReader("start"), iotest.ErrReader(c.ending))
		_, err := io.ReadAll(arrivingBody{body: body, atEnd: func() error { return c.atEnd }})
		require.ErrorIs(t, err, c.want)
	}
}
