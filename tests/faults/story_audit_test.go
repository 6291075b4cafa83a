package faults

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

var auditKind = kind{
	name:   "audited change",
	weight: 8,
	isSlow: true,
	isNew:  true,
	play:   playAudited,
	damage: []damage{{
		name:  "a change has no entry",
		after: "delete from auth.audit_entries where target_name = 'Audited$number' and action = 'agent.created'",
		want:  []string{"the audit log lacks agent.created"},
	}, {
		name: "a repeated call has a second entry",
		after: `insert into auth.audit_entries
			select (jsonb_populate_record(e, jsonb_build_object('id', gen_random_uuid()))).*
			from auth.audit_entries e where target_name = 'Audited$number' and action = 'agent.paused'`,
		want: []string{"the audit log has agent.paused for no change"},
	}, {
		name:  "an entry has no change",
		after: "update auth.agents set paused = false where name = 'Audited$number'",
		want:  []string{"an acknowledged change to an agent was lost", "the audit log has agent.paused for no change"},
	}},
}

// playAudited has a person make an agent and pause it. She does each twice, and the second time changes nothing.
// The entries of the tasks service are checked with people's tasks, and with schedules.
func playAudited(p *play) {
	owner, name := p.people[0].Owner, fmt.Sprint("Audited", p.number)
	var id string
	for range 2 {
		created := p.route(owner, "POST /agents", fmt.Sprintf(`{"name":%q}`, name), "name_taken")
		id = cmp.Or(id, created.Get("agent.id").Str)
	}
	// If the reply was lost, she does not know its id.
	wasPaused := id != ""
	if wasPaused {
		p.route(owner, "PATCH /agents/"+id, `{"paused":true}`)
		p.route(owner, "PATCH /agents/"+id, `{"paused":true}`)
	}

	p.verify = func(v *verdict) {
		isPaused, exists := v.audit.paused[name]
		if !exists || isPaused != wasPaused {
			v.complain("an acknowledged change to an agent was lost")
		}
		var changes []string
		if exists {
			changes = append(changes, "agent.created")
		}
		if isPaused {
			changes = append(changes, "agent.paused")
		}
		v.checkEntries(name, changes...)
	}
}

// auditLog is the entries that stories cause, with the agents that they are about.
type auditLog struct {
	// actions has them by a task's id, or by an agent's or a schedule's name.
	actions map[string][]string
	// paused has each agent by its name.
	paused map[string]bool
}

func (c *checker) loadAuditLog() {
	c.audit = auditLog{actions: map[string][]string{}, paused: map[string]bool{}}
	for _, entry := range rowsOf[struct{ Target, Action string }](c, `
		select target_name, action from auth.audit_entries where target_name like 'Audited%'
		union all
		select case target_kind when 'task' then target_id else target_name end, action from tasks.audit_entries`) {
		c.audit.actions[entry.Target] = append(c.audit.actions[entry.Target], entry.Action)
	}
	type agent struct {
		Name   string
		Paused bool
	}
	for _, each := range rowsOf[agent](c, "select name, paused from auth.agents") {
		c.audit.paused[each.Name] = each.Paused
	}
}

// checkEntries requires a target to have one entry for each of the actions, and no other.
func (v *verdict) checkEntries(target string, actions ...string) {
	others := slices.Clone(v.audit.actions[target])
	for _, action := range actions {
		i := slices.Index(others, action)
		if i < 0 {
			v.complain("the audit log lacks %s", action)
			continue
		}
		others = slices.Delete(others, i, i+1)
	}
	for _, action := range others {
		v.complain("the audit log has %s for no change", action)
	}
}

// checkNoOtherEntries finds the entries about tasks that do not exist.
func (c *checker) checkNoOtherEntries(told map[string]bool) {
	for target, actions := range c.audit.actions {
		if strings.HasPrefix(actions[0], "task.") && !told[target] {
			c.load.complain(problem{task: target, what: "the audit log has " + actions[0] + " for no change"})
		}
	}
}
