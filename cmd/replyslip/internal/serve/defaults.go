package serve

import (
	"fmt"
	"os"
	"strings"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/backup"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/datadir"
	"github.com/replyslip-go/replyslip/pkg/plan"
)

var generatedSecrets = []string{"ENCRYPTION_KEY", "REPLYSLIP_INTERNAL_SECRET", "UNSUBSCRIBE_SECRET"}

// supplyDefaults fills in the settings that the separate services would demand of their operator.
func supplyDefaults(settings map[string]string, dir *datadir.Dir) error {
	if err := supplyStoredSecrets(settings, dir.Path); err != nil {
		return err
	}
	for _, name := range generatedSecrets {
		if !isUnset(settings, name) {
			continue
		}
		secret, err := dir.Secret(name)
		if err != nil {
			return err
		}
		settings[name] = secret
	}
	if isUnset(settings, "REPLYSLIP_DEFAULT_PLAN") {
		settings["REPLYSLIP_DEFAULT_PLAN"] = plan.Unlimited
	}
	if isUnset(settings, "REPLYSLIP_CLI_BINARY") {
		executable, err := os.Executable()
		if err != nil {
			return fmt.Errorf("find this program, to offer it for download: %w", err)
		}
		settings["REPLYSLIP_CLI_BINARY"] = executable
	}
	return nil
}

// supplyStoredSecrets fills in the unset secrets that the data directory has. A restore may have put any of them there.
func supplyStoredSecrets(settings map[string]string, dataDir string) error {
	for _, name := range backup.SecretNames {
		if !isUnset(settings, name) {
			continue
		}
		secret, err := datadir.StoredSecret(dataDir, name)
		if err != nil {
			return err
		}
		if secret != "" {
			settings[name] = secret
		}
	}
	return nil
}

func isUnset(settings map[string]string, name string) bool {
	return strings.TrimSpace(settings[name]) == ""
}
