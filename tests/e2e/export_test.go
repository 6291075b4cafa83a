package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

func TestAnExportListsTheFilesThatItsWorkspaceCanRead(t *testing.T) {
	t.Parallel()
	relay, host, guest, _ := sharedReviewer(t)
	host.NewFile("host-only.txt", "unattached")
	guest.NewFile("guest-only.txt", "guest")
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
	require.ElementsMatch(t, []any{"Z3Vlc3Q=", "ZmluZQ=="}, ofGuest.Get("file_contents.#.base64").Value())
	require.Equal(t, review, ofGuest.Get("tasks.0.result_files.0.id").Str)
}

func TestAnExportHasAllButALostFileAndNamesIt(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	agent := relay.SignIn("owner").Agent("Coder")
	lost := agent.NewFile("lost.txt", "gone")
	agent.NewFile("kept.txt", "fine")
	relay.Exec("update tasks.files set store_key = gen_random_uuid() where id = $1", lost)

	run := operatorOf(t, relay).run("admin", "export", "owner@example.com").exits(1)
	require.Contains(t, run.stderr, "the bytes of file "+lost)
	require.True(t, gjson.Valid(run.stdout))
	require.Equal(t, lost, gjson.Get(run.stdout, "file_contents.#(lost==true).file_id").Str)
	require.ElementsMatch(t, []any{"", "ZmluZQ=="}, gjson.Get(run.stdout, "file_contents.#.base64").Value())
}

// selectSecretColumns finds every hash and encrypted value, since little else is stored as bytes.
const selectSecretColumns = `select array(
	select format('select array(select %I from %I.%I where %1$I is not null)', column_name, table_schema, table_name)
	from information_schema.columns
	where table_schema in ('auth', 'tasks', 'wakes') and data_type = 'bytea' and table_name <> 'file_chunks')`

func TestAnExportHoldsNoSecret(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	agent := owner.Agent("Coder")
	connection := owner.Connect(agent)
	token := owner.API("POST /tokens", JSON{"name": "Script", "role": "admin"}).OK().At("token.secret")
	hook := rt.NewReceiver(t)
	const hookSecret, hookPath = "a-secret-for-signing", "/a-secret-path"
	auth := JSON{"type": "hmac", "secret": hookSecret}
	owner.Deliver(agent, JSON{"mode": "webhook", "url": hook.URL + hookPath, "auth": auth}).OK()
	webhook := JSON{"url": hook.URL + hookPath, "auth": auth}
	owner.API("PUT /auth/me/notifications", JSON{"email": false, "webhook": webhook}).OK()
	sender := owner.Agent("Planner")
	push := JSON{"taskId": sender.Send(agent, anyObject), "url": hook.URL + hookPath, "token": hookSecret}
	sender.A2A("Coder", "CreateTaskPushNotificationConfig", push)

	secrets := []string{
		owner.Session, agent.Key, connection.Key, connection.RefreshToken, token,
		owner.JoinCode(), newPoller(relay, owner).key, hookSecret, hookPath,
	}
	for _, selectValues := range rt.Query[[]string](relay, selectSecretColumns) {
		for _, value := range rt.Query[[][]byte](relay, selectValues) {
			secrets = append(secrets, hex.EncodeToString(value), base64.StdEncoding.EncodeToString(value))
		}
	}

	text := operatorOf(t, relay).run("admin", "export", "owner@example.com").exits(0).stdout
	for _, list := range []string{"sessions", "connections", "api_tokens", "push_settings", "wakes"} {
		require.NotEmpty(t, gjson.Get(text, list).Array(), list)
	}
	for _, secret := range secrets {
		require.NotContains(t, text, secret)
	}
}
