package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/background"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/connect"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
)

var variableNamePattern = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// installFlags is the flags of replyslip service install.
type installFlags struct {
	name      string
	variables []string
}

func serviceInstallCommand() *cobra.Command {
	var flags installFlags
	cmd := &cobra.Command{
		Use:   "install [--name NAME] [--env VARIABLE]... serve|watch|work [ARGUMENT...]",
		Short: "Run a command as a service: now, at each login, and again after a failure",
		Long: "Run a command as a service: now, at each login, and again after a failure.\n" +
			"It runs in this folder, with this shell's PATH and the variables that the command reads.\n" +
			"Installing a name again replaces that service. work gets --keep-going.",
		Example: "  replyslip service install serve\n" +
			"  replyslip service install watch\n" +
			"  replyslip service install --env GITHUB_TOKEN work --as Reviewer --client claude",
		Args:                  cobra.MinimumNArgs(1),
		DisableFlagsInUseLine: true,
		RunE:                  flags.install,
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&flags.name, "name", "", "the service's name (default: serve, watch, or work-AGENT)")
	cmd.Flags().StringArrayVar(&flags.variables, "env", nil,
		"a further variable for the service: NAME for its value in this shell, or NAME=VALUE")
	return cmd
}

// install checks the command as the service will run it, and only then hands it to the manager.
func (f *installFlags) install(cmd *cobra.Command, args []string) error {
	given, err := f.exportVariables()
	if err != nil {
		return err
	}
	plan, err := planService(args[0], args[1:])
	if err != nil {
		return err
	}
	name, err := background.ParseName(cmp.Or(f.name, plan.name))
	if err != nil {
		return err
	}
	manager, err := background.Open(cmd.Context())
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("find the folder for the service to run in: %w", err)
	}
	program, err := connect.FindProgram()
	if err != nil {
		return err
	}
	if err := program.Install(); err != nil {
		return err
	}
	service := background.Service{
		Name:        name,
		Argv:        append([]string{program.Path}, plan.args...),
		Dir:         dir,
		Env:         background.Inherit(plan.variables),
		StopTimeout: plan.stopTimeout,
	}
	maps.Copy(service.Env, given)

	installed, err := background.Names()
	if err != nil {
		return err
	}
	if slices.Contains(installed, name) {
		fmt.Fprintf(cmd.ErrOrStderr(), "Replacing %s, which first finishes what it has begun.\n", name)
	} else if plan.caveat != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), plan.caveat)
	}
	if err := manager.Install(cmd.Context(), service); err != nil {
		return err
	}
	return printInstalled(cmd, manager, service, program.Typed)
}

// exportVariables returns the variables of --env. It also sets them here, so that the checks see what the service will.
func (f *installFlags) exportVariables() (map[string]string, error) {
	given := map[string]string{}
	for _, variable := range f.variables {
		name, value, hasValue := strings.Cut(variable, "=")
		name = strings.TrimSpace(name)
		// What is no name may be a secret that the shell has expanded, so it is not repeated.
		if !variableNamePattern.MatchString(name) {
			return nil, errors.New("--env takes a variable's name, without $, or NAME=VALUE")
		}
		if name == tokenVariable {
			return nil, errors.New("no service uses " + tokenVariable + ", and none passes it on to a program")
		}
		if !hasValue {
			value, hasValue = os.LookupEnv(name)
		}
		if !hasValue {
			return nil, errors.New("--env names a variable that this shell has not exported; " +
				"export it, or give NAME=VALUE")
		}
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
		given[name] = value
	}
	return given, nil
}

const installedText = `Installed and started %[1]s.
  Unit       %[2]s
  Folder     %[3]s
  Variables  %[4]s

See that it stays up:
  %[5]s service status %[1]s
  %[5]s service logs %[1]s
`

func printInstalled(cmd *cobra.Command, manager background.Manager, service background.Service, typed string) error {
	variables := strings.Join(slices.Sorted(maps.Keys(service.Env)), ", ")
	text := fmt.Sprintf(installedText, service.Name, manager.UnitPath(service.Name), service.Dir, variables, typed)
	advice := manager.Advice(cmd.Context())
	if advice != "" {
		text += "\n" + advice + "\n"
	}
	return printText(cmd.OutOrStdout(), screen.Text(text))
}
