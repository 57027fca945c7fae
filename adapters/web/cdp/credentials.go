package cdp

import (
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
)

// This file adds the target's headers and login to requests, one hop at a time. The protocol's own extra headers would go
// to every host.

// headersFor returns the headers that a request is to be sent with, or nil to leave it as it is.
func (b *Browser) headersFor(e *requestPaused) (all []*proto.FetchHeaderEntry) {
	given := b.options.Credentials
	if len(given.Headers) == 0 || !given.For(e.Request.URL) {
		return nil
	}
	for name, value := range e.Request.Headers {
		// The browser adds the cookies itself.
		if adapters.Header(given.Headers, name) == "" && !strings.EqualFold(name, "cookie") {
			all = append(all, &proto.FetchHeaderEntry{Name: name, Value: value})
		}
	}
	for name, value := range given.Headers {
		all = append(all, &proto.FetchHeaderEntry{Name: name, Value: value})
	}
	return all
}

type authRequired struct {
	RequestID     string
	AuthChallenge struct{ Source, Origin string }
}

// onAuthRequired gives the login once. A server that asks again has refused it, and its answer then goes to the page.
func (b *Browser) onAuthRequired(s *session, e *authRequired) {
	given, answer := b.options.Credentials, map[string]string{"response": "CancelAuth"}
	switch {
	case e.AuthChallenge.Source == "Proxy":
		answer["response"] = "Default"
	case given.For(e.AuthChallenge.Origin) && !b.challenged[e.RequestID]:
		if len(b.challenged) >= web.MaxOpen {
			clear(b.challenged)
		}
		b.challenged[e.RequestID] = true
		answer = map[string]string{"response": "ProvideCredentials", "username": given.User, "password": given.Password}
	}
	b.wire.post(idOf(s), "Fetch.continueWithAuth", map[string]any{"requestId": e.RequestID, "authChallengeResponse": answer})
}
