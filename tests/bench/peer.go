package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/tests/proc"
)

// riverCooldowns are the values of River's FetchCooldown that are tried. The shorter wakes sooner, and the longer
// fetches more jobs at once.
var riverCooldowns = []time.Duration{time.Millisecond, 5 * time.Millisecond}

// rival is one relay of a comparison.
type rival struct {
	name   string
	relay  relay
	agents []*agent
}

// againstRiver compares this build with the relay in the folder river, in both cycles and in the time to a wake.
func (b *bench) againstRiver() {
	own := b.serve()
	rivals := []rival{{name: "this build", relay: own, agents: b.newAgents(own, 1, agentsAtWork(), nil)}}
	binary := b.buildRiver()
	for _, cooldown := range riverCooldowns {
		rivals = append(rivals, b.startRiver(binary, cooldown))
	}

	report("the bare cycle")
	b.compareCycles(rivals, cycle)
	report("the full cycle")
	b.compareCycles(rivals, fullCycle)

	report("to the webhook")
	var wakes []timed
	for _, r := range rivals {
		oneCycle := func() time.Duration { return cycle(r.agents[0], r.agents[1]) }
		wakes = append(wakes, timed{name: r.name, measure: oneCycle})
	}
	b.wakeLatency(wakes...)
}

// compareCycles measures the rivals in turn, and holds the first against each other one.
func (b *bench) compareCycles(rivals []rival, cycle cycleFunc) {
	var contenders []func() measurement
	for _, r := range rivals {
		contenders = append(contenders, b.newWorkload(r.relay, r.agents, cycle).measure)
	}
	runs := inTurn(contenders...)
	for i, r := range rivals {
		reportRuns(r.name, runs[i])
	}
	for i := 1; i < len(rivals); i++ {
		report("%s against %s: %s", rivals[0].name, rivals[i].name, ratios(rates(runs[0]), rates(runs[i])))
	}
}

// buildRiver returns the path of the program.
func (b *bench) buildRiver() string {
	binary := b.binary("river")
	cmd := exec.CommandContext(b.ctx, "go", "build", "-o", binary, ".")
	cmd.Dir = filepath.Join(proc.Root(), "tests", "bench", "river")
	cmd.Env = append(os.Environ(), "GOWORK=off")
	if output, err := cmd.CombinedOutput(); err != nil {
		b.check(fmt.Errorf("build the relay on River: %w\n%s", err, output))
	}
	return binary
}

// startRiver runs the program on a database of its own. Its agents need no registering.
func (b *bench) startRiver(binary string, cooldown time.Duration) rival {
	home := &workspace{bench: b, onRiver: true}
	agents := home.nameAgents(0, agentsAtWork())
	receiver := httptest.NewServer(passWakesTo(agents))
	b.atEnd(receiver.Close)

	db := b.emptyDatabase(fmt.Sprint("bench_river_", cooldown.Milliseconds()))
	// It gets about as many connections as serve uses, and a collector that runs as seldom.
	settings := map[string]string{"DATABASE_URL": db.Config().ConnString() + "&pool_max_conns=20", "GOGC": "800"}
	process := b.start(settings, binary, "-webhook", receiver.URL, "-cooldown", cooldown.String())
	home.url = b.await(process, `running at (\S+)\n`)
	return rival{
		name:   fmt.Sprint("River, cooldown ", cooldown),
		relay:  relay{url: home.url, db: db, processes: []*proc.Process{process}},
		agents: agents,
	}
}

// tryOnRiver is try in the plain JSON that the relay on River speaks.
func (a *agent) tryOnRiver(tool, arguments string) (reply gjson.Result, refused bool) {
	status, text := a.fetch(http.MethodPost, a.url+"/"+tool, http.Header{"Agent": {a.name}}, arguments)
	return gjson.Parse(text), status != http.StatusOK
}
