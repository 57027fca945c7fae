package cdp

import (
	"context"
	"encoding/json"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web/page"
	"github.com/uidebug/uidebug/internal/awake"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	pingEvery = 100 * time.Millisecond
	// meterAfter is when a silent page's processor time begins to be counted.
	meterAfter = 400 * time.Millisecond
	// sampleAfter is when a silent page is asked what it is running, frozenAfter is when that becomes a fault, and
	// endAfter is when the script is stopped.
	sampleAfter   = 1500 * time.Millisecond
	resampleAfter = 200 * time.Millisecond
	frozenAfter   = 2 * time.Second
	endAfter      = 6 * time.Second
	// A script that logs this many lines is slow because we listen, and gets floodPatience to finish.
	floodLines    = 2000
	floodPatience = 30 * time.Second
	maxSampled    = 50
	// leastWork is the processor time that a script gets before it is stopped.
	leastWork = time.Second
)

// debugger is a session's script debugger. It is guarded by the browser's lock.
type debugger struct {
	// sample receives the stack of the pause that the watchdog asked for.
	sample chan []adapters.Location
	// asked is set from our asking for a pause until it comes, which may be after we stopped waiting.
	asked bool
	// held is set by the pause step. paused is set while scripts are stopped for any reason.
	held, paused bool
	linesLogged  int
	// scripts holds the address of each script, and latest the newest whole script at each address.
	scripts map[proto.RuntimeScriptID]string
	latest  map[string]script
	// parsed outlives a page, as the coverage of the click that left it does.
	parsed map[proto.RuntimeScriptID]*scriptParsed
}

type pausedEvent struct {
	Reason     string
	Data       json.RawMessage
	CallFrames []struct {
		FunctionName string
		Location     scriptPlace
	}
}

func (s *session) onPaused(e *pausedEvent) {
	d := &s.debugger
	asked := d.asked
	d.paused, d.asked = true, false
	if thrown := (value{}); (e.Reason == "exception" || e.Reason == "promiseRejection") && json.Unmarshal(e.Data, &thrown) == nil {
		s.Emit(adapters.Thrown{Text: textfmt.Head(thrown.String(), maxText)})
	}
	switch {
	case d.held:
	case d.sample != nil:
		var stack []adapters.Location
		for _, f := range e.CallFrames[:min(len(e.CallFrames), maxSampled)] {
			stack = append(stack, adapters.Location{
				Function: f.FunctionName, URL: d.scripts[f.Location.ScriptID], Line: f.Location.LineNumber + 1, Column: f.Location.ColumnNumber + 1,
			})
		}
		d.sample <- stack
		d.sample = nil
	// In an attached browser, a pause that is not ours is the developer's own breakpoint.
	case asked || s.process != nil:
		s.post("Debugger.resume", nil)
	}
}

func (s *session) onResumed(*struct{}) { s.debugger.paused = false }

// watch pings the target for as long as it lives, and looks into each long silence.
func (s *session) watch() {
	for adapters.Sleep(s.alive, pingEvery) == nil {
		sent := time.Now()
		lines := locked(s.Browser, func() int { return s.debugger.linesLogged })
		answered := s.ping()
		select {
		case <-answered:
			continue
		case <-time.After(meterAfter):
		}
		worked := s.meter(sent)
		select {
		case <-answered:
		case <-time.After(sampleAfter - time.Since(sent)):
			quiet := silence{session: s, since: sent, linesBefore: lines, worked: worked}
			quiet.follow(answered)
		}
	}
}

// ping returns a channel that closes when the target answers, or opens a dialog, behind which silence is no fault.
func (s *session) ping() <-chan struct{} {
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		_ = s.call(s.alive, "Runtime.getIsolateId", nil, nil)
	}()
	return answered
}

// sameTask reports whether two stacks began in the same function.
func sameTask(a, b []adapters.Location) bool {
	x, y := a[len(a)-1], b[len(b)-1]
	return x.URL == y.URL && x.Function == y.Function || len(a) == maxSampled
}

func isAppScript(l adapters.Location) bool { return l.URL != "" && l.URL != page.URL }

// sampleStack pauses the app's script and leaves it paused. It fails if the page is busy with anything else, such as
// laying out a long table or running our own agent.
func (s *session) sampleStack() ([]adapters.Location, bool) {
	b := s.Browser
	sample := make(chan []adapters.Location, 1)
	b.Mu.Lock()
	if s.debugger.held || s.debugger.paused {
		b.Mu.Unlock()
		return nil, false
	}
	s.debugger.sample, s.debugger.asked = sample, true
	s.post("Debugger.pause", nil)
	b.Mu.Unlock()

	var stack []adapters.Location
	select {
	case stack = <-sample:
	case <-time.After(400 * time.Millisecond):
		b.Mu.Lock()
		s.debugger.sample = nil
		b.Mu.Unlock()
		if len(sample) == 0 {
			return nil, false
		}
		stack = <-sample
	}
	if len(appFrames(stack)) == 0 {
		s.post("Debugger.resume", nil)
		return nil, false
	}
	return stack, true
}

// appFrames drops the agent's frames from a stack, and the nameless one by which we call it.
func appFrames(stack []adapters.Location) []adapters.Location {
	var app []adapters.Location
	for i, frame := range stack {
		callsAgent := frame.URL == "" && i > 0 && stack[i-1].URL == page.URL
		if frame.URL != page.URL && !callsAgent && len(app) < 12 {
			app = append(app, frame)
		}
	}
	return app
}

// meter returns a function that estimates the processor time that pages have had since a moment, from their share of it
// from now on. That gives 0 if the browser will not say.
func (s *session) meter(since time.Time) func() time.Duration {
	used := func() (seconds float64) {
		ctx, cancel := context.WithTimeout(s.alive, time.Second)
		defer cancel()
		var listed proto.SystemInfoGetProcessInfoResult
		_ = s.wire.call(ctx, "", "SystemInfo.getProcessInfo", nil, &listed)
		for _, p := range listed.ProcessInfo {
			if p.Type == "renderer" {
				seconds += p.CPUTime
			}
		}
		return seconds
	}
	began, before := time.Now(), used()
	return func() time.Duration {
		if now := used(); before > 0 && now >= before {
			return max(1, time.Duration((now-before)/awake.Since(began).Seconds()*float64(awake.Since(since))))
		}
		return 0
	}
}
