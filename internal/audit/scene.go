package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/urls"
)

// listKinds remembers the lists of one route, so that one is still known when a search has left it a single row.
type listKinds struct {
	path  string
	kinds []string
}

// read lists the controls, and where the target can, what the screen says. The turn is held.
func (t tab) read(ctx context.Context) (screen Screen, err error) {
	target, ok := t.Target.(adapters.Surveyor)
	if !ok {
		return screen, errors.New("this target cannot be audited")
	}
	page, err := t.Target.Snapshot(ctx, adapters.Query{Header: true})
	if err != nil || t.Monitor.OnErrorPage() {
		return screen, err
	}
	screen.URL = page.URL
	if screen.Controls, err = target.Controls(ctx); err != nil {
		return screen, err
	}
	if reader, ok := t.Target.(adapters.SceneReader); ok {
		if path := urls.Stable(urls.Path(page.URL)); path != t.kinds.path || len(t.kinds.kinds) > maxListed {
			*t.kinds = listKinds{path: path}
		}
		// A page that is on its way to the next says nothing.
		if scene, err := reader.Scene(ctx, t.kinds.kinds); err == nil {
			screen.Scene = *scene
		}
	}
	t.conceal(&screen)
	return screen, nil
}

// peek reads the screen, and checks nothing.
func (t tab) peek() (screen Screen, err error) {
	err = t.Exclusively(func(ctx context.Context) error {
		screen, err = t.read(ctx)
		return err
	})
	return screen, err
}

// conceal marks what says who the persona is, and then hides the secrets.
func (t tab) conceal(s *Screen) {
	persona, _ := t.Settings.Persona(t.Spec.As)
	for _, name := range persona.Names() {
		for i, text := range s.Texts {
			s.Texts[i].Own = text.Own || redact.IsEmail(name) && strings.Contains(text.Text, name)
		}
		for _, c := range s.Controls {
			if c.Editable && c.Value == name {
				s.Texts = append(s.Texts, adapters.Text{Ref: c.Ref, InControl: true, Own: true})
			}
		}
	}
	t.Secrets.Conceal(len(s.Controls), func(i int) *adapters.Node { return &s.Controls[i].Node })
	for i, text := range s.Texts {
		s.Texts[i].Text = t.Secrets.Known(text.Text)
	}
	for _, l := range s.Lists {
		if !slices.Contains(t.kinds.kinds, l.Kind) {
			t.kinds.kinds = append(t.kinds.kinds, l.Kind)
		}
		for i, row := range l.Rows {
			l.Rows[i].Text = t.Secrets.Known(row.Text)
			for key, text := range row.Cells {
				row.Cells[key] = t.Secrets.Known(text)
			}
		}
	}
}

// trial is some probes of a control as the oracles see them.
func (t tab) trial(c adapters.Control, before, after Screen, probes []Probe, results []Probed) *rules.Trial {
	trial := &rules.Trial{Control: c, Before: &before, After: &after}
	for _, p := range probes {
		if text := p.Value.Text(); p.Verb == "fill" && text != "" {
			trial.Typed = append(trial.Typed, text)
		} else if p.Verb == "select" && p.Ref == c.Ref {
			trial.Option = text
		}
	}
	for _, r := range results {
		trial.Faulty, trial.During = trial.Faulty || slices.ContainsFunc(r.Suspects, func(f finding.Finding) bool { return f.Severity != finding.Low }), cmp.Or(r.During, trial.During)
		trial.Said = append(trial.Said, r.Said...)
		for _, x := range r.Sent {
			if logbook.IsAsset(x) || t.App.OnlyCounts(x) || !t.App.Serves(x.URL, x.RequestHeaders) {
				continue
			}
			if trial.Requests = append(trial.Requests, x); t.IsWrite(x) && !t.guard.OnlyReads(adapters.Request{Method: x.Method, URL: x.URL}) {
				trial.Writes = append(trial.Writes, x)
			}
		}
	}
	return trial
}

// Look reads the screen of an audit's tab for a verification. The turn is held.
func Look(ctx context.Context, t *session.Tab) *rules.Scene {
	if _, audited := t.Guard.(*Guard); audited {
		if screen, err := newTab(t).read(ctx); err == nil {
			return &screen
		}
	}
	return nil
}
