// Package service holds what the four services have in common: settings, start-up and shutdown.
package service

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/caarlos0/env/v11"

	"github.com/replyslip-go/replyslip/pkg/urlguard"
)

// Common is the settings of every service. The doc tags become the settings reference.
type Common struct {
	InternalSecret SharedSecret `env:"REPLYSLIP_INTERNAL_SECRET,notEmpty" doc:"Shared by the services and sent with every gRPC call. At least 32 characters: openssl rand -base64 32."`
	TLS
	MaxCalls     uint      `env:"REPLYSLIP_MAX_CALLS" envDefault:"1024" doc:"Calls that a service works on at a time, and that it has open to each other service. One workspace gets half. 16 times as many may wait, for 5 s; the rest are refused as overloaded. 0 means no limit."`
	MaxHeldCalls uint      `env:"REPLYSLIP_MAX_HELD_CALLS" envDefault:"65536" doc:"The same for waits, watchers' polls, event streams and transfers of files, which are counted apart and do not queue."`
	CallMemory   Mebibytes `env:"REPLYSLIP_CALL_MEMORY_MIB" envDefault:"384" doc:"The MiB that a gateway lets request bodies and replies hold. Each 3 let it work on one more call at a time. The tasks service lets decoded JSON hold half as much."`
}

// Mebibytes is an amount of memory for calls.
type Mebibytes int64

const (
	defaultCallMemory Mebibytes = 384
	leastCallMemory   Mebibytes = 48
	mostCallMemory    Mebibytes = 1 << 20
)

func (m *Mebibytes) UnmarshalText(text []byte) error {
	amount, err := strconv.ParseInt(string(text), 10, 64)
	*m = Mebibytes(amount)
	if err != nil || *m < leastCallMemory || *m > mostCallMemory {
		return fmt.Errorf("must be a whole number of MiB from %d to %d, without a unit",
			leastCallMemory, mostCallMemory)
	}
	return nil
}

// Bytes returns the amount in bytes. A Config that was filled in by hand may have 0, which stands for the default.
func (m Mebibytes) Bytes() int64 { return int64(cmp.Or(m, defaultCallMemory)) << 20 }

// TLS is the settings of gRPC between the services. Either all are set or none.
type TLS struct {
	CertFile string `env:"REPLYSLIP_TLS_CERT_FILE" doc:"Turns on mutual TLS between the services: a PEM certificate, for client and server use, that names the host in this service's address. The three files are read again for each connection."`
	KeyFile  string `env:"REPLYSLIP_TLS_KEY_FILE" doc:"The PEM key of REPLYSLIP_TLS_CERT_FILE."`
	CAFile   string `env:"REPLYSLIP_TLS_CA_FILE" doc:"The PEM certificates of the authorities that the services trust, and no others."`
}

// Database is the settings of a service that owns a schema.
type Database struct {
	DatabaseURL string `env:"DATABASE_URL,notEmpty" doc:"Postgres 14 or newer. Add pool_max_conns=N to its query to change a service's 16 connections."`
}

// Webhooks is the settings of a service that judges webhook URLs.
type Webhooks struct {
	// AllowPrivateWebhooks opens every private address. Load sets it if the setting below is 1.
	AllowPrivateWebhooks bool
	// PrivateWebhookHosts opens only those that it lists.
	PrivateWebhookHosts urlguard.List `env:"REPLYSLIP_ALLOW_PRIVATE_WEBHOOKS" envDefault:"0" doc:"The loopback and private addresses that webhooks may reach: 0 for none, 1 for all, or a list such as nas.local,192.168.1.20:5678,100.64.0.0/10. Anyone who can sign in can then send requests to them."`
}

// WebhookGuard returns the guard that the settings describe.
func (w Webhooks) WebhookGuard() urlguard.Guard {
	return urlguard.New(w.AllowPrivateWebhooks, w.PrivateWebhookHosts)
}

// derive moves a 1 or a 0 from the list to the switch, which is where programs of 0.1.0 read and set it.
func (w *Webhooks) derive() {
	all, err := strconv.ParseBool(string(w.PrivateWebhookHosts))
	if err == nil {
		*w = Webhooks{AllowPrivateWebhooks: all}
	}
}

// deriver is a Config with fields that follow from its settings.
type deriver interface{ derive() }

// AuthClient is the settings of a service that calls auth.
type AuthClient struct {
	AuthAddress string `env:"REPLYSLIP_AUTH_ADDR,notEmpty" doc:"host:port of the auth service."`
}

// SharedSecret is long enough not to be guessed, and fit for a gRPC header.
type SharedSecret string

func (s *SharedSecret) UnmarshalText(text []byte) error {
	if len(text) < 32 || strings.ContainsFunc(string(text), func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("must be at least 32 ASCII characters without spaces; make one with: openssl rand -base64 32")
	}
	*s = SharedSecret(text)
	return nil
}

// Load reads a Config from environment. Its error names every setting that is missing or wrong.
func Load[Config any](environment map[string]string) (Config, error) {
	// A .env file saved on Windows leaves a carriage return on each value.
	trimmed := make(map[string]string, len(environment))
	for name, value := range environment {
		trimmed[name] = strings.TrimSpace(value)
	}
	config, err := env.ParseAsWithOptions[Config](env.Options{Environment: trimmed})
	if err == nil {
		if derived, ok := any(&config).(deriver); ok {
			derived.derive()
		}
		return config, nil
	}
	all, ok := errors.AsType[env.AggregateError](err)
	if !ok {
		return config, fmt.Errorf("read the settings: %w", err)
	}
	var problems strings.Builder
	for _, problem := range all.Errors {
		problems.WriteString("\n  " + explain(reflect.TypeFor[Config](), problem))
	}
	return config, fmt.Errorf("check these settings (see docs/reference/settings.md):%s", &problems)
}

// explain words a problem with a field of config by the name of its environment variable.
func explain(config reflect.Type, problem error) string {
	if missing, ok := errors.AsType[env.EmptyVarError](problem); ok {
		return missing.Key + " is not set"
	}
	if wrong, ok := errors.AsType[env.ParseError](problem); ok {
		field, _ := config.FieldByName(wrong.Name)
		name, _, _ := strings.Cut(field.Tag.Get("env"), ",")
		if wrong.Type.Kind() == reflect.Bool {
			return name + ": must be 1 or 0"
		}
		return fmt.Sprintf("%s: %v", name, wrong.Err)
	}
	return problem.Error()
}
