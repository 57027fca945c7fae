package tree

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Menu is a page as its text and the steps that it offers. A small model copies these, where a tree leaves it lost.
func Menu(page *adapters.Snapshot, budget int) string {
	twins := map[string]int{}
	for _, n := range page.Nodes {
		if n.Control {
			twins[n.Name]++
		}
	}
	var shows, offers []string
	for _, n := range page.Nodes {
		text := textfmt.Clip(textfmt.Line(cmp.Or(n.Name, n.Text)), maxName)
		switch {
		case n.Hidden || n.Inert || n.Disabled || n.Role == adapters.RoleFold:
		case !n.Control && text != "":
			shows = append(shows, text)
		case !n.Control:
		case text != n.Name || text == "" || twins[n.Name] > 1 && len(shows) == 0:
			offers = append(offers, offer(n, fmt.Sprintf("e%d", n.Ref)))
		case twins[n.Name] > 1:
			offers = append(offers, offer(n, textfmt.Quote(text)+" in "+textfmt.Quote(shows[len(shows)-1])))
		default:
			offers = append(offers, offer(n, textfmt.Quote(text)))
		}
	}
	return "The page shows:\n" + leading(shows, budget/2) + "You can:\n" + leading(offers, budget/2)
}

func offer(n adapters.Node, locator string) string {
	switch {
	case len(n.Options) > 0:
		return fmt.Sprintf(`select %s "…" (%s)`, locator, textfmt.Clip(textfmt.Line(strings.Join(n.Options, " | ")), maxText))
	case n.Editable:
		return "fill " + locator + ` "…"`
	case n.Checked == "true":
		return "uncheck " + locator
	case n.Checked != "":
		return "check " + locator
	}
	return "click " + locator
}

// leading returns the first lines that fit.
func leading(lines []string, budget int) string {
	var b strings.Builder
	for _, line := range lines {
		if b.Len()+len(line) > budget {
			return b.String() + "…\n"
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}
