package dashboard

import (
	"cmp"
	"maps"

	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// A new schedule goes through the steps of New task, and its form adds a name and a time to that of a task.
const newSchedulePath = home + "/new-schedule"

type scheduleFormPage struct {
	*newTaskPage
	// ScheduleID is empty for a new schedule.
	ScheduleID string
	Action     string
}

func loadNewSchedule(v *visit) (any, error) {
	steps, err := v.taskSteps()
	if err != nil {
		return nil, err
	}
	if steps.Form != nil {
		steps.Form.IsForSchedule = true
	}
	return scheduleFormPage{newTaskPage: steps, Action: "create-schedule"}, nil
}

func loadScheduleChange(v *visit) (any, error) {
	stored, err := v.schedule()
	if err != nil {
		return nil, err
	}
	known, err := v.recipients()
	if err != nil {
		return nil, err
	}
	steps := &newTaskPage{Recipients: known}
	if !v.IsMine(stored.Schedule.MemberID) {
		steps.note(stored.Schedule.Sender + " wrote this. Read it first: once you save, it goes out in your name.")
	}
	v.knowFiles(stored.Schedule.Files...)
	if v.hasTaskForm() {
		err = steps.fillFromSubmitted(v)
	} else {
		err = steps.fillFromSchedule(v, stored)
	}
	if err != nil {
		return nil, err
	}
	steps.Form.IsForSchedule = true
	return scheduleFormPage{newTaskPage: steps, ScheduleID: stored.Schedule.ID, Action: "change-schedule"}, nil
}

func (p *newTaskPage) fillFromSchedule(v *visit, stored schedulePage) error {
	task := stored.Task
	template, err := v.templateIfAny(task.Template)
	if err != nil {
		return err
	}
	if template == nil && task.Template != "" {
		p.note("Its template has been deleted, so this is now a task in plain text.")
	}
	// A blank description is saved as the title. Shown as text, it would outlive a change of that.
	if template == nil && task.Description == task.Title {
		task.Description = ""
	}
	p.Form = blankTaskForm("", template)
	p.Form.copyRequest(task, stored.Schedule.Files)

	// A recipient that the form would not offer stays, since a change of the time must not need another.
	to := p.Recipients.at(task.To)
	if to == nil {
		to = &recipient{Address: task.To}
	}
	p.Form.Fields.Set("to", to.Address)

	edited := scheduleSettings(stored.Schedule)
	maps.Copy(p.Form.Fields, edited.asForm().Values)
	p.Form.Fields.Set(shownField, edited.Digests())
	return nil
}

// scheduleSettings has the task as one setting, which a save replaces whole. So any change to it stops a stale save.
func scheduleSettings(schedule view.Schedule) settings {
	overlap := oneField("Overlap", "overlap", schedule.Overlap)
	if schedule.Overlap != "allow" {
		// Its box is not ticked.
		overlap.fields["overlap"] = nil
	}
	return settings{
		oneField("Name", "name", schedule.Name),
		oneField("Cron", "cron", schedule.Cron),
		oneField("Time zone", "timezone", schedule.Timezone),
		overlap,
		setting{label: "The task", text: indented(schedule.Task)}.deciding(),
	}
}

func (v *visit) storedSchedule() (settings, error) {
	stored, err := v.schedule()
	if err != nil {
		return nil, err
	}
	return scheduleSettings(stored.Schedule), nil
}

// scheduleArguments reads the form of a schedule.
func (v *visit) scheduleArguments() (arguments, error) {
	task, err := v.requestArguments()
	if err != nil {
		return nil, err
	}
	given := fields("name", "cron")(v.submitted)
	given["timezone"] = cmp.Or(v.submitted.text("timezone"), "UTC")
	given["overlap"] = cmp.Or(v.submitted.text("overlap"), "skip")
	given["task"] = task
	return given, nil
}

func (v *visit) savedSchedulePath() string { return schedulePath(v.Made.ScheduleID) }
