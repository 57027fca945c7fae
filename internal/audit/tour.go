package audit

import (
	"context"
	"errors"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/session"
)

// This file is how a review gets back to a screen.

// noteWay records the way to a screen that has not been seen before, if it can be taken again with no write.
func (e *explorer) noteWay(at *spot, place bool) {
	way := at.ways()[0]
	// A page that a write has led to may be of a record that only this app has.
	unsafe := at.Wrote && len(way) < len(at.Way) && e.s.guard.watch.sent.Load() > 0
	if !e.s.Spec.TakesScreens() && !e.s.Spec.Aside || unsafe || e.s.guard.carriesInput(way[0].Value.Text()) {
		return
	}
	entry := journal.Way{Place: place}
	for _, p := range way {
		entry.Steps = append(entry.Steps, e.s.Caption(p.Step))
	}
	e.s.Journal.Add(journal.Entry{Way: &entry})
}

// ErrWrites stops a walk at a step that would change the app's data.
var ErrWrites = errors.New("it sends a write")

// walker takes the steps of a walk. It is as patient as a script, since a step that fails is reported.
var walker = &session.Author{Patience: session.Script.Patience / 2, Confined: true, NoFlow: true, Unseen: true}

// Walk takes one step in a tab that Prepare has guarded, whose turn is held. It refuses one that no guard can make safe.
func Walk(ctx context.Context, t *session.Tab, step steps.Step) error {
	guard := t.Guard.(*Guard)
	if Unrepeatable(step, nil) && (step.Verb != "open" || step.Value.Text() != t.OnApp(t.Start)) {
		return ErrWrites
	}
	m := Probe{Step: step}.Move(t, walker)
	m.Vet = func(n adapters.Node) error {
		if Unrepeatable(step, &n) {
			return ErrWrites
		}
		return nil
	}
	held := len(guard.Held())
	err := m.Take(ctx)
	t.Monitor.TakeNews()
	// What a page sends by itself is left without an answer, since a refusal would bring up an error that no user sees.
	if m.Acts() && step.Verb != "open" {
		if len(guard.Held()) > held {
			return ErrWrites
		}
		m.AnswerHeld(ctx)
	}
	t.Monitor.AwaitAnswers(ctx)
	return err
}

// Unrepeatable reports whether a step, on its node, may do what a guard cannot hold back.
func Unrepeatable(step steps.Step, n *adapters.Node) bool {
	link := adapters.Control{Address: step.Value.Text()}
	if step.Verb != "open" {
		if n == nil || n.Href == "" || step.Verb != "click" {
			return step.Privileged()
		}
		link = adapters.Control{Node: *n, Address: n.Href}
	}
	return navigates(link) && link.Address[0] != '#' && (risky(link) || signsOut.MatchString(wordsOf(link)))
}
