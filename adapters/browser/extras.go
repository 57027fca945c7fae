package browser

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// maxRecording bounds a trace.
const maxRecording = 200 << 20

// HTML returns the markup of an element, or of the window's document.
func (b *Browser) HTML(ctx context.Context, ref int) (string, error) {
	if b.options.LookOnly {
		return "", ErrLookOnly
	}
	docs, err := b.documents(ctx)
	if err != nil {
		return "", err
	}
	d := docs[0]
	if ref != 0 {
		if d, err = holder(ctx, docs, ref); err != nil {
			return "", err
		}
	}
	var html string
	err = d.ask(ctx, "markup", map[string]any{"ref": ref}, &html)
	return html, err
}

// Storage lists the cookies and web storage of the current page.
func (b *Browser) Storage(ctx context.Context) ([]adapters.Stored, error) {
	if b.options.LookOnly {
		return nil, ErrLookOnly
	}
	docs, err := b.documents(ctx)
	if err != nil {
		return nil, err
	}
	var jar struct {
		Cookies []struct{ Name, Value string }
	}
	if err := docs[0].call(ctx, "Network.getCookies", nil, &jar); err != nil {
		return nil, err
	}
	var all []adapters.Stored
	for _, c := range jar.Cookies {
		all = append(all, adapters.Stored{Area: "cookie", Key: c.Name, Value: c.Value})
	}
	for _, area := range []string{"local", "session"} {
		var entries [][2]string
		if err := docs[0].ask(ctx, "webStorage", map[string]any{"area": area}, &entries); err != nil {
			return nil, err
		}
		for _, e := range entries {
			all = append(all, adapters.Stored{Area: area, Key: e[0], Value: e[1]})
		}
	}
	return all, nil
}

func (a *act) store(ctx context.Context) error {
	a.begin(ctx)
	a.outcome.Effect = true
	if a.Option != "cookie" {
		return a.docs[0].ask(ctx, "webStorage", map[string]any{"area": a.Option, "key": a.Key, "value": a.Text}, nil)
	}
	cookie := proto.NetworkSetCookie{Name: a.Key, Value: a.Text, URL: a.docs[0].origin, Path: "/"}
	if err := a.session.call(ctx, "Network.setCookie", cookie, nil); err != nil {
		return fmt.Errorf("the browser refused the cookie: %w", err)
	}
	return nil
}

func (a *act) forget(ctx context.Context) error {
	if a.browser.process == nil && !a.browser.options.App {
		return errors.New("an attached browser's cookies and storage are its user's, and are never cleared")
	}
	a.session.post("Network.clearBrowserCookies", nil)
	a.session.post("Runtime.evaluate", map[string]any{"expression": "sessionStorage.clear()", "silent": true})
	return a.session.call(ctx, "Storage.clearDataForOrigin", proto.StorageClearDataForOrigin{
		Origin: a.Text, StorageTypes: "local_storage,indexeddb,cache_storage,service_workers",
	}, nil)
}

func (a *act) tidy(context.Context) error {
	b := a.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.pages {
		if p != b.current {
			b.wire.post("", "Target.closeTarget", proto.TargetCloseTarget{TargetID: p.target})
		}
	}
	return nil
}

// Record starts a Chrome trace or a CPU profile of the current window.
func (b *Browser) Record(ctx context.Context, kind string) (func(context.Context) ([]byte, error), error) {
	if b.options.LookOnly {
		return nil, ErrLookOnly
	}
	s := b.page().main
	if kind == "trace" {
		return s.endTrace, s.call(ctx, "Tracing.start", map[string]any{
			"transferMode": "ReturnAsStream",
			"traceConfig": map[string]any{"includedCategories": []string{
				"devtools.timeline", "disabled-by-default-devtools.timeline", "disabled-by-default-devtools.timeline.frame",
				"disabled-by-default-v8.cpu_profiler", "v8.execute", "blink.user_timing", "loading", "toplevel",
			}},
		}, nil)
	}
	s.post("Profiler.enable", nil)
	return func(ctx context.Context) ([]byte, error) {
		defer s.post("Profiler.disable", nil)
		var result struct{ Profile json.RawMessage }
		err := s.call(ctx, "Profiler.stop", nil, &result)
		return result.Profile, err
	}, s.call(ctx, "Profiler.start", nil, nil)
}

func (s *session) onTraceComplete(e *proto.TracingTracingComplete) {
	select {
	case s.traced <- e.Stream:
	default:
	}
}

func (s *session) endTrace(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	wire := s.page.browser.wire
	if err := wire.call(ctx, s.id, "Tracing.end", nil, nil); err != nil {
		return nil, err
	}
	var stream proto.IOStreamHandle
	select {
	case stream = <-s.traced:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer s.post("IO.close", proto.IOClose{Handle: stream})
	var trace []byte
	for len(trace) < maxRecording {
		var chunk proto.IOReadResult
		if err := wire.call(ctx, s.id, "IO.read", proto.IORead{Handle: stream}, &chunk); err != nil {
			return nil, err
		}
		data := []byte(chunk.Data)
		if chunk.Base64Encoded {
			data, _ = base64.StdEncoding.DecodeString(chunk.Data)
		}
		if trace = append(trace, data...); chunk.EOF {
			return trace, nil
		}
	}
	return nil, fmt.Errorf("the trace is over %d MB; record fewer steps", maxRecording>>20)
}
