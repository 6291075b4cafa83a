package e2e

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/stretchr/testify/require"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const a2aCard = "/.well-known/agent-card.json"

// showingKey adds an agent's key to each request.
type showingKey string

func (key showingKey) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(req)
}

// a2aClient is the official client, made from the card that the sender is shown.
func a2aClient(t *testing.T, sender rt.Caller, key, address string, binding a2a.TransportProtocol) *a2aclient.Client {
	t.Helper()
	var card a2a.AgentCard
	require.NoError(t, json.Unmarshal([]byte(sender.Do("GET /a2a/"+address+a2aCard).OK().Text), &card))
	withKey := &http.Client{Transport: showingKey(key)}
	transport := a2aclient.WithJSONRPCTransport(withKey)
	if binding == a2a.TransportProtocolHTTPJSON {
		transport = a2aclient.WithRESTTransport(withKey)
	}
	client, err := a2aclient.NewFromCard(t.Context(), &card, a2aclient.WithDefaultsDisabled(), transport)
	require.NoError(t, err)
	return client
}

func saying(text string, taskID a2a.TaskID) *a2a.SendMessageRequest {
	message := a2a.NewMessage(a2a.MessageRoleUser, a2a.NewTextPart(text))
	message.TaskID = taskID
	return &a2a.SendMessageRequest{Message: message}
}

// a2aEvents returns what takes a stream's next event. It gives neither event nor error after the last.
func a2aEvents(t *testing.T, events iter.Seq2[a2a.Event, error]) func() (a2a.Event, error) {
	t.Helper()
	next, stop := iter.Pull2(events)
	t.Cleanup(stop)
	return func() (a2a.Event, error) {
		event, err, _ := next()
		return event, err
	}
}

func nextA2A[Event a2a.Event](t *testing.T, next func() (a2a.Event, error)) Event {
	t.Helper()
	event, err := next()
	require.NoError(t, err)
	require.IsType(t, *new(Event), event)
	return event.(Event)
}

func TestAnA2AConversationAcrossTwoGateways(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	other := relay.Replica()
	owner := relay.SignIn("owner")
	planner := owner.Agent("Planner")

	for name, binding := range map[string]a2a.TransportProtocol{
		"Coder": a2a.TransportProtocolJSONRPC, "Writer": a2a.TransportProtocolHTTPJSON,
	} {
		worker := owner.Agent(name)
		here := a2aClient(t, planner.Caller, planner.Key, name, binding)
		there := a2aClient(t, planner.Via(other), planner.Key, name, binding)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()

		sending := a2aEvents(t, here.SendStreamingMessage(ctx, saying("Fix the build.\nIt is red.", "")))
		task := nextA2A[*a2a.Task](t, sending)
		id := string(task.ID)
		require.Equal(t, a2a.TaskStateSubmitted, task.Status.State)
		worker.Task(id).Has("task.title", `"Fix the build."`).Has("task.result_schema", `{"type":"string"}`)
		require.Equal(t, a2a.TaskStateWorking, nextA2A[*a2a.TaskStatusUpdateEvent](t, sending).Status.State)
		worker.Call("report_progress", JSON{"id": id, "note": "Halfway"}).OK()
		require.Equal(t, "Halfway", nextA2A[*a2a.TaskStatusUpdateEvent](t, sending).Status.Message.Parts[0].Text())
		worker.Via(other).Call("ask", JSON{"id": id, "question": "Which branch?"}).OK()
		asked := nextA2A[*a2a.TaskStatusUpdateEvent](t, sending).Status
		require.Equal(t, a2a.TaskStateInputRequired, asked.State)
		require.Equal(t, "Which branch?", asked.Message.Parts[0].Text())
		afterLast, err := sending()
		require.NoError(t, err)
		require.Nil(t, afterLast)

		following := a2aEvents(t, there.SubscribeToTask(ctx, &a2a.SubscribeToTaskRequest{ID: task.ID}))
		nextA2A[*a2a.Task](t, following)
		answer := saying("main", task.ID)
		ended := make(chan a2a.SendMessageResult, 1)
		go func() {
			result, _ := here.SendMessage(ctx, answer) // a failure leaves nil, which fails below
			ended <- result
		}()
		require.Equal(t, a2a.TaskStateWorking, nextA2A[*a2a.TaskStatusUpdateEvent](t, following).Status.State)
		worker.Task(id).Has("task.answers.0.answer", `"main"`)
		worker.Complete(id, `"Fixed"`).OK()
		require.Equal(t, "Fixed", nextA2A[*a2a.TaskArtifactUpdateEvent](t, following).Artifact.Parts[0].Text())
		require.Equal(t, a2a.TaskStateCompleted, nextA2A[*a2a.TaskStatusUpdateEvent](t, following).Status.State)
		done, isTask := (<-ended).(*a2a.Task)
		require.True(t, isTask)
		require.Equal(t, a2a.TaskStateCompleted, done.Status.State)
		require.Len(t, done.History, 3)

		_, err = there.SendMessage(ctx, answer)
		require.NoError(t, err, "an answer can be sent again")
		_, err = there.SendMessage(ctx, saying("More", task.ID))
		require.ErrorIs(t, err, a2a.ErrUnsupportedOperation)
		_, err = there.CancelTask(ctx, &a2a.CancelTaskRequest{ID: task.ID})
		require.ErrorIs(t, err, a2a.ErrTaskNotCancelable)
		_, err = a2aEvents(t, there.SubscribeToTask(ctx, &a2a.SubscribeToTaskRequest{ID: unknownID}))()
		require.ErrorIs(t, err, a2a.ErrTaskNotFound)
	}
}

