package api

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/directory"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/services/tasks/internal/purge"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store/storetest"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

const gigabyte = 1 << 30

func TestEachStepShowsItsFilesAndLetsItsPartiesReadThem(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	first, second := s.upload(s.Planner, "a.txt", 1), s.upload(s.Planner, "b.txt", 2)
	require.True(t, s.canRead(s.Planner.Actor, first))
	require.True(t, s.canRead(s.Owner, first))
	require.False(t, s.canRead(s.Coder.Actor, first))

	id := s.create(s.Planner, requestWith("Coder", second, "", " "+strings.ToUpper(first), second)).GetId()
	note, patch := s.upload(s.Coder, "note.md", 3), s.upload(s.Coder, "fix.diff", 4)
	inThread := &tasksv1.SendMessageRequest{To: "Planner", Body: "B", TaskId: id, Files: []string{note}}
	_, err := s.server.SendMessage(s.as(s.Coder), inThread)
	require.NoError(t, err)
	require.Empty(t, s.complete(s.Coder, id, patch))

	shown := s.get(s.Planner, id)
	require.Equal(t, []string{"b.txt", "a.txt"}, names(shown.GetTask().GetFiles()))
	require.Equal(t, []string{"fix.diff"}, names(shown.GetTask().GetResultFiles()))
	require.Equal(t, []string{"note.md"}, names(shown.GetMessages()[0].GetFiles()))
	for _, file := range []string{first, note, patch} {
		require.True(t, s.canRead(s.Planner.Actor, file))
		require.True(t, s.canRead(s.Coder.Actor, file))
		require.False(t, s.canRead(s.Tester.Actor, file))
		require.False(t, s.canRead(personOf(s.guest), file))
	}

	passedOn := &tasksv1.SendMessageRequest{To: "Tester", Body: "B", Files: []string{first}}
	_, err = s.server.SendMessage(s.as(s.Coder), passedOn)
	require.NoError(t, err)
	require.True(t, s.canRead(s.Tester.Actor, first))
	waited, err := s.server.Wait(s.as(s.Tester), &tasksv1.WaitRequest{})
	require.NoError(t, err)
	require.Equal(t, []string{"a.txt"}, names(waited.GetNews()[0].GetMessage().GetFiles()))
	s.RequireStorageAddsUp()
}

func TestAStrangersFileIsRefusedLikeOneThatDoesNotExist(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	id := s.create(s.Planner, plainRequest()).GetId()
	for _, file := range []string{s.upload(s.Tester, "secret", 1), ids.New()} {
		require.Equal(t, "not_found", s.tryCreate(s.Planner, requestWith("Coder", file)))
		require.Equal(t, "not_found", s.complete(s.Coder, id, file))
		_, err := s.server.SendMessage(s.as(s.Planner), &tasksv1.SendMessageRequest{
			To: "Coder", Body: "B", Files: []string{file},
		})
		require.Equal(t, task.UnknownFile(file), err)
	}
	require.Equal(t, 1, s.Count("tasks.tasks where status = 'open'"))
	require.Zero(t, s.Count("tasks.attachments"))
}

func TestANameInPlaceOfAFilesIDIsToldWhereToGetOne(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	_, err := s.server.CreateTask(s.as(s.Planner), requestWith("Coder", "change.diff"))
	require.ErrorContains(t, err, "files.0 must be the id that put_file or an upload gave")
}

