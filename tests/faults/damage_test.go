package faults

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCheckerCatchesADroppedWakeAndOtherDamage(t *testing.T) {
	t.Parallel()
	relay := startCluster(t)
	load := newLoad(t, relay, *seed)
	pair := load.pairs[0]
	var ids []string
	for number := range 4 {
		id, err := load.runTask(t.Context(), pair, number, completed)
		require.NoError(t, err)
		ids = append(ids, id)
	}
	require.Empty(t, check(t, relay, load).problems)

	// The task commits, and its first wake never reaches the outbox.
	relay.sql(`create function wakes.swallow() returns trigger language plpgsql as 'begin return null; end';
		create trigger swallow before insert on wakes.outbox
			for each row when (new.reason = 'task') execute function wakes.swallow()`)
	unannounced, err := load.runTask(t.Context(), pair, 4, completed)
	require.NoError(t, err)
	require.Equal(t, []string{"never delivered: task wake of " + unannounced}, check(t, relay, load).problems)

	relay.sql("delete from tasks.tasks where id = '" + ids[0] + "'")
	relay.sql(`update tasks.tasks set result = '{"number":-1}' where id = '` + ids[1] + "'")
	relay.sql("update tasks.tasks set status = 'failed' where id = '" + ids[2] + "'")
	relay.sql(`insert into wakes.outbox (id, workspace_id, agent_id, reason, task_id, channel, due_at, created_at)
		select gen_random_uuid(), workspace_id, agent_id, reason, task_id, 'webhook', now(), now() from wakes.history
		where reason = 'result' and task_id = '` + ids[3] + "'")
	require.Subset(t, check(t, relay, load).problems, []string{
		"acknowledged task lost: " + ids[0],
		"for a change that did not commit: result wake of " + ids[0],
		"acknowledged result lost: " + ids[1],
		"closed twice: " + ids[2],
		"delivered under 2 ids: result wake of " + ids[3],
	})
}
