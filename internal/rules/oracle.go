package rules

import (
	"cmp"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// Oracle knows one promise that UIs make, and tests it by an experiment. One that is unsure says nothing.
type Oracle struct {
	// Name is stored in its findings, which are verified by the same experiment.
	Name string
	// Subject ends the sentence "it could not be told whether …".
	Subject string
	// Writes marks an experiment that changes data even if the trial did not, and Mocks one whose writes it answers itself.
	Writes, Mocks bool
	// Match reports whether what came of using a control calls for the experiment.
	Match func(*Trial) bool
	// Watch, if set, judges a use that somebody else has made, with no experiment. It returns the rule that was broken, and how.
	Watch func(*Trial) (*Rule, *Breach)
	// Test begins with the lab at the place where that control was met, reached from a fresh start.
	Test func(Lab, adapters.Control)
}

var oracles []*Oracle

func declareOracle(o Oracle) *Oracle {
	oracles = append(oracles, &o)
	return &o
}

// Oracles returns every oracle, in a fixed order.
func Oracles() []*Oracle { return oracles }

// OracleOf returns the oracle with a name, or nil.
func OracleOf(name string) *Oracle {
	if i := slices.IndexFunc(oracles, func(o *Oracle) bool { return o.Name == name }); i >= 0 {
		return oracles[i]
	}
	return nil
}

// Lab is where an experiment is made. Once a step has failed, the rest do nothing and no verdict counts.
type Lab interface {
	// Afresh goes back to where the experiment began, and returns its control.
	Afresh() adapters.Control
	Scene() *Scene
	// Met returns the trial that called for the experiment. A verification has none.
	Met() *Trial
	// Find returns the control on the screen that stands where c did, or is called what c was.
	Find(c adapters.Control) (adapters.Control, bool)
	// Use works a control as the explorer does, with the fields that it reads filled in.
	Use(c adapters.Control, with Input) *Trial
	// On takes one step on a control, and Do one that has no element.
	On(c adapters.Control, verb, value string) *Trial
	Do(steps.Step) *Trial
	// Locator returns a lasting locator for a text's element or a control.
	Locator(ref int) *steps.Locator

	// Kept says that a rule's promise was seen to hold. Broken says how it was not, with a condition that should hold now.
	Kept(*Rule)
	Broken(r *Rule, b Breach)
}

// Breach is a promise that was broken.
type Breach struct {
	// What says what was expected and what was seen.
	What   string
	Expect steps.Cond
	// Mild marks one that may well be meant.
	Mild bool
	// Written marks one that lies in the control's own tag, and not in what handles it.
	Written bool
}

// Input says how a control is to be used, where that is not the usual way.
type Input struct {
	// Values holds what to enter in fields, by ref.
	Values map[int]string
	// Marked has a word that the app has never seen typed into a field for free text.
	Marked bool
	// Twice makes the click a double one, and Agree accepts the confirmation that follows it.
	Twice, Agree bool
}

// Trial is one use of a control, and what came of it.
type Trial struct {
	Control adapters.Control
	// Option is what was chosen in a list, Typed what was entered in fields, and Mark the word that Input.Marked asked for.
	Option, Mark string
	Typed        []string
	// Marked is the ref of the field that got the mark.
	Marked int
	// During is the screen while a write had no answer yet, if one was kept waiting.
	Before, During, After *Scene
	// Requests are the app's own, and Writes those of them that may change its data.
	Requests, Writes []adapters.Exchange
	// Said is the text that came and went, and that of native dialogs.
	Said []string
	// Faulty is set if another rule fired or was excused. Drifted is set if earlier steps had changed the lists.
	Faulty, Drifted bool
}

// chosen is what the control was set to.
func (t *Trial) chosen() string { return cmp.Or(t.Option, t.Control.Name, t.Control.Text) }

// label names what was done, in a finding.
func (t *Trial) label() string {
	if t.Option != "" {
		return tree.Label(t.Control.Node) + ", set to " + quoted(t.Option)
	}
	return tree.Label(t.Control.Node)
}

// held reports whether a write was kept from the app, which so cannot have done its work.
func (t *Trial) held() bool {
	return slices.ContainsFunc(t.Writes, func(x adapters.Exchange) bool { return x.Tag != "" })
}

// carries reports whether a request has something in it that was typed.
func (t *Trial) carries(x adapters.Exchange) bool {
	return slices.ContainsFunc(t.Typed, func(text string) bool {
		return len(text) > 3 && (strings.Contains(x.RequestBody+x.URL, text) || strings.Contains(x.RequestBody+x.URL, url.QueryEscape(text)))
	})
}

// saved returns the write by which the app's server took what was typed, or nil.
func (t *Trial) saved() *adapters.Exchange {
	if i := slices.IndexFunc(t.Writes, func(x adapters.Exchange) bool { return t.carries(x) && succeeded(x) }); i >= 0 && !t.held() {
		return &t.Writes[i]
	}
	return nil
}

func succeeded(x adapters.Exchange) bool {
	return x.Tag == "" && x.Status >= http.StatusOK && x.Status != http.StatusAccepted && !Failed(x)
}

// news returns the texts that the trial brought up, outside rows and controls.
func (t *Trial) news() (news []adapters.Text) {
	for _, text := range t.After.Texts {
		if !text.InRow && !text.InControl && !t.Before.says(text.Text) {
			news = append(news, text)
		}
	}
	for _, text := range t.Said {
		if !t.Before.says(text) && !slices.ContainsFunc(t.Typed, func(typed string) bool { return strings.Contains(text, typed) }) {
			news = append(news, adapters.Text{Text: text})
		}
	}
	return news
}

// changed reports whether a user could see that something happened.
func (t *Trial) changed() bool { return len(t.Said) > 0 || t.Before.look() != t.After.look() }

// lists yields each list of the screen as it was and as it is, the longest first. One that has gone has no rows.
func (t *Trial) lists() iter.Seq2[adapters.List, adapters.List] {
	return func(yield func(was, now adapters.List) bool) {
		if urls.Path(t.Before.URL) != urls.Path(t.After.URL) && urls.Stable(urls.Path(t.Before.URL)) != urls.Stable(urls.Path(t.After.URL)) && t.Control.Rel != "next" && !isNumeral(t.Control.Name) || t.Before.Modal != t.After.Modal {
			return
		}
		for _, was := range t.Before.Lists {
			if now := t.After.like(was); !was.Partial && !now.Partial && !yield(was, now) {
				return
			}
		}
	}
}

func quoted(text string) string { return textfmt.Quote(textfmt.Clip(text, 60)) }

// The steps that experiments share.
var (
	reload     = steps.Step{Verb: "reload"}
	pressEnter = steps.Step{Verb: "press", Value: steps.Literal("Enter")}
	// allowLate gives a page the time for what it does by a timer, or by a poll.
	allowLate = steps.Step{Verb: "wait", Pause: 1500 * time.Millisecond}
)

// across is one trial that spans two.
func across(first, last *Trial) *Trial {
	t := *first
	t.After, t.Faulty, t.Said = last.After, first.Faulty || last.Faulty, slices.Concat(first.Said, last.Said)
	return &t
}

// Broke is the sighting for a breach. key tells it from others of its rule, and n is the control, if there is one.
func (r *Rule) Broke(key string, n *adapters.Node, b Breach) finding.Finding {
	f := r.New(key, b.What, "")
	if n != nil {
		PutDownTo(&f, *n)
	}
	if b.Written {
		f.Clues.Handlers, f.Clues.Written = nil, true
	}
	if f.Clues.Proven = true; b.Mild {
		f.Severity = finding.Low
	}
	return f
}

// PutDownTo makes a finding the doing of whatever handles a control.
func PutDownTo(f *finding.Finding, n adapters.Node) {
	f.Element, f.Clues.Proven, f.Clues.Handlers = ElementOf(n), true, []string{"click", "submit", "change", "input", "keydown"}
	if n.Editable || n.Type == "select" {
		f.Clues.Handlers = []string{"change", "input", "keyup", "keydown", "submit"}
	}
}
