package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain"
	"github.com/uidebug/uidebug/internal/explain/devserver"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session/monitor"
	"github.com/uidebug/uidebug/internal/textfmt"
)

var errNoNetwork = errors.New("this target cannot show its requests")

// bytesPerNode is less than any line takes, so that a budget's worth of nodes is always read.
const bytesPerNode = 12

func (t *Tab) observe(ctx context.Context, o run.Observe, by *Author) (string, error) {
	o.Budget, o.Kind = budgetOf(o.Budget, by), strings.ToLower(cmp.Or(o.Kind, "tree"))
	read := logbook.Read{Filter: strings.ToLower(o.Filter), Query: o.Query, Cursor: o.Cursor, Budget: o.Budget}
	switch o.Kind {
	case "tree", "layout", "source":
		return t.observeTree(ctx, o)
	case "text":
		return t.observeText(ctx, o)
	case "html":
		return t.observeHTML(ctx, o)
	case "console":
		return t.Book.ReadConsole(read)
	case "network":
		if !t.Can(adapters.CanNetwork) {
			return "", errNoNetwork
		}
		return t.Book.ReadNetwork(read)
	case "navigation":
		return t.Book.ReadNavigation(read)
	case "windows":
		return t.observeWindows(ctx, o)
	case "storage":
		return t.observeStorage(ctx, o)
	case "vitals":
		return t.observeVitals(ctx, o)
	case "hmr":
		return t.observeHMR()
	case "logs":
		if !t.Can(adapters.CanLog) && !t.Serves() {
			return "", errNoLog
		}
		return t.Book.ReadOutput(read)
	}
	return "", fmt.Errorf("%s is not a kind; the kinds are: %s", textfmt.Quote(textfmt.Clip(o.Kind, 40)), strings.Join(run.ObserveKinds, ", "))
}

// queryLocator reads a query as a locator, or else as text to look for.
func queryLocator(query string) *steps.Locator {
	if l, err := steps.ParseLocator(query); err == nil {
		return l
	}
	return &steps.Locator{Name: query}
}

func (t *Tab) find(ctx context.Context, query string) (adapters.Node, error) {
	n, err := locate.One(ctx, t.View, queryLocator(query), locate.Anything)
	locate.Advise(ctx, t.View, err, t.sight.known)
	return n, err
}

// findEvenHidden is find, for which an element that cannot be seen will do if it is the only match.
func (t *Tab) findEvenHidden(ctx context.Context, query string) (adapters.Node, error) {
	n, err := t.find(ctx, query)
	if missing := (*locate.MissingError)(nil); errors.As(err, &missing) && len(missing.Hidden) == 1 && missing.Locator.String() == queryLocator(query).String() {
		return missing.Hidden[0], nil
	}
	return n, err
}

func (t *Tab) observeTree(ctx context.Context, o run.Observe) (string, error) {
	style := tree.Style{Layout: o.Kind == "layout"}
	if o.Kind == "source" {
		var err error
		if style, err = t.withSources(ctx); err != nil {
			return "", err
		}
	}
	switch {
	case o.Cursor != "":
		return t.readOn(ctx, o, style.Bullet)
	case o.Query != "":
		return t.observeMatches(ctx, o, style)
	}
	page, err := t.View(ctx, adapters.Query{Contrast: style.Layout, Identities: style.Source != nil})
	if err != nil {
		return "", err
	}
	text := t.heading(page) + within(t.findingLines(), o.Budget/4, "get_findings has them all")
	if page.Dialog != nil {
		return text, nil
	}
	t.sight.shown, t.sight.current = page, page
	if o.Menu {
		return tree.Menu(page, o.Budget), nil
	}
	return text + style.Render(page, o.Budget-len(text)), nil
}

// readOn reads nodes in order, from the cursor if there is one, and inside the query's element if there is one.
func (t *Tab) readOn(ctx context.Context, o run.Observe, line func(adapters.Node) string) (string, error) {
	q := adapters.Query{Unfolded: true, Limit: o.Budget / bytesPerNode, Contrast: o.Kind == "layout", Identities: o.Kind == "source"}
	if o.Cursor != "" {
		l, err := steps.ParseLocator(o.Cursor)
		if err != nil || l.Ref == 0 {
			return "", fmt.Errorf("%s is not a cursor of the page; use one that a reply gave, such as e12", textfmt.Quote(textfmt.Clip(o.Cursor, 40)))
		}
		q.From = l.Ref
	} else if o.Query != "" {
		root, err := t.find(ctx, o.Query)
		if err != nil {
			return "", err
		}
		q.Root = root.Ref
	}
	page, err := t.View(ctx, q)
	switch {
	case errors.Is(err, adapters.ErrStale):
		return "", errors.New("the page has changed since that cursor was given; observe again without it")
	case err != nil:
		return "", err
	case page.Dialog != nil:
		return t.heading(page), nil
	}
	return cmp.Or(tree.Page(page.Nodes, page.Next, o.Budget, line), "(nothing)\n"), nil
}

func (t *Tab) observeText(ctx context.Context, o run.Observe) (string, error) {
	if _, err := steps.ParseLocator(o.Query); o.Query == "" || err == nil {
		return t.readOn(ctx, o, tree.Text)
	}
	return t.observeMatches(ctx, o, tree.Style{})
}

