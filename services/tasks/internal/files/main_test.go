package files

import (
	"context"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/plan"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/pkg/telemetry"
	"github.com/replyslip-go/replyslip/pkg/transfer"
	"github.com/replyslip-go/replyslip/services/tasks/internal/filestore"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store/storetest"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// rowBytes is what a file counts beside its size.
const rowBytes = 512

// scene is the service behind a real gRPC server, with a clock that stands still. The tests run its sweeper by hand.
type scene struct {
	*tasktest.Scene
	t       *testing.T
	service *Service
	store   *watchedStore
	disk    *fakeDisk
	address string
	client  tasksv1.FileServiceClient
	// home and abroad are agents of two workspaces on the free plan.
	home, abroad *principal.Principal
}

func newScene(t *testing.T, changes ...func(*Service)) *scene {
	t.Helper()
	s := &scene{Scene: tasktest.Start(t), t: t, disk: &fakeDisk{}, home: newAgent(), abroad: newAgent()}
	s.store = &watchedStore{Store: s.storeUnderTest()}
	metrics := prometheus.NewRegistry()
	host := s.Host
	host.Telemetry = telemetry.New("tasks", metrics, nil, host.Log)
	host.Readiness = &service.Readiness{}
	s.service = &Service{
		Host:      host,
		DB:        s.Store,
		Stores:    []filestore.Store{s.store},
		Disk:      s.disk,
		Transfers: NewTransfers(0),
		Counts:    NewMetrics(metrics),
	}
	for _, change := range changes {
		change(s.service)
	}

	server, err := rpc.NewServer(service.Common{InternalSecret: "shared"}, host, postgres.Watched{Pool: s.Pool()})
	require.NoError(t, err)
	tasksv1.RegisterFileServiceServer(server, s.service)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.GracefulStop)
	s.address = listener.Addr().String()
	s.client = s.dial(service.Common{InternalSecret: "shared"})
	return s
}

func (s *scene) dial(common service.Common) tasksv1.FileServiceClient {
	conn, err := rpc.Dial(s.address, common)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	return tasksv1.NewFileServiceClient(conn)
}

func newAgent() *principal.Principal {
	return &principal.Principal{
		Kind:        principal.Agent,
		WorkspaceId: ids.New(),
		AgentId:     ids.New(),
		Role:        permission.Member,
		Plan:        plan.Free,
	}
}

func (s *scene) as(caller *principal.Principal) context.Context {
	return principal.With(s.t.Context(), caller)
}

func named() *tasksv1.UploadHeader { return &tasksv1.UploadHeader{Name: "notes.txt"} }

func sized(size int64) *tasksv1.UploadHeader {
	return &tasksv1.UploadHeader{Name: "notes.txt", Size: &size}
}

func zeros(size int) io.Reader { return strings.NewReader(strings.Repeat("\x00", size)) }

// try uploads for the home agent, and returns the code of the refusal, or "".
func (s *scene) try(header *tasksv1.UploadHeader, content io.Reader) string {
	_, err := transfer.Upload(s.as(s.home), s.client, header, content)
	return tasktest.Code(err)
}

// add uploads a file of the home agent's, and returns its id.
func (s *scene) add(content string) string {
	s.t.Helper()
	file, err := transfer.Upload(s.as(s.home), s.client, named(), strings.NewReader(content))
	require.NoError(s.t, err)
	return file.GetId()
}

// hold begins an upload that sends no bytes until the test does.
func (s *scene) hold(ctx context.Context, header *tasksv1.UploadHeader) tasksv1.FileService_UploadFileClient {
	s.t.Helper()
	stream, err := s.client.UploadFile(ctx)
	require.NoError(s.t, err)
	require.NoError(s.t, stream.Send(&tasksv1.UploadFileRequest{Header: header}))
	accepted, _ := stream.Header()
	require.NotNil(s.t, accepted)
	return stream
}

