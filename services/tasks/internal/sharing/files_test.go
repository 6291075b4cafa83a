package sharing

import (
	"testing"

	"github.com/stretchr/testify/require"

	tasksv1 "github.com/replyslip-go/replyslip/pkg/gen/replyslip/tasks/v1"
)

func TestAnAgentThatOpensAnOfferToFilesNeedsApproval(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	upsert := func(acceptsFiles bool, expectFiles ...string) string {
		_, err := r.UpsertOffer(r.agent, &tasksv1.UpsertOfferRequest{
			Agent:        reviewer.GetName(),
			Name:         "review",
			Description:  "About",
			ResultSchema: anyObject,
			AcceptsFiles: acceptsFiles,
			ExpectFiles:  expectFiles,
		})
		require.NoError(t, err)
		status := r.share().GetStatus()
		require.NoError(t, r.approve(""))
		return status
	}
	require.Equal(t, pending, upsert(true))
	require.Equal(t, approved, upsert(true))
	require.Equal(t, approved, upsert(false), "that narrows the share")
	require.Equal(t, pending, upsert(false, "*.diff"))
}

func TestAPersonChangesOneOfAnOffersTermsForFiles(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	update := func(acceptsFiles *bool, expectFiles []byte) (*tasksv1.Offer, error) {
		res, err := r.UpdateOffer(r.person, &tasksv1.UpdateOfferRequest{
			Id:           reviewer.GetId(),
			OfferId:      r.reviewID,
			AcceptsFiles: acceptsFiles,
			ExpectFiles:  expectFiles,
		})
		return res.GetOffer(), err
	}
	_, err := update(nil, []byte(`[" *.diff"]`))
	require.NoError(t, err)
	offer, err := update(new(true), nil)
	require.NoError(t, err)
	require.Equal(t, []string{"*.diff"}, offer.GetExpectFiles())
	offer, err = update(nil, []byte(`[]`))
	require.NoError(t, err)
	require.Empty(t, offer.GetExpectFiles())
	require.True(t, offer.GetAcceptsFiles())
	require.Equal(t, approved, r.share().GetStatus())

	_, err = update(nil, []byte(`"*.diff"`))
	require.ErrorContains(t, err, "expect_files must be an array of strings")
	_, err = update(nil, nil)
	require.ErrorContains(t, err, "must have at least one of")
}
