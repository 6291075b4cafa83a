package browser

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const retryDiff = `diff --git a/retry.go b/retry.go
--- a/retry.go
+++ b/retry.go
@@ -8,3 +8,3 @@ func pauseBefore(attempt int) time.Duration {
 	// The pause doubles with each attempt, so that a service which is down gets the time to come back.
-	return time.Second << attempt
+	return min(time.Second<<attempt, time.Minute)
 }
`

var smallFiles = rt.Settings{"REPLYSLIP_MAX_FILE_BYTES": "100000"}

func chartPNG(t *testing.T) string {
	t.Helper()
	chart := image.NewRGBA(image.Rect(0, 0, 480, 120))
	bar := image.NewUniform(color.RGBA{R: 111, G: 118, B: 240, A: 255})
	for i := range 6 {
		draw.Draw(chart, image.Rect(i*80+10, 120-3<<i, i*80+70, 120), bar, image.Point{}, draw.Src)
	}
	var encoded strings.Builder
	require.NoError(t, png.Encode(&encoded, chart))
	return encoded.String()
}

// choose stands in for the system's dialog, which a test cannot reach.
func (b tab) choose(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	require.NoError(b.t, os.WriteFile(path, []byte(content), 0o600))
	b.focus("label", "Add files")
	b.do(chromedp.SetUploadFiles("[type=file]", []string{path}))
}

// hasAttached waits until these files, and no others, are uploaded and ticked.
func (b tab) hasAttached(names ...string) {
	b.t.Helper()
	b.until(`String([...document.querySelectorAll("[name=files]:checked + span bdi")].map((name) => name.innerText))
		== String(%s)`, names)
}

func TestFilesAreReadAndSentByKeyboard(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t, smallFiles)
	owner := relay.SignIn("owner")
	coder := owner.Agent("Coder")
	b := signedInTab(t, relay, owner)

	b.open("/dashboard/new-task?to=Coder")
	b.fill("Title", "Cap the pause between retries")
	b.toggle("Files")
	b.tabTo("Add files")
	b.choose("retry.log", "attempt 12: pausing for 1h8m\n")
	b.choose("wrong.txt", "This one is taken off again.")
	b.hasAttached("retry.log", "wrong.txt")
	b.fill("Expected files", "*.diff, *.png")
	b.audit("files-new-task")

	// From here on no upload ends. A file that is too large needs none to be refused.
	b.value(`XMLHttpRequest.prototype.send = () => {}`)
	b.choose("core.dump", strings.Repeat("x", 100_001))
	b.sees("“core.dump” was not uploaded. A file may have at most 97.6 KiB.")

	// Any other holds the form back, until it is given up.
	b.choose("slow.iso", "x")
	b.sees("Waiting")
	b.toggle("Files")
	require.Equal(t, "false", b.value(`document.querySelector("[data-draft]").reportValidity()`))
	b.toggle("slow.iso")
	b.until(`document.querySelector("[data-draft]").checkValidity()`)

	b.do(chromedp.Reload())
	b.sees("Your draft is back")
	b.hasAttached("retry.log", "wrong.txt")
	b.toggle("wrong.txt")
	b.press("Send task")
	b.sees("The task is sent.", "retry.log", "29 bytes", "attempt 12: pausing for 1h8m")
	id := owner.API("GET /tasks").At("tasks.0.id")
	coder.Task(id).Has("task.files.#.name", `["retry.log"]`).Has("task.expect_files", `["*.diff","*.png"]`)

	// The result's files arrive on the live page.
	made := []string{
		coder.NewFile("retry.diff", retryDiff),
		coder.NewFile("pauses.png", chartPNG(t)),
		coder.NewFile("logo.svg", `<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>`),
		coder.NewFile("build.tar", "\x00\x01"),
	}
	coder.Call("complete_task", JSON{"id": id, "result": "The pause ends at a minute.", "files": made}).OK()
	b.sees("+\treturn min(", `onload="alert(1)"`, "build.tar")
	require.Equal(t, "-\treturn time.Second << attempt\n", b.value(`document.querySelector("del").textContent`))
	require.Equal(t, "480", b.value(`Promise.all([...document.querySelectorAll(".files img")].map(async (picture) =>
		(picture.scrollIntoView(), await picture.decode(), picture.naturalWidth)))`))
	b.tabTo("Download")
	require.Equal(t, retryDiff, b.value(`fetch(document.activeElement.href).then((reply) => reply.text())`))

	// A later refresh leaves the previews in place, although the relay does not send them again.
	note := coder.NewFile("note.html", "<h1>Measured twice</h1>")
	coder.Call("send_message", JSON{
		"to": "person:owner", "task_id": id, "body": "Here are my notes.", "files": []string{note},
	}).OK()
	b.sees("<h1>Measured twice</h1>", "+\treturn min(")
	b.audit("files-task")

	b.press("Send again")
	b.hasAttached("retry.log")
	b.holds("expect_files", "*.diff, *.png")

	review := titled(coder, "person:owner", "Review the patch", JSON{
		"result_schema": JSON{"type": "boolean"}, "files": made[:2], "expect_files": []string{"*.md"},
	})
	coder.Call("send_message", JSON{"to": "person:owner", "body": "For later.", "files": []string{note}}).OK()
	b.open("/dashboard/inbox")
	b.sees("2 files", "<h1>Measured twice</h1>")
	b.audit("files-inbox")
	b.press("Review the patch")
	b.sees("+\treturn min(", "Your answer must come with a file for *.md")
	b.choose("remarks.txt", "Add a test.")
	b.hasAttached("remarks.txt")
	b.press("Yes")
	b.until(`document.activeElement.matches("[type=file][aria-invalid]")`)
	b.sees("Your answer has no file whose name matches")
	b.audit("files-answer")
	b.choose("review.md", "Looks right.")
	b.hasAttached("remarks.txt", "review.md")
	b.press("Yes")
	b.sees("You answered this", "Looks right.")
	coder.Task(review).Has("task.result_files.#.name", `["remarks.txt","review.md"]`)
}

