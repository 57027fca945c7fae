package session

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
)

// This file is what a tab's app is told of its user and their machine.

// surroundings is how a tab's stand.
type surroundings struct {
	now adapters.Surroundings
	// size is the last that a step gave the window, if one has.
	size [2]int
	// offline is for the tab's events, which come at any time. wasOffline stays set, for those that come late.
	offline, wasOffline atomic.Bool
}

// settleSurroundings works out those that each of the run's tabs begins with, and returns them as steps. A verification has
// those of the run that it verifies, whatever has since become of the config.
func (r *Run) settleSurroundings() (lines []string) {
	asked, _ := steps.Parse(r.Spec.Surroundings, steps.MaxActLines)
	usual := slices.DeleteFunc(r.Settings.Surroundings(), func(s steps.Step) bool {
		return r.Plan.Rechecks || r.Spec.Aside || slices.ContainsFunc(asked, func(other steps.Step) bool { return other.Option == s.Option })
	})
	for _, step := range append(usual, asked...) {
		r.usual, lines = step.Change(r.usual, time.Now()), append(lines, step.String())
	}
	return lines
}

func (m *Move) surround(ctx context.Context) error {
	if !m.Can(adapters.CanEmulate) {
		return m.lacks(strings.TrimSpace(m.Step.Verb + " " + m.Step.Option))
	}
	action := adapters.Action{Verb: adapters.Emulate, Surroundings: m.Step.Change(m.around.now, time.Now()), Skip: m.Step.Skip}
	to, was := action.Surroundings, m.around.now
	if m.Step.Option == steps.Device {
		action.Width, action.Height = to.Device.Width, to.Device.Height
	}
	// The page may hear of it before the action is over.
	m.around.set(to)
	if err := m.perform(ctx, action); err != nil {
		m.around.set(was)
		return err
	}
	switch {
	case m.Step.Option == steps.Location && !to.Granted.Location:
		m.Note = "the page can read it after `grant location`"
	case m.Step.Option == steps.Device && to.Device.UserAgent != was.Device.UserAgent, to.Locale != was.Locale:
		m.Note = "a page that reads this as it loads needs a `reload`"
	}
	return nil
}

// windowSize is the size that puts the window back as it is. A phone lays a page out wider than its screen, if the page is.
func (t *Tab) windowSize(viewport adapters.Rect) (width, height int) {
	switch {
	case !t.around.now.Device.Handheld():
		return int(viewport.W), int(viewport.H)
	case t.around.size[0] > 0:
		return t.around.size[0], t.around.size[1]
	}
	width, height, _ = steps.ParseViewport(t.Header.Viewport)
	return width, height
}

// lacks is the failure of a step that only a browser can take.
func (t *Tab) lacks(what string) error {
	if t.Settings.LooksOnly() {
		return adapters.ErrLookOnly
	}
	return fmt.Errorf("this %s target cannot %s; a browser can", t.Settings.Adapter, what)
}

func (s *surroundings) set(to adapters.Surroundings) {
	if s.now = to; to.Network == adapters.Offline {
		s.wasOffline.Store(true)
	}
	s.offline.Store(to.Network == adapters.Offline)
}

// restoreSurroundings gives the tab some that no step has asked for.
func (t *Tab) restoreSurroundings(ctx context.Context, to adapters.Surroundings) error {
	if t.around.now == to {
		return nil
	}
	_, err := t.Target.Act(ctx, adapters.Action{Verb: adapters.Emulate, Surroundings: to})
	if to.Device != t.around.now.Device {
		t.around.size = [2]int{}
	}
	t.around.set(to)
	return err
}

// failed reports whether a request failed for the network that was cut. A service worker may answer in a server's place.
func (s *surroundings) failed(x adapters.Exchange) bool {
	return s.offline.Load() && logbook.Failed(x) && (x.Status == 0 || x.Status >= http.StatusInternalServerError) || s.wasOffline.Load() && x.Failure == adapters.NoNetwork
}

// excuses says why a fault is owed to the network that was cut, or returns "". To log a failure is right, and to crash on
// one is not.
func (s *surroundings) excuses(f finding.Finding) string {
	fails := rules.FailedRequest.Made(f) || rules.BrokenImage.Made(f) || rules.BrokenLink.Made(f) || rules.ConsoleError.Made(f)
	if fails && (s.offline.Load() || f.Clues.Request != nil && s.failed(*f.Clues.Request)) {
		return "it follows from `emulate offline`"
	}
	return ""
}

// lasting returns the steps of a flow that still hold after a page has been opened.
func lasting(flow []string) []string {
	return slices.DeleteFunc(flow, func(line string) bool {
		parsed, err := steps.Parse(line, 1)
		return err != nil || !parsed[0].Surrounds()
	})
}
