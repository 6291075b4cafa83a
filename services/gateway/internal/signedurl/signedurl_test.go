package signedurl

import (
	"crypto/sha256"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/fault"
)

func TestASignatureGrantsOnlyWhatWasSigned(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	signer := Signer{Secret: "one", Now: func() time.Time { return now }}
	grant := Grant{Purpose: Upload, FileID: "first", Name: "it's é.diff", KeyHash: sha256.Sum256([]byte("key"))}
	address, err := url.Parse(signer.URL("https://relay.example", grant))
	require.NoError(t, err)
	require.Equal(t, "/api/v1/files/first/content", address.Path)
	signature := address.Query().Get(Parameter)

	refuses := func(code string, by Signer, purpose Purpose, fileID, signature string) {
		t.Helper()
		_, err := by.Check(purpose, fileID, signature)
		require.True(t, fault.Is(err, code), "%s: %v", signature, err)
	}
	refuses("invalid_url", signer, Download, "first", signature)
	refuses("invalid_url", signer, Upload, "second", signature)
	refuses("invalid_url", Signer{Secret: "another", Now: signer.Now}, Upload, "first", signature)
	for i := range len(signature) {
		refuses("invalid_url", signer, Upload, "first", signature[:i])
		mistyped := []byte(signature)
		mistyped[i] ^= 1
		refuses("invalid_url", signer, Upload, "first", string(mistyped))
	}

	now = now.Add(Lifetime - time.Second)
	granted, err := signer.Check(Upload, "first", signature)
	require.NoError(t, err)
	require.Equal(t, grant, granted)
	now = now.Add(time.Second)
	refuses("url_expired", signer, Upload, "first", signature)
}
