package session

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/session/monitor"
	"github.com/uidebug/uidebug/internal/urls"
)

// deadAfter is how long a click must have had no effect before its control counts as dead.
const deadAfter = 500 * time.Millisecond

// clicks is what earlier clicks have shown.
type clicks struct {
	// worked holds the controls that have responded, by ref.
	worked map[int]bool
	// senders holds the first control whose click sent a request to each address.
	senders map[string]string
}

func newClicks() clicks { return clicks{worked: map[int]bool{}, senders: map[string]string{}} }

// clickOn clicks a control, and judges its response.
func (m *Move) clickOn(ctx context.Context, n adapters.Node) error {
	action := adapters.Action{Verb: adapters.Click, Ref: n.Ref}
	before, err := m.before(ctx)
	if err != nil {
		return err
	}
	m.sight.prior = before
	owes, worked := rules.OwesResponse(n) && !m.leadsHere(n, before), m.clicks.worked[n.Ref]
	if owes && !worked {
		action.Linger = deadAfter
	}
	if n.Role == "link" {
		m.Monitor.During(func(h *monitor.Happenings) { h.Link = &n })
	}
	sightings := m.Ledger.Sightings()
	if err := m.send(ctx, action); err != nil {
		return err
	}
	m.adoptHandlers(ctx, n)
	if owes && !worked && (n.Dangling || n.Href == "#") && m.leadsNowhere(ctx, n, before) {
		f := rules.DanglingLink(n, before.URL)
		// What hears every click, such as a menu that closes, may also have changed how the page looks.
		if m.Outcome.InPage {
			f.Severity = finding.Low
		}
		m.Ledger.Add(f)
		m.Note = "only the address changed"
		return nil
	}
	counted := m.wasOnlyCounted(ctx, n) && owes && !worked
	if counted {
		_ = adapters.Sleep(ctx, deadAfter)
	} else if m.Outcome.Effect {
		if len(m.clicks.worked) > maxRemembered {
			m.clicks = newClicks()
		}
		m.clicks.worked[n.Ref] = true
		m.judgeSubmit(ctx, n, before)
		return nil
	}
	if !owes || m.Ledger.Sightings() != sightings && (!counted || m.Monitor.Happened().Fault != "") {
		return nil
	}
	// CSS alone can reveal something, as a menu that opens on focus does.
	if after, err := m.Read(ctx); err == nil && len(after.Nodes) == len(before.Nodes) && !restated(n, after) && (!counted || tree.Diff(before, after, usualBudget) == "") {
		m.reportDead(ctx, n, worked, counted)
	}
	return nil
}

// restated reports whether a control is in another state, which a custom element can change with no mark on the DOM.
func restated(n adapters.Node, after *adapters.Snapshot) bool {
	return slices.ContainsFunc(after.Nodes, func(now adapters.Node) bool {
		return now.Ref == n.Ref && (now.Checked != n.Checked || now.Pressed != n.Pressed || now.Expanded != n.Expanded || now.Selected != n.Selected)
	})
}

func (m *Move) reportDead(ctx context.Context, n adapters.Node, worked, counted bool) {
	listeners, known := m.tracer.Listeners(ctx, n.Ref)
	f := rules.Dead(n, listeners, known)
	if worked && (!known || slices.ContainsFunc(listeners, rules.HearsPress) || n.Href != "" || n.Type == "submit" || n.Type == "reset") {
		f.Clues.Excuse = "it has worked, and may have nothing left to do"
		m.Ledger.Excuse(f)
		return
	}
	// A beacon that the control's own script sends to the app may be all that it is for.
	if counted && f.Clues.Root != "" && slices.ContainsFunc(m.Sent(), func(x adapters.Exchange) bool { return m.App.Owns(x.URL) }) {
		f.Severity = finding.Low
	}
	m.Ledger.Add(f)
	m.Note, m.Dead, m.Outcome.Effect = "nothing happened", f.ID, false
}

// adoptHandlers takes the script that handles a control for the app's own, if an error has come from another domain.
func (m *Move) adoptHandlers(ctx context.Context, n adapters.Node) {
	if m.Monitor.Foreign() {
		listeners, _ := m.tracer.Listeners(ctx, n.Ref)
		for _, l := range listeners {
			if l.On == "" {
				m.Monitor.Adopt(l.At)
			}
		}
	}
}