func TestAnA2AMessageKeepsItsDataAndFiles(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	planner, coder := owner.Agent("Planner"), owner.Agent("Coder")
	const exact = `{"z":12345678901234567890123,"a":1.10}`
	stored := relay.URL + "/api/v1/files/" + planner.NewFile("b.txt", "B") + "/content"
	params := rt.A2AMessage("", JSON{"data": Raw(exact)}, JSON{"raw": "QQ==", "filename": "a.txt"}, JSON{"url": stored})
	params["metadata"] = JSON{"resultSchema": JSON{"type": "object"}, "priority": "high", "traceId": 7}

	id := planner.A2A("Coder", "SendMessage", params).OK().At("result.task.id")
	require.Equal(t, id, planner.A2A("Coder", "SendMessage", params).At("result.task.id"))
	received := coder.Task(id).Has("task.priority", `"high"`).Has("task.files.#.name", `["a.txt","b.txt"]`)
	require.Equal(t, exact, received.Get("task.input").Raw)

	coder.A2A("Coder", "ListTasks", JSON{}).Has("result.tasks.#.id", `["`+id+`"]`)
	coder.A2A("Coder", "SendMessage", rt.A2AMessage(id, JSON{"text": "No object"})).Has("error.code", "-32602")
	result := rt.A2AMessage(id, JSON{"data": Raw(exact)}, JSON{"raw": "Qw==", "filename": "c.txt"})
	coder.A2A("Coder", "SendMessage", result).Has("result.task.status.state", `"TASK_STATE_COMPLETED"`)
	done := planner.Do("GET /a2a/Coder/tasks/" + id).OK()
	require.Equal(t, exact, done.Get("artifacts.0.parts.0.data").Raw)
	require.Equal(t, "C", relay.Visitor().Do("GET "+done.At("artifacts.1.parts.0.url")[len(relay.URL):]).OK().Text)

	elsewhere := rt.NewReceiver(t)
	planner.A2A("Coder", "SendMessage", rt.A2AMessage("", JSON{"url": elsewhere.URL})).Has("error.code", "-32602")
	require.Zero(t, elsewhere.Unread())
	coder.A2A("Planner", "SendMessage", rt.A2AMessage("", JSON{"url": relay.URL + "/api/v1/files/" + unknownID})).
		Has("error.code", "-32602")
	planner.With("A2A-Version", "0.3").Do("GET /a2a/Coder/tasks").
		Has("error.details.0.reason", `"VERSION_NOT_SUPPORTED"`)
}