func TestAPoolsFilesAreForThoseWhoCanSeeItsTask(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	readers := []tasktest.Agent{
		s.Planner, s.Coder, s.Tester, s.guest,
		s.AddAgent(&directory.Agent{Name: "Outsider"}),
		s.AddAgent(&directory.Agent{Name: "Foreigner", WorkspaceId: ids.New(), Pools: []string{"dev"}}),
	}
	choosy := s.AddAgent(&directory.Agent{Name: "Choosy", Pools: []string{"dev"}})
	choosy.AcceptsFrom = []string{s.Tester.ID}
	readers = append(readers, choosy)
	file := s.upload(s.Planner, "a.txt", 1)
	id := s.create(s.Planner, requestWith("pool:dev", file)).GetId()
	requireReaders := func(want ...string) {
		t.Helper()
		var got []string
		for _, reader := range readers {
			canRead := s.canRead(reader.Actor, file)
			require.Equal(t, s.Stored(id).CheckReader(reader.Actor) == nil, canRead, reader.Name)
			if canRead {
				got = append(got, reader.Name)
			}
		}
		require.Equal(t, want, got)
	}
	requireReaders("Planner", "Coder", "Tester")

	_, err := s.server.ClaimTask(s.as(s.Coder), &tasksv1.ClaimTaskRequest{Id: id})
	require.NoError(t, err)
	requireReaders("Planner", "Coder")

	s.Advance(time.Hour)
	_, err = s.server.ClaimTask(s.as(s.Tester), &tasksv1.ClaimTaskRequest{Id: id})
	require.NoError(t, err)
	requireReaders("Planner", "Tester")
}

func TestAGroupCountsAFileOnceAndAListNamesManyFilesAsOmitted(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	var files []string
	for i := range task.MaxFiles {
		files = append(files, s.upload(s.Planner, fmt.Sprint(i, ".bin"), gigabyte))
	}
	before := s.storedBytes(s.Planner)
	group := &tasksv1.CreateTaskGroupRequest{To: []string{"Coder", "Tester"}, Task: requestWith("", files...)}
	made, err := s.server.CreateTaskGroup(s.as(s.Planner), group)
	require.NoError(t, err)
	require.Less(t, s.storedBytes(s.Planner)-before, int64(100_000))
	require.Len(t, s.get(s.Tester, made.GetTasks()[1].GetId()).GetTask().GetFiles(), task.MaxFiles)
	require.True(t, s.canRead(s.Tester.Actor, files[0]))

	listed, err := s.server.ListTasks(s.as(s.Coder), &tasksv1.ListTasksRequest{})
	require.NoError(t, err)
	require.Equal(t, []string{"files"}, listed.GetTasks()[0].GetOmitted())

	_, err = s.server.CreateTask(s.as(s.Planner), requestWith("Coder", append(files, ids.New())...))
	require.Equal(t, []string{"files"}, issuePaths(t, err))
}

func TestARepeatMayUploadItsFilesAgainButNotChangeThem(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	id := s.create(s.Tester, requestWith("Planner")).GetId()
	for conflict, call := range map[string]func(files ...string) string{
		"task_closed": func(files ...string) string { return s.complete(s.Planner, id, files...) },
		"idempotency_conflict": func(files ...string) string {
			req := requestWith("Coder", files...)
			req.IdempotencyKey = "task"
			return s.tryCreate(s.Planner, req)
		},
	} {
		require.Empty(t, call(s.upload(s.Planner, "a", 1)))
		require.Contains(t, []string{"", "replayed"}, call(s.upload(s.Planner, "a", 1)))
		require.Equal(t, conflict, call(s.upload(s.Planner, "a", 2)))
		require.Equal(t, conflict, call(s.upload(s.Planner, "b", 1)))
		require.Equal(t, conflict, call())
	}

	for _, c := range []struct{ name, want string }{{"a", ""}, {"a", ""}, {"b", "idempotency_conflict"}} {
		files := []string{s.upload(s.Planner, c.name, 1)}
		req := &tasksv1.SendMessageRequest{To: "Coder", Body: "B", IdempotencyKey: "message", Files: files}
		_, err := s.server.SendMessage(s.as(s.Planner), req)
		require.Equal(t, c.want, tasktest.Code(err))
	}
	require.Equal(t, 3, s.Count("tasks.attachments"))
}

