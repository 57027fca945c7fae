package audit

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/goal/vision"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// Probe is one of the explorer's steps.
type Probe struct {
	steps.Step
	// Ref, if set, is the element that the step's locator means on the page in hand.
	Ref int
	// Risky marks a control whose name reads as destructive or costly, and MadeUp one that sends input that we invented.
	Risky, MadeUp bool
	// Credentials marks a step after which no write is sent: one on a form that could change how the user signs in, or
	// the opening of an address with our own input in it.
	Credentials bool
	// Place is the selector of a row's control, which finds it again once its row has been renamed.
	Place string
	// known is how its page looked when an open step last loaded it with no fault.
	known string
	// routine marks a step that gets a picture only if it goes wrong, as it has been filmed before.
	routine bool
	// Agrees accepts the native confirmation that the step brings up.
	Agrees bool
	// Led is the address that a link led to.
	Led string
	// Link is set if an open step stands in for a click on it.
	Link *adapters.Node
}

// Probed is what came of a probe.
type Probed struct {
	Err    error
	Effect bool
	// Suspects are the faults that it seems to show. They are not findings until they are passed to Confirm.
	Suspects []finding.Finding
	// Held lists the channels on which it set off a write for the app's own data that was held back.
	Held []string
	// Stalled is set if it showed nothing without those, or showed their failure. If not, they may only count clicks.
	Stalled bool
	// Spoiled is set if the page is no longer as a user would have it, because of a write that was held back or a script that was stopped.
	Spoiled bool
	// Loaded is the outline of the page that an open step has given.
	Loaded string
	// Sent, Said and During are for the oracles, as in a rules.Trial.
	Sent   []adapters.Exchange
	Said   []string
	During *Screen
}

// Screen is the app as the explorer finds it.
type Screen = rules.Scene

// Move returns the move that takes a probe in a tab, as safely as that tab's guard asks.
func (p Probe) Move(t *session.Tab, author *session.Author) *session.Move {
	guard, guarded := t.Guard.(*Guard)
	if guarded && p.Verb == "fill" && !p.Value.HasSecret() {
		t.Secrets.Spare(p.Value.Text())
	}
	m := t.NewMove(p.Step, author)
	if m.Link, m.Known = p.Link, p.known; guarded {
		guard.Protect(m, p)
	}
	if p.Ref != 0 {
		m.Pin(p.Ref)
	}
	return m
}

// ticks is about how long a probe takes.
func (p Probe) ticks() int {
	switch {
	case p.Verb == "open", p.Verb == "reload", p.Link != nil:
		return openTicks
	case p.Verb == "mock":
		return 0
	}
	return stepTicks + int(p.Pause/tick)
}

// author is the explorer. Outside the audit nothing would hold back the writes of its steps, so they make no flow.
var (
	author = &session.Author{Patience: 250 * time.Millisecond, ExpectLimit: 250 * time.Millisecond, Confined: true, NoFlow: true}
	unseen = &session.Author{Patience: author.Patience, ExpectLimit: author.ExpectLimit, Confined: true, NoFlow: true, Unseen: true}
)

// tab is a tab as the explorer uses it.
type tab struct {
	*session.Tab
	guard *Guard
	// kinds are those of the lists that have been seen on the page in hand.
	kinds *listKinds
	clock clock
}

func newTab(t *session.Tab) tab { return tab{Tab: t, guard: t.Guard.(*Guard), kinds: &listKinds{}} }

func (t tab) holds() bool { return t.Can(adapters.CanHold) }

// try takes one step, and dismisses whatever it asks.
func (t tab) try(p Probe) (result Probed) {
	t.clock.spend(p.ticks())
	result.Err = t.Exclusively(func(ctx context.Context) (err error) {
		first, before, from, wasUpset := t.Steps()+1, "", t.Address(), t.guard.State().Shaken
		since := t.Book.Now()
		if p.Verb != "open" && t.holds() {
			before = t.Fingerprint(ctx)
		}
		finish := func() {
			t.DismissDialogs(ctx, func(d adapters.Dialog) {
				answer := steps.Step{Verb: "dialog", Option: "dismiss"}
				if p.Agrees && d.Kind == "confirm" {
					answer.Option = "accept"
				} else {
					result.Said = append(result.Said, t.Secrets.Known(d.Message))
				}
				_ = Probe{Step: answer}.Move(t.Tab, author).Take(ctx)
			})
			t.Monitor.AwaitAnswers(ctx)
			t.Explain(ctx)
		}
		by := author
		if p.routine {
			by = unseen
		}
		m := p.Move(t.Tab, by)
		result.Suspects = t.Ledger.Trial(func() {
			err = m.Take(ctx)
			if finish(); t.guard.Waiting() {
				unanswered := t.Fingerprint(ctx)
				if during, err := t.read(ctx); err == nil {
					result.During = &during
				}
				m.AnswerHeld(ctx)
				finish()
				result.Stalled = unanswered == before || unanswered != t.Fingerprint(ctx)
				if !p.routine {
					m.Film()
				}
				if !result.Stalled && !wasUpset && t.Address() == from && p.Verb != "open" {
					t.guard.Unmoved()
				}
			}
			result.Effect = m.Outcome.Effect
			for _, text := range m.Outcome.Fleeting {
				result.Said = append(result.Said, t.Secrets.Known(text))
			}
		})
		if p.routine && (err != nil || len(result.Suspects) > 0) {
			m.Film()
		}
		if now := t.Address(); now != from && p.Verb != "open" && p.Link == nil && strings.Contains(now, "?") {
			t.guard.watch.shaped(t.OnApp(now))
		}
		if p.Verb == "open" && t.holds() {
			result.Loaded = t.Outline(ctx)
		}
		result.Sent, _ = t.Book.Since(since)
		state := t.guard.State()
		for _, h := range state.Held {
			if h.Step >= first && h.Matters {
				result.Held = append(result.Held, h.Channel)
			}
		}
		result.Spoiled = state.Upset || state.Locked || t.Monitor.Stopped()
		t.Monitor.TakeNews()
		return err
	})
	return result
}