// observeMatches lists what a query finds anywhere on the page. A few matches come with what is in or around them.
func (t *Tab) observeMatches(ctx context.Context, o run.Observe, style tree.Style) (string, error) {
	const few = 3
	l := queryLocator(o.Query)
	found, err := locate.All(ctx, t.View, l, locate.Anything, o.Budget/(4*bytesPerNode))
	if err == nil && len(found.Shown) == 0 {
		err = &locate.MissingError{Locator: l, Hidden: found.Hidden}
	}
	if locate.Advise(ctx, t.View, err, t.sight.known); errors.As(err, new(*locate.MissingError)) {
		return err.Error() + "\n", nil
	} else if err != nil {
		return "", err
	}
	style.AllRefs = true
	text := textfmt.Count(len(found.Shown), "match")
	if found.More {
		text += ", and more"
	}
	text += "\n"
	for _, n := range found.Shown {
		if len(found.Shown) > few {
			n.Depth = 0
			text += style.Bullet(n)
			continue
		}
		budget := (o.Budget - 100) / len(found.Shown)
		q := adapters.Query{Root: n.Ref, Unfolded: true, Limit: budget / bytesPerNode, Contrast: style.Layout, Identities: style.Source != nil}
		part, err := t.View(ctx, q)
		if err == nil && len(part.Nodes) <= 1 && !n.Control && len(n.Path) > 2 {
			q.Root, q.Limit = n.Path[len(n.Path)-1], 10
			if around, err := t.View(ctx, q); err == nil && around.Next == 0 {
				part = around
			}
		}
		if err != nil || len(part.Nodes) == 0 {
			part = &adapters.Snapshot{Nodes: []adapters.Node{n}}
		}
		text += tree.Page(part.Nodes, part.Next, budget, style.Bullet)
	}
	return within(text, o.Budget, "narrow the query, or raise budget"), nil
}

func (t *Tab) observeHTML(ctx context.Context, o run.Observe) (string, error) {
	target, err := extra[adapters.HTML](t, "show markup")
	var root adapters.Node
	if err == nil && o.Query != "" {
		root, err = t.find(ctx, o.Query)
	}
	if err != nil {
		return "", err
	}
	html, err := target.HTML(ctx, root.Ref)
	if err != nil {
		return "", err
	}
	return portion(t.Secrets.Text(html), o)
}

// portion returns a budget's worth of text, from the offset in the cursor.
func portion(text string, o run.Observe) (string, error) {
	from, err := strconv.Atoi(cmp.Or(o.Cursor, "0"))
	if err != nil || from < 0 {
		return "", fmt.Errorf("%s is not a cursor of this read; use the number that the last one gave", textfmt.Quote(textfmt.Clip(o.Cursor, 40)))
	}
	from = len(textfmt.Head(text, from))
	if len(text)-from <= o.Budget {
		return cmp.Or(text[from:], "(nothing)\n"), nil
	}
	part := textfmt.Head(text[from:], o.Budget-60)
	return fmt.Sprintf("%s\n… %d more bytes [cursor=%d]\n", part, len(text)-from-len(part), from+len(part)), nil
}

func (t *Tab) observeWindows(ctx context.Context, o run.Observe) (string, error) {
	target, err := extra[adapters.Windows](t, "list windows")
	if err != nil {
		return "", err
	}
	windows, err := target.Windows(ctx)
	if err != nil {
		return "", err
	}
	return portion(strings.Join(t.windowLines(windows), "\n")+"\n", o)
}

func (t *Tab) windowLines(windows []adapters.Window) []string {
	var lines []string
	for _, w := range windows {
		line := fmt.Sprintf("%d %s %s", w.Number, textfmt.Quote(textfmt.Clip(t.Secrets.Text(w.Title), 100)), logbook.Short(t.Secrets.Text(w.URL), ""))
		if w.Current {
			line += " [current]"
		}
		lines = append(lines, line)
	}
	return lines
}

func (t *Tab) observeStorage(ctx context.Context, o run.Observe) (string, error) {
	target, err := extra[adapters.Storage](t, "show storage")
	if err != nil {
		return "", err
	}
	entries, err := target.Storage(ctx)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	for _, e := range entries {
		line := fmt.Sprintf("%s %s = %s\n", e.Area, textfmt.Quote(e.Key), textfmt.Quote(textfmt.Clip(t.Secrets.StoredValue(e.Area, e.Key, e.Value), monitor.MaxBody)))
		if strings.Contains(strings.ToLower(line), strings.ToLower(o.Query)) {
			b.WriteString(line)
		}
	}
	return portion(b.String(), o)
}

func (t *Tab) observeHMR() (string, error) {
	if t.tracer.Explainer == nil {
		return "", explain.ErrNoSources
	}
	status := t.Monitor.DevServer()
	return t.Secrets.Text(status.Text(func(e devserver.BuildError) string {
		if e.File == "" {
			return ""
		}
		return " at " + t.tracer.Resolver.File(e.File, e.Line, e.Column).String()
	})), nil
}
