//go:build unix

package attachment

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

// startRelay serves files whose id is their content. It sends the name of each upload to the channel.
func startRelay(t *testing.T) (*client.Client, chan string) {
	t.Helper()
	uploads := make(chan string, maxFiles)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fmt.Fprint(w, path.Base(path.Dir(r.URL.Path)))
			return
		}
		content, _ := io.ReadAll(r.Body)
		uploads <- r.URL.Query().Get("name")
		fmt.Fprintf(w, `{"file":{"id":%q,"size":%d,"sha256":"%x"}}`, content, len(content), sha256.Sum256(content))
	}))
	t.Cleanup(server.Close)
	return &client.Client{Origin: server.URL, Transport: server.Client().Transport}, uploads
}

func fileOf(name, content string) api.File {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	return api.File{ID: content, Name: name, Size: int64(len(content)), SHA256: sum}
}

func newFolder(t *testing.T) (folder *Folder, dir string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "new", "folder")
	folder, err := OpenFolder(dir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = folder.Close() })
	return folder, dir
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// regularFiles returns the content of each regular file in dir, by its name.
func regularFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	contents := map[string]string{}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			require.NoError(t, err)
			contents[entry.Name()] = string(content)
		}
	}
	return contents
}

func TestSavingOverwritesNothing(t *testing.T) {
	t.Parallel()
	relay, _ := startRelay(t)
	folder, dir := newFolder(t)
	outside := t.TempDir()
	write(t, dir, "mine.txt", "old")
	require.NoError(t, os.Symlink(write(t, outside, "target", "old"), filepath.Join(dir, "link")))
	require.NoError(t, os.Symlink("nowhere", filepath.Join(dir, "dangling")))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "folder"), 0o700))
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))

	files := []api.File{fileOf("mine.txt", "other"), fileOf("empty", "")}
	for _, name := range []string{"mine.txt", "link", "dangling", "folder", "pipe", "../up"} {
		files = append(files, fileOf(name, "new"))
	}
	// The second round finds the files of the first.
	for _, file := range slices.Concat(files, files) {
		saved, err := folder.Save(t.Context(), relay, file, nil)
		require.NoError(t, err)
		require.Equal(t, file.ID, regularFiles(t, dir)[filepath.Base(saved.Path)])
	}
	require.Equal(t, map[string]string{
		"mine.txt":   "old",
		"mine-2.txt": "other",
		"mine-3.txt": "new",
		"empty":      "",
		"link-2":     "new",
		"dangling-2": "new",
		"folder-2":   "new",
		"pipe-2":     "new",
		"_.._up":     "new",
	}, regularFiles(t, dir))
	require.Equal(t, map[string]string{"target": "old"}, regularFiles(t, outside))
}

func TestSavesAtOnceAllKeepTheirBytes(t *testing.T) {
	t.Parallel()
	relay, _ := startRelay(t)
	folder, dir := newFolder(t)
	var saving sync.WaitGroup
	for i, name := range slices.Repeat([]string{"a.txt", "A.TXT"}, 4) {
		saving.Go(func() { _, _ = folder.Save(t.Context(), relay, fileOf(name, fmt.Sprint(i)), nil) })
	}
	saving.Wait()
	require.Len(t, regularFiles(t, dir), 8)
}

func TestADamagedFileLeavesNothing(t *testing.T) {
	t.Parallel()
	relay, _ := startRelay(t)
	folder, dir := newFolder(t)
	file := fileOf("a.txt", "right")
	file.ID = "wrong"
	_, err := folder.Save(t.Context(), relay, file, nil)
	require.ErrorContains(t, err, "save a.txt: the SHA-256")
	require.Empty(t, regularFiles(t, dir))
}

func TestEveryPathThatWillNotDoIsNamed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	good := write(t, dir, "good", "")
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	_, err := OpenPaths([]string{good, dir, filepath.Join(dir, "pipe"), filepath.Join(dir, "typo")})
	require.Regexp(t, `^".*" is a folder.*\n".*pipe" is a pipe.*\ncannot read ".*typo": no such file.*$`, err.Error())

	_, err = OpenPaths(slices.Repeat([]string{good}, maxFiles+1))
	require.ErrorIs(t, err, errTooMany)
}

func TestOnlyAFoldersOwnFilesAreOpened(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	secret := write(t, outside, "secret", "")
	dir := filepath.Join(outside, "output")
	write(t, dir, "deep/report.md", "")
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	for name, target := range map[string]string{
		"inside":   "deep/report.md",
		"absolute": secret,
		"relative": "../secret",
		"parent":   "..",
		"loop":     "loop",
		"to-pipe":  "pipe",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	defer root.Close()

	skipped := 0
	batch, err := OpenAll(root, func(error) { skipped++ })
	require.NoError(t, err)
	defer batch.Close()
	require.Equal(t, []string{"report.md", "inside"}, rpc.Map(batch, func(local Local) string { return local.name }))
	require.Equal(t, 6, skipped)

	for i := range maxFiles - 1 {
		write(t, dir, fmt.Sprint(i), "")
	}
	_, err = OpenAll(root, func(error) {})
	require.ErrorIs(t, err, errTooMany)
}

func TestTheLargestFileGoesFirstAndNoneGoesTwice(t *testing.T) {
	t.Parallel()
	relay, uploads := startRelay(t)
	uploader := &Uploader{Relay: relay}
	dir := t.TempDir()
	upload := func(paths ...string) []string {
		batch, err := OpenPaths(paths)
		require.NoError(t, err)
		defer batch.Close()
		ids, err := uploader.Upload(t.Context(), batch)
		require.NoError(t, err)
		return ids
	}
	small := write(t, dir, "a+b &c", "1")
	large := write(t, dir, "large", "22")
	require.Equal(t, []string{"1", "22"}, upload(small, large, small))
	require.Equal(t, []string{"1", "33"}, upload(small, write(t, dir, "large", "33")))

	require.Len(t, uploads, 3)
	require.Equal(t, []string{"large", "a+b &c", "large"}, []string{<-uploads, <-uploads, <-uploads})
}