// submitWithFiles sends the form as a browser without JavaScript does. It takes names, each followed by its content.
func (f offeredForm) submitWithFiles(person rt.Caller, files ...string) rt.Reply {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for i := 0; i < len(files); i += 2 {
		must(must(parts.CreateFormFile("upload", files[i])).Write([]byte(files[i+1])))
	}
	for name, values := range f.fields {
		for _, value := range values {
			must(must(parts.CreateFormField(name)).Write([]byte(value)))
		}
	}
	must(0, parts.Close())
	return person.With("Content-Type", parts.FormDataContentType()).Do("POST "+f.address, body.String())
}

func TestAFormBringsItsFilesWithoutJavaScript(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t, smallFiles)
	owner := relay.SignIn("owner")
	coder := owner.Agent("Coder")
	sent := taskFormIn(t, owner.Do("GET /dashboard/new-task?to=Coder"))
	sent.fields.Set("title", "Read these")
	sent.fields.Set("description", strings.Repeat("Long. ", 5000))

	sent.submitWithFiles(owner.With("Sec-Fetch-Site", "cross-site"), "a.txt", "a").
		Is(http.StatusForbidden, "cross_origin")
	sent.submitWithFiles(owner.Teammate("reader", "viewer").Caller, "a.txt", "a").Is(http.StatusForbidden, "")
	owner.API("GET /auth/me").Has("workspace.usage.stored_bytes", "0")

	refused := sent.submitWithFiles(owner.Caller, "a.txt", "a", "huge.bin", strings.Repeat("x", 900_000), "b.txt", "b").
		Is(http.StatusRequestEntityTooLarge, "")
	require.Contains(t, refused.Text, "“huge.bin” was not uploaded.")
	owner.API("GET /tasks").Has("tasks.#", "0")

	// A file that has gone since is reported, and the others stay.
	sent = taskFormIn(t, refused)
	sent.fields.Add("files", "00000000-0000-4000-8000-000000000001")
	refused = sent.submitWithFiles(owner.Caller)
	require.Contains(t, refused.Text, "1 file that you had added is no longer stored.")

	sent = taskFormIn(t, refused)
	first := sent.submitWithFiles(owner.Caller, "c.txt", "c").Is(http.StatusSeeOther, "")
	again := sent.submitWithFiles(owner.Caller, "c.txt", "c").Is(http.StatusSeeOther, "")
	require.Equal(t, first.Header.Get("Location"), again.Header.Get("Location"))
	task := coder.Task(owner.API("GET /tasks").Has("tasks.#", "1").At("tasks.0.id"))
	require.ElementsMatch(t, []string{"a.txt", "b.txt", "c.txt"}, task.Strings("task.files.#.name"))
	require.Len(t, task.At("task.description"), 29_999)

	sent.fields.Set("description", strings.Repeat("x", 1<<20))
	require.Contains(t, sent.submitWithFiles(owner.Caller).Text, "over the limit of 1 MiB")
}

func TestAPagesPreviewsAreBounded(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	planner := owner.Agent("Planner")
	var files []string
	for i := range 5 {
		files = append(files, planner.NewFile(fmt.Sprintf("%d.log", i), strings.Repeat(fmt.Sprint(i), 100_000)))
	}
	path := "/dashboard/tasks/" + titled(planner, "person:owner", "Read these", JSON{"files": files})

	page := owner.Do("GET " + path).Text
	require.Equal(t, 4, strings.Count(page, "This is only the start."))
	require.Less(t, len(page), 300_000)
	require.Contains(t, page, "?file="+files[4])
	require.Contains(t, owner.Do("GET "+path+"?file="+files[4]).Text, strings.Repeat("4", 100))
	require.Less(t, len(owner.With("Replyslip-Kept", strings.Join(files[:4], ",")).Do("GET "+path).Text), 30_000)
}

func TestAnOfferSaysThatItAcceptsFiles(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	relay.SignIn("guest").API("PATCH /workspaces/current", JSON{"handle": "payments"}).OK()
	owner.API("PATCH /workspaces/current", JSON{"handle": "platform"}).OK()
	agent := "/agents/" + owner.Agent("Reviewer").ID
	b := signedInTab(t, relay, owner)

	b.open("/dashboard" + agent + "/sharing")
	b.fill("Name", "review")
	b.fill("Description", "Reviews one patch.")
	b.fill("Result schema", "{}")
	b.fill("Expected files", "*.md, final report.pdf")
	b.toggle("Guests may send files")
	b.press("Save")
	owner.API("GET "+agent+"/offers").
		Has("offers.0.expect_files", `["*.md","final report.pdf"]`).Has("offers.0.accepts_files", "true")
	b.fill("Its handle", "payments")
	b.focus("label", "review (accepts files)")
	b.keys(" ")
	b.press("Invite")
	b.sees("Once approved, it can send files with review.")
	b.toggle("review\n")
	b.audit("files-offer")

	b.focus("#offers details[open] label", "Expected files")
	b.value(`document.activeElement.value = ""`)
	b.toggle("Guests may send files")
	b.save("update-offer")
	b.lacks("can send files")
	require.Empty(t, owner.API("GET "+agent+"/offers").Strings("offers.0.expect_files"))
}
