package bidi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
)

// callLimit bounds any one command. The watchdog frees a page that loops long before it is reached.
const callLimit = 40 * time.Second

// call sends a command and waits for its answer, or for a dialog, behind which the page answers nothing.
func (b *Browser) call(ctx context.Context, method string, params, out any) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	unblocked := b.Unblocked()
	if err := context.Cause(unblocked); err != nil {
		return err
	}
	defer context.AfterFunc(unblocked, func() { cancel(context.Cause(unblocked)) })()
	defer time.AfterFunc(callLimit, func() { cancel(errors.New("the page does not respond")) }).Stop()
	return b.wire.call(ctx, method, params, out)
}

// ask is call for a command about a document. The protocol refuses a well-formed one only when that is gone.
func (b *Browser) ask(ctx context.Context, method string, params, out any) error {
	err := b.call(ctx, method, params, out)
	if refused := (*refusal)(nil); errors.As(err, &refused) && (refused.code == "unknown error" || strings.HasPrefix(refused.code, "no such")) {
		return fmt.Errorf("%w (%s)", web.ErrMoved, refused.message)
	}
	return err
}

// realm is a document's script context, as a web.Realm.
type realm struct {
	*Browser
	id, frame string
	// alive ends when the document goes away.
	alive context.Context
	end   context.CancelCauseFunc
}

// node is the protocol's reference to one.
type node struct {
	SharedID string `json:"sharedId"`
}

// evaluated is what a script came to.
type evaluated struct {
	Realm  string
	Result struct {
		node
		Type  string
		Value json.RawMessage
	}
	ExceptionDetails *struct{ Text string }
}

func (e *evaluated) failure() error {
	if e.ExceptionDetails == nil {
		return nil
	}
	return errors.New(e.ExceptionDetails.Text)
}

// unpack decodes a result that is JSON in a string, which Firefox passes on many times faster than an object.
func (e *evaluated) unpack(out any) error {
	var text string
	if err := e.failure(); err != nil || out == nil || e.Result.Type != "string" {
		return err
	}
	if err := json.Unmarshal(e.Result.Value, &text); err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), out)
}

// literal writes plain data as JavaScript.
func literal(data any) string {
	text, _ := json.Marshal(data)
	return string(text)
}

func channel(name string) object { return object{"type": "channel", "value": object{"channel": name}} }

// calling aims at a frame, since Firefox finds a realm only by asking every frame. The script gets our name in stacks.
func calling(frame, function string, arguments ...any) object {
	return object{
		"functionDeclaration": function + "\n//# sourceURL=" + page.URL + "\n", "target": object{"context": frame}, "arguments": append([]any{}, arguments...),
		"awaitPromise": true, "serializationOptions": object{"maxObjectDepth": 0, "maxDomDepth": 0},
	}
}

// packing gives a function's result as JSON. The page that Firefox starts with has no probe.
const packing = `(...nodes) => (` + page.ProbeObject + `?.answer ?? (async (ask) => JSON.stringify(await ask())))(() => (%s)(%s))`

func (r *realm) packing(function string, arguments []any) object {
	var written []string
	var nodes []any
	for _, argument := range arguments {
		if n, ok := argument.(node); ok {
			written, nodes = append(written, fmt.Sprintf("nodes[%d]", len(nodes))), append(nodes, n)
		} else {
			written = append(written, literal(argument))
		}
	}
	return calling(r.frame, fmt.Sprintf(packing, function, strings.Join(written, ", ")), nodes...)
}

// run fails if the script ran in a later document of the frame, or would have.
func (r *realm) run(ctx context.Context, method string, params object) (answer evaluated, err error) {
	if r.alive.Err() != nil && r.Alive().Err() == nil {
		return answer, web.ErrMoved
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(r.alive, func() {
		if r.Alive().Err() == nil {
			cancel(web.ErrMoved)
		}
	})()
	if err = r.ask(ctx, method, params, &answer); err == nil && answer.Realm != r.id {
		err = web.ErrMoved
	}
	return answer, err
}

func (r *realm) Call(ctx context.Context, function string, arguments []any, out any) error {
	answer, err := r.run(ctx, "script.callFunction", r.packing(function, arguments))
	if err != nil {
		return err
	}
	if err := answer.unpack(out); err != nil {
		return fmt.Errorf("reading the page failed: %w", err)
	}
	return nil
}

func (r *realm) Post(function string, arguments ...any) {
	r.wire.post("script.callFunction", r.packing(function, arguments))
}

func (r *realm) Run(ctx context.Context, script string) error {
	_, err := r.run(ctx, "script.evaluate", object{"expression": script, "target": object{"context": r.frame}, "awaitPromise": false})
	return err
}

func (r *realm) FrameElement(ctx context.Context, frame string) (web.Handle, error) {
	var found struct{ Nodes []node }
	err := r.call(ctx, "browsingContext.locateNodes", object{"context": r.frame, "locator": object{"type": "context", "value": object{"context": frame}}}, &found)
	if refused := (*refusal)(nil); errors.As(err, &refused) || err == nil && len(found.Nodes) == 0 {
		return nil, web.ErrMoved
	} else if err != nil {
		return nil, err
	}
	return found.Nodes[0], nil
}

func (r *realm) ClosedRoots(ctx context.Context) (roots []web.Handle) {
	type tree struct {
		node
		Value struct {
			Mode       string
			Children   []tree
			ShadowRoot *tree
		}
	}
	params := calling(r.frame, "() => document")
	params["serializationOptions"] = object{"maxDomDepth": nil, "includeShadowTree": "all"}
	var answer struct{ Result tree }
	_ = r.ask(ctx, "script.callFunction", params, &answer)
	for queue := []tree{answer.Result}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if queue = append(queue, n.Value.Children...); n.Value.ShadowRoot != nil {
			queue = append(queue, *n.Value.ShadowRoot)
		}
		if n.Value.Mode == "closed" {
			roots = append(roots, n.node)
		}
	}
	return roots
}

func (r *realm) Resource(ctx context.Context, address string) string {
	text, _ := r.Text(ctx, address)
	return text
}

func (r *realm) SetFile(ctx context.Context, ref int, path string) (bool, error) {
	answer, err := r.run(ctx, "script.callFunction", calling(r.frame, fmt.Sprintf("() => %s.fileInput({ref: %d})", page.AgentObject, ref)))
	if err == nil && answer.ExceptionDetails != nil {
		err = adapters.ErrStale
	}
	if err != nil || answer.Result.SharedID == "" {
		return false, err
	}
	return true, r.setFile(ctx, r.frame, answer.Result.node, path)
}

func (b *Browser) setFile(ctx context.Context, frame string, input node, path string) error {
	path, err := b.process.snap.Readable(path)
	if err != nil {
		return err
	}
	return b.ask(ctx, "input.setFiles", object{"context": frame, "element": input, "files": []string{path}}, nil)
}

func (r *realm) DragFile(ctx context.Context, event string, at adapters.Point, path string) error {
	if event == "dragEnter" {
		if offered, err := r.SetFile(ctx, 0, path); err != nil {
			return err
		} else if !offered {
			return cannot("drop a file into a frame")
		}
	}
	return r.Call(ctx, "(event, at) => "+page.ProbeObject+".dragFile(event, at, "+page.AgentObject+".fileInput({ref: 0}))", []any{event, at}, nil)
}

// CatchPicker has nothing to do: pickers are always caught.
func (r *realm) CatchPicker() (release func()) { return func() {} }
