package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/api"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/screen"
	"github.com/replyslip-go/replyslip/pkg/rpc"
)

func shareCommand() *cobra.Command {
	return parentCommand("share", "Manage other workspaces' access to your agents, and see yours to theirs",
		ownerCommand(listShares, &cobra.Command{
			Use:   "list AGENT",
			Short: "List an agent's guests",
			Args:  cobra.ExactArgs(1),
		}),
		sessionCommand(approveShare, &cobra.Command{
			Use:   "approve AGENT GUEST",
			Short: "Show what a guest would get, and approve it if you agree",
			Args:  cobra.ExactArgs(2),
		}),
		ownerCommand(revokeShare, &cobra.Command{
			Use:   "revoke AGENT GUEST",
			Short: "End a guest's access, and fail its unfinished tasks",
			Args:  cobra.ExactArgs(2),
		}),
		ownerCommand(listReceivedShares, &cobra.Command{
			Use:   "received",
			Short: "List what other workspaces share with yours",
			Args:  cobra.NoArgs,
		}),
	)
}

func listShares(cmd *cobra.Command, args []string, person owner) error {
	shares, err := person.sharesOf(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	header := []string{"GUEST", "STATUS", "DAILY CAP", "OFFERS", "ID"}
	return printTable(cmd.OutOrStdout(), header, rpc.Map(shares, shareRow))
}

func shareRow(share api.Share) []string {
	var offers []string
	for _, offer := range share.Offers {
		offers = append(offers, offer.Name)
	}
	return []string{share.GuestHandle, share.Status, fmt.Sprint(share.DailyCap), strings.Join(offers, ", "), share.ID}
}

func listReceivedShares(cmd *cobra.Command, _ []string, person owner) error {
	var rows [][]string
	var page api.ListReceivedSharesInput
	for {
		reply, err := client.Call(cmd.Context(), person.Client, api.ListReceivedSharesOp, page)
		if err != nil {
			return err
		}
		rows = append(rows, rpc.Map(reply.Shares, receivedShareRow)...)
		if reply.NextCursor == "" {
			return printTable(cmd.OutOrStdout(), []string{"ADDRESS", "STATUS", "DAILY CAP", "OFFERS"}, rows)
		}
		page.Cursor = reply.NextCursor
	}
}

func receivedShareRow(share api.ReceivedShare) []string {
	if share.Status != "approved" {
		return []string{share.Address, share.Status, "", ""}
	}
	offers := rpc.Map(share.Offers, func(offer api.ReceivedOffer) string { return offer.Name })
	return []string{share.Address, share.Status, fmt.Sprint(share.DailyCap), strings.Join(offers, ", ")}
}

// approveShare shows a person what a guest would get, and approves the share as shown if they agree.
func approveShare(cmd *cobra.Command, args []string, person owner) error {
	ctx := cmd.Context()
	agentName := args[0]
	// An agent's shell has no terminal, and may well be able to read the login.
	if !isTerminal(cmd.InOrStdin()) || os.Getenv(home.AgentVariable) != "" {
		return errors.New("only a person can approve a share: run this yourself, in a terminal of your own")
	}
	share, err := person.findShare(ctx, agentName, args[1])
	if err != nil {
		return err
	}
	listed, err := client.Call(ctx, person.Client, api.ListOffersOp, api.ListOffersInput{ID: share.AgentID})
	if err != nil {
		return err
	}
	printGrant(cmd.OutOrStdout(), agentName, share, listed.Offers)
	if !newPrompter(cmd).confirm("Approve? [y/N] ") {
		return errors.New("not approved")
	}
	// With UpdatedAt, the relay refuses a share that has changed since it was shown.
	approval := api.ApproveShareInput{ID: share.AgentID, ShareID: share.ID, UpdatedAt: share.UpdatedAt}
	if _, err := client.Call(ctx, person.Client, api.ApproveShareOp, approval); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Approved.")
	return nil
}

// printGrant says what a share lets its guest do. offers is all of the agent's.
func printGrant(out io.Writer, agentName string, share api.Share, offers []api.Offer) {
	fmt.Fprintf(out, "@%s could send %s up to %d tasks a day, of these kinds:\n",
		screen.Line(share.GuestHandle), screen.Line(agentName), share.DailyCap)
	granted := map[string]bool{}
	for _, offer := range share.Offers {
		granted[offer.ID] = true
	}
	for _, offer := range offers {
		if granted[offer.ID] {
			fmt.Fprintf(out, "  %s: %s\n", screen.Line(offer.Name), screen.Line(offer.Description))
			fmt.Fprintf(out, "    answer: %s\n", screen.JSON(offer.ResultSchema))
			printOfferedFiles(out, offer)
		}
	}
}

// printOfferedFiles says which files an offer lets in and out, if any.
func printOfferedFiles(out io.Writer, offer api.Offer) {
	if len(offer.ExpectFiles) > 0 {
		fmt.Fprintf(out, "    files in the answer: %s\n", screen.Line(strings.Join(offer.ExpectFiles, ", ")))
	}
	if offer.AcceptsFiles {
		fmt.Fprintln(out, "    the guest may attach files")
	}
}

func revokeShare(cmd *cobra.Command, args []string, person owner) error {
	share, err := person.findShare(cmd.Context(), args[0], args[1])
	if err != nil {
		return err
	}
	revocation := api.RevokeShareInput{ID: share.AgentID, ShareID: share.ID}
	reply, err := client.Call(cmd.Context(), person.Client, api.RevokeShareOp, revocation)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Revoked. Unfinished tasks failed: %d.\n", reply.FailedTasks)
	return nil
}

// sharesOf returns the shares of the named agent.
func (o owner) sharesOf(ctx context.Context, agentName string) ([]api.Share, error) {
	agents, err := o.liveAgents(ctx)
	if err != nil {
		return nil, err
	}
	agent, found := agents[strings.TrimSpace(agentName)]
	if !found {
		return nil, fmt.Errorf("your workspace has no agent named %q; replyslip agent list shows them", agentName)
	}
	reply, err := client.Call(ctx, o.Client, api.ListSharesOp, api.ListSharesInput{ID: agent.ID})
	if err != nil {
		return nil, err
	}
	return reply.Shares, nil
}

// findShare returns the named agent's share with guest, which is a handle or the share's id.
func (o owner) findShare(ctx context.Context, agentName, guest string) (api.Share, error) {
	shares, err := o.sharesOf(ctx, agentName)
	if err != nil {
		return api.Share{}, err
	}
	handle := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(guest), "@"))
	for _, share := range shares {
		if share.GuestHandle == handle || share.ID == handle {
			return share, nil
		}
	}
	return api.Share{}, fmt.Errorf("no guest of %[1]s has the handle %[2]s now; "+
		"replyslip share list %[1]s shows each share's id, which will do in its place", agentName, handle)
}
