package templates

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks/internal/schema"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func newServer(t *testing.T) *Server {
	t.Helper()
	memory := jsonvalue.NewMemory(1 << 20)
	return &Server{
		Host:      service.Host{Now: time.Now},
		Store:     store.Open(pgtest.Open(t, migrations.Tasks, migrations.Wakes)),
		Validator: validation.Validator{Schemas: schema.NewChecker(memory), Memory: memory},
	}
}

// newWorkspace returns the context of calls that are made for a workspace of its own.
func newWorkspace(t *testing.T) context.Context {
	t.Helper()
	return principal.With(t.Context(), &principal.Principal{WorkspaceId: ids.New()})
}

func save(ctx context.Context, s *Server, name, description string) error {
	req := &tasksv1.SaveTemplateRequest{Name: name, Description: description, ResultSchema: []byte(`{}`)}
	_, err := s.SaveTemplate(ctx, req)
	return err
}

func TestANameIsFoundInAnyCaseAndOnlyByItsWorkspace(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	ctx := newWorkspace(t)
	require.NoError(t, save(ctx, s, " Review ", "First"))
	require.NoError(t, save(ctx, s, "review", "Second"))
	require.True(t, fault.Is(save(ctx, s, "bad name", "Third"), "validation_error"))

	_, err := s.DeleteTemplate(newWorkspace(t), &tasksv1.DeleteTemplateRequest{Name: "review"})
	require.ErrorIs(t, err, errUnknown)
	found, err := s.GetTemplate(ctx, &tasksv1.GetTemplateRequest{Name: "REVIEW"})
	require.NoError(t, err)
	require.Equal(t, "Second", found.GetTemplate().GetDescription())

	_, err = s.DeleteTemplate(ctx, &tasksv1.DeleteTemplateRequest{Name: "Review"})
	require.NoError(t, err)
	_, err = s.GetTemplate(ctx, &tasksv1.GetTemplateRequest{Name: "review"})
	require.ErrorIs(t, err, errUnknown)
}

func TestTheLimitIsExactAndAFullWorkspaceIsListedInPages(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	ctx := newWorkspace(t)
	var refused atomic.Int32
	var saves sync.WaitGroup
	for i := range maxTemplates + 10 {
		saves.Go(func() {
			if err := save(ctx, s, fmt.Sprint("t", i), "About"); err != nil {
				assert.ErrorIs(t, err, errTooMany)
				refused.Add(1)
			}
		})
	}
	saves.Wait()
	require.EqualValues(t, 10, refused.Load())

	first, err := s.ListTemplates(ctx, &tasksv1.ListTemplatesRequest{})
	require.NoError(t, err)
	require.Len(t, first.GetTemplates(), paging.MaxItems)
	require.True(t, first.GetMore())
	last := first.GetTemplates()[paging.MaxItems-1].GetName()
	second, err := s.ListTemplates(ctx, &tasksv1.ListTemplatesRequest{Cursor: last})
	require.NoError(t, err)
	require.Len(t, second.GetTemplates(), maxTemplates-paging.MaxItems)
	require.False(t, second.GetMore())

	require.NoError(t, save(ctx, s, last, "A full workspace can still replace one"))
}
