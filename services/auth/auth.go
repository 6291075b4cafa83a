// Package auth is the service that owns people, workspaces, agents and their credentials. It calls no other service.
package auth

import (
	"context"
	"fmt"
	"sync"

	"google.golang.org/grpc"

	"github.com/replyslip-go/replyslip/migrations"
	"github.com/replyslip-go/replyslip/pkg/audit/auditstore"
	"github.com/replyslip-go/replyslip/pkg/channel"
	"github.com/replyslip-go/replyslip/pkg/export"
	auditv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/audit/v1"
	authv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/auth/v1"
	exportv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/export/v1"
	"github.com/replyslip-go/replyslip/pkg/ids"
	"github.com/replyslip-go/replyslip/pkg/postgres"
	"github.com/replyslip-go/replyslip/pkg/retention"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/auth/internal/account"
	"github.com/replyslip-go/replyslip/services/auth/internal/agents"
	"github.com/replyslip-go/replyslip/services/auth/internal/change"
	"github.com/replyslip-go/replyslip/services/auth/internal/credential"
	"github.com/replyslip-go/replyslip/services/auth/internal/delivery"
	"github.com/replyslip-go/replyslip/services/auth/internal/lookup"
	"github.com/replyslip-go/replyslip/services/auth/internal/loops"
	"github.com/replyslip-go/replyslip/services/auth/internal/mail"
	"github.com/replyslip-go/replyslip/services/auth/internal/members"
	"github.com/replyslip-go/replyslip/services/auth/internal/notifications"
	"github.com/replyslip-go/replyslip/services/auth/internal/oauth"
	"github.com/replyslip-go/replyslip/services/auth/internal/oauthclient"
	"github.com/replyslip-go/replyslip/services/auth/internal/openid"
	"github.com/replyslip-go/replyslip/services/auth/internal/operator"
	"github.com/replyslip-go/replyslip/services/auth/internal/pushtargets"
	"github.com/replyslip-go/replyslip/services/auth/internal/secrets"
	"github.com/replyslip-go/replyslip/services/auth/internal/sessions"
	"github.com/replyslip-go/replyslip/services/auth/internal/signin"
	"github.com/replyslip-go/replyslip/services/auth/internal/store"
	"github.com/replyslip-go/replyslip/services/auth/internal/tokens"
	"github.com/replyslip-go/replyslip/services/auth/internal/watchers"
)

// Config is the service's settings. Fill it with service.Load.
type Config struct {
	service.Common
	service.Database
	AuditLog
	service.Webhooks
	Mail
	Notifications
	Accounts
	SignIn
	agents.Alerts
	Keyring
}

// The groups of settings that Config embeds.
type (
	Mail          = mail.Config
	Notifications = notifications.Config
	Accounts      = account.Config
	SignIn        = signin.Config
	Keyring       = secrets.Keyring
	AuditLog      = auditstore.Config
)

// Run serves until ctx ends.
func Run(ctx context.Context, config Config, host service.Host) error {
	defer host.Listener.Close()

	sender, err := mail.NewSender(config.Mail)
	if err != nil {
		return fmt.Errorf("set up mail: %w", err)
	}
	mailer := &mail.Mailer{Send: sender, Log: host.Log}
	provider, err := signin.NewProvider(config.SignIn, host.Now)
	if err != nil {
		return fmt.Errorf("set up single sign-on: %w", err)
	}

	pool, err := postgres.Open(ctx, config.DatabaseURL, migrations.Auth)
	if err != nil {
		return fmt.Errorf("open auth's database: %w", err)
	}
	defer pool.Close()
	// Mail that is under way still needs the pool.
	defer mailer.Wait()
	db := store.Open(pool)
	if err := checkKeysOpenData(ctx, db, &config.Keyring); err != nil {
		return err
	}

	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	rules := append(retentionRules(db), store.AuditTable.Retention(pool, config.AuditLog))
	background.Go(func() { retention.Run(ctx, host, rules...) })
	background.Go(func() { signin.WarnIfUnusable(ctx, host.Log, provider) })

	metrics := host.Telemetry.Metrics
	server, err := rpc.New(config.Common, host, postgres.Watch(pool, metrics), auditstore.CountEntries(metrics))
	if err != nil {
		return fmt.Errorf("set up gRPC: %w", err)
	}
	registerServices(server, config, host, db, mailer, provider)
	auditv1.RegisterAuditServiceServer(server, &auditstore.Server{Pool: pool, Table: store.AuditTable})
	exportv1.RegisterExportServiceServer(server, &export.Server{Pool: pool, Sections: store.Exported})
	if err := server.Run(ctx); err != nil {
		return fmt.Errorf("run auth: %w", err)
	}
	return nil
}

