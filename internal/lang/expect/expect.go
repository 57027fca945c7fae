// Package expect decides whether a condition of the step language holds.
package expect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/order"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// World is what conditions are about.
type World struct {
	View locate.View
	// Requests are those that a request condition may match.
	Requests []adapters.Exchange
	// Errors are the findings that "no errors" denies.
	Errors []finding.Finding
	// Prior is the page as the last action found it, if that is known, and Fleeting the text that has come and gone since.
	Prior    *adapters.Snapshot
	Fleeting []string
	// Clipboard reads that, and Downloads names the files that have been saved since the last action began.
	Clipboard func(context.Context) (string, error)
	Downloads []string
	// OwnClipboard is set if no person shares it, so that what it holds may be shown.
	OwnClipboard bool
	// NoValues, if set, says why no field's value can be read.
	NoValues error
	// Secret, if set, tells a text that is kept out of every view.
	Secret func(string) bool
}

// Result is the fate of a condition.
type Result struct {
	Held bool
	// Saw says what was there instead.
	Saw string
	// Node is the element that decided it, if one did.
	Node *adapters.Node
	// InField is set if a text was found nowhere but in Node's value.
	InField bool
	// Requests are those that satisfied a request condition.
	Requests []adapters.Exchange
}

// everything is the limit of a second search, when the first was filled with near misses.
const everything = 100_000

// ErrSecret refuses a condition that would let its author guess a secret field's value.
var ErrSecret = errors.New("a secret, or a password field's value, cannot be checked")

// Check looks once. An element that the condition needs and that is not there is a locate.MissingError.
func (w World) Check(ctx context.Context, c *steps.Cond) (Result, error) {
	partial, view := "", w.View
	w.View = func(ctx context.Context, q adapters.Query) (*adapters.Snapshot, error) {
		page, err := view(ctx, q)
		if err == nil && !q.Header {
			partial = cmp.Or(partial, page.Partial)
		}
		return page, err
	}
	result, err := w.check(ctx, c)
	if err == nil && result.Held && partial != "" && (c.Negative() || c.Kind == steps.CondCount || c.Kind == steps.CondSorted) {
		return Result{}, Untold(partial)
	}
	if result.Node != nil && result.Node.Doubt != "" {
		return Result{}, Untold(result.Node.Doubt)
	}
	return result, err
}

func (w World) check(ctx context.Context, c *steps.Cond) (Result, error) {
	switch {
	case w.Secret != nil && (w.Secret(c.Text) || c.Target != nil && w.Secret(c.Target.Name)):
		return Result{}, ErrSecret
	case c.Kind == steps.CondValue && w.NoValues != nil:
		return Result{}, w.NoValues
	case c.Kind == steps.CondRequest, c.Kind == steps.CondSent:
		return w.request(c), nil
	case c.Kind == steps.CondNotice:
		return w.notice(ctx)
	case c.Kind == steps.CondClipboard:
		return w.clipboard(ctx, c)
	case c.Kind == steps.CondDownload:
		held := slices.ContainsFunc(w.Downloads, func(name string) bool { return locate.Contains(name, c.Text) })
		return Result{Held: held, Saw: "the last action has downloaded " + cmp.Or(strings.Join(w.Downloads, ", "), "nothing")}, nil
	case c.Kind == steps.CondSorted:
		return w.sorted(ctx, c)
	case c.Kind == steps.CondNoErrors && len(w.Errors) > 0:
		return Result{Saw: fmt.Sprintf("%s so far, the first: %s", textfmt.Count(len(w.Errors), "error"), w.Errors[0].What())}, nil
	case c.Kind == steps.CondNoErrors:
		return Result{Held: true}, nil
	case c.Kind == steps.CondURL || c.Kind == steps.CondTitle:
		return w.header(ctx, c)
	case c.Target == nil:
		return w.pageText(ctx, c)
	case c.Kind == "visible" || c.Kind == "hidden" || c.Kind == steps.CondCount:
		return w.presence(ctx, c)
	}
	return w.state(ctx, c)
}

