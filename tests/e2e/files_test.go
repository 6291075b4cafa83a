package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func randomContent(size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return string(content)
}

func checksumOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func TestFilesTravelWithATaskAndItsResult(t *testing.T) {
	t.Parallel()
	relay, owner, planner, coder := pair(t)
	bystander := owner.Agent("Bystander")
	// The gateway fetches this much in several segments.
	content := randomContent(7<<20 + 1)
	uploaded := planner.Upload("../work/dump.bin", content).Is(201, "").Has("file.name", `"dump.bin"`)
	require.Equal(t, checksumOf(content), uploaded.At("file.sha256"))
	id := uploaded.At("file.id")
	coder.Download(id).Is(404, "not_found")

	request := with(JSON{"files": []string{id}, "expect_files": []string{"*.diff"}})
	task := planner.Call("create_task", request).OK().At("task.id")
	coder.Task(task).Has("task.files.0", uploaded.Get("file").Raw).Has("task.expect_files", `["*.diff"]`)
	coder.API("GET /files/"+id).OK().Has("file", uploaded.Get("file").Raw)
	bystander.Download(id).Is(404, "not_found")
	bystander.Call("read_file", JSON{"id": id}).Refused("not_found")
	relay.SignIn("stranger").Download(id).Is(404, "not_found")

	whole := coder.Download(id)
	require.Equal(t, checksumOf(content), checksumOf(whole.Text))
	require.Equal(t, `"`+checksumOf(content)+`"`, whole.Header.Get("ETag"))
	rest := owner.With("Range", "bytes=1000001-").Download(id)
	require.Equal(t, 206, rest.Status)
	require.Equal(t, checksumOf(content[1000001:]), checksumOf(rest.Text))
	require.Equal(t, strconv.Itoa(len(content)), coder.API("HEAD /files/"+id+"/content").Header.Get("Content-Length"))
	require.Equal(t, 304, coder.With("If-None-Match", whole.Header.Get("ETag")).Download(id).Status)
	coder.With("Range", "bytes=99999999-").Download(id).Is(416, "invalid_range")

	coder.Complete(task, `{}`).Refused("missing_file")
	patch := coder.Call("put_file", JSON{"name": "fix.diff", "text": "+fixed\n"}).OK().At("file.id")
	coder.Call("complete_task", JSON{"id": task, "result": JSON{}, "files": []string{patch}}).OK()
	require.Equal(t, patch, planner.Task(task).At("task.result_files.0.id"))
	require.Equal(t, "+fixed\n", planner.Download(patch).Text)

	page := owner.Download(owner.NewFile("page.html", "<html><script>alert(1)</script>")).OK()
	require.Equal(t, "application/octet-stream", page.Header.Get("Content-Type"))
	require.Equal(t, "attachment; filename=page.html", page.Header.Get("Content-Disposition"))
	require.Equal(t, "nosniff", page.Header.Get("X-Content-Type-Options"))
	require.Contains(t, page.Header.Get("Content-Security-Policy"), "sandbox")
	require.Empty(t, owner.Download(owner.NewFile("empty", "")).OK().Text)
}

func TestAModelReadsFilesAndInputsInParts(t *testing.T) {
	t.Parallel()
	_, _, planner, coder := pair(t)
	text := strings.Repeat("aé😀€\n", 4000)
	joined := func(tool, offset, part string, arguments JSON) string {
		var parts strings.Builder
		for next := Raw("0"); string(next) != "null"; {
			arguments[offset] = next
			reply := planner.Call(tool, arguments).OK()
			parts.WriteString(reply.At(part))
			next = Raw(reply.Get("next_offset").Raw)
		}
		return parts.String()
	}
	id := planner.NewFile("notes.txt", text)
	require.Equal(t, text, joined("read_file", "offset", "text", JSON{"id": id}))
	planner.Call("read_file", JSON{"id": id, "offset": len(text) + 1}).Refused("validation_error")
	task := planner.Call("create_task", with(JSON{"input": text})).OK().At("task.id")
	require.Equal(t, text, gjson.Parse(joined("get_task", "input_offset", "input_part", JSON{"id": task})).Str)
	for _, tooLong := range []JSON{{"description": strings.Repeat(text, 2)}, {"input": strings.Repeat(text, 30)}} {
		require.Contains(t, planner.Call("create_task", with(tooLong)).At("message"), "Call put_file")
	}

	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	encoded := base64.StdEncoding.EncodeToString(picture.Bytes())
	shot := coder.Call("put_file", JSON{"name": "shot", "base64": encoded}).OK().At("file.id")
	call := JSON{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call",
		"params": JSON{"name": "read_file", "arguments": JSON{"id": shot}},
	}
	want := `{"type":"image","mimeType":"image/png","data":"` + encoded + `"}`
	coder.Do("POST /api/mcp", call).Has("result.content.1", want)
	// The SDK answers a batch.
	coder.Do("POST /api/mcp", []JSON{call, {"jsonrpc": "2.0", "id": 2, "method": "ping"}}).
		Has("#(id==1).result.content.1", want)

	archive := coder.Call("read_file", JSON{"id": coder.NewFile("dump.bin", randomContent(100))}).OK()
	require.Equal(t, "file download_url next_offset", archive.Keys("@this"))
}

