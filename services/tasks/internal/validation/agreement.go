package validation

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/replyslip-go/replyslip/pkg/input"
	"github.com/replyslip-go/replyslip/pkg/jsonvalue"
	"github.com/replyslip-go/replyslip/pkg/warning"
	"github.com/replyslip-go/replyslip/services/tasks/internal/task"
)

// maxListedBytes bounds the names of properties in a sentence about agree_on.
const maxListedBytes = 200

// AgreeOn refuses a pointer at which the request's results can have nothing, and warns of one that its schema does not
// describe. It comes before anyone is asked, since such a group would end as impossible whatever they answered.
func (v Validator) AgreeOn(ctx context.Context, payer string, request *task.Request, pointer string) error {
	reach, err := v.Schemas.Reach(ctx, payer, resultSchemaOf(request), pointer)
	if isUnusable(err) {
		// Nothing can be told from such a schema.
		return nil
	}
	if err != nil {
		return fmt.Errorf("follow agree_on through the schema: %w", err)
	}

	advice := `Use "" for the whole result`
	if len(reach.Listed) > 0 {
		advice = "The properties there are: " + input.Cut(strings.Join(reach.Listed, ", "), maxListedBytes)
	}
	if reach.Forbidden {
		return input.Refuse("agree_on", "is %q, where the result schema allows no value. %s", pointer, advice)
	}
	if !reach.Described {
		warning.Add(ctx, fmt.Sprintf("agree_on is %q, which the result schema does not describe. "+
			"A result with no value there agrees with nothing. %s.", pointer, advice))
	}
	return nil
}

// Vote returns what a valid result has at the pointer, or nil if it has nothing there.
func (v Validator) Vote(ctx context.Context, payer string, result []byte, pointer string) (*task.Vote, error) {
	value := jsonvalue.At(result, pointer)
	if value == nil {
		return nil, nil
	}
	canonical, err := v.Canonical(ctx, payer, value)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(canonical)
	return &task.Vote{Value: value, Digest: digest[:]}, nil
}