// followedHeld reports whether a fault has been excused by a held write since the last call, and is not known otherwise.
func (t tab) followedHeld() bool {
	return slices.ContainsFunc(t.Ledger.Excused(), func(f finding.Finding) bool { return f.Clues.Excuse == finding.AfterHeldWrite })
}

// excuse lists a suspect that an experiment has cleared.
func (t tab) excuse(f finding.Finding, why string) {
	f.Clues.Excuse = why
	t.Ledger.Excuse(f)
}

// survey runs the page checks, waits out whatever is loading, and reads the screen.
func (t tab) survey() (screen Screen, err error) {
	t.clock.spend(readTicks)
	err = t.Exclusively(func(ctx context.Context) error {
		t.Develop()
		t.Outwait(ctx)
		t.NoteCoverage(ctx)
		screen, err = t.read(ctx)
		return err
	})
	return screen, err
}

// isAt reports whether the window shows the page at an address.
func (t tab) isAt(address string) bool {
	return urls.Route(t.Address()) == urls.Route(t.Secrets.Text(address))
}

// identify returns a node of the screen in hand with all that is known of it.
func (t tab) identify(n adapters.Node) *adapters.Node {
	_ = t.Exclusively(func(ctx context.Context) error {
		found, err := t.View(ctx, adapters.Query{Find: &adapters.Find{Ref: n.Ref}})
		if err == nil && len(found.Nodes) == 1 {
			n = found.Nodes[0]
		}
		return err
	})
	return &n
}

// longWinded reports whether a page check has just found something by a way of more than this many steps.
func (t tab) longWinded(steps int) bool {
	return slices.ContainsFunc(t.Ledger.All(), func(f finding.Finding) bool {
		return f.Clues.Flaw != nil && !f.Clues.Flaw.Lasting && f.Step == t.Ledger.Now().Step && len(f.Repro) > steps+1
	})
}

// cover records how much of the app has been seen.
func (t tab) cover(c finding.Coverage) {
	c.Left = t.fit(c.Left)
	t.Journal.Add(journal.Entry{Coverage: &c})
}

// fit makes lines fit to be stored.
func (t tab) fit(lines []string) []string {
	for i, line := range lines {
		lines[i] = textfmt.Clip(textfmt.Line(t.Secrets.Text(line)), 300)
	}
	return lines
}

const glancePrompt = vision.Prompt + "List only plain visual faults that a user would notice, such as broken layout, overlapping or cut-off content, " +
	"or an error message. Write one a line, each beginning with \"- \". If there is none, answer NONE."

// glance asks the vision model about the screen, and makes findings of what it says.
func (t tab) glance() error {
	return t.Exclusively(func(ctx context.Context) error {
		if err := t.Eyes.Test(ctx); err != nil {
			return err
		}
		reply, err := t.Look(ctx, run.Look{})
		if err != nil {
			return err
		}
		key, _ := filepath.Rel(t.Spec.Folder, reply.Image)
		picture, err := t.Folder.Get(key)
		if err != nil {
			return err
		}
		answer, err := t.Eyes.Ask(ctx, glancePrompt, picture)
		for _, line := range steps.Lines(t.Secrets.Text(answer)) {
			if text := strings.Join(steps.Criteria(line), ""); text != strings.TrimSpace(line) && !strings.HasPrefix(strings.ToLower(text), "none") {
				f := rules.ReportedVisual.New(urls.Stable(text), textfmt.Clip(textfmt.Line(text), 400), "")
				f.Screenshot = key
				t.Ledger.Add(f)
			}
		}
		return err
	})
}
