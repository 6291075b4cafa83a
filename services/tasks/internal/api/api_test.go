package api

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/disk"
	"github.com/replyslip-go/replyslip/services/tasks/internal/send"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// start returns a server, and the context of a call by the scene's planner.
func start(t *testing.T) (*tasktest.Scene, *Server, context.Context) {
	t.Helper()
	s := tasktest.Start(t)
	server := NewServer(Parts{Writer: s.Writer, Validator: s.Validator, Disk: &disk.Guard{}})
	return s, server, principal.With(t.Context(), s.Planner.Caller)
}

func plainRequest() *tasksv1.CreateTaskRequest {
	return &tasksv1.CreateTaskRequest{To: "Coder", Title: "T", Description: "D", ResultSchema: []byte(`{}`)}
}

// issuePaths returns the arguments that a validation_error names.
func issuePaths(t *testing.T, err error) []string {
	t.Helper()
	refusal, refused := errors.AsType[*fault.Error](err)
	require.True(t, refused, err)
	var details struct{ Issues []input.Issue }
	require.NoError(t, json.Unmarshal(refusal.Details, &details))
	return rpc.Map(details.Issues, func(issue input.Issue) string { return issue.Path })
}

// A repeat can reach a replica of another release, which must find the same hash.
func TestTheHashOfACallKeepsItsForm(t *testing.T) {
	t.Parallel()
	s, server, ctx := start(t)
	req := plainRequest()
	req.IdempotencyKey = "1"
	req.ResultSchema = []byte(`"{ }"`)
	_, err := server.CreateTask(ctx, req)
	require.NoError(t, err)
	req.IdempotencyKey = "2"
	_, err = server.CreateTaskGroup(ctx, &tasksv1.CreateTaskGroupRequest{To: []string{"Coder", "Tester"}, Task: req})
	require.NoError(t, err)
	_, err = server.SendMessage(ctx, &tasksv1.SendMessageRequest{To: "Coder", Body: "B", IdempotencyKey: "3"})
	require.NoError(t, err)

	const rest = `"title":"T","description":"D","result_schema":"e30="`
	want := rpc.Map([]string{
		`{"to":"Coder",` + rest + `}`,
		`{"join":"all","quorum":2,"task":{"to":"Coder,Tester",` + rest + `}}`,
		`{"to":"Coder","body":"B"}`,
	}, func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) })
	require.Equal(t, want, s.Texts("select encode(arguments_hash, 'hex') from tasks.idempotency_keys order by key"))
}

func TestAllThatIsWrongWithACallIsNamedAtOnce(t *testing.T) {
	t.Parallel()
	_, server, ctx := start(t)
	_, err := server.CreateTask(ctx, &tasksv1.CreateTaskRequest{ParentId: "x", DeadlineSeconds: new(int32(0))})
	want := []string{"to", "parent_id", "title", "description", "deadline_seconds", "result_schema"}
	require.Equal(t, want, issuePaths(t, err))

	ownSchema := []byte(`{"type":"string"}`)
	_, err = server.CreateTask(ctx, &tasksv1.CreateTaskRequest{Template: "review", ResultSchema: ownSchema})
	require.Equal(t, []string{"to", "result_schema"}, issuePaths(t, err))

	_, err = server.CompleteTask(ctx, &tasksv1.CompleteTaskRequest{Result: []byte("1"), ResultJson: "1", LeaseId: "x"})
	require.Equal(t, []string{"result_json", "id", "lease_id"}, issuePaths(t, err))
}

func TestAStepsTextIsTrimmed(t *testing.T) {
	t.Parallel()
	s, server, ctx := start(t)
	id := s.SendTask(s.Coder, tasktest.Call("Planner")).ID
	_, err := server.Ask(ctx, &tasksv1.AskRequest{Id: id, Question: " Why?"})
	require.NoError(t, err)
	failed, err := server.FailTask(ctx, &tasksv1.FailTaskRequest{Id: id, Reason: "No time.\n"})
	require.NoError(t, err)
	require.Equal(t, "Why?", failed.GetTask().GetQuestion())
	require.Equal(t, "No time.", failed.GetTask().GetFailReason())
}

func TestAGroupsRuleFollowsFromJoinAndQuorum(t *testing.T) {
	t.Parallel()
	cases := []struct {
		join   string
		quorum *int32
		// want is the zero rule for a call that is refused.
		want send.GroupRule
	}{
		{want: send.GroupRule{Join: "all", Quorum: 3}},
		{join: " FIRST", want: send.GroupRule{Join: "first", Quorum: 1}},
		{quorum: new(int32(2)), want: send.GroupRule{Join: "quorum", Quorum: 2}},
		{quorum: new(int32(4))},
		{join: "all", quorum: new(int32(2))},
		{join: "quorum"},
		{join: "some"},
	}
	for _, c := range cases {
		var check input.Check
		req := &tasksv1.CreateTaskGroupRequest{To: []string{"A", "B", "C"}, Join: c.join, Quorum: c.quorum}
		rule := checkGroupRule(&check, req)
		if check.Err() != nil {
			rule = send.GroupRule{}
		}
		require.Equal(t, c.want, rule, req)
	}
}

func TestTheResultsPartsAreWholeCharactersAndAddUp(t *testing.T) {
	t.Parallel()
	result := `"aé😀😀b€"`
	for maxBytes := utf8.UTFMax; maxBytes <= len(result); maxBytes++ {
		var joined strings.Builder
		for next := new(int32(0)); next != nil; {
			part, err := partOf("result", []byte(result), int(*next), maxBytes)
			require.NoError(t, err)
			require.True(t, utf8.ValidString(part.GetText()))
			require.LessOrEqual(t, len(part.GetText()), maxBytes)
			joined.WriteString(part.GetText())
			next = part.NextOffset
		}
		require.Equal(t, result, joined.String())
	}
	_, err := partOf("result", []byte(result), 3, 100)
	require.Equal(t, []string{"result_offset"}, issuePaths(t, err))
}

func TestAListAndAWaitNameWhatTheyLeaveOut(t *testing.T) {
	t.Parallel()
	s, server, ctx := start(t)
	large := strings.Repeat("x", paging.MaxFieldBytes+1)
	req := plainRequest()
	req.Description = large
	req.Input = []byte(`"` + large + `"`)
	req.ResultSchema = []byte(`{"title":"` + large + `"}`)
	created, err := server.CreateTask(ctx, req)
	require.NoError(t, err)
	id := created.GetTask().GetId()
	require.Empty(t, s.Complete(s.Coder, id))
	s.SendMessage(s.Coder, send.MessageCall{To: "Planner", Body: "That result is wrong.", TaskID: id})

	listed, err := server.ListTasks(ctx, &tasksv1.ListTasksRequest{})
	require.NoError(t, err)
	require.Equal(t, []string{"input", "description", "result_schema"}, listed.GetTasks()[0].GetOmitted())
	require.Less(t, proto.Size(listed), 1000)

	waited, err := server.Wait(ctx, &tasksv1.WaitRequest{})
	require.NoError(t, err)
	require.Contains(t, waited.GetNews()[0].GetTask().GetOmitted(), "messages")
}

func TestAnyLimitIsTaken(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]int{"": 50, "many": 50, "7": 7, "0": 1, "99999999999999999999": 100} {
		require.Equal(t, want, clampLimit(text), text)
	}
}
