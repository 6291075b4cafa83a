// Package signedurl makes and checks the URLs with which an agent moves a file without showing its key.
//
// A URL holds all that it grants, so nothing is stored, and any gateway can check it. It names its agent's key by the
// hash that auth keeps. Whoever takes the URL must still ask auth about that key, and tasks about the file.
package signedurl

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/replyslip-go/replyslip/pkg/fault"
)

const (
	// Lifetime is the time within which a transfer must begin.
	Lifetime = 10 * time.Minute
	// Parameter is where a URL's query has the signature. Paths are logged, and queries are not.
	Parameter = "signature"
)

// A signature is these parts, in this order, and then the file's name. It is short because a model has to copy it.
const (
	macBytes    = 16
	expiryBytes = 8
	hashBytes   = sha256.Size
)

var encoding = base64.RawURLEncoding.Strict()

// Purpose is what a URL lets its holder do.
type Purpose string

// The purposes.
const (
	Upload   Purpose = "upload"
	Download Purpose = "download"
)

// Grant is what one URL allows.
type Grant struct {
	Purpose Purpose
	FileID  string
	// Name is that of the file to upload.
	Name string
	// KeyHash is the SHA-256 of the key for which the URL acts.
	KeyHash [hashBytes]byte
}

var (
	errNotSigned = fault.Unauthorized.New("invalid_url",
		"This relay did not make this URL for this request. Copy it whole, and in quotes. "+
			"An upload_url takes PUT or POST, and a download_url takes GET.")
	errExpired = fault.Unauthorized.New("url_expired",
		"This URL has expired: each lasts 10 minutes. Ask the tool that gave it for a new one.")
)

// Signer has the secret that all of a relay's gateways share.
type Signer struct {
	Secret string
	Now    func() time.Time
}

// URL returns the address that allows what grant says, from now on for Lifetime.
func (s Signer) URL(origin string, grant Grant) string {
	expiry := binary.BigEndian.AppendUint64(nil, uint64(s.Now().Add(Lifetime).Unix()))
	claims := slices.Concat(expiry, grant.KeyHash[:], []byte(grant.Name))
	signature := encoding.EncodeToString(append(s.mac(grant.Purpose, grant.FileID, claims), claims...))
	return fmt.Sprintf("%s/api/v1/files/%s/content?%s=%s", origin, grant.FileID, Parameter, signature)
}

// Check returns what a signature grants. It refuses one that has expired, or is for another purpose or file.
func (s Signer) Check(purpose Purpose, fileID, signature string) (Grant, error) {
	decoded, err := encoding.DecodeString(signature)
	if err != nil || len(decoded) < macBytes+expiryBytes+hashBytes {
		return Grant{}, errNotSigned
	}
	mac, claims := decoded[:macBytes], decoded[macBytes:]
	if !hmac.Equal(mac, s.mac(purpose, fileID, claims)) {
		return Grant{}, errNotSigned
	}
	if s.Now().Unix() >= int64(binary.BigEndian.Uint64(claims)) {
		return Grant{}, errExpired
	}
	return Grant{
		Purpose: purpose,
		FileID:  fileID,
		Name:    string(claims[expiryBytes+hashBytes:]),
		KeyHash: [hashBytes]byte(claims[expiryBytes:]),
	}, nil
}

// mac starts with a label, so that it is of no use wherever else the secret signs.
func (s Signer) mac(purpose Purpose, fileID string, claims []byte) []byte {
	mac := hmac.New(sha256.New, []byte(s.Secret))
	fmt.Fprintf(mac, "replyslip file URL %q %q %s", purpose, fileID, claims)
	return mac.Sum(nil)[:macBytes]
}
