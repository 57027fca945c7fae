package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// quiet is longer than the SDK holds changes back.
	quiet       = 160 * time.Millisecond
	restless    = time.Second
	settleLimit = 5 * time.Second
)

// act is one action in progress.
type act struct {
	*Bridge
	adapters.Action
	item    *flat.Item
	target  *target
	outcome adapters.Outcome
	// leaves is set by an action that should load a page.
	leaves bool
}

var verbs = map[adapters.Verb]func(*act, context.Context) error{
	adapters.Settle: func(*act, context.Context) error { return nil },
	adapters.Open:   (*act).open,
	adapters.Reload: (*act).open,
	adapters.Click:  (*act).click,
	adapters.Hover:  func(a *act, ctx context.Context) error { return a.command(ctx, "hover", nil) },
	adapters.Fill:   (*act).fill,
	adapters.Type:   (*act).typeText,
	adapters.Press:  (*act).typeText,
	adapters.Select: (*act).choose,
	adapters.Scroll: (*act).scroll,
	adapters.Eval: func(a *act, ctx context.Context) (err error) {
		a.outcome.Result, err = a.eval(ctx, a.Text)
		return err
	},
	adapters.Back:    func(a *act, ctx context.Context) error { return a.script(ctx, "() => history.back()") },
	adapters.Forward: func(a *act, ctx context.Context) error { return a.script(ctx, "() => history.forward()") },
	adapters.Store: func(a *act, ctx context.Context) error {
		return a.script(ctx, "(area, key, value) => area === 'cookie' ? document.cookie = `${key}=${value}; path=/` : window[area + 'Storage'].setItem(key, value)", a.Option, a.Key, a.Text)
	},
}

// Act does one thing, with the events that a script can make, and waits for what it caused.
func (b *Bridge) Act(ctx context.Context, action adapters.Action) (*adapters.Outcome, error) {
	a := &act{Bridge: b, Action: action}
	do, known := verbs[action.Verb]
	if b.screen != nil {
		b.screen.at = time.Time{}
	}
	before, err := b.Tree(ctx)
	switch {
	case err != nil:
		return nil, err
	case !known || a.At != nil:
		return nil, fmt.Errorf("the bridge cannot %s; it has click, hover, fill, type, select, check, scroll, open and press Enter, on elements and not at positions", action.Verb)
	case a.Ref != 0:
		if a.item, err = before.Find(a.Ref); err != nil {
			return nil, err
		}
		// The SDK says that a click on a disabled button has worked.
		if err := a.item.Operable(); err != nil && a.Verb != adapters.Scroll {
			return nil, err
		}
		if a.target = b.screen.targets[a.item.Key]; a.target.selector == "" {
			return nil, errors.New("the SDK cannot tell it from its twins in shadow roots; give it a data-testid of its own")
		}
	}
	if a.Mask && a.item != nil {
		b.Mask(before, a.Ref)
	}
	was := locked(b, func() page { return b.page })
	if err := do(a, ctx); err != nil && !errors.Is(err, errMoved) {
		return nil, err
	}
	a.settle(ctx, was, before)
	b.screen.at = time.Time{}
	after, err := b.Tree(ctx)
	if err != nil {
		return nil, err
	}
	a.outcome.Effect = a.outcome.Effect || !before.Same(after) || locked(b, func() bool { return b.signs != was.signs })
	if a.outcome.InPage = a.outcome.Effect; a.Verb == adapters.Fill {
		a.outcome.Field = flat.ReadBack(*a.item, after, a.Text)
	}
	return &a.outcome, nil
}

// settle waits until the page is quiet, has the answers to the requests that the action made, and is the new one if it should be.
func (a *act) settle(ctx context.Context, was page, before *flat.Tree) {
	began := time.Now()
	if now, err := a.reread(ctx); err == nil && !before.Same(now) {
		a.Linger = 0
	}
	a.await(ctx, settleLimit, func() bool {
		a.outcome.Pending, a.outcome.Unanswered = nil, nil
		for _, r := range a.requests {
			if r.Started.After(was.heard) {
				a.outcome.Pending, a.outcome.Unanswered = append(a.outcome.Pending, r.Method+" "+r.URL), append(a.outcome.Unanswered, r.URL)
			}
		}
		waited, still := time.Since(began), a.signs == was.signs
		return a.outcome.Pending == nil && a.app.gone.Err() == nil && waited > quiet && (time.Since(a.heard) > quiet || waited > restless) &&
			(!still || waited > a.Linger && !a.leaves)
	})
}

func (a *act) reread(ctx context.Context) (*flat.Tree, error) {
	a.screen.at = time.Time{}
	return a.Tree(ctx)
}

func (a *act) command(ctx context.Context, kind string, fields map[string]any) error {
	all := map[string]any{"target": map[string]string{"selector": a.target.selector}}
	maps.Copy(all, fields)
	_, err := a.ask(ctx, kind, all)
	return err
}

// script calls a function in the page.
func (a *act) script(ctx context.Context, function string, arguments ...string) error {
	given, _ := json.Marshal(append([]string{}, arguments...))
	_, err := a.eval(ctx, fmt.Sprintf("void (%s)(...%s)", function, given))
	return err
}

