package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/budget"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/pkg/transfer"
	"github.com/replyslip-go/replyslip/services/tasks/internal/filestore"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

const mib = 1 << 20

func TestAFileComesBackAsItWasSent(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for _, size := range []int{0, 1, mib, 2*mib + 7} {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		for _, header := range []*tasksv1.UploadHeader{named(), sized(int64(size))} {
			file, err := transfer.Upload(s.as(s.home), s.client, header, strings.NewReader(string(data)))
			require.NoError(t, err)
			require.EqualValues(t, size, file.GetSize())
			require.Equal(t, fmt.Sprintf("%x", sha256.Sum256(data)), file.GetSha256())
			require.Equal(t, sha256.Sum256(data), sha256.Sum256([]byte(s.readAll(file.GetId()))))
			require.Equal(t, []string{fmt.Sprint(rowBytes + size)},
				s.Texts("select bytes from tasks.file_charges where file_id = $1", file.GetId()))
		}
	}
	s.RequireStorageAddsUp()
}

func TestARangeIsCutOffAtTheEnd(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	id := s.add(strings.Repeat(".", mib-2) + "abcdef")
	for _, c := range []struct {
		offset, length int64
		want           string
	}{
		{mib - 2, 4, "abcd"},
		{mib + 2, math.MaxInt64, "ef"},
		{0, 0, ""},
		{math.MaxInt64, 1, ""},
		{-1, 1, "validation_error"},
		{0, -1, "validation_error"},
	} {
		require.Equal(t, c.want, s.read(&tasksv1.DownloadFileRequest{Id: id, Offset: c.offset, Length: &c.length}), c)
	}
}

func TestStreamsAreGuardedLikeCalls(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	req := &tasksv1.DownloadFileRequest{Id: s.add("secret")}

	_, _, err := transfer.Download(s.as(s.abroad), s.client, req)
	require.Equal(t, "not_found", tasktest.Code(err))
	_, _, err = transfer.Download(s.as(&principal.Principal{Kind: principal.Watcher}), s.client, req)
	require.Equal(t, "unauthorized", tasktest.Code(err))
	_, _, err = transfer.Download(s.as(s.home), s.dial(service.Common{InternalSecret: "another"}), req)
	require.ErrorContains(t, err, "has another REPLYSLIP_INTERNAL_SECRET")

	viewer := &principal.Principal{Kind: principal.Person, Role: permission.Viewer, Via: principal.ViaBrowser}
	_, err = transfer.Upload(s.as(viewer), s.client, named(), s.neverRead())
	require.Equal(t, "forbidden", tasktest.Code(err))
}

func TestAStreamGivesItsPlaceAtTheGateBack(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	// A workspace gets one of these places.
	s.client = s.dial(service.Common{InternalSecret: "shared", MaxHeldCalls: 2})
	require.Equal(t, "validation_error", s.try(sized(-1), s.neverRead()))
	require.Equal(t, "not_found", s.readAll(ids.New()))
	require.Equal(t, "hello", s.readAll(s.add("hello")))
	s.hold(s.as(s.home), named())
	require.Equal(t, "overloaded", s.try(named(), s.neverRead()))
}

func TestAFileThatIsTooLargeIsRefused(t *testing.T) {
	t.Parallel()
	s := newScene(t, func(s *Service) { s.MaxFileBytes = mib })
	require.Equal(t, "file_too_large", s.try(sized(mib+1), s.neverRead()))
	require.Equal(t, "file_too_large", s.try(named(), zeros(mib+1)))
	require.Equal(t, "file_too_large", s.try(named(), rand.NewChaCha8([32]byte{})), "content without an end")
	s.requireNothingKept()
	require.Empty(t, s.try(named(), zeros(mib)))
}

func TestAFileOfAnotherSizeThanDeclaredIsRefused(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	require.Equal(t, "validation_error", s.try(sized(mib), zeros(mib-1)))
	require.Equal(t, "validation_error", s.try(sized(mib), zeros(mib+1)))
	require.Equal(t, "validation_error", s.try(sized(0), zeros(1)))
	require.Equal(t, "validation_error", s.try(sized(-1), s.neverRead()))
	s.requireNothingKept()
}

func TestALimitIsNamedInMiBOnlyIfThatIsExact(t *testing.T) {
	t.Parallel()
	require.Equal(t, "100 MiB", limitInWords(100*mib))
	require.Equal(t, "100000000 bytes", limitInWords(100_000_000))
}

func TestThePlanHoldsToTheByte(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	const room = 2*mib + 5
	s.leaveRoom(rowBytes + room)
	require.Equal(t, "plan_limit", s.try(sized(room+1), s.neverRead()))
	require.Equal(t, "plan_limit", s.try(named(), zeros(room+1)))
	require.Equal(t, "plan_limit", s.try(named(), rand.NewChaCha8([32]byte{})), "content without an end")
	s.requireNothingKept()
	require.Empty(t, s.try(named(), zeros(room)))
	require.Equal(t, "plan_limit", s.try(sized(0), s.neverRead()))
}

func TestUploadsAtOnceDoNotPassThePlan(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.leaveRoom(3 * (rowBytes + 1000))
	outcomes := tasktest.Race(10, func(int) string { return s.try(sized(1000), zeros(1000)) })
	require.Equal(t, map[string]int{"": 3, "plan_limit": 7}, outcomes)
}

func TestOfTwoUploadsOfUnknownSizeTheFirstToFinishGetsTheRoom(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.leaveRoom(2*rowBytes + 1999)
	slower := s.hold(s.as(s.home), named())
	require.NoError(t, slower.Send(&tasksv1.UploadFileRequest{Data: make([]byte, 1000)}))
	require.Empty(t, s.try(named(), zeros(1000)))
	_, err := slower.CloseAndRecv()
	require.Equal(t, "plan_limit", tasktest.Code(err))
}

