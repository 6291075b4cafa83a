package operation

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/replyslip-go/replyslip/pkg/fault"
	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
	"github.com/replyslip-go/replyslip/pkg/permission"
	"github.com/replyslip-go/replyslip/pkg/principal"
	"github.com/replyslip-go/replyslip/pkg/rpc"
	"github.com/replyslip-go/replyslip/services/gateway/internal/field"
)

// declaredNames reads the package's source for the variables that declare or forward makes.
func declaredNames(t *testing.T) []string {
	t.Helper()
	declaration := regexp.MustCompile(`(?m)^var (\w+) = (?:declare|forward)\b`)
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	var names []string
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}

func TestEveryOperationIsListedOnceUnderItsName(t *testing.T) {
	t.Parallel()
	require.ElementsMatch(t, declaredNames(t), rpc.Map(All, func(op *Operation) string { return op.Name }))
}

func TestEveryOperationFitsItsMethod(t *testing.T) {
	t.Parallel()
	for _, op := range All {
		name := protoreflect.FullName(strings.ReplaceAll(op.Method[1:], "/", "."))
		found, err := protoregistry.GlobalFiles.FindDescriptorByName(name)
		require.NoError(t, err)
		method := found.(protoreflect.MethodDescriptor)
		// A stream has no one request, so its operation has a message of the gateway's own.
		if !method.IsStreamingClient() && !method.IsStreamingServer() {
			require.Equal(t, method.Input().FullName(), op.request.Descriptor().FullName(), op.Name)
		}
		if op.response != nil {
			require.Equal(t, method.Output().FullName(), op.response.FullName(), op.Name)
		}
		requireFields(t, op.request.Descriptor(), op.Inputs)
	}
}

// kindOfType is the kind of field that each type of input fills. Any input can also fill bytes, with its JSON text.
var kindOfType = map[field.Type]protoreflect.Kind{
	field.TextType:       protoreflect.StringKind,
	field.TimeType:       protoreflect.StringKind,
	field.TextListType:   protoreflect.StringKind,
	field.IntegerType:    protoreflect.Int32Kind,
	field.BooleanType:    protoreflect.BoolKind,
	field.ObjectType:     protoreflect.MessageKind,
	field.ObjectListType: protoreflect.MessageKind,
}

func requireFields(t *testing.T, request protoreflect.MessageDescriptor, inputs []field.Input) {
	t.Helper()
	for _, in := range inputs {
		holder := request
		if in.Parent != "" {
			holder = request.Fields().ByName(protoreflect.Name(in.Parent)).Message()
		}
		target := holder.Fields().ByName(protoreflect.Name(in.Name))
		require.NotNil(t, target, "%s has no field %s", holder.Name(), in.Name)
		// The lists of tasks have this number as text, as it comes from a query.
		isNumberAsText := in.Name == "limit" && target.Kind() == protoreflect.StringKind
		if target.Kind() == protoreflect.BytesKind || isNumberAsText {
			continue
		}
		require.Equal(t, kindOfType[in.Type], target.Kind(), target.FullName())
		require.Equal(t, in.Type == field.TextListType || in.Type == field.ObjectListType, target.IsList())
		requireFields(t, target.Message(), in.Members)
	}
}

func TestToolsAreForAgentsAndRoutesForTheOthers(t *testing.T) {
	t.Parallel()
	for _, op := range All {
		require.NotZero(t, op.Rule(), "%s has no row in the table of permissions", op.Name)
	}
	for _, op := range Tools() {
		require.True(t, op.Rule().Admits(permission.Agent), op.Name)
		for _, argument := range op.Arguments() {
			require.NotEmpty(t, argument.Meaning, "%s of %s", argument.Name, op.Tool.Name)
		}
	}
	for _, op := range Routes() {
		require.True(t, op.Rule().Admits(permission.Person|permission.Watcher|permission.Visitor), op.Name)
		require.Len(t, op.RouteInputs().Path, strings.Count(op.Route.Pattern, "{"), op.Name)
	}
}

func TestAnOperationRefusesWhomItsRowLeavesOut(t *testing.T) {
	t.Parallel()
	agent := principal.With(t.Context(), &principal.Principal{Kind: principal.Agent})
	// The call has no services, so it cannot have reached one.
	_, err := ApproveShare.Do(agent, &Call{}, &tasksv1.ApproveShareRequest{})
	require.True(t, fault.Is(err, "unauthorized"), err)
}
