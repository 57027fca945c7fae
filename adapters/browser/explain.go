package browser

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// explaining is the group of the remote objects that an explanation needs, which are released together.
const explaining = "explain"

func (b *Browser) holderOf(ctx context.Context, ref int) (*document, error) {
	docs, err := b.documents(ctx)
	if err != nil {
		return nil, err
	}
	return holder(ctx, docs, ref)
}

// Inspect says how a node stands, in its own frame and in those around it.
func (b *Browser) Inspect(ctx context.Context, ref int) (*adapters.Inspection, error) {
	var found *adapters.Inspection
	var in *document
	look := func(d *document) error {
		var here *adapters.Inspection
		err := d.ask(ctx, "inspect", map[string]any{"ref": ref}, &here)
		if here != nil {
			found, in = here, d
		}
		return err
	}
	d, err := b.holderOf(ctx, ref)
	if ref == 0 {
		err = b.eachShown(ctx, look)
	} else if err == nil {
		err = look(d)
	}
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, errors.New("the pointer is not on the page; give a target, or hover over one first")
	}
	for found.Node.Origin = in.origin; in.parent != nil; in = in.parent {
		place, err := in.place(ctx, nil)
		if err != nil {
			return nil, err
		}
		if found.Node.Box = place.rect(found.Node.Box); found.Cause != adapters.CauseNone {
			continue
		}
		box := found.Node.Box
		query := map[string]any{"ref": in.owner, "at": adapters.Point{X: box.X + box.W/2, Y: box.Y + box.H/2}}
		if err := in.parent.ask(ctx, "inspectFrame", query, found); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Reacquire looks for the element in every frame.
func (b *Browser) Reacquire(ctx context.Context, was adapters.Identity) (*adapters.Reacquired, error) {
	var best *adapters.Reacquired
	err := b.eachShown(ctx, func(d *document) error {
		var here *adapters.Reacquired
		err := d.ask(ctx, "reacquire", was, &here)
		if here != nil && (best == nil || best.Node.Identity.Label != was.Label && here.Node.Identity.Label == was.Label && was.Tag != "body") {
			best, here.Node.Origin = here, d.origin
		}
		return err
	})
	return best, err
}

// object returns the protocol's handle on what one of the agent's functions gives for a ref.
func (d *document) object(ctx context.Context, function string, ref int) (proto.RuntimeRemoteObjectID, error) {
	var answer struct {
		Result           proto.RuntimeRemoteObject
		ExceptionDetails *exceptionDetails
	}
	err := d.call(ctx, "Runtime.callFunctionOn", map[string]any{
		"functionDeclaration": `(name, ref) => globalThis[Symbol.for('uidebug')][name]({ref})`, "uniqueContextId": d.uniqueID,
		"arguments": []map[string]any{{"value": function}, {"value": ref}}, "objectGroup": explaining, "silent": true,
	}, &answer)
	if err == nil && answer.ExceptionDetails != nil {
		err = adapters.ErrStale
	}
	return answer.Result.ObjectID, err
}

func (d *document) releaseObjects() {
	d.session.post("Runtime.releaseObjectGroup", map[string]any{"objectGroup": explaining})
}

type properties struct {
	Result, InternalProperties []struct {
		Name  string
		Value struct {
			ObjectID proto.RuntimeRemoteObjectID
			Value    any
		}
	}
}

type scriptPlace struct {
	ScriptID                 proto.RuntimeScriptID
	LineNumber, ColumnNumber int
}

func (s *session) locate(p scriptPlace) adapters.Location {
	address := locked(s.page.browser, func() string { return s.debugger.scripts[p.ScriptID] })
	return adapters.Location{URL: address, Line: p.LineNumber + 1, Column: p.ColumnNumber + 1}
}

// Listeners lists a framework's handlers where there are any, since the browser's own would only be the framework's.
func (b *Browser) Listeners(ctx context.Context, ref int) ([]adapters.Listener, error) {
	d, err := b.holderOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	defer d.releaseObjects()
	chain, err := d.object(ctx, "listenerChain", ref)
	var entries properties
	if err == nil {
		err = d.call(ctx, "Runtime.getProperties", map[string]any{"objectId": chain, "ownProperties": true}, &entries)
	}
	byLevel := map[int][]adapters.Listener{}
	for _, entry := range slices.Backward(entries.Result) {
		parts := append(strings.SplitN(entry.Name, " ", 3), "", "")
		level, _ := strconv.Atoi(parts[0])
		if parts[1] != "node" {
			byLevel[level] = append(byLevel[level], adapters.Listener{Type: parts[1], On: parts[2], At: d.functionPlace(ctx, entry.Value.ObjectID)})
			continue
		}
		var native struct {
			Listeners []struct {
				Type string
				scriptPlace
			}
		}
		_ = d.call(ctx, "DOMDebugger.getEventListeners", map[string]any{"objectId": entry.Value.ObjectID}, &native)
		known := byLevel[level]
		for _, l := range native.Listeners {
			at := d.session.locate(l.scriptPlace)
			if at.URL != agentURL && !slices.ContainsFunc(known, func(k adapters.Listener) bool { return k.Type == l.Type }) {
				byLevel[level] = append(byLevel[level], adapters.Listener{Type: l.Type, On: parts[2], At: at})
			}
		}
	}
	var all []adapters.Listener
	for _, level := range slices.Sorted(maps.Keys(byLevel)) {
		all = append(all, byLevel[level]...)
	}
	return all, err
}

func (d *document) functionPlace(ctx context.Context, function proto.RuntimeRemoteObjectID) adapters.Location {
	var own properties
	_ = d.call(ctx, "Runtime.getProperties", map[string]any{"objectId": function, "ownProperties": true}, &own)
	for _, p := range own.InternalProperties {
		if p.Name == "[[TargetFunction]]" {
			return d.functionPlace(ctx, p.Value.ObjectID)
		}
		if place, ok := p.Value.Value.(map[string]any); ok && p.Name == "[[FunctionLocation]]" {
			id, _ := place["scriptId"].(string)
			line, _ := place["lineNumber"].(float64)
			column, _ := place["columnNumber"].(float64)
			return d.session.locate(scriptPlace{proto.RuntimeScriptID(id), int(line), int(column)})
		}
	}
	return adapters.Location{}
}
