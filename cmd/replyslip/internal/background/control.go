package background

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

// control runs one of the manager's programs, and returns what it printed. An error has the program's own words.
func control(ctx context.Context, program string, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, program, args...).Output()
	if err == nil {
		return string(output), nil
	}
	step := program + " " + strings.Join(args, " ")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s: %s (%w)", step, strings.TrimSpace(string(exit.Stderr)), err)
	}
	return "", fmt.Errorf("%s: %w", step, err)
}

// property returns the value of the first line of a report that reads NAME=VALUE or NAME = VALUE.
func property(report, name string) string {
	line := regexp.MustCompile(`(?m)^\s*` + regexp.QuoteMeta(name) + ` ?= ?(.*)$`)
	match := line.FindStringSubmatch(report)
	if match == nil {
		return ""
	}
	return match[1]
}
