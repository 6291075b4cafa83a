package api

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/directory"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store/storetest"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

// filesScene has a guest from another workspace, whom Coder grants two offers. Only "patch" has terms for files.
type filesScene struct {
	*tasktest.Scene
	server *Server
	t      *testing.T
	guest  tasktest.Agent
}

func startWithFiles(t *testing.T) filesScene {
	t.Helper()
	scene, server, _ := start(t)
	s := filesScene{Scene: scene, server: server, t: t}
	s.guest = s.AddAgent(&directory.Agent{Name: "Guest", WorkspaceId: ids.New()})

	coders := storetest.Columns{"workspace_id": s.Coder.WorkspaceID, "agent_id": s.Coder.ID, "created_at": s.Now()}
	anyResult := storetest.Columns{"description": "D", "result_schema": struct{}{}}
	offerIDs := []string{ids.New(), ids.New()}
	s.Insert("tasks.offers", coders, anyResult, storetest.Columns{"id": offerIDs[0], "name": "plain"})
	s.Insert("tasks.offers", coders, anyResult, storetest.Columns{
		"id":            offerIDs[1],
		"name":          "patch",
		"accepts_files": true,
		"expect_files":  []string{"*.diff"},
	})
	s.Insert("tasks.shares", coders, storetest.Columns{
		"id":                 ids.New(),
		"guest_workspace_id": s.guest.WorkspaceID,
		"guest_handle":       "guest",
		"status":             "approved",
		"approved_epoch":     0,
		"daily_cap":          50,
		"offer_ids":          offerIDs,
		"updated_at":         s.Now(),
	})
	return s
}

func (s filesScene) as(caller tasktest.Agent) context.Context {
	return principal.With(s.t.Context(), caller.Caller)
}

// upload stores the rows of a file, and returns its id. Files of one size have the same content.
func (s filesScene) upload(by tasktest.Agent, name string, size int64) string {
	s.t.Helper()
	id := ids.New()
	s.Exec(`
		with uploaded as (
			insert into tasks.files (
				id, workspace_id, uploader_id, name, state, size, sha256, store, store_key, created_at, keep_row_until)
			values ($1, $2, $3, $4, 'ready', $5, md5($5::bigint::text), 'postgres', $1, $6, $6)
			returning *)
		insert into tasks.file_charges select id, workspace_id, tasks.file_bytes(size) from uploaded`,
		id, by.WorkspaceID, by.ID, name, size, s.Now())
	return id
}

func requestWith(to string, fileIDs ...string) *tasksv1.CreateTaskRequest {
	req := plainRequest()
	req.To = to
	req.Files = fileIDs
	return req
}

func orderWith(offer string, fileIDs ...string) *tasksv1.CreateTaskRequest {
	req := requestWith("@host/Coder", fileIDs...)
	req.Offer = offer
	return req
}

// create makes a call that must succeed.
func (s filesScene) create(from tasktest.Agent, req *tasksv1.CreateTaskRequest) *tasksv1.Task {
	s.t.Helper()
	res, err := s.server.CreateTask(s.as(from), req)
	require.NoError(s.t, err)
	return res.GetTask()
}

// tryCreate returns the code of the refusal, or "".
func (s filesScene) tryCreate(from tasktest.Agent, req *tasksv1.CreateTaskRequest) string {
	_, err := s.server.CreateTask(s.as(from), req)
	return tasktest.Code(err)
}

// complete returns the code of the refusal, "replayed", or "".
func (s filesScene) complete(by tasktest.Agent, taskID string, fileIDs ...string) string {
	req := &tasksv1.CompleteTaskRequest{Id: taskID, Result: []byte("{}"), Files: fileIDs}
	res, err := s.server.CompleteTask(s.as(by), req)
	if res.GetReplayed() {
		return "replayed"
	}
	return tasktest.Code(err)
}

func (s filesScene) get(by tasktest.Agent, taskID string) *tasksv1.GetTaskResponse {
	s.t.Helper()
	res, err := s.server.GetTask(s.as(by), &tasksv1.GetTaskRequest{Id: taskID})
	require.NoError(s.t, err)
	return res
}

func (s filesScene) canRead(reader task.Actor, fileID string) bool {
	s.t.Helper()
	found, err := s.Store.ReadableFiles(s.t.Context(), reader, []string{fileID})
	require.NoError(s.t, err)
	return len(found) > 0
}

func (s filesScene) storedBytes(of tasktest.Agent) int64 {
	s.t.Helper()
	used, err := s.Store.GetUsage(s.t.Context(), store.GetUsageParams{WorkspaceID: of.WorkspaceID})
	require.NoError(s.t, err)
	return used.StoredBytes
}

// review does to every file what the sweeper does to one whose attachments have changed.
func (s filesScene) review() {
	s.t.Helper()
	all := store.ReviewFilesParams{Ids: s.Texts("select id from tasks.files"), Now: s.Now()}
	require.NoError(s.t, s.Store.ReviewFiles(s.t.Context(), all))
}

func personOf(agent tasktest.Agent) task.Actor {
	return task.Actor{Kind: task.KindPerson, ID: ids.New(), WorkspaceID: agent.WorkspaceID}
}

func names(files []*tasksv1.File) []string { return rpc.Map(files, (*tasksv1.File).GetName) }