// scripted reports whether a script can act on the element, which does better than the SDK.
func (a *act) scripted() bool { return a.target.node != nil && a.has("eval") }

// click is by a script where it can be, since a handler cannot prevent the default of the SDK's click.
func (a *act) click(ctx context.Context) error {
	if a.leaves = a.item.Role == "link" && !strings.HasPrefix(a.item.Href, "#") && a.target.node != nil && !has(a.target.node, "target"); a.item.Editable {
		a.focus = a.target
	}
	// The SDK cannot see the clipboard, a dialog or another window.
	a.outcome.Effect = a.item.Role == "link" && !a.leaves || strings.HasPrefix(strings.ToLower(a.item.Name), "copy")
	if a.scripted() {
		return a.script(ctx, `(selector) => {
			const el = document.querySelector(selector), init = { bubbles: true, cancelable: true, composed: true, pointerType: 'mouse', isPrimary: true };
			for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
				if (el.dispatchEvent(new PointerEvent(type, init)) && type === 'mousedown') el.focus();
			}
		}`, a.target.selector)
	}
	return a.command(ctx, "click", nil)
}

// fill is by a script where it can be, since React ignores a value that is set as the SDK sets it.
func (a *act) fill(ctx context.Context) error {
	if a.focus = a.target; a.item.ReadOnly {
		return &adapters.NotReadyError{Why: "it is read-only"}
	}
	if !a.scripted() {
		return a.command(ctx, "type", map[string]any{"text": a.Text, "options": map[string]bool{"clear": true}})
	}
	return a.script(ctx, `(selector, text) => {
		const el = document.querySelector(selector);
		el.focus();
		Object.getOwnPropertyDescriptor(Object.getPrototypeOf(el), 'value').set.call(el, text);
		for (const type of ['input', 'change']) el.dispatchEvent(new Event(type, { bubbles: true }));
	}`, a.target.selector, a.Text)
}

func (a *act) typeText(ctx context.Context) error {
	if a.target = a.focus; a.focus == nil || a.Verb == adapters.Press && !strings.EqualFold(a.Text, "Enter") {
		return errors.New("the bridge has only text and Enter, for the field that was last filled or clicked")
	}
	if a.Verb == adapters.Type {
		return a.command(ctx, "type", map[string]any{"text": a.Text})
	}
	if !a.scripted() {
		return a.command(ctx, "type", map[string]any{"text": "", "options": map[string]bool{"pressEnter": true}})
	}
	return a.script(ctx, `(selector) => {
		const el = document.querySelector(selector);
		if (el.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, cancelable: true }))) el.form?.requestSubmit();
	}`, a.target.selector)
}

// choose goes by position, since the SDK ignores a label.
func (a *act) choose(ctx context.Context) error {
	index := slices.IndexFunc(a.item.Options, func(label string) bool { return strings.EqualFold(label, a.Text) })
	if index < 0 {
		return fmt.Errorf("it has no option %s; it has: %s", textfmt.Quote(a.Text), textfmt.Clip(strings.Join(a.item.Options, ", "), 400))
	}
	a.outcome.Result = a.item.Options[index]
	return a.command(ctx, "select", map[string]any{"index": index})
}

// scroll moves the window. The SDK needs no element to be in view, and focusing one brings it there.
func (a *act) scroll(ctx context.Context) error {
	if a.outcome.Effect = true; a.Option == "to" {
		return a.command(ctx, "focus", nil)
	} else if a.item != nil {
		return errors.New("the bridge scrolls only the window")
	}
	state, err := a.scopes(ctx)
	if err != nil {
		return err
	}
	var view struct{ InnerWidth, InnerHeight, ScrollX, ScrollY float64 }
	_ = json.Unmarshal(state["viewport"], &view)
	way := map[string]adapters.Point{"up": {Y: -0.8}, "down": {Y: 0.8}, "left": {X: -0.8}, "right": {X: 0.8}, "top": {Y: -1e4}, "bottom": {Y: 1e4}}[a.Option]
	_, err = a.ask(ctx, "scroll", map[string]any{"x": view.ScrollX + way.X*view.InnerWidth, "y": view.ScrollY + way.Y*view.InnerHeight})
	return err
}

// open keeps the parameters by which the app knows to connect.
func (a *act) open(ctx context.Context) error {
	from, err := url.Parse(a.screen.URL)
	if err != nil {
		return err
	}
	to, err := from.Parse(a.Text)
	if err != nil {
		return err
	}
	if a.Verb == adapters.Reload {
		to.Fragment = "" // With one, the browser would only scroll.
	}
	for _, name := range []string{"session", "port"} {
		if given := from.Query(); given.Has(name) && !to.Query().Has(name) && to.Host == from.Host {
			to.RawQuery = strings.TrimPrefix(to.RawQuery+"&"+name+"="+url.QueryEscape(given.Get(name)), "&")
		}
	}
	a.leaves, a.outcome.Effect = true, true
	_, err = a.ask(ctx, "navigate", map[string]any{"url": to.String()})
	return err
}
