package secrets

import (
	"crypto/rand"
	"encoding/base64"
)

// NewDataKey returns a random key, sealed for the row with this id. What is encrypted under such a key outlasts a
// rotation without being rewritten, so another service can store it.
func (r *Keyring) NewDataKey(rowID string) []byte {
	random := make([]byte, keyLength)
	_, _ = rand.Read(random) // It never fails.
	return r.Seal(rowID, base64.StdEncoding.AppendEncode(nil, random))
}

// OpenDataKey returns the key that NewDataKey has made.
func (r *Keyring) OpenDataKey(rowID string, sealed []byte) (*Key, error) {
	text, err := r.Open(rowID, sealed)
	if err != nil {
		return nil, err
	}
	var key Key
	if err := key.UnmarshalText(text); err != nil {
		return nil, err
	}
	return &key, nil
}
