package faults

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// damage is a fault that a relay might have, made with SQL. There $title is that of the story's tasks, $number is the
// story's, and $tasks selects the ids of its tasks.
type damage struct {
	name string
	// during runs before the story, and after once it has ended.
	during, after string
	// want is all that the checker must say of the story.
	want []string
}

// onWakes is damage that runs PL/pgSQL before each of the story's wakes with this reason enters the outbox. It spares
// the wake of the send, which has the task's own time.
func onWakes(reason, statements string) string {
	return `create function wakes.damage_$number() returns trigger language plpgsql security definer as $$ begin
			if new.task_id not in ($tasks and created_at < new.created_at) or pg_trigger_depth() > 1 then
				return new;
			end if; ` + statements + `
		end $$;
		create trigger damage_$number before insert on wakes.outbox
			for each row when (new.reason = '` + reason + `') execute function wakes.damage_$number()`
}

func dropWakes(reason string) string { return onWakes(reason, "return null;") }

func doubleWakes(reason string) string {
	return onWakes(reason, `insert into wakes.outbox
		select * from jsonb_populate_record(new, jsonb_build_object('id', gen_random_uuid())); return new;`)
}

// copyTask stores the story's first task once more.
const copyTask = `
	create temporary table copied as select * from tasks.tasks where title = $title limit 1;
	update copied set id = gen_random_uuid();
	do $$ declare columns text := (
		select string_agg(quote_ident(attname), ',') from pg_attribute
		where attrelid = 'tasks.tasks'::regclass and attnum > 0 and not attisdropped and attgenerated = '');
	begin execute format('insert into tasks.tasks (%s) select %1$s from copied', columns); end $$`

func TestTheCheckerReportsExactlyTheDamageInEachKindOfStory(t *testing.T) {
	t.Parallel()
	relay := startCluster(t)
	load := newLoad(t, relay, *seed)
	load.upgraded()
	// No reply is lost here, so only a lease that is meant to lapse need ever do so.
	load.leaseSeconds = 600
	close(load.stopping)

	type trial struct {
		damage
		kind *kind
	}
	// A story's number is its place here, from 1.
	var trials []trial
	for _, each := range allKinds() {
		for _, planted := range append([]damage{{name: "no damage"}}, each.damage...) {
			trials = append(trials, trial{planted, each})
		}
	}
	plant := func(number int, script string) {
		title := "'" + titleOf(number) + "'"
		tasks := "select id from tasks.tasks where title = " + title
		relay.sql(strings.NewReplacer("$title", title, "$number", fmt.Sprint(number), "$tasks", tasks).Replace(script))
	}

	for i, each := range trials {
		if each.during != "" {
			plant(i+1, each.during)
		}
	}
	var playing sync.WaitGroup
	for i, each := range trials {
		playing.Go(func() { load.perform(t.Context(), each.kind, i+1) })
	}
	playing.Wait()
	conn := relay.connect()
	defer conn.Close(t.Context())
	(&checker{t: t, load: load, conn: conn}).awaitEmptyOutbox()
	for i, each := range trials {
		if each.after != "" {
			// The relay's own triggers would refuse some of the damage.
			plant(i+1, "set session_replication_role = replica; "+each.after)
		}
	}

	said := map[int][]string{}
	for _, found := range check(t, relay, load).problems {
		if assert.NotNil(t, found.story, found) && !slices.Contains(said[found.story.number], found.what) {
			said[found.story.number] = append(said[found.story.number], found.what)
		}
	}
	for i, each := range trials {
		assert.ElementsMatch(t, each.want, said[i+1], "%s: %s", each.kind.name, each.name)
	}
}