func (w World) clipboard(ctx context.Context, c *steps.Cond) (Result, error) {
	text, err := w.Clipboard(ctx)
	r := Result{Held: locate.Contains(text, c.Text), Saw: "the clipboard holds another text"}
	if text == "" {
		r.Saw = "the clipboard holds no text"
	} else if w.OwnClipboard {
		r.Saw = "the clipboard holds " + textfmt.Quote(text)
	}
	return r, err
}

func (w World) header(ctx context.Context, c *steps.Cond) (Result, error) {
	page, err := w.View(ctx, adapters.Query{Header: true})
	if err != nil {
		return Result{}, err
	}
	if c.Kind == steps.CondTitle {
		return Result{Held: locate.Contains(page.Title, c.Text), Saw: "the title is " + textfmt.Quote(page.Title)}, nil
	}
	return Result{Held: urlHas(page.URL, c.Text), Saw: "the url is " + page.URL}, nil
}

// urlHas matches a path against the path and the fragment only, so that /login?next=/home does not pass for /home.
func urlHas(address, part string) bool {
	u, err := url.Parse(address)
	switch {
	case err != nil || !strings.HasPrefix(part, "/") || strings.ContainsAny(part, "?#"):
		decoded, _ := url.QueryUnescape(address)
		return locate.Contains(address, part) || locate.Contains(decoded, part)
	case part == "/":
		return cmp.Or(u.Path, "/") == "/" && !strings.HasPrefix(strings.TrimSuffix(u.Fragment, "/"), "/")
	}
	route, _, _ := strings.Cut(u.Fragment, "?")
	return locate.Contains(u.Path, part) || locate.Contains(u.EscapedPath(), part) || locate.Contains(route, part)
}

// ErrUntold marks a check that says nothing of the app, though a later try may.
var ErrUntold = errors.New("this cannot be told")

// Untold returns such an error.
func Untold(why string) error {
	return fmt.Errorf("%w, since %w", ErrUntold, &adapters.NotReadyError{Why: why})
}

func (w World) pageText(ctx context.Context, c *steps.Cond) (Result, error) {
	page, err := w.View(ctx, adapters.Query{Find: &adapters.Find{Text: c.Text, Prose: true}, Limit: 50})
	shows := func(n adapters.Node) bool { return !n.Hidden && locate.Shows(n, c.Text) }
	if err == nil && page.Next != 0 && !slices.ContainsFunc(page.Nodes, shows) {
		page, err = w.View(ctx, adapters.Query{Find: &adapters.Find{Text: c.Text, Prose: true}, Limit: everything})
	}
	switch {
	case err != nil:
		return Result{}, err
	case page.Dialog != nil && locate.Contains(page.Dialog.Message, c.Text):
		return Result{Held: !c.Not, Saw: "the open dialog says it"}, nil
	case page.Dialog != nil:
		return Result{}, &adapters.DialogError{Dialog: *page.Dialog}
	}
	if i := slices.IndexFunc(page.Nodes, shows); i >= 0 {
		// A container shows what it holds, so the text is where it is innermost.
		for j, n := range page.Nodes {
			if slices.Contains(n.Path, page.Nodes[i].Ref) && shows(n) {
				i = j
			}
		}
		// One that surely shows settles it.
		for j, n := range page.Nodes {
			if page.Nodes[i].Doubt != "" && n.Doubt == "" && shows(n) && !slices.ContainsFunc(page.Nodes, func(in adapters.Node) bool { return slices.Contains(in.Path, n.Ref) && shows(in) }) {
				i = j
			}
		}
		inField := !slices.ContainsFunc(page.Nodes, func(n adapters.Node) bool { return shows(n) && (!n.Editable || !locate.Contains(n.Value, c.Text)) })
		return Result{Held: !c.Not, Saw: "it is in " + tree.Label(page.Nodes[i]), Node: &page.Nodes[i], InField: inField}, nil
	}
	if slices.ContainsFunc(page.Nodes, func(n adapters.Node) bool { return locate.Shows(n, c.Text) }) {
		return Result{Held: c.Not, Saw: "the text is on the page but hidden"}, nil
	}
	return Result{Held: c.Not, Saw: "the page does not show that text"}, nil
}

