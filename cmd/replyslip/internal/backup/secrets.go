package backup

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/auth"
)

// SecretNames are the settings that a backup holds, because stored data or links that were handed out depend on them.
var SecretNames = []string{
	"ENCRYPTION_KEY",
	"REPLYSLIP_ACCEPTED_ENCRYPTION_KEYS",
	"REPLYSLIP_INTERNAL_SECRET",
	"UNSUBSCRIBE_SECRET",
}

// sealedValues select an id, and what is encrypted under ENCRYPTION_KEY for it. An older schema lacks some tables.
var sealedValues = map[string]string{
	"auth.agents":                "id::text, sealed_webhook",
	"auth.notification_settings": "member_id::text, sealed_webhook",
	"auth.push_keys":             "workspace_id::text, sealed_key",
}

var errWrongKey = errors.New("ENCRYPTION_KEY is not the key that this database's webhook secrets were stored under: " +
	"set it, and REPLYSLIP_ACCEPTED_ENCRYPTION_KEYS if need be, as the relay has them")

// checkKeys fails unless the settings' keys open all that is encrypted. With other keys a relay would not start.
func checkKeys(ctx context.Context, tx pgx.Tx, manifest Manifest, settings map[string]string) error {
	if strings.TrimSpace(settings["ENCRYPTION_KEY"]) == "" {
		return errors.New("found no ENCRYPTION_KEY: set it as the relay has it, or pass the relay's --data-dir")
	}
	keys, err := service.Load[auth.Keyring](settings)
	if err != nil {
		return err
	}
	for table, columns := range sealedValues {
		if !manifest.hasTable(table) {
			continue
		}
		var (
			id     string
			sealed []byte
		)
		rows, _ := tx.Query(ctx, "select "+columns+" from "+table) // The rows carry the error.
		_, err := pgx.ForEachRow(rows, []any{&id, &sealed}, func() error {
			if sealed == nil {
				return nil
			}
			if _, err := keys.Open(id, sealed); err != nil {
				return errWrongKey
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("try the key on %s: %w", table, err)
		}
	}
	return nil
}

func writeSecrets(archive *archiveWriter, settings map[string]string) error {
	for _, name := range SecretNames {
		secret := strings.TrimSpace(settings[name])
		if secret == "" {
			continue
		}
		if err := archive.addBytes(secretsFolder+name, []byte(secret)); err != nil {
			return err
		}
	}
	return nil
}
