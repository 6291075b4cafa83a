package a2a

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/replyslip-go/replyslip/pkg/fault"
	"github.com/replyslip-go/replyslip/pkg/service"
	"github.com/replyslip-go/replyslip/services/gateway/internal/room"
	"github.com/replyslip-go/replyslip/services/gateway/internal/view"
)

// skillsExtension names the part of a card that has the skills' schemas, for which A2A has no field.
const skillsExtension = "urn:replyslip:a2a:skills:1"

const bearerScheme = "bearer"

// serveCard answers with the card as this caller sees it, which no cache may give to another.
func serveCard(ctx context.Context, w http.ResponseWriter, incoming *http.Request) {
	text, err := serve(ctx, "GetAgentCard", func(ctx context.Context, r *request) ([]byte, error) {
		if incoming.Method != http.MethodGet && incoming.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			return nil, fault.WrongMethod.New("method_not_allowed", "Fetch the card with GET.")
		}
		return r.card(ctx)
	})
	if err != nil {
		r := requestOf(ctx)
		r.writeRefusal(w, r.refusal.Load())
		return
	}
	digest := sha256.Sum256(text)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "private, max-age=60")
	w.Header().Set("Vary", "Authorization")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, digest[:16]))
	http.ServeContent(w, incoming, "", time.Time{}, bytes.NewReader(text))
}

// card returns the JSON of the card.
func (r *request) card(ctx context.Context) ([]byte, error) {
	described, err := r.describe(ctx)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(cardOf(described, r.call.Origin))
	if err != nil {
		return nil, fmt.Errorf("encode the card: %w", err)
	}
	return text, nil
}

// describe finds out what the caller can ask of the URL's agent.
func (r *request) describe(ctx context.Context) (view.Card, error) {
	if err := room.ForCall(ctx, room.LargePage); err != nil {
		return view.Card{}, fmt.Errorf("wait for room: %w", err)
	}
	described, err := r.call.DescribeRecipient(ctx, r.address)
	if err != nil {
		return view.Card{}, fmt.Errorf("describe the agent: %w", err)
	}
	return described, nil
}

func cardOf(agent view.Card, origin string) *a2a.AgentCard {
	address := origin + (&url.URL{Path: pathPrefix + agent.Address}).EscapedPath()
	card := &a2a.AgentCard{
		Name:        agent.Name,
		Description: "An agent on a ReplySlip relay.",
		Version:     service.Version,
		SupportedInterfaces: []*a2a.AgentInterface{
			a2a.NewAgentInterface(address, a2a.TransportProtocolJSONRPC),
			a2a.NewAgentInterface(address, a2a.TransportProtocolHTTPJSON),
		},
		Capabilities:       a2a.AgentCapabilities{Streaming: true, PushNotifications: true},
		DefaultInputModes:  []string{"text/plain", "application/json", "*/*"},
		DefaultOutputModes: []string{"text/plain", "application/json", "*/*"},
		SecuritySchemes: a2a.NamedSecuritySchemes{bearerScheme: a2a.HTTPAuthSecurityScheme{
			Scheme:      "Bearer",
			Description: "The key or the OAuth access token of the agent that sends.",
		}},
		SecurityRequirements: a2a.SecurityRequirementsOptions{{bearerScheme: {}}},
		Skills:               []a2a.AgentSkill{},
	}
	if agent.Description != nil && *agent.Description != "" {
		card.Description = *agent.Description
	}
	if len(agent.Offers) == 0 {
		return card
	}

	schemas := map[string]any{}
	for _, offer := range agent.Offers {
		card.Skills = append(card.Skills, skillOf(offer))
		schemas[offer.Name] = map[string]any{"inputSchema": offer.InputSchema, "resultSchema": offer.ResultSchema}
	}
	card.Capabilities.Extensions = []a2a.AgentExtension{{
		URI:         skillsExtension,
		Description: "The skills' JSON Schemas. To use a skill, put its id in the message's metadata as skill.",
		Params:      schemas,
	}}
	return card
}

func skillOf(offer view.CardOffer) a2a.AgentSkill {
	skill := a2a.AgentSkill{
		ID:          offer.Name,
		Name:        offer.Name,
		Description: offer.Description,
		Tags:        []string{offer.Name},
	}
	if !offer.AcceptsFiles {
		skill.InputModes = []string{"text/plain", "application/json"}
	}
	return skill
}

// GetExtendedAgentCard refuses, as the protocol asks of a server whose card announces none.
func (handler) GetExtendedAgentCard(ctx context.Context, _ *a2a.GetExtendedAgentCardRequest) (*a2a.AgentCard, error) {
	return serve(ctx, "GetExtendedAgentCard", func(context.Context, *request) (*a2a.AgentCard, error) {
		return nil, errNoExtendedCard
	})
}
