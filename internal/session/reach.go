package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// mayBeLate is how long an element may take to come by itself, before lists are scrolled in search of it.
const mayBeLate = 200 * time.Millisecond

// menuDepth is through how many levels of menus that open on hover a step finds its way.
const menuDepth = 3

// finder returns what looks for a locator's element, each time that a step tries. On a page it also does what a person
// would: it scrolls through a list that draws only some rows, and points at a row that hides its buttons.
func (m *Move) finder(want locate.Want) func(context.Context, *steps.Locator) (adapters.Node, error) {
	began := time.Now()
	var sought, unfinished bool
	hovers := 0
	return func(ctx context.Context, l *steps.Locator) (adapters.Node, error) {
		for {
			n, err := locate.One(ctx, m.view, l, want)
			var missing *locate.MissingError
			if !errors.As(err, &missing) || missing.Locator.Ref != 0 && len(missing.Hidden) == 0 || !m.worksPage() {
				return n, err
			}
			switch hover, mayShow := m.revealer(ctx, l, missing); {
			case mayShow && hovers < menuDepth:
				hovers++
				m.headway++
				_, err = m.prepare(ctx, hover)
			case !sought && len(missing.Hidden) == 0 && time.Since(began) > mayBeLate:
				sought = true
				unfinished, err = m.seekRow(ctx, missing.Locator, 0)
			case unfinished:
				return n, fmt.Errorf("%w; a long list was not searched to its end, so scroll nearer first", err)
			default:
				return n, err
			}
			if err != nil {
				return n, err
			}
		}
	}
}

// worksPage reports whether the target is a web page that takes input.
func (m *Move) worksPage() bool { return m.Can(adapters.CanHTML) && m.Can(adapters.CanWindows) }

// revealer returns the hover that may bring up a missing element, if there is one place at which to point.
func (m *Move) revealer(ctx context.Context, l *steps.Locator, missing *locate.MissingError) (adapters.Action, bool) {
	if len(missing.Hidden) == 1 {
		return adapters.Action{Verb: adapters.Hover, Ref: missing.Hidden[0].Ref, Option: adapters.ItsHolder}, true
	}
	if l.In == nil || missing.Locator == l.In {
		return adapters.Action{}, false
	}
	row, err := locate.One(ctx, m.view, l.In, locate.Anything)
	return adapters.Action{Verb: adapters.Hover, Ref: row.Ref, Option: adapters.ItsHolder}, err == nil
}

// seekRow scrolls through the lists around an element, or all of the page's, until what l names is drawn.
func (m *Move) seekRow(ctx context.Context, l *steps.Locator, around int) (unfinished bool, err error) {
	if l.Name+l.CSS+l.TestID == "" {
		return false, nil
	}
	action := adapters.Action{Verb: adapters.Scroll, Ref: around, Sought: locate.FindFor(l)}
	if m.Step.Verb == "scroll" {
		action.Option = m.Step.Option
	}
	result, err := m.prepare(ctx, action)
	if result == adapters.Found {
		m.Outcome.Scrolled = true
		m.headway++
	}
	return result == adapters.Unfinished, err
}

// prepare sends an action that only makes way for the step's own, so that its effect does not pass for that one's, and
// its failure is none of the step's.
func (m *Move) prepare(ctx context.Context, action adapters.Action) (result string, err error) {
	outcome := m.Outcome
	err = m.send(ctx, action)
	result, m.Outcome, m.sight.current, m.screens.stale = m.Outcome.Result, outcome, nil, true
	if errors.As(err, new(*adapters.NotReadyError)) || errors.As(err, new(*adapters.BlockedError)) || errors.Is(err, adapters.ErrStale) {
		return "", nil
	}
	return result, err
}

// find returns what the target has for a search, but for what is hidden.
func (m *Move) find(ctx context.Context, f adapters.Find) []adapters.Node {
	found, err := m.view(ctx, adapters.Query{Find: &f, Limit: 60})
	if err != nil {
		return nil
	}
	var shown []adapters.Node
	for _, n := range found.Nodes {
		if !n.Hidden {
			shown = append(shown, n)
		}
	}
	return shown
}

// reread returns an element as it is now, if it is still shown.
func (m *Move) reread(ctx context.Context, ref int) (adapters.Node, bool) {
	found := m.find(ctx, adapters.Find{Ref: ref})
	if len(found) != 1 {
		return adapters.Node{}, false
	}
	return found[0], true
}

// leftAsItWas reports whether the step has sent no request, and the page says what it said before.
func (m *Move) leftAsItWas(ctx context.Context, before *adapters.Snapshot) bool {
	sent, messages := m.Book.Since(m.lastAction)
	after, err := m.Read(ctx)
	return err == nil && len(sent)+len(messages) == 0 && before.URL == after.URL && slices.EqualFunc(before.Nodes, after.Nodes, saySame)
}

func saySame(a, b adapters.Node) bool {
	return a.Role == b.Role && a.Name == b.Name && a.Text == b.Text && a.Value == b.Value && a.Checked == b.Checked && a.Pressed == b.Pressed && a.Selected == b.Selected
}
