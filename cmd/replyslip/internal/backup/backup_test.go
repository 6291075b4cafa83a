package backup

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/postgres"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func settingsFor(databaseURL string) map[string]string {
	return map[string]string{"DATABASE_URL": databaseURL, "ENCRYPTION_KEY": strings.Repeat("A", 43) + "="}
}

// smallBackup has one row, with the text "Marker".
func smallBackup(t *testing.T) []byte {
	t.Helper()
	url := pgtest.URL(t, migrations.Tasks)
	pool, err := postgres.Open(t.Context(), url)
	require.NoError(t, err)
	defer pool.Close()
	_, err = pool.Exec(t.Context(), `insert into tasks.files (id, workspace_id, uploader_id, name, state, store,
		store_key, created_at) select id, id, id, 'Marker', 'ready', 'postgres', id, now() from gen_random_uuid() id`)
	require.NoError(t, err)
	var archive bytes.Buffer
	_, err = Take(t.Context(), Source{Settings: settingsFor(url)}, &archive)
	require.NoError(t, err)
	return archive.Bytes()
}

// edited replaces text in an archive, and compresses it again, so that gzip's own check passes.
func edited(t *testing.T, archive []byte, old, replacement string) []byte {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(archive))
	require.NoError(t, err)
	plain, err := io.ReadAll(reader)
	require.NoError(t, err)
	require.True(t, bytes.Contains(plain, []byte(old)))
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, err = writer.Write(bytes.Replace(plain, []byte(old), []byte(replacement), 1))
	require.NoError(t, errors.Join(err, writer.Close()))
	return out.Bytes()
}

func TestOnlyAWholeBackupOfAKnownReleaseIsRestored(t *testing.T) {
	t.Parallel()
	whole := smallBackup(t)
	target := settingsFor(pgtest.URL(t))
	restore := func(content []byte) error {
		archive, err := Open(bytes.NewReader(content))
		if err != nil {
			return err
		}
		_, err = archive.Restore(t.Context(), target)
		return err
	}
	for name, tc := range map[string]struct {
		content []byte
		want    string
	}{
		"empty":                 {nil, "it is empty"},
		"of pg_dump":            {[]byte("PGDMP and so on"), "not a file that replyslip backup wrote"},
		"another archive":       {edited(t, whole, manifestEntry, "manifest.yaml"), "not a file that"},
		"without its last byte": {whole[:len(whole)-1], "cut short or damaged"},
		"with a changed row":    {edited(t, whole, "Marker", "Forged"), "checksum does not match"},
		"with a malformed row":  {edited(t, whole, "Marker", "Mar\ter"), "checksum does not match"},
		"of a later format":     {edited(t, whole, `"format": 1`, `"format": 2`), "newer relay"},
		"of a later schema":     {edited(t, whole, `"tasks": `, `"tasks":9`), "newer relay"},
	} {
		require.ErrorContains(t, restore(tc.content), tc.want, name)
	}
	require.NoError(t, restore(whole), "the failures have left the database empty")
	require.ErrorContains(t, restore(whole), "is not empty")
}

func TestEveryCutIsNoticed(t *testing.T) {
	t.Parallel()
	whole := smallBackup(t)
	for size := 0; size < len(whole); size += 7 {
		archive, err := Open(bytes.NewReader(whole[:size]))
		if err == nil {
			err = archive.verify()
		}
		require.Error(t, err, "at %d bytes", size)
	}
}

func TestAFileAppearsWholeAndReplacesNothing(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	path := filepath.Join(folder, "backup")
	_, err := SaveAs(path, func(out io.Writer) error {
		_, err := out.Write(make([]byte, 2*partBytes))
		require.NoFileExists(t, path)
		return errors.Join(err, errors.New("interrupted"))
	})
	require.ErrorContains(t, err, "interrupted")

	_, err = SaveAs(path, func(io.Writer) error { return os.WriteFile(path, []byte("came first"), 0o600) })
	require.ErrorContains(t, err, "exists already")
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "came first", string(kept))
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, left, 1)

	_, err = SaveAs(folder, nil)
	require.ErrorContains(t, err, "is a folder")
	_, err = SaveAs(filepath.Join(folder, "missing", "backup"), nil)
	require.ErrorContains(t, err, "cannot write in the folder")
}