func TestAResultWithoutAnExpectedFileStoresNothing(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	s.Insert("tasks.templates", storetest.Columns{
		"workspace_id":  s.Planner.WorkspaceID,
		"name":          "fix",
		"description":   "D",
		"result_schema": struct{}{},
		"expect_files":  []string{"*.diff"},
		"created_at":    s.Now(),
		"updated_at":    s.Now(),
	})
	req := &tasksv1.CreateTaskRequest{To: "Coder", Template: "fix", ExpectFiles: []string{"*.png"}}
	created := s.create(s.Planner, req)
	require.Equal(t, []string{"*.diff", "*.png"}, created.GetExpectFiles())
	id := created.GetId()
	require.True(t, s.Stored(id).Request.BarsFirstRelease)

	patch := s.upload(s.Coder, "fix.diff", 1)
	require.Equal(t, "missing_file", s.complete(s.Coder, id, patch))
	require.False(t, s.canRead(s.Planner.Actor, patch))
	shown := s.get(s.Planner, id)
	require.Equal(t, task.Open, shown.GetTask().GetStatus())
	require.Contains(t, shown.GetProgress().GetDetail(), "missing file")

	require.Empty(t, s.complete(s.Coder, id, patch, s.upload(s.Coder, "after.png", 2)))
	s.RequireStorageAddsUp()
}

func TestOfTwoResultsAtOnceOnlyTheStoredOneHasFiles(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	id := s.create(s.Planner, plainRequest()).GetId()
	files := []string{s.upload(s.Coder, "a", 1), s.upload(s.Coder, "b", 2)}
	outcomes := tasktest.Race(2, func(i int) string { return s.complete(s.Coder, id, files[i]) })
	require.Equal(t, map[string]int{"": 1, "task_closed": 1}, outcomes)
	require.Equal(t, []string{s.Stored(id).ResultFiles[0].ID}, s.Texts("select file_id from tasks.attachments"))
}

func TestAFileThatIsSweptWhileItIsBeingAttachedRefusesTheStep(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	file := s.upload(s.Planner, "old.txt", 1)
	s.Exec("insert into tasks.changed_files values ($1)", file)
	outcome := make(chan string, 1)
	err := s.Store.InTx(t.Context(), func(sweeper *store.Queries) error {
		locked, err := sweeper.LockChangedFiles(t.Context(), 1)
		require.NoError(t, err)
		go func() { outcome <- s.tryCreate(s.Planner, requestWith("Coder", file)) }()
		require.Eventually(t, func() bool {
			return s.Count("pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'") > 0
		}, time.Minute, time.Millisecond)
		return sweeper.ReviewFiles(t.Context(), store.ReviewFilesParams{Ids: locked, Now: s.Now()})
	})
	require.NoError(t, err)
	require.Equal(t, "not_found", <-outcome)
	require.Zero(t, s.Count("tasks.tasks"))
}

func TestTheOfferDecidesAboutAGuestsFiles(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	file := s.upload(s.guest, "bug.txt", 1)
	require.Equal(t, "files_not_accepted", s.tryCreate(s.guest, orderWith("plain", file)))
	demanding := orderWith("patch")
	demanding.ExpectFiles = []string{"id_rsa"}
	require.Equal(t, "validation_error", s.tryCreate(s.guest, demanding))
	require.False(t, s.canRead(s.Coder.Actor, file))

	sent := s.create(s.guest, orderWith("patch", file))
	id := sent.GetId()
	require.False(t, sent.GetFiles()[0].GetUntrusted())
	require.True(t, s.get(s.Coder, id).GetTask().GetFiles()[0].GetUntrusted())
	require.True(t, s.canRead(s.Owner, file))
	require.False(t, s.canRead(s.Tester.Actor, file))
	require.True(t, s.create(s.Coder, requestWith("Tester", file)).GetFiles()[0].GetUntrusted())

	require.Equal(t, "missing_file", s.complete(s.Coder, id))
	patch := s.upload(s.Coder, "fix.diff", 2)
	require.Empty(t, s.complete(s.Coder, id, patch))
	require.True(t, s.get(s.guest, id).GetTask().GetResultFiles()[0].GetUntrusted())
	require.True(t, s.canRead(personOf(s.guest), patch))
}

