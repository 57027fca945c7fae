package session

import (
	"context"
	"sync"

	"github.com/uidebug/uidebug/adapters"
)

// This file is the tabs that a run has beside its main one. Each is in a browser of its own, so that they share no storage.

// MostTabs bounds the tabs of a run.
const MostTabs = 3

type others struct {
	mu   sync.Mutex
	tabs []*Tab
}

// MayOpenTabs reports whether more browsers can be had that are as the run's own, and that nobody has to look at.
func (r *Run) MayOpenTabs() bool {
	return r.MayOpenAside() && r.Settings.IsHeadless()
}

// Login returns what lets another tab be signed in as this one is, or nil if nobody is.
func (t *Tab) Login() (login []byte, err error) {
	if !t.SignedIn() {
		return nil, nil
	}
	err = t.Exclusively(func(ctx context.Context) error {
		target, err := extra[adapters.Portable](t, "hand on its login")
		if err == nil {
			login, err = target.Checkpoint(ctx)
		}
		return err
	})
	return login, err
}

// OpenTab starts another tab. With a login it shows the app's first page, and otherwise nothing.
func (r *Run) OpenTab(index int, login []byte) (*Tab, error) {
	t, err := r.newTab(index, new(sync.Mutex))
	if err != nil {
		return nil, err
	}
	r.others.mu.Lock()
	r.others.tabs = append(r.others.tabs, t)
	r.others.mu.Unlock()
	err = t.Exclusively(func(ctx context.Context) error {
		if err := t.launch(ctx); err != nil {
			return err
		}
		defer t.confined.Store(t.Plan.Confined)
		if login == nil {
			return nil
		}
		defer t.Monitor.Mute()()
		if _, err := t.Target.(adapters.Portable).Restore(ctx, login); err != nil {
			return err
		}
		t.Guard.Loads(r.Steps(), "opening another tab", t.OnApp(t.Start))
		m := &Move{Tab: t, Author: Script}
		if err := m.send(ctx, adapters.Action{Verb: adapters.Open, Text: t.Start}); err != nil {
			return err
		}
		m.outwaitStart(ctx)
		return nil
	})
	if err != nil {
		t.Dismiss()
		return nil, err
	}
	return t, nil
}

// Dismiss completes the record of a tab that OpenTab gave, and closes it.
func (t *Tab) Dismiss() {
	t.turn.Lock()
	defer t.turn.Unlock()
	if !t.dismissed {
		t.dismissed = true
		t.finish(t.holding, false)
		_ = t.close() // A browser that we started is killed.
	}
}

func (r *Run) hasOthers() bool {
	r.others.mu.Lock()
	defer r.others.mu.Unlock()
	return len(r.others.tabs) > 0
}

func (r *Run) dismissOthers() {
	r.others.mu.Lock()
	tabs := r.others.tabs
	r.others.mu.Unlock()
	for _, t := range tabs {
		t.Dismiss()
	}
}