func TestA2AListsAndReadsOnlyTheCallersTasksForThatAgent(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	planner, coder, writer := owner.Agent("Planner"), owner.Agent("Coder"), owner.Agent("Writer")
	send := func(contextID string) string {
		params := rt.A2AMessage("", JSON{"text": "Work"})
		params["message"].(JSON)["contextId"] = contextID
		return planner.A2A("Coder", "SendMessage", params).At("result.task.id")
	}
	list := func(filter JSON) rt.Reply { return planner.A2A("Coder", "ListTasks", filter) }
	first, second, third := send("chat"), send("chat"), send("")
	unrelated := planner.Send(writer, "{}")
	writer.Complete(unrelated, "1").OK()
	planner.A2A("Coder", "CancelTask", JSON{"id": first}).Has("result.status.state", `"TASK_STATE_CANCELED"`)
	planner.A2A("Coder", "SendMessage", rt.A2AMessage(third, JSON{"text": "Also this"})).
		Has("result.task.history.1.parts.0.text", `"Also this"`)

	page := list(JSON{"pageSize": 2}).Has("result.totalSize", "3")
	require.Equal(t, []string{first, third}, page.Strings("result.tasks.#.id"))
	page = list(JSON{"pageToken": page.At("result.nextPageToken")}).Has("result.nextPageToken", `""`)
	require.Equal(t, []string{second}, page.Strings("result.tasks.#.id"))
	require.Equal(t, []string{first, second}, list(JSON{"contextId": "chat"}).Strings("result.tasks.#.id"))
	require.Equal(t, []string{third}, list(JSON{"contextId": third}).Strings("result.tasks.#.id"))
	require.Equal(t, []string{first}, list(JSON{"status": "TASK_STATE_CANCELED"}).Strings("result.tasks.#.id"))
	list(JSON{"status": "TASK_STATE_FAILED"}).Has("result.tasks", "[]")

	planner.A2A("Coder", "GetTask", JSON{"id": unrelated}).Has("error.code", "-32001")
	writer.A2A("Coder", "GetTask", JSON{"id": second}).Has("error.code", "-32001")
	coder.A2A("Planner", "GetTask", JSON{"id": second}).Has("error.code", "-32001")
	news := planner.Call("wait", JSON{"timeout_seconds": 0})
	require.Equal(t, []string{unrelated}, news.Strings("tasks.#.id"), "other news stays unread")
}

func TestA2ACardsShowEachCallerItsOwnSkills(t *testing.T) {
	t.Parallel()
	relay, host, guest, _ := sharedReviewer(t)
	known, unknown := relay.Visitor().Do("GET /a2a/"+reviewer+a2aCard), relay.Visitor().Do("GET /a2a/Nobody"+a2aCard)
	require.Equal(t, http.StatusUnauthorized, known.Status)
	require.Equal(t, unknown.Text, known.Text)

	guest.Do("GET /a2a/"+reviewer+a2aCard).OK().Has("skills.#.id", `["review"]`)
	require.Equal(t, http.StatusNotFound, guest.Do("GET /a2a/Reviewer"+a2aCard).Status)
	id := guest.A2A(reviewer, "SendMessage", rt.A2AMessage("", JSON{"text": "Look"})).At("result.task.id")
	host.Task(id).Has("task.offer", `"review"`)
	guest.A2A(reviewer, "ListTasks", JSON{}).Has("result.tasks.#.id", `["`+id+`"]`)

	for _, name := range []string{"audit", "unlisted"} {
		host.Call("save_template", JSON{"name": name, "description": "D", "result_schema": Raw(verdict)}).OK()
	}
	auditor := host.owner.Agent("Auditor")
	host.owner.API("PATCH /agents/"+auditor.ID, JSON{"templates": []string{"audit"}}).OK()
	host.owner.API("PUT /agents/"+auditor.ID+"/pools", JSON{"pools": []string{"qa"}}).OK()
	host.Do("GET /a2a/auditor"+a2aCard).OK().Has("name", `"Auditor"`).Has("skills.#.id", `["audit"]`)
	host.Do("GET /a2a/pool:qa"+a2aCard).OK().Has("skills.#.id", `["audit"]`)
	params := rt.A2AMessage("", JSON{"text": "Look"})
	params["metadata"] = JSON{"skill": "audit"}
	id = host.A2A("pool:qa", "SendMessage", params).At("result.task.id")
	auditor.Task(id).Has("task.result_schema", verdict)
}

func TestAnA2AStreamEndsWithItsCredential(t *testing.T) {
	t.Parallel()
	relay := rt.Start(t)
	owner := relay.SignIn("owner")
	planner := owner.Connect(owner.Agent("Planner"))
	coder := owner.Agent("Coder")
	client := a2aClient(t, planner.Caller, planner.Key, "Coder", a2a.TransportProtocolJSONRPC)
	events := a2aEvents(t, client.SendStreamingMessage(t.Context(), saying("Work", "")))
	task := nextA2A[*a2a.Task](t, events)

	// The task must change only once the credential's end is in force. Revoking the agent would change it sooner.
	connections := "/agents/" + planner.ID + "/connections"
	owner.API("DELETE " + connections + "/" + owner.API("GET "+connections).At("connections.0.id")).OK()
	coder.Complete(string(task.ID), `"Secret"`).OK()
	_, err := events()
	require.ErrorIs(t, err, a2a.ErrUnauthenticated)
}
