// Package templates implements TemplateService. A template is a named description and schemas for tasks to reuse.
package templates

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/replyslip-go/replyslip/pkg/audit"
	"github.com/replyslip-go/replyslip/pkg/directory"
	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/paging"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/tasks/internal/store"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
)

const maxTemplates = 200

var (
	errUnknown = fault.NotFound.New("not_found", "Your workspace has no template of that name. Call list_templates.")
	errTooMany = fault.Conflict.New("too_many_templates",
		"A workspace can have %d templates. Replace one, or have a person delete one.", maxTemplates)
)

// Server implements TemplateService.
type Server struct {
	tasksv1.UnimplementedTemplateServiceServer
	service.Host
	Store     *store.Store
	Validator validation.Validator
}

// Name returns a template's name in its stored form.
func Name(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// Find returns a workspace's template, or the not_found refusal.
func Find(ctx context.Context, db *store.Store, workspaceID, name string) (store.TasksTemplate, error) {
	name = Name(name)
	if !directory.LabelPattern.MatchString(name) {
		return store.TasksTemplate{}, errUnknown
	}
	template, err := db.GetTemplate(ctx, store.GetTemplateParams{WorkspaceID: workspaceID, Name: name})
	if postgres.NoRows(err) {
		return store.TasksTemplate{}, errUnknown
	}
	if err != nil {
		return store.TasksTemplate{}, fmt.Errorf("read template %s: %w", name, err)
	}
	return template, nil
}

// SaveTemplate adds a template to the caller's workspace, or replaces the one of that name.
func (s *Server) SaveTemplate(
	ctx context.Context, req *tasksv1.SaveTemplateRequest,
) (*tasksv1.SaveTemplateResponse, error) {
	var check input.Check
	description := check.Trimmed("description", req.GetDescription(), input.MaxAboutLength)
	expectFiles := task.CheckPatterns(&check, req.GetExpectFiles())
	name := Name(req.GetName())
	if !directory.LabelPattern.MatchString(name) {
		check.Add("name", "must be 1-64 letters, digits, '_' or '-', and start with a letter")
	}
	if err := check.Err(); err != nil {
		return nil, err
	}

	workspaceID := principal.From(ctx).GetWorkspaceId()
	resultSchema, err := s.Validator.Schema(ctx, workspaceID, req.GetResultSchema(), false)
	if err != nil {
		return nil, fmt.Errorf("check the template's result schema: %w", err)
	}
	inputSchema, err := s.Validator.InputSchema(ctx, workspaceID, req.GetInputSchema())
	if err != nil {
		return nil, fmt.Errorf("check the template's input schema: %w", err)
	}

	var saved store.TasksTemplate
	err = s.Store.InTx(ctx, func(tx *store.Queries) error {
		err := reserveRoom(ctx, tx, workspaceID, name)
		if err != nil {
			return err
		}
		old, err := tx.GetTemplate(ctx, store.GetTemplateParams{WorkspaceID: workspaceID, Name: name})
		if err != nil && !postgres.NoRows(err) {
			return fmt.Errorf("read what it replaces: %w", err)
		}
		saved, err = tx.SaveTemplate(ctx, store.SaveTemplateParams{
			WorkspaceID:  workspaceID,
			Name:         name,
			Description:  description,
			ResultSchema: resultSchema,
			InputSchema:  inputSchema,
			ExpectFiles:  expectFiles,
			Now:          s.Now(),
		})
		if err != nil {
			return fmt.Errorf("write the row: %w", err)
		}
		return s.recordSave(ctx, tx, old, saved)
	})
	if err != nil {
		return nil, fmt.Errorf("save template %s: %w", name, err)
	}
	return &tasksv1.SaveTemplateResponse{Template: templateProto(saved)}, nil
}

// recordSave says which of a template's fields have changed, if any. A new template had no name before.
func (s *Server) recordSave(ctx context.Context, tx *store.Queries, old, saved store.TasksTemplate) error {
	if old.Name == "" {
		return s.record(ctx, tx, audit.TemplateCreated, saved.Name, nil)
	}
	details := audit.Details{}
	details.NoteChanged("description", old.Description != saved.Description)
	details.NoteChanged("result_schema", !bytes.Equal(old.ResultSchema, saved.ResultSchema))
	details.NoteChanged("input_schema", !bytes.Equal(old.InputSchema, saved.InputSchema))
	details.NoteChanged("expect_files", !slices.Equal(old.ExpectFiles, saved.ExpectFiles))
	if len(details) == 0 {
		return nil
	}
	return s.record(ctx, tx, audit.TemplateUpdated, saved.Name, details)
}

// record writes an entry of the audit log. A template has a name, and no id.
func (s *Server) record(
	ctx context.Context, tx *store.Queries, action audit.Action, name string, details audit.Details,
) error {
	return tx.Record(ctx, audit.New(ctx, s.Now(), action, audit.Target{Name: name}, details))
}

// reserveRoom refuses a new name in a workspace that is full. It keeps other saves there waiting until tx ends.
func reserveRoom(ctx context.Context, tx *store.Queries, workspaceID, name string) error {
	if err := tx.LockTemplates(ctx, workspaceID); err != nil {
		return fmt.Errorf("wait for other saves: %w", err)
	}
	others, err := tx.CountOtherTemplates(ctx, store.CountOtherTemplatesParams{WorkspaceID: workspaceID, Name: name})
	if err != nil {
		return fmt.Errorf("count the templates: %w", err)
	}
	if others >= maxTemplates {
		return errTooMany
	}
	return nil
}

// GetTemplate returns one template of the caller's workspace.
func (s *Server) GetTemplate(
	ctx context.Context, req *tasksv1.GetTemplateRequest,
) (*tasksv1.GetTemplateResponse, error) {
	template, err := Find(ctx, s.Store, principal.From(ctx).GetWorkspaceId(), req.GetName())
	if err != nil {
		return nil, err
	}
	return &tasksv1.GetTemplateResponse{Template: templateProto(template)}, nil
}

// ListTemplates returns a page of the workspace's templates, by name. The cursor is the last name of the page before.
func (s *Server) ListTemplates(
	ctx context.Context, req *tasksv1.ListTemplatesRequest,
) (*tasksv1.ListTemplatesResponse, error) {
	var check input.Check
	afterName := Name(req.GetCursor())
	if afterName != "" && !directory.LabelPattern.MatchString(afterName) {
		check.Add("cursor", paging.BadCursor)
	}
	paging.Bytes(&check, req.PageBytes)
	if err := check.Err(); err != nil {
		return nil, err
	}

	rows, err := s.Store.ListTemplates(ctx, store.ListTemplatesParams{
		WorkspaceID: principal.From(ctx).GetWorkspaceId(),
		AfterName:   afterName,
		MaxRows:     paging.MaxItems + 1, // The extra row tells whether there are more.
	})
	if err != nil {
		return nil, fmt.Errorf("list the templates: %w", err)
	}
	schemaBytes := func(row store.TasksTemplate) int { return len(row.ResultSchema) + len(row.InputSchema) }
	page, more := paging.Fit(rows, paging.MaxItems, paging.MaxBytes, schemaBytes)
	return &tasksv1.ListTemplatesResponse{Templates: rpc.Map(page, templateProto), More: more}, nil
}

// ListTemplateNames returns the names of all the workspace's templates, in order.
func (s *Server) ListTemplateNames(
	ctx context.Context, _ *tasksv1.ListTemplateNamesRequest,
) (*tasksv1.ListTemplateNamesResponse, error) {
	names, err := s.Store.ListTemplateNames(ctx, principal.From(ctx).GetWorkspaceId())
	if err != nil {
		return nil, fmt.Errorf("list the templates' names: %w", err)
	}
	return &tasksv1.ListTemplateNamesResponse{Names: names}, nil
}

// DeleteTemplate deletes a template. Tasks that were made from it keep their own copies of its schemas.
func (s *Server) DeleteTemplate(
	ctx context.Context, req *tasksv1.DeleteTemplateRequest,
) (*tasksv1.DeleteTemplateResponse, error) {
	template, err := Find(ctx, s.Store, principal.From(ctx).GetWorkspaceId(), req.GetName())
	if err != nil {
		return nil, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Queries) error {
		deleted, err := tx.DeleteTemplate(ctx, store.DeleteTemplateParams{
			WorkspaceID: template.WorkspaceID,
			Name:        template.Name,
		})
		if err != nil {
			return fmt.Errorf("delete the row: %w", err)
		}
		if deleted == 0 {
			return nil // Another call has just deleted it.
		}
		return s.record(ctx, tx, audit.TemplateDeleted, template.Name, nil)
	})
	if err != nil {
		return nil, fmt.Errorf("delete template %s: %w", template.Name, err)
	}
	return &tasksv1.DeleteTemplateResponse{}, nil
}

func templateProto(row store.TasksTemplate) *tasksv1.Template {
	return &tasksv1.Template{
		Name:         row.Name,
		Description:  row.Description,
		ResultSchema: row.ResultSchema,
		InputSchema:  row.InputSchema,
		ExpectFiles:  row.ExpectFiles,
		CreatedAt:    timestamppb.New(row.CreatedAt),
		UpdatedAt:    timestamppb.New(row.UpdatedAt),
	}
}
