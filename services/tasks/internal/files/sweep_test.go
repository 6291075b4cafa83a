package files

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/transfer"
	"github.com/replyslip-go/replyslip/services/tasks/internal/purge"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

func TestAnUnattachedFileGoesAfterADay(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	id := s.add("hello")
	s.Advance(24*time.Hour - time.Second)
	s.sweep()
	require.Equal(t, "hello", s.readAll(id))
	s.Advance(time.Second)
	s.sweep()
	s.requireNothingKept()
	s.RequireStorageAddsUp()
}

func TestAFileCountsOnceForEachWorkspaceAndGoesWithItsLastTask(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	id := s.add("hello")
	atHome := s.attach(s.home, id)
	abroad := []string{s.attach(s.abroad, id), s.attach(s.abroad, id)}
	deleteTask := func(taskID string) {
		s.Exec("delete from tasks.tasks where id = $1", taskID)
		s.sweep()
		s.RequireStorageAddsUp()
	}
	s.Advance(48 * time.Hour)

	deleteTask(abroad[0])
	require.Equal(t, []string{"517"}, s.charges(s.abroad))
	deleteTask(abroad[1])
	require.Empty(t, s.charges(s.abroad))
	require.Equal(t, []string{"517"}, s.charges(s.home))
	require.Equal(t, "hello", s.readAll(id))
	deleteTask(atHome)
	s.requireNothingKept()
}

func TestAnUploaderStopsPayingForAFileThatOnlyOthersKeep(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	id := s.add("hello")
	atHome := s.attach(s.home, id)
	s.attach(s.abroad, id)
	s.Exec("delete from tasks.tasks where id = $1", atHome)
	s.sweep()
	require.Empty(t, s.charges(s.home))
	require.Equal(t, []string{"517"}, s.charges(s.abroad))
}

func TestTheSweeperPassesOverAFileThatIsBeingAttached(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	id := s.add("hello")
	s.Advance(keepUnattached)
	attaching, err := s.Pool().Begin(t.Context())
	require.NoError(t, err)
	_, err = attaching.Exec(t.Context(), "select from tasks.files where id = $1 for share", id)
	require.NoError(t, err)

	s.sweep()
	s.attach(s.home, id)
	require.NoError(t, attaching.Commit(t.Context()))
	s.sweep()
	require.Equal(t, "hello", s.readAll(id))
}

func TestWhatACrashLeftOfAnUploadIsSwept(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	crashed, err := s.service.newUpload(s.home, &tasksv1.UploadFileRequest{Header: sized(2 * mib)})
	require.NoError(t, err)
	require.NoError(t, crashed.begin(t.Context()))
	require.NoError(t, s.store.Put(t.Context(), crashed.key, zeros(mib), mib))

	s.Advance(transfer.Timeout)
	s.sweep()
	require.Len(t, s.charges(s.home), 1, "it may still be running")
	s.Advance(settleTime)
	s.sweep()
	s.requireNothingKept()
	s.RequireStorageAddsUp()
}

func TestAStoreThatIsAwayOnlyDelaysTheSweeper(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	id := s.add("hello")
	s.store.away.Store(true)
	require.Equal(t, "unavailable", s.try(named(), strings.NewReader("never acknowledged")))
	s.Advance(keepUnattached)
	_, err := s.service.Sweep(t.Context())
	require.Error(t, err)
	require.Equal(t, "not_found", s.readAll(id))
	require.Empty(t, s.charges(s.home))
	require.Equal(t, 2, s.Count("tasks.files"))

	s.store.away.Store(false)
	s.Advance(retryAfter)
	s.sweep()
	s.requireNothingKept()
}

func TestAFileInAnUnknownStoreIsKeptAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	elsewhere := s.add("hello")
	s.Exec("update tasks.files set store = 's3://gone'")
	require.Equal(t, "unavailable", s.readAll(elsewhere))
	s.add("here")

	s.Advance(keepUnattached)
	_, err := s.service.Sweep(t.Context())
	require.ErrorContains(t, err, "s3://gone")
	require.Equal(t, []string{elsewhere}, s.Texts("select id from tasks.files"))
}

func TestReplicasSweepTogether(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for range 3 * eraseBatch {
		s.add("hello")
	}
	s.Advance(keepUnattached)
	outcomes := tasktest.Race(4, func(int) string {
		for {
			more, err := s.service.Sweep(t.Context())
			if err != nil || !more {
				return tasktest.Code(err)
			}
		}
	})
	require.Equal(t, map[string]int{"": 4}, outcomes)
	s.sweep()
	s.requireNothingKept()
	s.RequireStorageAddsUp()
}

func TestADeletedWorkspaceLeavesOnlyTheFilesThatAnotherHasAttached(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.add("unattached")
	s.attach(s.home, s.add("attached"))
	passedOn := s.add("passed on")
	s.attach(s.abroad, passedOn)
	running := s.hold(s.as(s.home), named())

	require.NoError(t, purge.Workspace{Writer: s.Writer, ID: s.home.GetWorkspaceId()}.DeleteAll(t.Context()))
	_, err := running.CloseAndRecv()
	require.Equal(t, "not_found", tasktest.Code(err))
	s.sweep()
	require.Equal(t, []string{passedOn + " " + ids.Nil}, s.Texts("select id || ' ' || workspace_id from tasks.files"))
	require.Equal(t, []string{s.abroad.GetWorkspaceId()}, s.Texts("select distinct workspace_id from tasks.storage"))
	s.RequireStorageAddsUp()

	require.NoError(t, purge.Workspace{Writer: s.Writer, ID: s.abroad.GetWorkspaceId()}.DeleteAll(t.Context()))
	s.sweep()
	s.requireNothingKept()
	require.Zero(t, s.Count("tasks.storage"))
}
