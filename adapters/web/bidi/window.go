package bidi

import (
	"context"
	"errors"
	"regexp"

	"github.com/uidebug/uidebug/adapters/web"
)

// window is a top-level browsing context, as a web.Context.
type window struct {
	*Browser
	id string
}

var errorName = regexp.MustCompile(`\b(NS|SEC|SSL|MOZILLA_PKIX)_[A-Z_]+`)

// Navigate needs no word of direct: host.js keeps service workers from the lobby.
func (w *window) Navigate(ctx context.Context, address string, _ bool) error {
	err := w.call(ctx, "browsingContext.navigate", object{"context": w.id, "url": address}, nil)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		w.tellHost("stopLoading", w.id)
	}
	var refused *refusal
	if !errors.As(err, &refused) {
		return err
	}
	// A refused certificate comes as a general failure, whose last name is the cause.
	if names := errorName.FindAllString(refused.message, -1); names != nil {
		return web.LoadError(address, failureOf(names[len(names)-1]))
	}
	return web.LoadError(address, refused.message)
}

func (w *window) Traverse(ctx context.Context, delta int) error {
	err := w.call(ctx, "browsingContext.traverseHistory", object{"context": w.id, "delta": delta}, nil)
	if refused := (*refusal)(nil); errors.As(err, &refused) {
		// Any other refusal says only that the page has yet to arrive.
		return map[string]error{"no such history entry": web.ErrNoEntry}[refused.code]
	}
	return err
}

func (w *window) Reload(ctx context.Context) error {
	return w.askHost(ctx, nil, "reload", w.id)
}

func (w *window) ForgetHistory(ctx context.Context) { _ = w.askHost(ctx, nil, "forgetHistory", w.id) }

func (w *window) BypassCache(ctx context.Context, on bool) error {
	return w.call(ctx, "network.setCacheBehavior", object{"contexts": []string{w.id}, "cacheBehavior": map[bool]string{true: "bypass", false: "default"}[on]}, nil)
}

func (w *window) Resize(ctx context.Context, width, height int) error {
	return w.call(ctx, "browsingContext.setViewport", object{"context": w.id, "viewport": object{"width": width, "height": height}}, nil)
}

func (w *window) Activate(ctx context.Context) error {
	if err := w.call(ctx, "browsingContext.activate", object{"context": w.id}, nil); err != nil {
		return err
	}
	return w.askHost(ctx, nil, "focus")
}

func (w *window) Close() { w.wire.post("browsingContext.close", object{"context": w.id}) }

func (w *window) Preload(ctx context.Context, script string) (remove func(), err error) {
	id, err := w.preload(ctx, script)
	return func() { w.wire.post("script.removePreloadScript", object{"script": id}) }, err
}

func (b *Browser) preload(ctx context.Context, script string) (id string, err error) {
	var added struct{ Script string }
	err = b.call(ctx, "script.addPreloadScript", object{"functionDeclaration": "() => {\n" + script + "\n}"}, &added)
	return added.Script, err
}
