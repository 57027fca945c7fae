package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	scripts "github.com/uidebug/uidebug/adapters/web/page"
)

const callAgent = `(...given) => globalThis[Symbol.for('uidebug')]?.call(...given)`

// errMoved means that a frame's document was replaced while we were talking to it.
var errMoved = errors.New("the page changed while it was being read")

type agentReply struct {
	Value   json.RawMessage `json:"value"`
	NextRef int             `json:"nextRef"`
	Refusal *struct {
		Kind, Message, Cover string
		Deliberate           bool
		Box                  *adapters.Rect
	} `json:"refusal"`
}

// ask calls one of the agent's methods in a document, and decodes its result into out unless that is nil.
func (d *document) ask(ctx context.Context, method string, argument, out any) error {
	return d.askWith(ctx, method, map[string]any{"value": argument}, out)
}

// tell is ask that waits for nothing, and so may be called with the lock held.
func (d *document) tell(method string, argument any) {
	d.session.post("Runtime.callFunctionOn", map[string]any{
		"functionDeclaration": callAgent, "uniqueContextId": d.uniqueID,
		"arguments": []map[string]any{{"value": method}, {"value": argument}, {"value": 0}, {"value": d.session.page.browser.options.LookOnly}},
	})
}

func (d *document) askWith(ctx context.Context, method string, argument map[string]any, out any) error {
	b := d.session.page.browser
	for installed := false; ; installed = true {
		b.mu.Lock()
		// In a paused page no promise is ever kept, not even one that only wraps a value.
		nextRef, paused := b.nextRef, d.session.debugger.held
		b.mu.Unlock()
		var answer struct {
			Result           struct{ Value *agentReply }
			ExceptionDetails *exceptionDetails
		}
		err := d.call(ctx, "Runtime.callFunctionOn", map[string]any{
			"functionDeclaration": callAgent, "uniqueContextId": d.uniqueID, "returnByValue": true, "awaitPromise": !paused,
			"arguments": []map[string]any{{"value": method}, argument, {"value": nextRef}, {"value": b.options.LookOnly}},
		}, &answer)
		switch reply := answer.Result.Value; {
		case err != nil:
			return err
		case answer.ExceptionDetails != nil:
			return fmt.Errorf("reading the page failed: %s", answer.ExceptionDetails)
		case reply != nil:
			b.mu.Lock()
			b.nextRef = max(b.nextRef, reply.NextRef)
			b.mu.Unlock()
			return reply.decode(out)
		case installed:
			return errors.New("the page does not let uidebug's script run")
		}
		if err := d.call(ctx, "Runtime.evaluate", map[string]any{"expression": agentScript, "uniqueContextId": d.uniqueID}, nil); err != nil {
			return err
		}
	}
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
		return &adapters.BlockedError{Cover: refusal.Cover, Deliberate: refusal.Deliberate, Box: refusal.Box}
	default:
		return errors.New(refusal.Message)
	}
}

// call sends a command about this document. The protocol refuses a well-formed one only when the document is gone.
func (d *document) call(ctx context.Context, method string, params, out any) error {
	err := d.session.call(ctx, method, params, out)
	if refused := (*cdp.Error)(nil); errors.As(err, &refused) {
		return fmt.Errorf("%w (%s)", errMoved, refused.Message)
	}
	return err
}

// adopt hands the agent a node that only the protocol can reach, and returns its ref.
func (d *document) adopt(ctx context.Context, node proto.DOMBackendNodeID) (int, error) {
	var resolved proto.DOMResolveNodeResult
	if err := d.call(ctx, "DOM.resolveNode", proto.DOMResolveNode{BackendNodeID: node, ExecutionContextID: d.contextID}, &resolved); err != nil {
		return 0, err
	}
	defer d.session.post("Runtime.releaseObject", proto.RuntimeReleaseObject{ObjectID: resolved.Object.ObjectID})
	var ref int
	err := d.askWith(ctx, "adopt", map[string]any{"objectId": resolved.Object.ObjectID}, &ref)
	return ref, err
}

// adoptClosedRoots finds the closed shadow roots that the agent did not see being made: those declared in markup, and
// those from before we attached. It reads the whole DOM, so it runs once for a document, and never on a huge one.
func (d *document) adoptClosedRoots(ctx context.Context) (found bool) {
	var elements int
	if d.searchedRoots || d.ask(ctx, "elementCount", nil, &elements) != nil || elements > 5000 {
		return false
	}
	d.searchedRoots = true
	var root proto.RuntimeEvaluateResult
	if d.call(ctx, "Runtime.evaluate", map[string]any{"expression": "document", "uniqueContextId": d.uniqueID}, &root) != nil {
		return false
	}
	type node struct {
		BackendNodeID         proto.DOMBackendNodeID
		ShadowRootType        string
		Children, ShadowRoots []node
	}
	var described struct{ Node node }
	if d.call(ctx, "DOM.describeNode", map[string]any{"objectId": root.Result.ObjectID, "depth": -1, "pierce": true}, &described) != nil {
		return false
	}
	for queue := []node{described.Node}; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; n.ShadowRootType != "user-agent" {
			queue = append(append(queue, n.Children...), n.ShadowRoots...)
			if n.ShadowRootType == "closed" {
				_, err := d.adopt(ctx, n.BackendNodeID)
				found = found || err == nil
			}
		}
	}
	return found
}

const agentURL = scripts.URL

var agentScript, tapScript = scripts.Agent, scripts.Tap
