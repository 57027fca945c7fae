package steps

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// Roles are the roles that a locator can name: ARIA's, and "clickable" and "scrollable" for elements without one.
var Roles = strings.Fields(`button link textbox checkbox radio combobox heading alert alertdialog application article
	banner blockquote caption cell clickable columnheader complementary contentinfo definition dialog document feed figure
	form grid gridcell group iframe img list listbox listitem log main marquee math menu menubar menuitem
	menuitemcheckbox menuitemradio meter navigation note option paragraph progressbar radiogroup region row rowgroup
	rowheader scrollable scrollbar search searchbox separator slider spinbutton status switch tab table tablist tabpanel
	term timer toolbar tooltip tree treegrid treeitem`)

var roleAliases = map[string]string{"image": "img", "input": "textbox", "textarea": "textbox", "dropdown": "combobox"}

var (
	refPattern = regexp.MustCompile(`^(?i)(?:\[ref=e(\d{1,9})\]|(?:ref=|@)?e(\d{1,9}))$`)
	atPattern  = regexp.MustCompile(`^(\d{1,5}),(\d{1,5})$`)
)

const maxNesting = 5

func (p *parser) locator() *Locator { return p.nestedLocator(0) }

func (p *parser) nestedLocator(depth int) *Locator {
	l := p.simpleLocator()
	p.nth(l)
	if p.keyword("in") != "" {
		if depth == maxNesting {
			p.fail("more than %d levels of \"in\"", maxNesting)
		}
		l.In = p.nestedLocator(depth + 1)
	}
	return l
}

func (p *parser) nth(l *Locator) {
	t, ok := p.next()
	value, isNth := strings.CutPrefix(strings.ToLower(t.word), "nth=")
	if !ok || !isNth {
		return
	}
	p.pos = t.end
	if l.Nth, _ = strconv.Atoi(value); l.Nth < 1 || l.Nth > 1e6 {
		p.fail("nth counts from 1, not %s", textfmt.Quote(textfmt.Clip(value, 20)))
	}
}

func (p *parser) simpleLocator() *Locator {
	l := &Locator{}
	if p.keyword("text") != "" || p.atString() {
		l.Name = p.name()
		return p.orRef(l)
	}
	t := p.take("the element")
	key, value, hasValue := strings.Cut(t.text(), "=")
	key = strings.ToLower(key)
	if alias, ok := roleAliases[key]; ok {
		key = alias
	}
	switch {
	case p.err != nil:
	case ref(t) != 0:
		l.Ref = ref(t)
	case hasValue && strings.TrimSpace(value) == "":
		p.fail("%s needs a value", show(t))
	case hasValue && key == "css":
		l.CSS = value
	case hasValue && key == "testid":
		l.TestID = value
	case hasValue && key == "at":
		if m := atPattern.FindStringSubmatch(value); m != nil {
			l.At = &Point{X: atoi(m[1]), Y: atoi(m[2])}
		} else {
			p.fail("a position is written at=X,Y")
		}
	case !hasValue && slices.Contains(Roles, key):
		l.Role = key
		if p.atString() {
			l.Name = p.name()
		}
		return p.orRef(l)
	case strings.ContainsAny(t.word[:1], "#.["):
		p.fail("a CSS selector is written css=%s", textfmt.Clip(textfmt.Line(t.word), 40))
	default:
		p.fail(`%s is not an element: put a name in quotes, or use a role (the nearest is %s), a ref such as e12, css= or testid=`,
			show(t), textfmt.Nearest(key, Roles))
	}
	return l
}

func (p *parser) name() string {
	name := p.quotedValue("the name").Text()
	if strings.TrimSpace(name) == "" {
		p.fail("the name is empty")
	}
	return name
}

// orRef accepts a line copied from the tree, where the ref that follows the name is the surer of the two.
func (p *parser) orRef(l *Locator) *Locator {
	if t, ok := p.next(); ok && ref(t) != 0 {
		p.pos = t.end
		return &Locator{Ref: ref(t)}
	}
	return l
}

func ref(t token) int {
	m := refPattern.FindStringSubmatch(t.word)
	if m == nil || t.quoted {
		return 0
	}
	return atoi(m[1] + m[2])
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
