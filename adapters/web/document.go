package web

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web/page"
)

// Document is the content of a frame, with the agent in it.
type Document struct {
	// ID is unique in the run.
	ID, Origin string
	Realm      Realm
	// Process is the same for documents that one of the browser's processes draws.
	Process any
	Frame   *Frame

	browser *Browser
	// The rest is touched only by the call in progress. parent and owner are the document and the ref of the iframe
	// element that holds this one, once they are known.
	parent        *Document
	owner         int
	searchedRoots bool
}

const callAgent = `(...given) => ` + page.AgentObject + `?.call(...given)`

// ErrMoved means that a frame's document was replaced while we were talking to it.
var ErrMoved = errors.New("the page changed while it was being read")

type agentReply struct {
	Value   json.RawMessage `json:"value"`
	NextRef int             `json:"nextRef"`
	Refusal *struct {
		Kind, Message, Cover string
		Deliberate, Mild     bool
		Box                  *adapters.Rect
	} `json:"refusal"`
}

// Ask calls one of the agent's methods, and decodes its result into out unless that is nil.
func (d *Document) Ask(ctx context.Context, method string, argument, out any) error {
	b := d.browser
	for installed := false; ; installed = true {
		var reply *agentReply
		switch err := d.Realm.Call(ctx, callAgent, []any{method, argument, Locked(b, func() int { return b.nextRef }), b.options.LookOnly}, &reply); {
		case err != nil:
			return err
		case reply != nil:
			b.Mu.Lock()
			b.nextRef = max(b.nextRef, reply.NextRef)
			b.Mu.Unlock()
			return reply.decode(out)
		case installed:
			return errors.New("the page does not let uidebug's script run")
		}
		if err := d.Realm.Run(ctx, page.Agent); err != nil {
			return err
		}
	}
}

// tell is Ask that waits for nothing, and so may be called with the lock held.
func (d *Document) tell(method string, argument any) {
	d.Realm.Post(callAgent, method, argument, 0, d.browser.options.LookOnly)
}

func (r *agentReply) decode(out any) error {
	switch refusal := r.Refusal; {
	case refusal == nil && (out == nil || r.Value == nil):
		return nil
	case refusal == nil:
		return json.Unmarshal(r.Value, out)
	case refusal.Kind == "stale":
		return adapters.ErrStale
	case refusal.Kind == "notReady":
		return &adapters.NotReadyError{Why: refusal.Message}
	case refusal.Kind == "blocked":
		return &adapters.BlockedError{Cover: refusal.Cover, Deliberate: refusal.Deliberate, Mild: refusal.Mild, Box: refusal.Box}
	default:
		return errors.New(refusal.Message)
	}
}

// adoptClosedRoots finds the closed shadow roots that the agent did not see being made: those declared in markup, and
// those from before we attached. It reads the whole DOM, so it runs once for a document, and never on a huge one.
func (d *Document) adoptClosedRoots(ctx context.Context) (found bool) {
	var elements int
	if d.searchedRoots || d.Ask(ctx, "elementCount", nil, &elements) != nil || elements > 5000 {
		return false
	}
	d.searchedRoots = true
	for _, root := range d.Realm.ClosedRoots(ctx) {
		found = d.Ask(ctx, "adopt", root, nil) == nil || found
	}
	return found
}
