package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestAnExportListsTheFilesThatItsWorkspaceCanRead(t *testing.T) {
	t.Parallel()
	relay, host, guest, _ := sharedReviewer(t)
	host.NewFile("host-only.txt", "unattached")
	guest.NewFile("guest-only.txt", "unattached")
	review := host.NewFile("review.txt", "fine")
	id := order(guest.Caller, reviewer, "review").At("task.id")
	host.Call("complete_task", JSON{"id": id, "result": JSON{"verdict": "fine"}, "files": []string{review}}).OK()

	operator := operatorOf(t, relay)
	ofHost := gjson.Parse(operator.run("admin", "export", "host").exits(0).stdout)
	require.ElementsMatch(t, []any{"host-only.txt", "review.txt"}, ofHost.Get("files.#.name").Value())
	require.Equal(t, host.ID, ofHost.Get("files.0.uploader_id").Str)

	ofGuest := gjson.Parse(operator.run("admin", "export", "guest").exits(0).stdout)
	require.ElementsMatch(t, []any{"guest-only.txt", "review.txt"}, ofGuest.Get("files.#.name").Value())
	require.Equal(t, "null", ofGuest.Get(`files.#(name=="review.txt").uploader_id`).Raw)
	require.Equal(t, review, ofGuest.Get("tasks.0.result_files.0.id").Str)
}