// read returns a range as the home agent gets it, or the code of the refusal.
func (s *scene) read(req *tasksv1.DownloadFileRequest) string {
	_, content, err := transfer.Download(s.as(s.home), s.client, req)
	if err != nil {
		return tasktest.Code(err)
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	if err != nil {
		return tasktest.Code(err)
	}
	return string(data)
}

func (s *scene) readAll(id string) string { return s.read(&tasksv1.DownloadFileRequest{Id: id}) }

// storeUnderTest is Postgres, unless make test-s3 has named a bucket.
func (s *scene) storeUnderTest() filestore.Store {
	url := os.Getenv("TEST_FILES_URL")
	if url == "" {
		return filestore.NewPostgres(s.Pool())
	}
	bucket, err := filestore.NewS3(filestore.URL(url))
	require.NoError(s.t, err)
	return bucket
}

// attach puts a file on a new task within the caller's workspace, and returns the task's id.
func (s *scene) attach(by *principal.Principal, fileID string) string {
	agent := storetest.Agent{ID: by.GetAgentId(), WorkspaceID: by.GetWorkspaceId(), Name: "Agent"}
	taskID := s.AddTask(agent, agent, storetest.DoneAt(s.Now()))
	s.Insert("tasks.attachments", storetest.Columns{
		"file_id":      fileID,
		"part":         "request",
		"task_id":      taskID,
		"position":     0,
		"workspace_id": by.GetWorkspaceId(),
	})
	return taskID
}

// leaveRoom fills the home workspace's plan but for so many bytes.
func (s *scene) leaveRoom(bytes int) {
	s.Insert("tasks.storage", storetest.Columns{
		"workspace_id": s.home.GetWorkspaceId(),
		"shard":        0,
		"bytes":        plan.Of(plan.Free).StoredBytes - bytes,
	})
}

func (s *scene) charges(of *principal.Principal) []string {
	return s.Texts("select bytes from tasks.file_charges where workspace_id = $1 order by 1", of.GetWorkspaceId())
}

func (s *scene) sweep() {
	s.t.Helper()
	_, err := s.service.Sweep(s.t.Context())
	require.NoError(s.t, err)
}

// awaitTransfers waits until just so many are under way. A caller that hangs up does not hear of its transfer's end.
func (s *scene) awaitTransfers(count int64) {
	s.t.Helper()
	require.Eventually(s.t, func() bool { return s.service.Transfers.Used() == count }, time.Minute, time.Millisecond)
}

func (s *scene) requireNothingKept() {
	s.t.Helper()
	require.Zero(s.t, s.Count("tasks.files"))
	require.Zero(s.t, s.Count("tasks.file_charges"))
	require.Zero(s.t, s.Count("tasks.file_chunks"))
	for key := range s.store.keys.Range {
		_, err := s.store.Read(s.t.Context(), key.(string), 0, 1)
		require.Error(s.t, err, "the store still has bytes")
	}
}

type fakeDisk struct{ full atomic.Bool }

func (d *fakeDisk) Check() error {
	if d.full.Load() {
		return fault.Unavailable.New("disk_full", "The disk is full.")
	}
	return nil
}

// watchedStore is a real store that can be away.
type watchedStore struct {
	filestore.Store
	away atomic.Bool
	// keys has each key that was put.
	keys sync.Map
}

func (w *watchedStore) Put(ctx context.Context, key string, content io.Reader, size int64) error {
	w.keys.Store(key, true)
	err := w.Store.Put(ctx, key, content, size)
	if w.away.Load() {
		return io.ErrClosedPipe
	}
	return err
}

func (w *watchedStore) Delete(ctx context.Context, key string) error {
	if w.away.Load() {
		return io.ErrClosedPipe
	}
	return w.Store.Delete(ctx, key)
}

// onRead is content that has no bytes, and does something when it is reached.
type onRead func()

func (do onRead) Read([]byte) (int, error) {
	do()
	return 0, io.EOF
}

// neverRead is the content of an upload that must be refused before its bytes.
func (s *scene) neverRead() io.Reader {
	return onRead(func() { s.t.Error("the content was read") })
}
