package cdp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	rod "github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
)

// realm is a document's script context, as a web.Realm.
type realm struct {
	*session
	frame, uniqueID string
	contextID       proto.RuntimeExecutionContextID
}

// ask sends a command about the document. The protocol refuses a well-formed one only when that is gone.
func (r *realm) ask(ctx context.Context, method string, params, out any) error {
	err := r.call(ctx, method, params, out)
	if refused := (*rod.Error)(nil); errors.As(err, &refused) {
		return fmt.Errorf("%w (%s)", web.ErrMoved, refused.Message)
	}
	return err
}

func (r *realm) calling(function string, arguments []any) map[string]any {
	given := []map[string]any{}
	for _, argument := range arguments {
		if handle, ok := argument.(proto.RuntimeRemoteObjectID); ok {
			given = append(given, map[string]any{"objectId": handle})
		} else {
			given = append(given, map[string]any{"value": argument})
		}
	}
	return map[string]any{"functionDeclaration": function, "uniqueContextId": r.uniqueID, "arguments": given, "silent": true}
}

// held reports whether the page is paused. No promise is then ever kept, not even one that only wraps a value.
func (r *realm) held() bool { return locked(r.Browser, func() bool { return r.debugger.held }) }

func (r *realm) Call(ctx context.Context, function string, arguments []any, out any) error {
	params := r.calling(function, arguments)
	params["returnByValue"], params["awaitPromise"] = true, !r.held()
	var answer struct {
		Result           struct{ Value any }
		ExceptionDetails *exceptionDetails
	}
	answer.Result.Value = out
	err := r.ask(ctx, "Runtime.callFunctionOn", params, &answer)
	if err == nil && answer.ExceptionDetails != nil {
		return fmt.Errorf("reading the page failed: %s", answer.ExceptionDetails)
	}
	return err
}

func (r *realm) Post(function string, arguments ...any) {
	r.post("Runtime.callFunctionOn", r.calling(function, arguments))
}

func (r *realm) Run(ctx context.Context, script string) error {
	return r.ask(ctx, "Runtime.evaluate", map[string]any{"expression": script, "uniqueContextId": r.uniqueID}, nil)
}

func (r *realm) Evaluate(ctx context.Context, script string) (string, error) {
	var answer struct {
		Result struct {
			value
			ObjectID string
		}
		ExceptionDetails *exceptionDetails
	}
	defer r.post("Runtime.releaseObjectGroup", map[string]any{"objectGroup": "eval"})
	err := r.ask(ctx, "Runtime.evaluate", map[string]any{
		"expression": script, "uniqueContextId": r.uniqueID, "replMode": !r.held(), "userGesture": true, "objectGroup": "eval",
	}, &answer)
	// What is not plain data keeps its description.
	if v := answer.Result; err == nil && answer.ExceptionDetails == nil && v.Type == "object" && v.ObjectID != "" && v.Subtype != "node" && v.Subtype != "error" {
		_ = r.call(ctx, "Runtime.callFunctionOn", map[string]any{
			"objectId": v.ObjectID, "functionDeclaration": "function () { return this }", "returnByValue": true, "awaitPromise": !r.held(),
		}, &answer)
		err = context.Cause(ctx)
	}
	if err == nil && answer.ExceptionDetails != nil {
		return "", fmt.Errorf("the script threw %s", answer.ExceptionDetails)
	}
	return cmp.Or(string(answer.Result.Value), answer.Result.String()), err
}

// explaining is the group of the remote objects that are needed for a moment, and are released together.
const explaining = "explain"

func (r *realm) releaseObjects() {
	r.post("Runtime.releaseObjectGroup", map[string]any{"objectGroup": explaining})
}