// registerServices adds the services of the proto package replyslip.auth.v1 to server.
func registerServices(
	server grpc.ServiceRegistrar,
	config Config,
	host service.Host,
	db *store.Store,
	mailer *mail.Mailer,
	provider *openid.Provider,
) {
	keys := &config.Keyring
	changes := change.Runner{Store: db, Now: host.Now}
	deliveryRules := delivery.Rules{Channels: channel.All, Key: keys, Guard: config.WebhookGuard()}

	notifier := &notifications.Server{
		Host:     host,
		Config:   config.Notifications,
		Store:    db,
		Changes:  changes,
		Delivery: deliveryRules,
		Mail:     mailer,
	}
	authv1.RegisterNotificationServiceServer(server, notifier)
	accounts := &account.Server{
		Host:    host,
		Config:  config.Accounts,
		Store:   db,
		Changes: changes,
		Keys:    keys,
		Mail:    mailer,

		Notifications: notifier,
		CodesAreOff:   signin.CodesAreOff(config.SignIn),
	}
	authv1.RegisterAccountServiceServer(server, accounts)
	authv1.RegisterSignInServiceServer(server, &signin.Server{
		Host:     host,
		Store:    db,
		Changes:  changes,
		Accounts: accounts,
		Provider: provider,
		Outcomes: signin.NewCounter(host.Telemetry.Metrics),
	})
	authv1.RegisterMemberServiceServer(server, &members.Server{
		Host:          host,
		AllowedEmails: config.AllowedEmails,
		Store:         db,
		Changes:       changes,
		Mail:          mailer,
		Counter:       members.NewCounter(host.Telemetry.Metrics),
	})
	agentServer := &agents.Server{
		Host:     host,
		Alerts:   config.Alerts,
		Store:    db,
		Changes:  changes,
		Delivery: deliveryRules,
		Mail:     mailer,
	}
	authv1.RegisterAgentServiceServer(server, agentServer)
	authv1.RegisterOAuthServiceServer(server, oauth.NewServer(oauth.Server{
		Host:      host,
		Store:     db,
		Changes:   changes,
		Agents:    agentServer,
		Documents: oauthclient.NewDocuments(oauthclient.PublicTransport(), host.Now),
		Events:    oauth.NewCounter(host.Telemetry.Metrics),
	}))
	authv1.RegisterSessionServiceServer(server, &sessions.Server{
		Host:    host,
		Store:   db,
		Changes: changes,
	})
	authv1.RegisterTokenServiceServer(server, &tokens.Server{
		Host:    host,
		Store:   db,
		Changes: changes,
	})
	authv1.RegisterWatcherServiceServer(server, &watchers.Server{
		Host:    host,
		Store:   db,
		Changes: changes,
	})
	authv1.RegisterPushTargetServiceServer(server, &pushtargets.Server{
		Store: db,
		Keys:  keys,
		Guard: config.WebhookGuard(),
	})
	authv1.RegisterLoopServiceServer(server, &loops.Server{
		Store:   db,
		Changes: changes,
		Mail:    mailer,
		Noticed: loops.NewCounter(host.Telemetry.Metrics),
	})
	authv1.RegisterOperatorServiceServer(server, &operator.Server{
		Store:              db,
		Changes:            changes,
		Keys:               keys,
		Accounts:           config.Accounts,
		ExcludedWorkspaces: config.ExcludedWorkspaces,
	})
	authv1.RegisterDirectoryServiceServer(server, &lookup.Server{
		Host:        host,
		Store:       db,
		Credentials: credential.Checker{Store: db, Now: host.Now},
		Delivery:    deliveryRules,
	})
}

// retentionRules counts from a row's expiry or last use. Meanwhile a late user is told that the code has expired, and
// the list of join codes shows who used each.
func retentionRules(db *store.Store) []retention.Rule {
	return []retention.Rule{
		{Rows: "sessions", Keep: retention.Day, Delete: retention.UntilNone(db.DeleteOldSessions)},
		{Rows: "sign_in_codes", Keep: retention.Day, Delete: retention.UntilNone(db.DeleteOldSignInCodes)},
		{Rows: "decoy_codes", Keep: retention.Day, Delete: retention.UntilNone(db.DeleteOldDecoyCodes)},
		{Rows: "oidc_sign_ins", Keep: retention.Day, Delete: retention.UntilNone(db.DeleteOldOIDCSignIns)},
		{Rows: "terminal_sign_ins", Keep: retention.Day, Delete: retention.UntilNone(db.DeleteOldTerminalSignIns)},
		{Rows: "rate_limits", Keep: retention.Day, Delete: retention.UntilNone(db.DeleteOldRateLimits)},
		{Rows: "invitations", Keep: retention.Day, Delete: retention.UntilNone(db.DeleteOldInvitations)},
		{Rows: "join_codes", Keep: 30 * retention.Day, Delete: retention.UntilNone(db.DeleteOldJoinCodes)},
		{Rows: "api_tokens", Keep: 30 * retention.Day, Delete: retention.UntilNone(db.DeleteOldTokens)},
		{Rows: "connections", Keep: retention.Day, Delete: retention.UntilNone(db.DeleteOldConnections)},
		{Rows: "oauth_clients", Keep: retention.Day, Delete: retention.UntilNone(db.DeleteOldClients)},
		{Rows: "loops", Keep: 30 * retention.Day, Delete: retention.UntilNone(db.DeleteOldLoops)},
	}
}

// checkKeysOpenData stops a start with the wrong key, which would otherwise fail one wake at a time.
// It tries every webhook, since a rotation that was cut short leaves only some under the old key.
func checkKeysOpenData(ctx context.Context, db *store.Store, keys *secrets.Keyring) error {
	afterID := ids.Nil
	for {
		webhooks, err := db.ListSealedWebhooks(ctx, afterID)
		if err != nil {
			return fmt.Errorf("list the sealed webhooks: %w", err)
		}
		if len(webhooks) == 0 {
			return nil
		}
		for _, webhook := range webhooks {
			if _, err := keys.Open(webhook.ID, webhook.SealedWebhook); err != nil {
				return fmt.Errorf(wrongKeyFormat, webhook.Holder, webhook.ID)
			}
			afterID = webhook.ID
		}
	}
}

const wrongKeyFormat = "ENCRYPTION_KEY is not the key that this database's webhook secrets were stored under " +
	"(%s %s); set the original key, or add it to REPLYSLIP_ACCEPTED_ENCRYPTION_KEYS and run replyslip admin reseal"
