package backup

import (
	"archive/tar"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// maxSmallEntry limits the entries that are read into memory: the manifest, a secret and the checksum.
const maxSmallEntry = 1 << 20

var (
	errNotABackup = errors.New("this is not a file that replyslip backup wrote")
	errDamaged    = errors.New("the backup is cut short or damaged")
)

// Archive is a backup that is being read, once, from its start to its end.
type Archive struct {
	Manifest Manifest
	// Secrets are by the names of their settings.
	Secrets map[string]string

	compressed *gzip.Reader
	entries    *tar.Reader
	checksum   hash.Hash
	// entry is the one whose content comes next. The last is always the checksum's.
	entry *tar.Header
}

// Open reads the manifest and the secrets. Damage may show only when Restore has read the rest.
func Open(in io.Reader) (*Archive, error) {
	compressed, err := gzip.NewReader(in)
	if errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%w: it is empty", errNotABackup)
	}
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errNotABackup, err)
	}
	a := &Archive{
		Secrets:    map[string]string{},
		compressed: compressed,
		entries:    tar.NewReader(compressed),
		checksum:   sha256.New(),
	}
	if err := a.readManifest(); err != nil {
		return nil, err
	}
	if err := a.readSecrets(); err != nil {
		return nil, err
	}
	return a, nil
}

func (a *Archive) readManifest() error {
	err := a.next()
	if errors.Is(err, tar.ErrHeader) {
		return errNotABackup
	}
	if err != nil {
		return err
	}
	if a.entry.Name != manifestEntry {
		return errNotABackup
	}
	text, err := a.readSmall()
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, &a.Manifest)
	// A later format may give the other fields other types.
	if err != nil && a.Manifest.Format <= format {
		return damaged(err)
	}
	if err := a.Manifest.checkReadable(); err != nil {
		return err
	}
	return a.next()
}

func (a *Archive) readSecrets() error {
	for a.isIn(secretsFolder) {
		name := strings.TrimPrefix(a.entry.Name, secretsFolder)
		if !slices.Contains(SecretNames, name) {
			return a.unexpectedEntry()
		}
		secret, err := a.readSmall()
		if err != nil {
			return err
		}
		a.Secrets[name] = string(secret)
		if err := a.next(); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) isIn(folder string) bool { return strings.HasPrefix(a.entry.Name, folder) }

// content returns what is left of the present entry.
func (a *Archive) content() io.Reader { return io.TeeReader(a.entries, a.checksum) }

func (a *Archive) readSmall() ([]byte, error) {
	if a.entry.Size > maxSmallEntry {
		return nil, a.unexpectedEntry()
	}
	content, err := io.ReadAll(a.content())
	if err != nil {
		return nil, damaged(err)
	}
	return content, nil
}

// next moves to the following entry.
func (a *Archive) next() error {
	if _, err := io.Copy(io.Discard, a.content()); err != nil {
		return damaged(err)
	}
	entry, err := a.entries.Next()
	if err != nil {
		return damaged(err)
	}
	a.entry = entry
	if entry.Name != checksumEntry {
		addToChecksum(a.checksum, entry)
	}
	return nil
}

// copyFolder writes the content of the entries that come next in a folder.
func (a *Archive) copyFolder(out io.Writer, folder string) error {
	for a.isIn(folder) {
		if _, err := io.Copy(out, a.content()); err != nil {
			return fmt.Errorf("read %s: %w", a.entry.Name, err)
		}
		if err := a.next(); err != nil {
			return err
		}
	}
	return nil
}

// verify reads the rest, and fails unless the whole archive is as it was written.
func (a *Archive) verify() error {
	for a.entry.Name != checksumEntry {
		if err := a.next(); err != nil {
			return err
		}
	}
	computed := hex.EncodeToString(a.checksum.Sum(nil))
	stated, err := a.readSmall()
	if err != nil {
		return err
	}
	if string(stated) != computed {
		return damaged(errors.New("its checksum does not match"))
	}
	// gzip makes its own check at its end.
	if _, err := io.Copy(io.Discard, a.compressed); err != nil {
		return damaged(err)
	}
	return nil
}

func (a *Archive) unexpectedEntry() error {
	return damaged(fmt.Errorf("it has an unexpected entry, %q", a.entry.Name))
}

func damaged(cause error) error { return fmt.Errorf("%w: %w", errDamaged, cause) }