// object returns the protocol's handle on what one of the agent's functions gives for a ref, or "" if that is nothing.
func (r *realm) object(ctx context.Context, function string, ref int) (proto.RuntimeRemoteObjectID, error) {
	var answer struct {
		Result           proto.RuntimeRemoteObject
		ExceptionDetails *exceptionDetails
	}
	params := r.calling(`(name, ref) => `+page.AgentObject+`[name]({ref})`, []any{function, ref})
	params["objectGroup"] = explaining
	err := r.ask(ctx, "Runtime.callFunctionOn", params, &answer)
	if err == nil && answer.ExceptionDetails != nil {
		err = adapters.ErrStale
	}
	return answer.Result.ObjectID, err
}

func (r *realm) resolve(ctx context.Context, node proto.DOMBackendNodeID) (web.Handle, error) {
	var resolved proto.DOMResolveNodeResult
	if err := r.ask(ctx, "DOM.resolveNode", proto.DOMResolveNode{BackendNodeID: node, ExecutionContextID: r.contextID, ObjectGroup: "nodes"}, &resolved); err != nil {
		return nil, err
	}
	return resolved.Object.ObjectID, nil
}

func (r *realm) FrameElement(ctx context.Context, frame string) (web.Handle, error) {
	r.post("Runtime.releaseObjectGroup", map[string]any{"objectGroup": "nodes"}) // Those of earlier frames have been used.
	var owner proto.DOMGetFrameOwnerResult
	if err := r.ask(ctx, "DOM.getFrameOwner", map[string]any{"frameId": frame}, &owner); err != nil {
		return nil, err
	}
	return r.resolve(ctx, owner.BackendNodeID)
}

func (r *realm) ClosedRoots(ctx context.Context) (roots []web.Handle) {
	var root proto.RuntimeEvaluateResult
	if r.ask(ctx, "Runtime.evaluate", map[string]any{"expression": "document", "uniqueContextId": r.uniqueID}, &root) != nil {
		return nil
	}
	type node struct {
		BackendNodeID         proto.DOMBackendNodeID
		ShadowRootType        string
		Children, ShadowRoots []node
	}
	var described struct{ Node node }
	_ = r.ask(ctx, "DOM.describeNode", map[string]any{"objectId": root.Result.ObjectID, "depth": -1, "pierce": true}, &described)
	for queue := []node{described.Node}; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; n.ShadowRootType != "user-agent" {
			if queue = append(append(queue, n.Children...), n.ShadowRoots...); n.ShadowRootType != "closed" {
				continue
			}
			if handle, err := r.resolve(ctx, n.BackendNodeID); err == nil {
				roots = append(roots, handle)
			}
		}
	}
	return roots
}

func (r *realm) Resource(ctx context.Context, address string) string {
	var source body
	_ = r.ask(ctx, "Page.getResourceContent", map[string]any{"frameId": r.frame, "url": address}, &source)
	return source.text()
}

func (r *realm) SetFile(ctx context.Context, ref int, path string) (bool, error) {
	defer r.releaseObjects()
	input, err := r.object(ctx, "fileInput", ref)
	if err != nil || input == "" {
		return false, err
	}
	if path, err = r.readable(path); err != nil {
		return true, err
	}
	return true, r.ask(ctx, "DOM.setFileInputFiles", proto.DOMSetFileInputFiles{Files: []string{path}, ObjectID: input}, nil)
}

func (r *realm) DragFile(ctx context.Context, event string, at adapters.Point, path string) error {
	const copyOnly = 1
	data := map[string]any{"items": []any{}, "files": []string{path}, "dragOperationsMask": copyOnly}
	return r.call(ctx, "Input.dispatchDragEvent", map[string]any{"type": event, "x": at.X, "y": at.Y, "data": data}, nil)
}

// CatchPicker is for an attached browser. In our own, pickers are always caught.
func (r *realm) CatchPicker() (release func()) {
	r.post("Page.setInterceptFileChooserDialog", map[string]any{"enabled": true})
	return func() { r.post("Page.setInterceptFileChooserDialog", map[string]any{"enabled": r.process != nil}) }
}

// realmOf returns the realm that has a node.
func (b *Browser) realmOf(ctx context.Context, ref int) (*realm, error) {
	d, err := b.HolderOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	return d.Realm.(*realm), nil
}
