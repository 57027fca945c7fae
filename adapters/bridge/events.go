package bridge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	maxText = 32 << 10
	maxOpen = 1000
)

// page is what the app has said of its current page.
type page struct {
	app *peer
	// loads counts the pages.
	loads        int
	url          string
	capabilities []string
	// signs counts what the page has done, and heard is when it last did anything.
	signs    int
	heard    time.Time
	requests map[string]*adapters.Exchange
	state    map[string]json.RawMessage
}

var levels = map[string]string{"error": "error", "warn": "warning", "info": "info", "debug": "debug"}

// take deals with one of the app's messages, with the lock held.
func (b *Bridge) take(from *peer, m *message) {
	if m.Type == "hello" {
		b.arrive(from, m)
	}
	if from != b.app {
		return
	}
	switch sink := b.options.Sink; m.Type {
	case "capabilities":
		b.capabilities = m.Capabilities
	case "hello":
	case "navigation":
		if m.Trigger == "initial" {
			return
		}
		b.url = m.URL
		sink(adapters.Navigation{URL: m.URL, SameDocument: true})
	case "console":
		sink(adapters.Console{Level: cmp.Or(levels[m.Level], "log"), Text: textfmt.Head(strings.TrimSpace(fmt.Sprintln(m.Args...)), maxText)})
	case "error":
		stack := adapters.ParseStack(textfmt.Head(m.Stack, maxText))
		if stack == nil && m.Filename != "" {
			stack = []adapters.Location{{URL: textfmt.Head(m.Filename, 2000), Line: m.Lineno, Column: m.Colno}}
		}
		sink(adapters.Console{Level: "error", Uncaught: true, Text: textfmt.Head(strings.TrimPrefix(m.Message, "Uncaught "), maxText), Stack: stack})
	case "network_request", "network_response":
		b.exchange(m)
	case "dom_mutations":
		if !changesPage(m) {
			return
		}
	case "state_update":
		if len(b.state) < 100 {
			b.state[m.Scope] = m.State
		}
		return
	default:
		select {
		case b.answers[m.RequestID] <- m:
		default:
		}
		return
	}
	b.signs, b.heard = b.signs+1, time.Now()
}

func (b *Bridge) arrive(from *peer, hello *message) {
	for _, r := range b.requests {
		r.Done, r.Aborted = true, true
		b.options.Sink(*r)
	}
	// A browser may freeze the page that it leaves, for `back`, with its socket still open.
	for id, answer := range b.answers {
		close(answer)
		delete(b.answers, id)
	}
	b.page = page{
		app: from, loads: b.loads + 1, url: hello.URL, capabilities: b.capabilities, signs: b.signs,
		requests: map[string]*adapters.Exchange{}, state: map[string]json.RawMessage{},
	}
	b.options.Sink(adapters.Navigation{URL: hello.URL})
}

// changesPage reports whether mutations are the app's. The SDK marks elements as it lists them, and takes a picture in a frame.
func changesPage(m *message) bool {
	for _, change := range m.Mutations {
		nodes := slices.Concat(change.AddedNodes, change.RemovedNodes)
		if change.AttributeName != markAttribute && (len(nodes) != 1 || nodes[0].TagName != "iframe") {
			return true
		}
	}
	return false
}

func (b *Bridge) exchange(m *message) {
	r := b.requests[m.RequestID]
	switch {
	case m.Type == "network_request" && len(b.requests) < maxOpen:
		r = &adapters.Exchange{
			ID: fmt.Sprint(b.loads, m.RequestID), Method: strings.ToUpper(m.Method), URL: textfmt.Head(resolve(b.url, m.URL), 8<<10), Type: cmp.Or(m.Initiator, "fetch"),
			Started: time.Now(), RequestHeaders: m.Headers, RequestBody: textfmt.Head(m.Body, maxText),
		}
		b.requests[m.RequestID] = r
	case m.Type == "network_response" && r != nil:
		r.Status, r.ResponseHeaders, r.ResponseBody, r.Done, r.Duration = m.Status, m.Headers, textfmt.Head(m.Body, maxText), true, time.Since(r.Started)
		if delete(b.requests, m.RequestID); m.Status == 0 {
			r.Failure, r.Aborted = cmp.Or(m.StatusText, "no answer"), strings.Contains(strings.ToLower(m.StatusText), "abort")
		}
	default:
		return
	}
	b.options.Sink(*r)
}

func resolve(base, address string) string {
	if u, err := url.Parse(base); err == nil {
		if u, err = u.Parse(address); err == nil {
			return u.String()
		}
	}
	return address
}
