// Package adaptertest is the behaviour that every adapter has. An adapter's test opens the suite's app in its own
// toolkit, and passes it to Run. Page is that app for whatever shows HTML, and GTK is it for a desktop.
package adaptertest

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // A screenshot is one of these two.
	_ "image/png"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// The suite's app.
var (
	//go:embed page.html
	Page string
	//go:embed app.py
	GTK string
)

// Events keeps what an adapter tells.
type Events struct {
	mu  sync.Mutex
	all strings.Builder
}

// Sink takes an event.
func (e *Events) Sink(event adapters.Event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	fmt.Fprintf(&e.all, "%T%+v\n", event, event)
}

func (e *Events) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.all.String()
}

type suite struct {
	*testing.T
	adapters.Target
	events *Events
}

// Run checks a target that has just been opened on the suite's app, with events as its sink, and closes it.
func Run(t *testing.T, target adapters.Target, events *Events) {
	t.Cleanup(func() { _ = target.Close() })
	for _, test := range []struct {
		name string
		run  func(suite)
	}{
		{"the tree has roles, names and states", suite.tree},
		{"a cursor reaches every node", suite.cursor},
		{"pictures", suite.pictures},
		{"a click returns with the new state", suite.click},
		{"fill replaces and reads back", suite.fill},
		{"a checkbox", suite.checkbox},
		{"nothing is sent to what cannot take it", suite.refusals},
		{"an element out of view is reached", suite.far},
		{"a dead control has no effect", suite.dead},
		{"an error is told", suite.fail},
		{"a closed target fails", suite.closed},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(suite{t, target, events}) })
	}
}

func must[T any](value T, err error) func(suite) T {
	return func(s suite) T {
		if s.Helper(); err != nil {
			s.Fatal(err)
		}
		return value
	}
}

func (s suite) look(role, name string) (adapters.Node, error) {
	return locate.One(s.Context(), s.Snapshot, &steps.Locator{Role: role, Name: name}, locate.Anything)
}

func (s suite) find(role, name string) adapters.Node {
	s.Helper()
	return must(s.look(role, name))(s)
}

func (s suite) press(name string) *adapters.Outcome {
	s.Helper()
	return must(s.Act(s.Context(), adapters.Action{Verb: adapters.Click, Ref: s.find("button", name).Ref, Linger: 300 * time.Millisecond}))(s)
}

func (s suite) nodes(q adapters.Query) *adapters.Snapshot {
	s.Helper()
	return must(s.Snapshot(s.Context(), q))(s)
}

func (s suite) shows(text string) {
	s.Helper()
	if all := s.nodes(adapters.Query{Unfolded: true, Limit: 500}).Nodes; !slices.ContainsFunc(all, func(n adapters.Node) bool { return cmp.Or(n.Text, n.Name) == text }) {
		s.Errorf("%q is not in %+v", text, all)
	}
}

func (s suite) tree() {
	add, name, password, locked := s.find("button", "Add"), s.find("textbox", "Name"), s.find("textbox", "Password"), s.find("button", "Locked")
	if !add.Control || add.Disabled || !name.Editable || name.Secret || !password.Secret || !locked.Disabled {
		s.Errorf("got %+v", []adapters.Node{add, name, password, locked})
	}
	s.shows("Count: 0")
	if _, err := s.look("button", "No such"); !errors.As(err, new(*locate.MissingError)) {
		s.Errorf("a missing button gives %v", err)
	}
}

func (s suite) cursor() {
	var paged, whole []int
	for q := (adapters.Query{Unfolded: true, Limit: 4}); len(paged) < 1000; {
		page := s.nodes(q)
		for _, n := range page.Nodes {
			paged = append(paged, n.Ref)
		}
		if q.From = page.Next; page.Next == 0 {
			break
		}
	}
	for _, n := range s.nodes(adapters.Query{Unfolded: true, Limit: 500}).Nodes {
		whole = append(whole, n.Ref)
	}
	if !slices.Equal(paged, whole) || len(slices.Compact(slices.Sorted(slices.Values(whole)))) != len(whole) {
		s.Errorf("in pages the refs are %v, and whole %v", paged, whole)
	}
}

