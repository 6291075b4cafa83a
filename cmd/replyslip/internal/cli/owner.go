package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/client"
	"github.com/replyslip-go/replyslip/cmd/replyslip/internal/home"
)

// owner is the signed-in person: the saved login, and a client that acts with its session or her API token.
type owner struct {
	home.Login
	*client.Client
}

// actingPerson returns the maker of the token in REPLYSLIP_TOKEN, or else the person who is signed in.
func actingPerson(urlFlag string) (owner, error) {
	if givenToken() != "" {
		return tokenMaker(urlFlag)
	}
	return signedIn(urlFlag)
}

// signedIn returns the person who is signed in on this machine.
// It fails if the user has named another relay, since the session must never go there.
func signedIn(urlFlag string) (owner, error) {
	saved, err := home.LoadLogin()
	if err != nil && keyIsInForce() {
		return owner{}, fmt.Errorf("%w; this command is for a person, and %s is an agent's key, "+
			"which replyslip call whoami shows", err, keyVariable)
	}
	if err != nil {
		return owner{}, err
	}
	origin, err := chooseOrigin(urlFlag, saved.RelayURL)
	if err != nil {
		return owner{}, err
	}
	if !client.SameRelay(origin, saved.RelayURL) {
		return owner{}, fmt.Errorf("you are signed in to %s, not %s: run replyslip login --url %[2]s",
			saved.RelayURL, origin)
	}
	return owner{Login: saved, Client: &client.Client{Origin: origin, Session: saved.Session}}, nil
}

// ownerAction is the work of a command that acts for the signed-in person.
type ownerAction func(cmd *cobra.Command, args []string, person owner) error

// ownerCommand gives cmd the flag --url, and has it run act for the person whom actingPerson returns.
func ownerCommand(act ownerAction, cmd *cobra.Command) *cobra.Command {
	var url string
	addURLFlag(cmd, &url)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		person, err := actingPerson(url)
		if err != nil {
			return err
		}
		return act(cmd, args, person)
	}
	return cmd
}
