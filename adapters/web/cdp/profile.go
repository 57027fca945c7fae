package cdp

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// maxRecording bounds a trace.
const maxRecording = 200 << 20

// Record starts a Chrome trace or a CPU profile of the current window.
func (b *Browser) Record(ctx context.Context, kind string) (func(context.Context) ([]byte, error), error) {
	if b.options.LookOnly {
		return nil, adapters.ErrLookOnly
	}
	s := b.main()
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
	wire := s.wire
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
