package api

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/principal"
)

func TestALargeInputIsReadInParts(t *testing.T) {
	t.Parallel()
	s, server, ctx := start(t)
	large := `"` + strings.Repeat("é", defaultPartBytes) + `"`
	req := plainRequest()
	req.Input = []byte(large)
	created, err := server.CreateTask(ctx, req)
	require.NoError(t, err)
	id := created.GetTask().GetId()
	get := func(resultOffset, inputOffset *int32) *tasksv1.GetTaskResponse {
		req := &tasksv1.GetTaskRequest{Id: id, ResultOffset: resultOffset, InputOffset: inputOffset}
		res, err := server.GetTask(ctx, req)
		require.NoError(t, err)
		return res
	}
	zero := new(int32(0))
	require.NotNil(t, get(zero, zero).GetInputPart(), "a task without a result has only its input to give")

	done := &tasksv1.CompleteTaskRequest{Id: id, ResultJson: large}
	_, err = server.CompleteTask(principal.With(ctx, s.Coder.Caller), done)
	require.NoError(t, err)
	var joined strings.Builder
	for next := zero; next != nil; {
		res := get(nil, next)
		require.Equal(t, []string{"input", "result"}, res.GetTask().GetOmitted())
		require.Less(t, proto.Size(res), defaultPartBytes+1000)
		joined.WriteString(res.GetInputPart().GetText())
		next = res.GetInputPart().NextOffset
	}
	require.Equal(t, large, joined.String())

	require.Equal(t, []string{"result", "input"}, get(zero, zero).GetTask().GetOmitted())
	require.Equal(t, large, string(get(nil, nil).GetTask().GetInput()))
	require.Equal(t, large, string(get(zero, nil).GetTask().GetInput()), "as for the callers of 0.1.0")

	for _, resultOffset := range []*int32{nil, new(int32(1))} {
		inCharacter := &tasksv1.GetTaskRequest{Id: id, InputOffset: new(int32(2)), ResultOffset: resultOffset}
		_, err = server.GetTask(ctx, inCharacter)
		require.Equal(t, []string{"input_offset"}, issuePaths(t, err))
	}
}
