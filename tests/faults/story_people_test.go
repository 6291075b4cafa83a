package faults

import (
	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

var toPersonKind = kind{
	name:   "task for a person",
	weight: 8,
	isNew:  true,
	play:   playToPerson,
	damage: []damage{{
		name:  "the answer is put down to another",
		after: `update tasks.tasks set closed_by = '{"kind":"person","name":"person:other"}' where title = $title`,
		want:  []string{"a task does not name the person who answered it"},
	}, {
		name:  "the answer has no entry",
		after: "delete from tasks.audit_entries where target_id in (select id::text from ($tasks) t)",
		want:  []string{"the audit log lacks task.completed"},
	}},
}

var fromPersonKind = kind{
	name:   "task from a person",
	weight: 8,
	isNew:  true,
	play:   playFromPerson,
	damage: []damage{{
		name:   "she is not told of the result",
		during: dropWakes("result"),
		want:   []string{"a result wake was never delivered"},
	}},
}

// person is a member in a browser.
type person struct {
	rt.Owner
	address string
}

// addPeople signs the owner in again, since a session of release 0.1.0 cannot answer a task, and gives her a teammate.
// Both are notified by the webhook.
func (m *team) addPeople(gateway *rt.Relay, hook *receiver) {
	owner := gateway.SignIn(m.name)
	mate := owner.Teammate(m.name+"-mate", "member")
	m.people = []person{{owner, "person:" + m.name}, {mate, "person:" + m.name + "-mate"}}
	for _, each := range m.people {
		each.API("PUT /auth/me/notifications", rt.JSON{"email": false, "webhook": rt.JSON{"url": hook.url}}).OK()
	}
}

// playToPerson sends a task to one person, or to anyone. Whoever may answer does so at once, with her own number.
func playToPerson(p *play) {
	to, asked := "person:*", p.people
	if p.random.IntN(2) == 0 {
		to, asked = p.people[0].address, p.people[:1]
	}
	task := p.send(p.sender, to, "")
	answers := rt.Together(len(asked), func(i int) reply {
		result := resultOf(p.number + i)
		answered := p.route(asked[i].Owner, "POST /tasks/"+task.id+"/complete", `{"result":`+result+"}", "task_closed")
		p.recordClosing(task, closing{"done", result}, answered)
		return answered
	})
	var winner string
	for i, answered := range answers {
		if answered.ok() {
			winner = asked[i].address
		}
	}

	p.verify = func(v *verdict) {
		stored := v.stored[0]
		if stored.ClosedBy != winner || stored.To != winner {
			v.complain("a task does not name the person who answered it")
		}
		// A notification that has not gone yet is cancelled when its task closes.
		for _, each := range asked {
			v.checkWakes(owed{reason: "task", agent: each.address, most: 1}, stored)
		}
		v.checkWakes(once("result", stored.From), stored)
		v.checkEntries(stored.ID, "task.completed")
	}
}

func playFromPerson(p *play) {
	from := p.people[p.random.IntN(len(p.people))]
	sent := p.route(from.Owner, "POST /tasks", p.sendArguments(`"`+p.recipient.Name+`"`, ""))
	task := p.record(sent.Get("task.id").Str, sent)
	p.complete(p.recipient, task, p.number, "")
	p.verify = func(v *verdict) {
		verifyWakes(v)
		v.checkEntries(v.stored[0].ID, "task.sent")
	}
}
