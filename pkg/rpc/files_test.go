package rpc

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

func TestEveryRequestThatSpeaksOfFilesNeedsThem(t *testing.T) {
	t.Parallel()
	aboutFiles := []protoreflect.Name{"files", "expect_files", "accepts_files"}
	checked := 0
	for _, file := range []protoreflect.FileDescriptor{
		tasksv1.File_replyslip_tasks_v1_tasks_proto,
		tasksv1.File_replyslip_tasks_v1_templates_proto,
		tasksv1.File_replyslip_tasks_v1_sharing_proto,
	} {
		methods := file.Services().Get(0).Methods()
		for i := range methods.Len() {
			requestType, err := protoregistry.GlobalTypes.FindMessageByName(methods.Get(i).Input().FullName())
			require.NoError(t, err)
			require.False(t, needsFiles(requestType.New().Interface()), methods.Get(i).Name())

			fields := requestType.Descriptor().Fields()
			for j := range fields.Len() {
				field := fields.Get(j)
				if slices.Contains(aboutFiles, field.Name()) {
					require.True(t, needsFiles(with(requestType.New(), field).Interface()), field.FullName())
					checked++
				}
			}
		}
	}
	require.NotZero(t, checked)
	group := &tasksv1.CreateTaskGroupRequest{Task: &tasksv1.CreateTaskRequest{Files: []string{"id"}}}
	require.True(t, needsFiles(group))
}

// with gives the field some value.
func with(req protoreflect.Message, field protoreflect.FieldDescriptor) protoreflect.Message {
	switch {
	case field.IsList():
		req.Mutable(field).List().Append(protoreflect.ValueOfString("x"))
	case field.Kind() == protoreflect.BoolKind:
		req.Set(field, protoreflect.ValueOfBool(true))
	default:
		req.Set(field, protoreflect.ValueOfBytes([]byte("[]")))
	}
	return req
}