func TestPassingOnAFileOfAnotherWorkspaceNeedsRoomOnce(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	s.Coder.Caller.Plan = plan.Free
	files := []string{s.upload(s.guest, "a.diff", gigabyte*2/3), s.upload(s.guest, "b.diff", gigabyte*2/3)}
	id := s.create(s.guest, orderWith("patch", files...)).GetId()
	require.Zero(t, s.storedBytes(s.Coder), "receiving is free")

	passOn := func(i int) string { return s.tryCreate(s.Coder, requestWith("Tester", files[i])) }
	require.Equal(t, map[string]int{"": 1, "plan_limit": 1}, tasktest.Race(2, passOn))
	require.Equal(t, map[string]int{"": 1, "plan_limit": 1}, tasktest.Race(2, passOn))
	require.Equal(t, "plan_limit", s.complete(s.Coder, id, files...))
	require.Empty(t, s.complete(s.Coder, id, s.upload(s.Coder, "own.diff", gigabyte)), "a full plan can still answer")
	s.RequireStorageAddsUp()
}

func TestAGuestThatGoesTakesItsFilesAndAHostLeavesItsResults(t *testing.T) {
	t.Parallel()
	for _, guestGoes := range []bool{true, false} {
		s := startWithFiles(t)
		request, result := s.upload(s.guest, "bug.txt", 1), s.upload(s.Coder, "fix.diff", gigabyte)
		id := s.create(s.guest, orderWith("patch", request)).GetId()
		require.Empty(t, s.complete(s.Coder, id, result))
		first, last := s.Coder, s.guest
		if guestGoes {
			first, last = s.guest, s.Coder
		}

		require.NoError(t, purge.Workspace{Writer: s.Writer, ID: first.WorkspaceID}.DeleteAll(t.Context()))
		require.Equal(t, !guestGoes, s.canRead(last.Actor, request))
		require.Equal(t, guestGoes, s.get(last, id).GetTask().GetFiles() == nil)
		s.review()
		require.True(t, s.canRead(last.Actor, result))
		require.Greater(t, s.storedBytes(last), int64(gigabyte))
		require.Zero(t, s.storedBytes(first))
		s.RequireStorageAddsUp()

		_, err := purge.Workspace{Writer: s.Writer, ID: last.WorkspaceID}.DeleteFamily(t.Context(), id)
		require.NoError(t, err)
		s.review()
		require.Zero(t, s.Count("tasks.files where state = 'ready'"))
		require.Zero(t, s.storedBytes(last))
	}
}

func TestAFileStaysUntilRetentionHasTakenItsLastStep(t *testing.T) {
	t.Parallel()
	s := startWithFiles(t)
	file := s.upload(s.Planner, "a.txt", 1)
	id := s.create(s.Planner, requestWith("Coder", file)).GetId()
	require.Empty(t, s.complete(s.Coder, id))
	message := &tasksv1.SendMessageRequest{To: "Tester", Body: "B", Files: []string{file}}
	_, err := s.server.SendMessage(s.as(s.Planner), message)
	require.NoError(t, err)

	old := store.DeleteClosedTasksParams{Ids: []string{id}, Cutoff: s.Now().Add(time.Hour)}
	_, err = s.Store.DeleteClosedTasks(t.Context(), old)
	require.NoError(t, err)
	s.review()
	require.False(t, s.canRead(s.Coder.Actor, file))
	require.True(t, s.canRead(s.Tester.Actor, file))

	_, err = s.server.ListMessages(s.as(s.Tester), &tasksv1.ListMessagesRequest{})
	require.NoError(t, err)
	_, err = purge.Workspace{Writer: s.Writer, ID: s.Owner.WorkspaceID}.DeleteReadMessages(t.Context())
	require.NoError(t, err)
	s.review()
	require.False(t, s.canRead(s.Planner.Actor, file))
	require.Zero(t, s.storedBytes(s.Planner))
}
