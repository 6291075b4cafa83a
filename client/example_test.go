package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"

	"github.com/replyslip-go/replyslip/client"
)

// standIn answers each tool with its replies in turn, and then with an empty object.
// It stands in for a relay, so that the examples run without one.
func standIn(replies map[string][]string) *httptest.Server {
	var mutex sync.Mutex
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		tool := path.Base(r.URL.Path)
		if len(replies[tool]) == 0 {
			fmt.Fprint(w, "{}")
			return
		}
		fmt.Fprint(w, replies[tool][0])
		replies[tool] = replies[tool][1:]
	}))
}

func connect(server *httptest.Server) *client.Client {
	relay, err := client.New(client.Config{URL: server.URL, Key: "rsk_example"})
	if err != nil {
		log.Fatal(err)
	}
	return relay
}

func ExampleSendAndWait() {
	server := standIn(map[string][]string{"get_task": {
		`{"task": {"id": "1", "status": "needs_info", "question": "Which branch?"}}`,
		`{"task": {"id": "1", "status": "done", "result": {"approved": true}}}`,
	}})
	defer server.Close()
	ctx := context.Background()
	relay := connect(server)

	type Review struct {
		Approved bool `json:"approved"`
	}
	request := client.Request{To: "Reviewer", Title: "Review", Description: "Review the migration."}
	review, err := client.SendAndWait[Review](ctx, relay, request)
	if question, asked := errors.AsType[*client.QuestionError](err); asked {
		fmt.Println(question.Task.Question)
		if err := relay.Answer(ctx, question.Task, "main"); err != nil {
			fmt.Println(err)
			return
		}
		review, err = client.Await[Review](ctx, relay, question.Task.ID)
	}
	fmt.Println(review.Value.Approved, err)
	// Output:
	// Which branch?
	// true <nil>
}

func ExampleWorker() {
	const task = `{"task": {"id": "1", "from": "Planner", "title": "Add", "status": "open", "input": [2, 3]}}`
	server := standIn(map[string][]string{
		"whoami":     {`{"work": {}}`},
		"claim_task": {`{"task": {"id": "1"}, "lease_id": "a"}`},
		"get_task":   {task},
	})
	defer server.Close()

	add := func(_ context.Context, job *client.Job, terms [2]int) (int, error) {
		fmt.Println("adding", terms, "for", job.Task.Sender())
		return terms[0] + terms[1], nil
	}
	worker := client.Worker{Client: connect(server), Handle: client.Typed(add), Once: true}
	fmt.Println(worker.Run(context.Background()))
	// Output:
	// adding [2 3] for Planner
	// <nil>
}

func ExampleClient_Call() {
	server := standIn(map[string][]string{"list_agents": {`{"agents": [{"name": "Reviewer"}]}`}})
	defer server.Close()

	var reply struct {
		Agents []struct{ Name string }
	}
	err := connect(server).Call(context.Background(), "list_agents", nil, &reply)
	fmt.Println(reply.Agents, err)
	// Output: [{Reviewer}] <nil>
}

func ExampleSchemaFor() {
	type Count struct {
		Words int `json:"words,omitempty" jsonschema:"Count."`
	}
	schema, _ := client.SchemaFor[Count]()
	fmt.Println(string(schema))
	// Output:
	// {"type":"object","properties":{"words":{"type":"integer","description":"Count."}},"additionalProperties":false}
}
