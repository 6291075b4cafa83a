package serve

import (
	"reflect"
	"strings"

	"github.com/replyslip-go/replyslip/services/auth"
	"github.com/replyslip-go/replyslip/services/dispatcher"
	"github.com/replyslip-go/replyslip/services/gateway"
	"github.com/replyslip-go/replyslip/services/tasks"
)

// SettingNames lists the environment variables that serve reads. A name may come more than once.
func SettingNames() []string {
	var names []string
	for _, settings := range []any{config{}, auth.Config{}, tasks.Config{}, dispatcher.Config{}, gateway.Config{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(settings)) {
			name, _, _ := strings.Cut(field.Tag.Get("env"), ",")
			if name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}