func (s suite) pictures() {
	for format, shot := range map[string]adapters.Shot{"png": {PNG: true, MaxSide: 300}, "jpeg": {Quality: 70, MaxSide: 300}} {
		size, kind, err := image.DecodeConfig(bytes.NewReader(must(s.Screenshot(s.Context(), shot))(s)))
		if longest := max(size.Width, size.Height); err != nil || kind != format || longest > 300 || longest < 290 {
			s.Errorf("a %s is a %s of %dx%d: %v", format, kind, size.Width, size.Height, err)
		}
	}
	fixture.Eventually(s, "a frame comes", func() bool { return s.Frame(s.Context()).Width > 0 })
}

func (s suite) click() {
	before := s.find("button", "Add").Ref
	for _, want := range []string{"Count: 1", "Count: 2"} {
		if !s.press("Add").Effect {
			s.Error("it had no effect")
		}
		s.shows(want)
	}
	if after := s.find("button", "Add").Ref; after != before {
		s.Errorf("its ref went from %d to %d", before, after)
	}
}

func (s suite) fill() {
	was := ""
	for _, text := range []string{"first text", "a'b\"c $(reboot) `x`; 100%s & <b>\\n", "Ünï 日本 😀"} {
		field := must(s.Act(s.Context(), adapters.Action{Verb: adapters.Fill, Ref: s.find("textbox", "Name").Ref, Text: text}))(s).Field
		if field == nil || field.Before != was || field.After != text {
			s.Errorf("filling %q gave %+v", text, field)
		}
		s.press("Greet")
		s.shows("Hello, " + text)
		was = text
	}
	must(s.Act(s.Context(), adapters.Action{Verb: adapters.Fill, Ref: s.find("textbox", "Name").Ref}))(s)
	if left := s.find("textbox", "Name").Value; left != "" {
		s.Errorf("clearing left %q", left)
	}
}

func (s suite) checkbox() {
	for _, was := range []string{"false", "true", "false"} {
		box := s.find("checkbox", "Agree")
		if box.Checked != was {
			s.Fatalf("it is %q, want %q", box.Checked, was)
		}
		must(s.Act(s.Context(), adapters.Action{Verb: adapters.Click, Ref: box.Ref}))(s)
	}
}

func (s suite) refusals() {
	if _, err := s.Act(s.Context(), adapters.Action{Verb: adapters.Click, Ref: s.find("button", "Locked").Ref}); !errors.As(err, new(*adapters.NotReadyError)) {
		s.Errorf("a disabled button gives %v", err)
	}
	gone := s.find("button", "Remove me").Ref
	s.press("Remove me")
	if _, err := s.Act(s.Context(), adapters.Action{Verb: adapters.Click, Ref: gone}); !errors.Is(err, adapters.ErrStale) {
		s.Errorf("a removed button gives %v", err)
	}
}

func (s suite) far() {
	for slices.Contains(s.Capabilities(), adapters.CanSeek) && must(s.Act(s.Context(), adapters.Action{Verb: adapters.Scroll, Option: "down"}))(s).Effect {
	}
	s.press("Far")
	s.shows("Reached")
}

func (s suite) dead() {
	if s.press("Nothing").Effect {
		s.Error("it had an effect")
	}
}

func (s suite) fail() {
	fixture.Match(s, s.events.String(), "!it broke", "!Crash", "!Lost")
	s.press("Fail")
	fixture.Match(s, s.events.String(), `Console\{Level:error Text:[^}]*it broke[^}]* Uncaught:true|Crash\{What:[^\n]*it broke`)
}

func (s suite) closed() {
	if err := errors.Join(s.Close(), s.Close()); err != nil {
		s.Error(err)
	}
	if _, err := s.Act(s.Context(), adapters.Action{Verb: adapters.Click, At: &adapters.Point{X: 1, Y: 1}}); err == nil {
		s.Error("it still acts")
	}
}
