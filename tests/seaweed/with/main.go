// Command with runs another command beside a throwaway S3 server, whose bucket it names in TEST_FILES_URL.
// The tests' stores and relays then keep their files there, and not in Postgres.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/tests/seaweed"
)

func main() {
	ctx, stop := service.UntilSignal(context.Background())
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, command []string) error {
	if len(command) == 0 {
		return errors.New("name a command, as in: go run ./tests/seaweed/with go test ./tests/e2e")
	}
	server, err := seaweed.Start(ctx)
	if err != nil {
		return fmt.Errorf("start the S3 server: %w", err)
	}
	defer server.Stop()

	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "TEST_FILES_URL="+server.FilesURL())
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("run %s: %w", command[0], err)
	}
	return nil
}
