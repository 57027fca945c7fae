package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/textfmt"
)

var optionRoles = []string{"option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem", "radio"}

// choice is a select step under way.
type choice struct {
	*Move
	list adapters.Node
	// wanted is the option as the step names it, and option the one that was found for that.
	wanted string
	option adapters.Node
	// before is the page as the step found it, and bystanders what had the option's name while the list was closed.
	before     *adapters.Snapshot
	bystanders []adapters.Node
	offered    []string
	opened     bool
}

func (m *Move) choose(ctx context.Context) error {
	c := &choice{Move: m, wanted: m.Step.Value.Text()}
	if err := m.on(ctx, locate.Choice, func(n adapters.Node) error { return c.open(ctx, n) }); err != nil || m.Note == alreadyWas {
		return err
	}
	if c.list.Type != "select" {
		if err := c.pick(ctx); err != nil {
			return err
		}
	}
	if err := m.retry(ctx, Caller.Patience, func() error { return c.readBack(ctx) }); err != nil {
		return err
	}
	return c.close(ctx)
}

// open shows the options. A native list has none to show, and is set at once.
func (c *choice) open(ctx context.Context, n adapters.Node) (err error) {
	if c.before, err = c.Move.before(ctx); err != nil {
		return err
	}
	c.list, c.offered = c.listIn(ctx, n), n.Options
	switch n = c.list; {
	case n.Type == "select":
		err := c.send(ctx, adapters.Action{Verb: adapters.Select, Ref: n.Ref, Text: c.wanted})
		if c.option.Name = c.Outcome.Result; slices.Contains(n.Chosen, c.option.Name) {
			c.Note = alreadyWas
		}
		return err
	// In a list that takes several, a second click would take the choice back.
	case slices.ContainsFunc(n.Chosen, c.isWanted):
		c.Note = alreadyWas
		return nil
	case n.Role == "listbox" || n.Role == "radiogroup" || n.Expanded == "true":
		return nil
	}
	c.bystanders = c.find(ctx, adapters.Find{Text: c.wanted})
	c.opened = true
	return c.send(ctx, adapters.Action{Verb: adapters.Click, Ref: n.Ref})
}

// listIn returns the one list that a wrapper holds, or else the element itself.
func (c *choice) listIn(ctx context.Context, n adapters.Node) adapters.Node {
	if !locate.Choice.Suits(n) && n.Expanded == "" && c.worksPage() {
		if inner := c.find(ctx, adapters.Find{Roles: []string{"combobox"}, Within: n.Ref}); len(inner) == 1 {
			return inner[0]
		}
	}
	return n
}

func (c *choice) isWanted(text string) bool { return locate.Equal(text, c.wanted) }

func labelOf(n adapters.Node) string { return cmp.Or(n.Name, n.Text) }

// pick clicks the option. If none has quite its name, the list is first searched: by typing, or else by scrolling.
func (c *choice) pick(ctx context.Context) error {
	searched := false
	err := c.retry(ctx, c.Author.Patience, func() (err error) {
		c.option, err = c.findOption(ctx)
		if !searched && !c.isWanted(labelOf(c.option)) && !errors.As(err, new(*adapters.DialogError)) {
			if searched, err = c.search(ctx); err != nil {
				return err
			}
			c.option, err = c.findOption(ctx)
		}
		switch {
		case err != nil:
			return err
		case c.option.Checked == "true" && c.option.Role != "menuitemradio" && (c.option.Role != "option" || c.option.Multiple), c.option.Multiple && c.option.Selected:
			c.Note = alreadyWas
			return nil
		}
		return c.send(ctx, adapters.Action{Verb: adapters.Click, Ref: c.option.Ref})
	})
	if errors.As(err, new(*locate.MissingError)) && len(c.offered) > 0 {
		var some []string
		for _, label := range c.offered[:min(20, len(c.offered))] {
			some = append(some, textfmt.Quote(textfmt.Clip(label, 60)))
		}
		return unmetError{fmt.Errorf("%s has no option %s; it offers %s", tree.Label(c.list), textfmt.Quote(c.wanted), strings.Join(some, ", "))}
	}
	return err
}

// search reports whether there was anything to search yet.
func (c *choice) search(ctx context.Context) (bool, error) {
	field := c.list
	if !field.Editable && c.opened {
		// A list may bring a field of its own, and give it the focus.
		if field, _ = c.focus(ctx); slices.ContainsFunc(c.before.Nodes, func(n adapters.Node) bool { return n.Ref == field.Ref }) {
			field = c.list
		}
	}
	if field.Editable && !field.ReadOnly {
		return true, c.send(ctx, adapters.Action{Verb: adapters.Fill, Ref: field.Ref, Text: c.wanted})
	}
	if !c.worksPage() {
		return true, nil
	}
	var around int
	if options := c.options(ctx); len(options) > 0 {
		around = options[len(options)-1].Ref
	}
	_, err := c.seekRow(ctx, &steps.Locator{Name: c.wanted}, around)
	return true, err
}

// options returns those of the open list that say what they are.
func (c *choice) options(ctx context.Context) []adapters.Node {
	find := adapters.Find{Roles: optionRoles}
	if c.list.Role == "listbox" || c.list.Role == "radiogroup" {
		find.Within = c.list.Ref
	}
	return slices.DeleteFunc(c.find(ctx, find), func(n adapters.Node) bool {
		return !slices.Contains(optionRoles, n.Role) || c.isForeign(n) || find.Within == 0 && c.opened && slices.ContainsFunc(c.before.Nodes, func(old adapters.Node) bool { return old.Ref == n.Ref })
	})
}