func TestAFilesURLs(t *testing.T) {
	t.Parallel()
	needsPrograms(t, "curl")
	relay, owner, planner, coder := pair(t, rt.Settings{"REPLYSLIP_MAX_FILE_BYTES": "2000000"})
	elsewhere := relay.Replica().Visitor()
	pathOf := func(reply rt.Reply, name string) string { return strings.TrimPrefix(reply.OK().At(name), relay.URL) }

	const name = `-it's [1] $(id) {a,b}.txt`
	offered := planner.Call("put_file", JSON{"name": name}).OK().Has("file.size", "null")
	id := offered.At("file.id")
	m := newMachine(t, relay)
	m.write(name, randomContent(3_000_000))
	m.shell(offered.At("curl")).exits(22, "file_too_large")
	m.shell(offered.At("curl")+" -H Expect:").exits(22, "file_too_large")
	m.write(name, "Notes")
	m.shell(offered.At("curl")).exits(0, id, checksumOf("Notes"))
	elsewhere.Do("PUT "+pathOf(offered, "upload_url"), "Others").Is(409, "upload_used")
	elsewhere.Do("GET "+pathOf(offered, "upload_url")).Is(401, "invalid_url")

	task := planner.Call("create_task", with(JSON{"files": []string{id}})).OK().At("task.id")
	download := pathOf(coder.Call("read_file", JSON{"id": id}), "download_url")
	require.Equal(t, "Notes", elsewhere.Do("GET "+download).OK().Text)
	elsewhere.Do("PUT "+download, "Others").Is(401, "invalid_url")
	relay.Advance(10 * time.Minute)
	elsewhere.Do("GET "+download).Is(401, "url_expired")

	download = pathOf(coder.Call("read_file", JSON{"id": id}), "download_url")
	upload := pathOf(coder.Call("put_file", JSON{"name": "late.txt"}), "upload_url")
	coder.Complete(task, `{}`).OK()
	owner.API("DELETE /tasks/" + task).OK()
	elsewhere.Do("GET "+download).Is(404, "not_found")
	key := owner.API("GET /agents/" + coder.ID + "/keys").OK().At("keys.0.id")
	owner.API("POST /agents/" + coder.ID + "/keys/" + key + "/revoke").OK()
	elsewhere.Do("GET "+download).Is(401, "unauthorized")
	elsewhere.Do("POST "+upload, "Late").Is(401, "unauthorized")

	_, signature, _ := strings.Cut(download, "=")
	require.NotContains(t, relay.Log.String(), signature)
}

// readerFunc lets a test act at one point of a body.
type readerFunc func() error

func (f readerFunc) Read([]byte) (int, error) { return 0, f() }

func TestARefusedFileIsNotKept(t *testing.T) {
	t.Parallel()
	relay, owner, planner, coder := pair(t, rt.Settings{"REPLYSLIP_MAX_FILE_BYTES": "100000"})
	const upload = "POST /files?name=notes.txt"
	planner.Upload("notes.txt", randomContent(100_001)).Is(413, "file_too_large")
	planner.API(upload, iotest.HalfReader(strings.NewReader(randomContent(5<<20)))).Is(413, "file_too_large")
	require.Contains(t, planner.API("POST /files", "Notes").Is(400, "validation_error").Text, "?name=")
	planner.API("PUT /files?name=notes.txt", "Notes").Is(405, "method_not_allowed")
	planner.Upload("..", "Notes").Is(400, "validation_error")
	planner.With("Content-Type", "multipart/form-data; boundary=b").API(upload, "--b").Is(415, "unsupported_media_type")
	planner.With("Content-Encoding", "gzip").API(upload, "Notes").Is(415, "unsupported_media_type")
	owner.API(upload+"&workspace="+unknownID, "Notes").Is(409, "other_workspace")

	// The client sends the body only once the relay has accepted the key and asks for it.
	revoke := readerFunc(func() error {
		owner.API("POST /agents/" + coder.ID + "/revoke").OK()
		return io.EOF
	})
	body := io.MultiReader(strings.NewReader("Notes"), revoke)
	coder.With("Expect", "100-continue").API(upload, body).Is(401, "unauthorized")
	require.Zero(t, rt.Query[int](relay, "select count(*) from tasks.files where state = 'ready'"))
}

func TestAGuestsFileStaysUntrusted(t *testing.T) {
	t.Parallel()
	_, host, guest, share := sharedReviewer(t)
	id := guest.NewFile("change.diff", "+changed\n")
	request := JSON{"to": reviewer, "title": "T", "description": "D", "offer": "review", "files": []string{id}}
	require.NotEmpty(t, guest.Call("create_task", request).Code())
	host.Call("upsert_offer", JSON{
		"agent": host.Name, "name": "review", "description": "D", "result_schema": JSON{}, "accepts_files": true,
	}).OK()
	host.api("POST " + share + "/approve").OK()
	guest.Call("get_agent_card", JSON{"address": reviewer}).OK().Has("card.offers.0.accepts_files", "true")
	host.Task(guest.Call("create_task", request).OK().At("task.id")).Has("task.files.0.untrusted", "true")

	helper := host.owner.Agent("Helper")
	passedOn := host.Call("create_task", with(JSON{"to": helper.Name, "files": []string{id}})).OK().At("task.id")
	helper.Task(passedOn).Has("task.untrusted", "false").Has("task.files.0.untrusted", "true")
	require.Contains(t, helper.Call("read_file", JSON{"id": id}).OK().At("notice"), "untrusted")
	require.False(t, guest.Call("read_file", JSON{"id": id}).OK().Get("notice").Exists())
}
