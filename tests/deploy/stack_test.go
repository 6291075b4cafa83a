package deploy

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/localpg"
	"github.com/replyslip-go/replyslip/tests/network"
	"github.com/replyslip-go/replyslip/tests/proc"
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

type composeService struct {
	Build         struct{ Target string }
	Command       []string
	ContainerName string                                `json:"container_name"`
	DependsOn     map[string]struct{ Condition string } `json:"depends_on"`
	Environment   map[string]*string
	Healthcheck   struct{ Test []string }
	Networks      map[string]any
	Ports         []publishedPort
	Volumes       []struct{ Source, Target string }
}

type publishedPort struct {
	HostIP    string `json:"host_ip"`
	Published string
	Target    int
}

// readCompose has the real Docker Compose check and expand the file, with shell as the operator's environment.
func readCompose(t *testing.T, shell rt.Settings) map[string]composeService {
	t.Helper()
	home := t.TempDir()
	settings := rt.Settings{"DOCKER_HOST": "unix://" + filepath.Join(home, "no-engine")}
	maps.Copy(settings, shell)
	expanded := succeed(t, proc.Command(home, settings, tool(t, "docker-compose"),
		"--env-file", os.DevNull,
		"-f", filepath.Join(proc.Root(), "docker-compose.yml"),
		"--profile", "backup",
		"config", "--format", "json"))
	var project struct{ Services map[string]composeService }
	require.NoError(t, json.Unmarshal([]byte(expanded), &project))
	return project.Services
}

func freeAddress(t *testing.T) string {
	t.Helper()
	host := network.NewHost(t)
	return host + ":" + network.FreePorts(t, host, 1)[0]
}

// stack does with processes and folders what `docker compose up` does with containers and volumes.
type stack struct {
	t        *testing.T
	services map[string]composeService
	scale    map[string]int
	started  map[string]bool
	volumes  string
	// addresses maps those of the compose file, such as auth:4001, to the first replica's.
	addresses map[string]string
	postgres  *localpg.Server
	log       *proc.Transcript
}

func newStack(t *testing.T, services map[string]composeService, scale map[string]int) *stack {
	t.Helper()
	s := &stack{
		t:         t,
		services:  services,
		scale:     scale,
		started:   map[string]bool{},
		volumes:   t.TempDir(),
		addresses: map[string]string{},
		log:       &proc.Transcript{},
	}
	// As in the image, a password is needed. The exception is for the test's own use.
	const logins = "local postgres all trust\nlocal all all scram-sha-256\n"
	s.postgres = rt.NewPostgres(t, rt.Settings{"fsync": "off"}, logins).Server
	s.addresses["postgres:5432"] = network.NewPostgresPort(t, s.postgres.URL("postgres")).Address
	for _, name := range proc.Services {
		s.addresses[name+":"+readImage(t, services[name].Build.Target).port] = freeAddress(t)
	}
	return s
}

// up starts a service after all that it depends on, and waits until it has finished or is healthy.
func (s *stack) up(name string) {
	if s.started[name] {
		return
	}
	s.started[name] = true
	for needed := range s.services[name].DependsOn {
		s.up(needed)
	}
	switch {
	case name == "postgres":
		s.initPostgres()
	case s.services[name].Healthcheck.Test == nil:
		s.runStep(name)
	default:
		s.startReplica(name, s.addresses[name+":"+readImage(s.t, s.services[name].Build.Target).port])
		for range s.scale[name] - 1 {
			s.startReplica(name, freeAddress(s.t))
		}
	}
}

// initPostgres does what the postgres image does with its three variables.
func (s *stack) initPostgres() {
	_, settings := s.container("postgres")
	conn, err := pgx.Connect(s.t.Context(), s.postgres.URL("postgres"))
	require.NoError(s.t, err)
	defer conn.Close(s.t.Context())
	password := read(s.t, settings["POSTGRES_PASSWORD_FILE"])
	for _, statement := range []string{
		fmt.Sprintf("alter role %s password '%s'", settings["POSTGRES_USER"], password),
		"create database " + settings["POSTGRES_DB"],
	} {
		_, err = conn.Exec(s.t.Context(), statement)
		require.NoError(s.t, err)
	}
}

func (s *stack) runStep(name string) { fmt.Fprint(s.log, succeed(s.t, s.command(name, nil))) }

func (s *stack) startReplica(name, address string) {
	require.NotNil(s.t, s.services[name].Environment["REPLYSLIP_METRICS_LISTEN"], "the health check needs it")
	own := rt.Settings{"REPLYSLIP_LISTEN": address, "REPLYSLIP_METRICS_LISTEN": freeAddress(s.t)}
	background(s.t, s.command(name, own), s.log, syscall.SIGKILL)
	check := s.services[name].Healthcheck.Test
	require.Equal(s.t, "CMD", check[0], "the images have no shell")
	require.True(s.t, readImage(s.t, s.services[name].Build.Target).has(check[1]))
	rt.Eventually(s.t, name+" is healthy", func() bool { return s.command(name, own, check[1:]...).Run() == nil })
}

// command is args in the service's container, or without them its own command.
func (s *stack) command(name string, overrides rt.Settings, args ...string) *exec.Cmd {
	if args == nil {
		args = s.ownCommand(name)
	}
	root, settings := s.container(name)
	maps.Copy(settings, overrides)
	cmd := proc.Command(root, settings, rt.Binary(s.t, args[0]))
	for _, arg := range args[1:] {
		cmd.Args = append(cmd.Args, s.translate(root, arg))
	}
	return cmd
}

// ownCommand is the service's command in the compose file, or else that of its image.
func (s *stack) ownCommand(name string) []string {
	built := readImage(s.t, s.services[name].Build.Target)
	args := s.services[name].Command
	if args == nil {
		args = built.command
	}
	require.True(s.t, built.has(args[0]), "the image of %s lacks %s", name, args[0])
	return args
}

// container returns a folder with the service's volumes in it, and the settings that it would see.
func (s *stack) container(name string) (root string, settings rt.Settings) {
	root = filepath.Join(filepath.Dir(s.volumes), name)
	settings = rt.Settings{}
	for _, volume := range s.services[name].Volumes {
		source := filepath.Join(s.volumes, volume.Source)
		target := filepath.Join(root, volume.Target)
		require.NoError(s.t, os.MkdirAll(source, 0o700))
		require.NoError(s.t, os.MkdirAll(filepath.Dir(target), 0o700))
		if err := os.Symlink(source, target); !os.IsExist(err) {
			require.NoError(s.t, err)
		}
	}
	for setting, value := range s.services[name].Environment {
		if value != nil {
			settings[setting] = s.translate(root, *value)
		}
	}
	return root, settings
}

// translate turns a path or an address that holds inside a container into the one that stands in for it here.
func (s *stack) translate(root, value string) string {
	if strings.HasPrefix(value, "/") {
		return filepath.Join(root, value)
	}
	for inCompose, here := range s.addresses {
		value = strings.ReplaceAll(value, inCompose, here)
	}
	return value
}

// secrets returns the content of each file in the volumes.
func (s *stack) secrets() map[string]string {
	paths, err := filepath.Glob(filepath.Join(s.volumes, "*", "*"))
	require.NoError(s.t, err)
	contents := map[string]string{}
	for _, path := range paths {
		contents[path] = read(s.t, path)
	}
	return contents
}