// isForeign reports whether n cannot be an option of the list: it is the list, or belongs to a native one.
func (c *choice) isForeign(n adapters.Node) bool {
	return n.Ref == c.list.Ref || n.Type == "select" || n.Type == "option" || n.Editable
}

// findOption finds an entry of the open list, which may or may not have a role.
func (c *choice) findOption(ctx context.Context) (adapters.Node, error) {
	if len(c.offered) == 0 {
		for _, n := range c.options(ctx) {
			c.offered = append(c.offered, labelOf(n))
		}
	}
	// What showed while the list was closed, such as a heading with the same words, is no entry of it.
	entries := func(ctx context.Context, q adapters.Query) (*adapters.Snapshot, error) {
		found, err := c.view(ctx, q)
		if err == nil && q.Find != nil && q.Find.Text != "" {
			found.Nodes = slices.DeleteFunc(found.Nodes, func(n adapters.Node) bool {
				stood := slices.ContainsFunc(c.bystanders, func(old adapters.Node) bool { return old.Ref == n.Ref })
				return c.isForeign(n) || stood && c.worksPage() && n.Role != "option" && !slices.Contains(n.Path, c.list.Ref)
			})
		}
		return found, err
	}
	var partial adapters.Node
	for _, role := range []string{"option", "menuitem", "menuitemradio", "clickable", ""} {
		l := &steps.Locator{Role: role, Name: c.wanted}
		found, err := locate.All(ctx, entries, l, locate.Control, 30)
		switch {
		case err != nil:
			return adapters.Node{}, err
		case len(found.Shown) > 1 && partial.Ref == 0:
			l.In = &steps.Locator{Ref: c.list.Ref}
			return locate.One(ctx, entries, l, locate.Control)
		case len(found.Shown) != 1:
		// What can be clicked may be the whole list, and have the words of all its entries.
		case role == "clickable" && !c.isWanted(labelOf(found.Shown[0])):
			partial = found.Shown[0]
		default:
			return found.Shown[0], nil
		}
	}
	if partial.Ref == 0 {
		return partial, &locate.MissingError{Locator: &steps.Locator{Role: "option", Name: c.wanted}}
	}
	return partial, nil
}

// readBack fails if the choice did not take. A list may rightly show it in other words, or act on it and show none.
func (c *choice) readBack(ctx context.Context) error {
	now, shown := c.reread(ctx, c.list.Ref)
	if !shown || c.Note == alreadyWas {
		return nil
	}
	label := labelOf(c.option)
	reads := cmp.Or(now.Value, now.Text, now.Name)
	if now.Editable {
		reads = now.Value
	}
	other := label != "" && !locate.Equal(reads, label) && slices.ContainsFunc(c.offered, func(offer string) bool { return locate.Equal(offer, reads) })
	option, open := c.reread(ctx, cmp.Or(c.option.Ref, -1))
	marked := open && (option.Checked == "true" || option.Selected && (option.Multiple || now.Role == "listbox"))
	says := locate.Contains(reads, c.wanted) || locate.Contains(reads, label) || slices.ContainsFunc(now.Chosen, c.isWanted)
	if marked || says && !other && now.Role != "listbox" && now.Role != "radiogroup" {
		return nil
	}
	reads = textfmt.Quote(textfmt.Clip(reads, 100))
	// A list of actions goes back to its first entry, and one that asks first stays as it was.
	waits := now.Value == c.list.Value && (c.list.Type == "select" && len(c.offered) > 0 && now.Value == c.offered[0] || c.asksFirst(ctx))
	switch {
	case other && !waits:
		return unmetError{fmt.Errorf("%s was chosen, but %s reads %s", textfmt.Quote(label), tree.Label(c.list), reads)}
	case c.leftAsItWas(ctx, c.before) && !c.Monitor.Happened().Moved:
		if now.Role == "combobox" || now.Role == "listbox" || now.Role == "radiogroup" {
			return unmetError{fmt.Errorf("%s was chosen, but nothing changed: %s still reads %s", textfmt.Quote(label), tree.Label(c.list), reads)}
		}
		c.Note = "the page says the same as before"
	case now.Role == "combobox":
		c.Note = "it reads " + reads
	}
	return nil
}

func isDialog(n adapters.Node) bool { return n.Role == "dialog" || n.Role == "alertdialog" }

// asksFirst reports whether the choice has brought up a dialog.
func (c *choice) asksFirst(ctx context.Context) bool {
	after, err := c.Read(ctx)
	return err == nil && slices.ContainsFunc(after.Nodes, func(n adapters.Node) bool {
		return isDialog(n) && !slices.ContainsFunc(c.before.Nodes, func(old adapters.Node) bool { return old.Ref == n.Ref })
	})
}

// close puts away a list that stays open for more choices, since it covers the page. It is left open if it has more to
// press, such as "Apply", and in a dialog, which Escape might close with all that was entered.
func (c *choice) close(ctx context.Context) error {
	if !c.opened || c.option.Ref == 0 || !c.worksPage() {
		return nil
	}
	if now, _ := c.reread(ctx, c.list.Ref); now.Expanded != "true" || c.asksFirst(ctx) {
		return nil
	}
	own := slices.IndexFunc(c.option.Path, func(ref int) bool { return !slices.Contains(c.list.Path, ref) })
	hasMore := own >= 0 && slices.ContainsFunc(c.find(ctx, adapters.Find{Within: c.option.Path[own]}), func(n adapters.Node) bool { return n.Role == "button" })
	if hasMore || slices.ContainsFunc(c.before.Nodes, isDialog) {
		c.Note = cmp.Or(c.Note, "its list is still open")
		return nil
	}
	return c.send(ctx, adapters.Action{Verb: adapters.Press, Text: "Escape"})
}
