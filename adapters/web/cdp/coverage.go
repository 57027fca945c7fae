package cdp

import (
	"context"
	"errors"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
)

// cover has a session count what runs, block by block, if the run has asked for that.
func (s *session) cover() {
	if s.options.Cover && !s.options.LookOnly {
		s.post("Profiler.enable", nil)
		s.post("Profiler.startPreciseCoverage", map[string]any{"callCount": true, "detailed": true})
	}
}

func (s *session) noteForCoverage(e *scriptParsed) {
	if !s.options.Cover {
		return
	}
	if s.debugger.parsed == nil || len(s.debugger.scripts) == 0 && len(s.debugger.parsed) > maxScripts {
		s.debugger.parsed = map[proto.RuntimeScriptID]*scriptParsed{}
	}
	s.debugger.parsed[e.ScriptID] = e
}

// Covered returns what has run in the windows and frames since the last call.
func (b *Browser) Covered(ctx context.Context) (all []adapters.Covered, err error) {
	for _, s := range locked(b, b.pageSessions) {
		var taken proto.ProfilerTakePreciseCoverageResult
		if err := s.call(ctx, "Profiler.takePreciseCoverage", nil, &taken); err != nil && !errors.Is(err, web.ErrMoved) {
			return all, err
		}
		b.CatchUp()
		for _, ran := range taken.Result {
			if parsed := locked(b, func() *scriptParsed { return s.debugger.parsed[ran.ScriptID] }); parsed != nil && parsed.URL != page.URL {
				all = append(all, s.covered(parsed, ran))
			}
		}
	}
	return all, nil
}

func (b *Browser) pageSessions() (all []*session) {
	for _, s := range b.sessions {
		if !s.worker && s.window != nil && !s.window.Paused {
			all = append(all, s)
		}
	}
	return all
}

func (s *session) covered(parsed *scriptParsed, ran *proto.ProfilerScriptCoverage) adapters.Covered {
	c := adapters.Covered{URL: parsed.URL, Inline: parsed.StartLine+parsed.StartColumn > 0, Line: parsed.StartLine, Digest: parsed.Hash}
	c.Text = func(ctx context.Context) string {
		var got struct{ ScriptSource string }
		_ = s.call(ctx, "Debugger.getScriptSource", map[string]any{"scriptId": parsed.ScriptID}, &got)
		return got.ScriptSource
	}
	for _, f := range ran.Functions {
		for i, r := range f.Ranges {
			c.Stretches = append(c.Stretches, adapters.Stretch{Start: r.StartOffset, End: r.EndOffset, Function: i == 0, Ran: r.Count > 0})
		}
		// Of a function that came compiled from a cache, V8 knows only that it was called.
		if whole := f.Ranges[0]; !f.IsBlockCoverage && whole.Count > 0 {
			c.Stretches = append(c.Stretches, adapters.Stretch{Start: whole.StartOffset + 1, End: whole.EndOffset})
		}
	}
	return c
}
