package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/caarlos0/env/v11"
	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/demo"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/serve"
	"github.com/replyslip-go/replyslip/pkg/service"
)

const banner = `ReplySlip is running at %[1]s
  MCP endpoint  %[1]s/api/mcp
  Data          %[2]s

Next, open %[1]s/dashboard and sign in. Or, in another terminal:
  replyslip login you@example.com --url %[1]s

Ctrl-C stops the relay.
`

func serveCommand() *cobra.Command {
	var listen, dataDir string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the relay, with its own Postgres unless DATABASE_URL is set",
		Long: "Run the relay, with its own Postgres unless DATABASE_URL is set.\n" +
			"Other settings are environment variables: see docs/reference/settings.md.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runRelay(cmd, listen, dataDir) },
	}
	cmd.Flags().StringVar(&listen, "listen", "", "the address to listen on (default "+serve.DefaultListen+")")
	cmd.Flags().StringVar(&dataDir, "data-dir", "",
		"where the database and secrets are kept (default: the user's data directory)")
	return cmd
}

// runRelay serves until Ctrl-C or a failure. listen and dataDir, if given, win over the environment.
func runRelay(cmd *cobra.Command, listen, dataDir string) error {
	ctx := cmd.Context()
	service.TuneGC()
	service.TuneThreads()
	settings, err := settingsWithDataDir(dataDir)
	if err != nil {
		return err
	}
	settings["REPLYSLIP_LISTEN"] = cmp.Or(listen, settings["REPLYSLIP_LISTEN"])
	server, err := serve.Start(ctx, settings, cmd.ErrOrStderr())
	if err != nil && ctx.Err() != nil {
		return nil //nolint:nilerr // Ctrl-C while starting is no failure.
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), banner, server.PublicURL(), server.Dir.Path)
	server.Wait(ctx)
	return server.Stop()
}

func demoCommand() *cobra.Command {
	var askMe bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch three agents pass a task along, and ask for an approval, on a throwaway relay",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return demo.Run(cmd.Context(), demo.Options{
				Environment: env.ToMap(os.Environ()),
				Out:         cmd.OutOrStdout(),
				Console:     cmd.ErrOrStderr(),
				AskUser:     askMe,
			})
		},
	}
	cmd.Flags().BoolVar(&askMe, "ask-me", false, "give the approval yourself, in a browser, in place of the script")
	return cmd
}