// wasOnlyCounted reports whether all that came of a click is requests that count clicks: beacons, writes to a third party,
// or what the page sends to one address for unlike controls, when this one has no listener of its own.
func (m *Move) wasOnlyCounted(ctx context.Context, n adapters.Node) bool {
	sent, messages := m.Book.Since(m.lastAction)
	counts, shared := true, false
	for _, x := range sent {
		channel, sender := x.Method+" "+urls.Path(x.URL), n.Role+urls.Stable(n.Name)
		if m.clicks.senders[channel] = cmp.Or(m.clicks.senders[channel], sender); !m.App.OnlyCounts(x) {
			counts, shared = counts && x.Method != "GET" && m.clicks.senders[channel] != sender, true
		}
	}
	if !counts || !m.Outcome.OnlyAsked || len(sent) == 0 || len(messages) > 0 {
		return false
	}
	if !shared {
		return true
	}
	listeners, known := m.tracer.Listeners(ctx, n.Ref)
	return known && n.Type != "submit" && !slices.ContainsFunc(listeners, func(l adapters.Listener) bool { return l.On == "" || l.Type == "submit" })
}

// AnswerHeld answers the step's held writes. A control that was waiting for one of them is not dead.
func (m *Move) AnswerHeld(ctx context.Context) {
	if m.Dead == "" || !m.Guard.Waiting() {
		m.Tab.AnswerHeld(ctx)
		return
	}
	before, sightings := m.Fingerprint(ctx), m.Ledger.Sightings()
	if m.Tab.AnswerHeld(ctx); m.Ledger.Sightings() != sightings || m.Fingerprint(ctx) != before {
		m.Ledger.Withdraw(m.Dead)
		m.Dead, m.Outcome.Effect = "", true
	}
}

// leadsNowhere reports whether a click on a link to a fragment changed the address and nothing else.
func (m *Move) leadsNowhere(ctx context.Context, n adapters.Node, before *adapters.Snapshot) bool {
	if h := m.Monitor.Happened(); !h.Moved || h.Loaded || h.Fault != "" {
		return false
	}
	if m.Outcome.InPage {
		listeners, known := m.tracer.Listeners(ctx, n.Ref)
		if n.Href == "#" || !known || len(m.Sent()) > 0 || slices.ContainsFunc(listeners, func(l adapters.Listener) bool { return l.On == "" }) {
			return false
		}
	}
	after, err := m.Read(ctx)
	return err == nil && after.Dialog == nil && tree.Diff(before, after, usualBudget) == "" && (!m.Outcome.InPage || after.Viewport == before.Viewport)
}

// before returns the tree as the step finds it.
func (m *Move) before(ctx context.Context) (*adapters.Snapshot, error) {
	if m.sight.current != nil {
		return m.sight.current, nil
	}
	return m.Read(ctx)
}

// leadsHere reports whether n is a link to the page that it is on, which a router rightly ignores.
func (m *Move) leadsHere(n adapters.Node, page *adapters.Snapshot) bool {
	return n.Role == "link" && n.Href != "#" && n.Href != "" && !n.Dangling && urls.Route(urls.Resolve(page.URL, n.Href)) == urls.Route(page.URL)
}

// judgeSubmit looks for a form that answered with the same page again, empty.
func (m *Move) judgeSubmit(ctx context.Context, n adapters.Node, before *adapters.Snapshot) {
	// A server that answers with another address has read the form, and had its reasons.
	if !m.Monitor.Happened().FormSent || slices.ContainsFunc(m.Sent(), func(x adapters.Exchange) bool {
		return x.Top && x.Status/100 == 3 && x.Status != http.StatusNotModified
	}) {
		return
	}
	untouched := m.sight.untouched
	if after, err := m.Read(ctx); err == nil && urls.Route(after.URL) == urls.Route(before.URL) && rules.CameBackEmpty(untouched, before, after) {
		m.Ledger.Add(rules.OnlyReloads(n))
	}
}
