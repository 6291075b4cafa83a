// Package backend holds the gateway's connections to the other services.
package backend

import (
	"context"
	"fmt"

	"google.golang.org/grpc"

	"github.com/replyslip-go/replyslip/pkg/directory"
	auditv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/audit/v1"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	wakesv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/wakes/v1"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/service"
)

// Services is a client for each service. Calls are made for the principal in their context.
type Services struct {
	// Conn sends a call to whichever service has its method. All the clients below use it.
	Conn grpc.ClientConnInterface

	Directory     *directory.Client
	Accounts      authv1.AccountServiceClient
	Members       authv1.MemberServiceClient
	SignIn        authv1.SignInServiceClient
	Agents        authv1.AgentServiceClient
	Loops         authv1.LoopServiceClient
	Sessions      authv1.SessionServiceClient
	Notifications authv1.NotificationServiceClient
	OAuth         authv1.OAuthServiceClient
	Operator      authv1.OperatorServiceClient
	Tasks         tasksv1.TaskServiceClient
	Files         tasksv1.FileServiceClient
	Sharing       tasksv1.SharingServiceClient
	Ledger        tasksv1.LedgerServiceClient
	Templates     tasksv1.TemplateServiceClient
	Schedules     tasksv1.ScheduleServiceClient
	Wakes         wakesv1.WakeServiceClient
	LocalWakes    wakesv1.LocalWakeServiceClient
	// AuditLogs has one client for each service, since all three serve that method.
	AuditLogs []AuditLog

	conns map[string]*grpc.ClientConn
}

// AuditLog reads one service's part of the audit log.
type AuditLog struct {
	auditv1.AuditServiceClient
	Service string
}

// Addresses is the host and port of each service.
type Addresses struct {
	Auth       string
	Tasks      string
	Dispatcher string
}

// Dial does not wait for the services to be up.
func Dial(host service.Host, addresses Addresses, common service.Common) (*Services, error) {
	dialled := &Services{conns: map[string]*grpc.ClientConn{}}
	byName := map[string]string{"auth": addresses.Auth, "tasks": addresses.Tasks, "dispatcher": addresses.Dispatcher}
	for name, address := range byName {
		conn, err := rpc.DialFrom(host, address, common)
		if err != nil {
			dialled.Close()
			return nil, fmt.Errorf("connect to the %s service: %w", name, err)
		}
		dialled.conns[name] = conn
	}
	services := Over(router{
		auth:       dialled.conns["auth"],
		tasks:      dialled.conns["tasks"],
		dispatcher: dialled.conns["dispatcher"],
	})
	services.conns = dialled.conns
	services.AuditLogs = nil
	for name, conn := range dialled.conns {
		only := router{auth: conn, tasks: conn, dispatcher: conn}
		services.AuditLogs = append(services.AuditLogs, AuditLog{auditv1.NewAuditServiceClient(only), name})
	}
	return services, nil
}

// Over makes the clients on a connection that the caller owns.
func Over(conn grpc.ClientConnInterface) *Services {
	return &Services{
		Conn:          conn,
		Directory:     directory.New(conn),
		Accounts:      authv1.NewAccountServiceClient(conn),
		Members:       authv1.NewMemberServiceClient(conn),
		SignIn:        authv1.NewSignInServiceClient(conn),
		Agents:        authv1.NewAgentServiceClient(conn),
		Loops:         authv1.NewLoopServiceClient(conn),
		Sessions:      authv1.NewSessionServiceClient(conn),
		Notifications: authv1.NewNotificationServiceClient(conn),
		OAuth:         authv1.NewOAuthServiceClient(conn),
		Operator:      authv1.NewOperatorServiceClient(conn),
		Tasks:         tasksv1.NewTaskServiceClient(conn),
		Files:         tasksv1.NewFileServiceClient(conn),
		Sharing:       tasksv1.NewSharingServiceClient(conn),
		Ledger:        tasksv1.NewLedgerServiceClient(conn),
		Templates:     tasksv1.NewTemplateServiceClient(conn),
		Schedules:     tasksv1.NewScheduleServiceClient(conn),
		Wakes:         wakesv1.NewWakeServiceClient(conn),
		LocalWakes:    wakesv1.NewLocalWakeServiceClient(conn),
		AuditLogs:     []AuditLog{{auditv1.NewAuditServiceClient(conn), "auth"}},
	}
}

// FirstUnready names a service that cannot serve now, and says why. The dispatcher is not among them:
// without it tasks carry on, and their wakes wait in the outbox.
func (s *Services) FirstUnready(ctx context.Context) (name string, cause error) {
	for _, name := range []string{"auth", "tasks"} {
		if err := rpc.Check(ctx, s.conns[name]); err != nil {
			return name, fmt.Errorf("check its health: %w", err)
		}
	}
	return "", nil
}

// Close ends the connections that Dial made.
func (s *Services) Close() {
	for _, conn := range s.conns {
		_ = conn.Close() // it fails only if it is closed already
	}
}