func (w World) presence(ctx context.Context, c *steps.Cond) (Result, error) {
	m, err := locate.All(ctx, w.View, c.Target, locate.Anything, c.Number+30)
	if err == nil && m.More && len(m.Shown) <= c.Number {
		m, err = locate.All(ctx, w.View, c.Target, locate.Anything, everything)
	}
	absent := c.Kind == "hidden" || c.Kind == steps.CondCount && c.Number == 0
	if missing := (*locate.MissingError)(nil); absent && errors.As(err, &missing) {
		err = nil // What it would be in is gone as well.
	}
	if err != nil {
		return Result{}, err
	}
	if c.Kind == "visible" && len(m.Shown) == 0 {
		return Result{}, &locate.MissingError{Locator: c.Target, Hidden: m.Hidden}
	}
	r := Result{Held: c.Kind == "visible" || len(m.Shown) == c.Number, Saw: fmt.Sprintf("the page shows %d", len(m.Shown))}
	if m.More {
		r.Saw += " or more"
	}
	if len(m.Shown) == 1 {
		r.Node = &m.Shown[0]
	}
	// One that surely shows settles all but a count.
	doubted := slices.DeleteFunc(slices.Clone(m.Shown), func(n adapters.Node) bool { return n.Doubt == "" })
	if len(doubted) > 0 && (c.Kind == steps.CondCount || len(doubted) == len(m.Shown)) {
		r.Node = &doubted[0]
	}
	return r, nil
}

func (w World) state(ctx context.Context, c *steps.Cond) (Result, error) {
	want := map[string]locate.Want{
		steps.CondText: locate.Anything, steps.CondValue: locate.TextField, "checked": locate.Toggle, "unchecked": locate.Toggle,
		"focused": locate.Anything, "enabled": locate.Control, "disabled": locate.Control,
	}[c.Kind]
	n, err := locate.One(ctx, w.View, c.Target, want)
	if err != nil {
		return Result{}, err
	}
	r := Result{Node: &n, Saw: "it is " + tree.Style{}.Line(n)}
	switch c.Kind {
	case steps.CondText:
		r.Held = locate.Shows(n, c.Text)
	case steps.CondValue:
		if n.Secret && c.Text != "" {
			return Result{}, ErrSecret
		}
		r.Held = n.Value == c.Text
	case "focused":
		r.Held = n.Focused
	case "enabled", "disabled":
		r.Held = n.Disabled == (c.Kind == "disabled")
	default:
		r.Held = cmp.Or(n.Checked, n.Pressed) == fmt.Sprint(c.Kind == "checked")
	}
	return r, nil
}

func (w World) sorted(ctx context.Context, c *steps.Cond) (Result, error) {
	m, err := locate.All(ctx, w.View, c.Target, locate.Anything, everything)
	if err == nil && len(m.Shown) == 0 {
		err = &locate.MissingError{Locator: c.Target, Hidden: m.Hidden}
	}
	if err != nil {
		return Result{}, err
	}
	var texts []string
	for _, n := range m.Shown {
		texts = append(texts, cmp.Or(n.Text, n.Value, n.Name))
	}
	column := order.Read(texts)
	if len(column.Texts) < 2 {
		return Result{Saw: "it matches only one value, and one has no order"}, nil
	}
	fault := column.Fault(c.Text == "descending")
	return Result{Held: fault == "", Saw: fault}, nil
}

func (w World) notice(ctx context.Context) (Result, error) {
	if w.Prior == nil {
		return Result{}, errors.New("a notice can be told only after a click, or after an action while a mock is set")
	}
	page, err := w.View(ctx, adapters.Query{})
	if err != nil {
		return Result{}, err
	}
	had := map[string]bool{"": true}
	for _, n := range w.Prior.Nodes {
		had[n.Name+n.Text] = true
	}
	i := slices.IndexFunc(page.Nodes, func(n adapters.Node) bool { return !n.Control && !had[n.Name+n.Text] })
	if i >= 0 {
		return Result{Held: true, Node: &page.Nodes[i]}, nil
	}
	return Result{Held: page.Dialog != nil || len(w.Fleeting) > 0, Saw: "the page says nothing that it did not say before"}, nil
}
