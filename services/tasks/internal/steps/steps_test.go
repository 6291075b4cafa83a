package steps_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replyslip-go/replyslip/pkg/pgtest"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/tasks/internal/steps"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
	"github.com/replyslip-go/replyslip/services/tasks/internal/tasktest"
	"github.com/replyslip-go/replyslip/services/tasks/internal/validation"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func result(text string) validation.Argument {
	return validation.Argument{Name: "result", JSON: []byte(text)}
}

func TestEachStepIsStoredWithItsWake(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	id := s.SendTask(s.Planner, tasktest.Call("Coder")).ID
	byCoder := steps.Call{Actor: s.Coder.Actor, TaskID: id}
	for _, answerer := range []task.Actor{s.Planner.Actor, s.Owner} {
		_, err := s.Steps.Ask(t.Context(), byCoder, "Which branch?")
		require.NoError(t, err)
		_, err = s.Steps.Answer(t.Context(), steps.Call{Actor: answerer, TaskID: id}, "main", "", "")
		require.NoError(t, err)
	}
	require.Empty(t, s.Complete(s.Coder, id))

	stored := s.Stored(id)
	require.Equal(t, task.Done, stored.Status)
	require.Equal(t, []bool{false, true}, rpc.Map(stored.Answers, func(a task.Answer) bool { return a.ByPerson }))
	require.Equal(t, []string{
		"Coder answer", "Coder answer", "Coder task", "Planner question", "Planner question", "Planner result",
	}, s.Wakes(id))
	s.RequireStorageAddsUp()
}

func TestOneCloserOfATaskWins(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	for range 10 {
		id := s.SendTask(s.Planner, tasktest.Call("Coder")).ID
		byCoder := steps.Call{Actor: s.Coder.Actor, TaskID: id}
		outcomes := tasktest.Race(9, func(i int) string {
			var err error
			switch i % 3 {
			case 0:
				_, _, err = s.Steps.Complete(t.Context(), byCoder, result(fmt.Sprintf(`{"n":%d}`, i)))
			case 1:
				_, err = s.Steps.Fail(t.Context(), byCoder, "I cannot.")
			default:
				_, err = s.Steps.Cancel(t.Context(), steps.Call{Actor: s.Planner.Actor, TaskID: id}, "")
			}
			return tasktest.Code(err)
		})
		require.Equal(t, map[string]int{"": 1, "task_closed": 8}, outcomes)
		require.Len(t, s.Wakes(id), 2)
	}
}

func TestSendingTheSameResultAgainIsARepeat(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	call := steps.Call{Actor: s.Coder.Actor, TaskID: s.SendTask(s.Planner, tasktest.Call("Coder")).ID}
	complete := func(text string) string {
		_, replayed, err := s.Steps.Complete(t.Context(), call, result(text))
		if replayed {
			return "replayed"
		}
		return tasktest.Code(err)
	}
	require.Equal(t, map[string]int{"": 1, "replayed": 7}, tasktest.Race(8, func(int) string {
		return complete(`{"a":9007199254740993,"b":1}`)
	}))
	require.Equal(t, "replayed", complete(`{"b":1.0, "a":9007199254740993}`))
	require.Equal(t, "task_closed", complete(`{"a":9007199254740992,"b":1}`))
	require.Equal(t, "task_closed", complete(`7`))
}

func TestARefusedResultLeavesOnlyItsReason(t *testing.T) {
	t.Parallel()
	s := tasktest.Start(t)
	call := steps.Call{Actor: s.Coder.Actor, TaskID: s.SendTask(s.Planner, tasktest.Call("Coder")).ID}
	_, _, err := s.Steps.Complete(t.Context(), call, result(`["secret"]`))
	require.Equal(t, "result_schema_mismatch", tasktest.Code(err))

	require.Equal(t, task.Open, s.Stored(call.TaskID).Status)
	events := s.Texts("select kind || ' ' || details::text from tasks.events")
	require.Len(t, events, 1)
	require.Contains(t, events[0], `refused {"agent":"Coder","error":"result_schema_mismatch"`)
	require.NotContains(t, events[0], "secret")
}