func TestADiskThatFillsEndsAnUpload(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	fill := onRead(func() { s.disk.full.Store(true) })
	require.Equal(t, "disk_full", s.try(named(), io.MultiReader(zeros(mib), fill, zeros(mib))))
	require.Equal(t, "disk_full", s.try(named(), s.neverRead()))
	s.requireNothingKept()
}

func TestAWorkspaceHasOnlySoManyUnattachedFiles(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Exec(`insert into tasks.files (id, workspace_id, uploader_id, name, state, store, store_key, created_at, sweep_at)
		select gen_random_uuid(), $1, $1, 'empty', 'ready', 'postgres', gen_random_uuid(), $2, $2
		from generate_series(2, $3)`, s.home.GetWorkspaceId(), s.Now().Add(time.Hour), maxUnattached)
	last := s.add("")
	require.Equal(t, "too_many_files", s.try(named(), s.neverRead()))
	s.attach(s.home, last)
	s.sweep()
	require.Empty(t, s.try(named(), zeros(0)))
}

func TestAChosenIDWorksOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	header := sized(5)
	header.Id = ids.New()
	require.Equal(t, "validation_error", s.try(header, zeros(4)), "a failed attempt does not use it up")

	running := s.hold(s.as(s.home), header)
	require.Equal(t, "upload_used", s.try(header, s.neverRead()))
	require.NoError(t, running.Send(&tasksv1.UploadFileRequest{Data: []byte("first")}))
	require.Equal(t, "not_found", s.readAll(header.GetId()), "it is not readable before it is whole")
	_, err := running.CloseAndRecv()
	require.NoError(t, err)
	require.Equal(t, "upload_used", s.try(header, s.neverRead()))
	require.Equal(t, "first", s.readAll(header.GetId()))

	s.Exec("delete from tasks.tasks where id = $1", s.attach(s.home, header.GetId()))
	s.sweep()
	require.Equal(t, "not_found", s.readAll(header.GetId()))
	require.Equal(t, "upload_used", s.try(header, s.neverRead()), "it stays taken though its file has gone")
	s.Advance(keepChosenID)
	s.sweep()
	s.requireNothingKept()
}

func TestContentThatBreaksOffIsNoFile(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	cutOff := fmt.Errorf("the form ends early: %w", io.EOF)
	_, err := transfer.Upload(s.as(s.home), s.client, named(), io.MultiReader(zeros(2*mib), iotest.ErrReader(cutOff)))
	require.ErrorIs(t, err, cutOff)
	s.awaitTransfers(0)
	require.Empty(t, s.charges(s.home))
	s.Advance(settleTime)
	s.sweep()
	s.requireNothingKept()
}

func TestAnUploadFailsIfPostgresHasLostAChunk(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	lose := onRead(func() { s.Exec("delete from tasks.file_chunks where start = 0") })
	content := io.MultiReader(zeros(mib), lose, zeros(1))
	err := filestore.NewPostgres(s.Pool()).Put(t.Context(), ids.New(), content, mib+1)
	require.ErrorContains(t, err, "has lost earlier chunks")
}

func TestAStalledUploadIsEnded(t *testing.T) {
	t.Parallel()
	s := newScene(t, func(s *Service) { s.stallTimeout = 10 * time.Millisecond })
	stream, err := s.client.UploadFile(s.as(s.home))
	require.NoError(t, err)
	// On a busy machine even the header may come too late, to the same effect.
	_ = stream.Send(&tasksv1.UploadFileRequest{Header: sized(mib)})
	require.Equal(t, "transfer_stalled", tasktest.Code(stream.RecvMsg(&tasksv1.UploadFileResponse{})))
	s.requireNothingKept()
}

func TestIdleTransfersHoldNoConnectionAndMakeWayForANeighbour(t *testing.T) {
	t.Parallel()
	s := newScene(t, func(s *Service) {
		s.Transfers = budget.New(budget.Limits{Size: 2, MaxQueued: 8})
		s.yieldAfter = 10 * time.Millisecond
	})
	// This is far more than a stream holds unread.
	req := &tasksv1.DownloadFileRequest{Id: s.add(strings.Repeat(".", 2*transfer.SegmentBytes))}
	_, unread, err := transfer.Download(s.as(s.home), s.client, req)
	require.NoError(t, err)
	defer unread.Close()
	s.hold(s.as(s.abroad), named())
	require.Eventually(t, func() bool { return s.Pool().Stat().AcquiredConns() == 0 }, time.Minute, time.Millisecond)
	s.awaitTransfers(2)

	// Without their making way, this would wait until they have stalled.
	ctx, cancel := context.WithTimeout(s.as(newAgent()), transfer.StallTimeout-5*time.Second)
	defer cancel()
	_, err = transfer.Upload(ctx, s.client, named(), zeros(1))
	require.NoError(t, err)
}

func TestASegmentThatIsNotReadHoldsNoPlace(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	id := s.add(strings.Repeat("a", transfer.SegmentBytes))
	_, content, err := transfer.Download(s.as(s.home), s.client, &tasksv1.DownloadFileRequest{Id: id})
	require.NoError(t, err)
	defer content.Close()

	s.awaitTransfers(0)
	size, err := io.Copy(io.Discard, content)
	require.NoError(t, err)
	require.EqualValues(t, transfer.SegmentBytes, size)
}

func TestAPersonWhomAnOldAuthServiceHasProvedCanUpload(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.home = &principal.Principal{Kind: principal.Person, WorkspaceId: ids.New(), Role: permission.Owner}
	require.Equal(t, "hello", s.readAll(s.add("hello")))
}
