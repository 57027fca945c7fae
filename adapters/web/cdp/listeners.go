package cdp

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web/page"
)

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
	address := locked(s.Browser, func() string { return s.debugger.scripts[p.ScriptID] })
	return adapters.Location{URL: address, Line: p.LineNumber + 1, Column: p.ColumnNumber + 1}
}

// Listeners lists a framework's handlers where there are any, since the browser's own would only be the framework's.
func (b *Browser) Listeners(ctx context.Context, ref int) ([]adapters.Listener, error) {
	d, err := b.realmOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	defer d.releaseObjects()
	chain, err := d.object(ctx, "listenerChain", ref)
	var entries properties
	if err == nil {
		err = d.ask(ctx, "Runtime.getProperties", map[string]any{"objectId": chain, "ownProperties": true}, &entries)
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
		_ = d.ask(ctx, "DOMDebugger.getEventListeners", map[string]any{"objectId": entry.Value.ObjectID}, &native)
		known := byLevel[level]
		for _, l := range native.Listeners {
			at := d.locate(l.scriptPlace)
			if at.URL != page.URL && !slices.ContainsFunc(known, func(k adapters.Listener) bool { return k.Type == l.Type }) {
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

func (d *realm) functionPlace(ctx context.Context, function proto.RuntimeRemoteObjectID) adapters.Location {
	var own properties
	_ = d.ask(ctx, "Runtime.getProperties", map[string]any{"objectId": function, "ownProperties": true}, &own)
	for _, p := range own.InternalProperties {
		if p.Name == "[[TargetFunction]]" {
			return d.functionPlace(ctx, p.Value.ObjectID)
		}
		if place, ok := p.Value.Value.(map[string]any); ok && p.Name == "[[FunctionLocation]]" {
			id, _ := place["scriptId"].(string)
			line, _ := place["lineNumber"].(float64)
			column, _ := place["columnNumber"].(float64)
			return d.locate(scriptPlace{proto.RuntimeScriptID(id), int(line), int(column)})
		}
	}
	return adapters.Location{}
}
