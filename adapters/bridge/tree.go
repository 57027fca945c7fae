package bridge

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// markAttribute is where the SDK writes the id of each element that it lists. Ids repeat.
const markAttribute = "data-debug-bridge-id"

// screen is one reading of a page.
type screen struct {
	*flat.Tree
	document *goquery.Document
	targets  map[string]*target
	signs    int
	at       time.Time

	// listed are the SDK's items that have not been met yet, which are in the markup's order. uses counts each id.
	listed     []element
	uses, keys map[string]int
}

// target is how the SDK is told of an element. One in a shadow root has no node, and has no selector if its id repeats.
type target struct {
	node     *html.Node
	selector string
}

var (
	tagRoles = map[string]string{
		"button": "button", "select": "combobox", "textarea": "textbox", "summary": "button", "img": "img", "dialog": "dialog", "form": "form", "nav": "navigation",
		"main": "main", "ul": "list", "ol": "list", "li": "listitem", "table": "table", "tr": "row", "td": "cell", "th": "columnheader",
		"h1": "heading", "h2": "heading", "h3": "heading", "h4": "heading", "h5": "heading", "h6": "heading",
	}
	inputRoles = map[string]string{
		"checkbox": "checkbox", "radio": "radio", "range": "slider", "number": "spinbutton", "search": "searchbox",
		"button": "button", "submit": "button", "reset": "button", "image": "button", "file": "button",
	}
	controls = strings.Fields("button link checkbox radio switch slider spinbutton searchbox textbox combobox tab menuitem option clickable")
	unread   = strings.Fields("head script style template noscript svg iframe datalist")
	inline   = strings.Fields("span b i em strong small code u s sub sup mark abbr time label")
)

func attribute(n *html.Node, name string) (string, bool) {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val, true
	}
	return "", false
}

func value(n *html.Node, name string) string {
	text, _ := attribute(n, name)
	return text
}

func has(n *html.Node, name string) bool {
	_, is := attribute(n, name)
	return is
}

func testID(n *html.Node) string {
	return cmp.Or(value(n, "data-testid"), value(n, "data-test-id"), value(n, "data-test"), value(n, "data-cy"))
}

func isHidden(n *html.Node) bool {
	return has(n, "hidden") || n.Data == "dialog" && !has(n, "open") || n.Data == "input" && value(n, "type") == "hidden" ||
		n.Parent != nil && n.Parent.Data == "details" && !has(n.Parent, "open") && n.Data != "summary"
}

func textOf(n *html.Node) string {
	var words strings.Builder
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			words.WriteString(child.Data)
		} else if child.Type == html.ElementNode && !isHidden(child) && !slices.Contains(unread, child.Data) && child.Data != "select" && child.Data != "textarea" {
			gap := " "
			if slices.Contains(inline, child.Data) {
				gap = ""
			}
			words.WriteString(gap + cmp.Or(value(child, "alt"), textOf(child), value(child, "aria-label")) + gap)
		} else if child.Data == "svg" {
			words.WriteString(cmp.Or(value(child, "aria-label"), goquery.NewDocumentFromNode(child).Find("title").Text()))
		}
	}
	return textfmt.Head(strings.Join(strings.Fields(words.String()), " "), 2000)
}

func newScreen(document *goquery.Document, listed []element, load int) *screen {
	s := &screen{document: document, listed: listed, targets: map[string]*target{}, uses: map[string]int{}, keys: map[string]int{}}
	s.Tree = &flat.Tree{Title: document.Find("head title").First().Text(), Document: strconv.Itoa(load), Select: s.match}
	for _, e := range listed {
		s.uses[e.StableID]++
	}
	for _, body := range document.Find("body").First().Nodes {
		s.addChildren(body, spot{path: "body"})
	}
	for _, e := range s.listed {
		s.Partial = "the page has a shadow root, whose text the bridge cannot read"
		node := &html.Node{Type: html.ElementNode, Data: e.Meta.TagName, Attr: []html.Attribute{{Key: "type", Val: e.Meta.Type}, {Key: "href"}}}
		it := s.describe(node, &e)
		if !it.Editable {
			it.Name = cmp.Or(e.Label, e.Text)
		}
		selector := ""
		if s.uses[e.StableID] == 1 {
			selector = byMark(e.StableID)
		}
		s.keep(it, "shadow "+e.StableID, &target{selector: selector})
	}
	return s
}

func byMark(id string) string {
	return "[" + markAttribute + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\a `).Replace(id) + `"]`
}

// spot is where in the tree an element is. named is set inside what has taken its text as its name.
type spot struct {
	depth                   int
	path                    string
	hidden, disabled, named bool
}

func (s *screen) keep(it flat.Item, key string, t *target) {
	s.keys[key]++
	it.Key = fmt.Sprint(s.Document, key, " ", s.keys[key])
	s.Items, s.targets[it.Key] = append(s.Items, it), t
}

// isRun reports whether an element is only a part of a run of text.
func isRun(n *html.Node) bool {
	return n.Type != html.ElementNode || slices.Contains(inline, n.Data) && !has(n, markAttribute) && !has(n, "role") && testID(n) == "" && !has(n, "id") &&
		!isHidden(n) && !slices.ContainsFunc(slices.Collect(n.ChildNodes()), func(child *html.Node) bool { return !isRun(child) })
}

func (s *screen) addChildren(parent *html.Node, at spot) {
	place, run := 0, ""
	flush := func() {
		if text := strings.Join(strings.Fields(run), " "); text != "" && !at.named && parent.Data != "label" {
			node := adapters.Node{Depth: at.depth, Role: adapters.RoleText, Text: text, Selector: at.path}
			node.Hidden = at.hidden || parent.Data == "details" && !has(parent, "open")
			s.keep(flat.Item{Node: node}, at.path, &target{parent, at.path})
		}
		run = ""
	}
	for child := range parent.ChildNodes() {
		if child.Type == html.ElementNode {
			place++
		}
		switch inner := at; {
		case child.Type == html.TextNode:
			run += child.Data
		case isRun(child):
			run += goquery.NewDocumentFromNode(child).Text()
			for _, n := range append([]*html.Node{child}, slices.Collect(child.Descendants())...) {
				if n.Type == html.ElementNode {
					s.unlisted(n, at)
				}
			}
		default:
			flush()
			inner.path = fmt.Sprintf("%s > %s:nth-child(%d)", at.path, child.Data, place)
			s.add(child, inner)
		}
	}
	flush()
}

// add reads an element. What is not read is still walked, since the SDK lists what is in it.
func (s *screen) add(n *html.Node, at spot) {
	var e *element
	if id, marked := attribute(n, markAttribute); marked {
		if i := slices.IndexFunc(s.listed[:min(len(s.listed), 20)], func(e element) bool { return e.StableID == id }); i >= 0 {
			e, s.listed = &s.listed[i], s.listed[i+1:]
		}
	}
	if n.Data == "template" {
		return
	}
	if n.Data == "iframe" && !at.hidden && !isHidden(n) {
		s.Partial = "the page has a frame, which the bridge cannot read"
	}
	at.hidden = at.hidden || isHidden(n) || slices.Contains(unread, n.Data) || e != nil && !e.Visible
	at.disabled = at.disabled || n.Data == "fieldset" && has(n, "disabled")
	if it := s.describe(n, e); it.Role != "" && (it.Control || !at.named) && (it.Role != "img" || it.Name != "") && n.Data != "option" {
		it.Depth, it.Hidden, it.Disabled, it.Selector = at.depth, at.hidden, it.Disabled || it.Control && at.disabled, at.path
		key, t := at.path, &target{n, at.path}
		// The SDK's own selector and id may both mean an earlier element.
		if e != nil && s.uses[e.StableID] == 1 {
			key, t.selector = e.StableID, byMark(e.StableID)
		} else if e != nil {
			key, t.selector = e.StableID+textfmt.Digest(textOf(n.Parent)), at.path+byMark(e.StableID)
		}
		s.keep(it, key+it.Role, t)
		at.depth, at.named = at.depth+1, it.Control || it.Role == "heading"
	} else {
		s.unlisted(n, at)
	}
	s.addChildren(n, spot{at.depth, at.path, at.hidden, at.disabled, at.named || n.Data == "select" || slices.Contains(unread, n.Data)})
}

// unlisted keeps an element that has no line of its own, so that a selector which means it does not find nothing.
func (s *screen) unlisted(n *html.Node, at spot) {
	node := adapters.Node{Depth: at.depth, Role: "group", Text: textOf(n), TestID: testID(n), Selector: at.path, Hidden: at.hidden}
	// A sentence with a link or a marked word in it is listed in pieces.
	prose := !at.named && slices.ContainsFunc(slices.Collect(n.ChildNodes()), func(child *html.Node) bool {
		return child.Type == html.ElementNode && slices.Contains(inline, child.Data) && !isRun(child)
	})
	s.keep(flat.Item{Node: node, Unlisted: true, Prose: prose}, at.path+n.Data, &target{n, at.path})
}

func roleOf(n *html.Node, e *element) string {
	role, _, _ := strings.Cut(value(n, "role"), " ")
	switch {
	case role == "none" || role == "presentation":
		return ""
	case role != "":
		return role
	case n.Data == "input":
		return cmp.Or(inputRoles[strings.ToLower(value(n, "type"))], "textbox")
	case n.Data == "a" && has(n, "href"):
		return "link"
	case e != nil && e.Role != e.Meta.TagName:
		return e.Role
	case has(n, "onclick"):
		return cmp.Or(map[string]string{"button": "button"}[n.Data], "clickable")
	}
	return tagRoles[n.Data]
}

func (s *screen) describe(n *html.Node, e *element) (it flat.Item) {
	it.Class, it.Role, it.TestID, it.Href = n.Data, roleOf(n, e), testID(n), value(n, "href")
	it.Control, it.Name = slices.Contains(controls, it.Role), s.nameOf(n, it.Role)
	it.Checked, it.Pressed, it.Expanded, it.Selected = value(n, "aria-checked"), value(n, "aria-pressed"), value(n, "aria-expanded"), value(n, "aria-selected") == "true"
	if it.Control && n.Data != "select" && n.Data != "textarea" && textOf(n) != it.Name {
		it.Text = textOf(n)
	}
	if it.Role == "heading" {
		it.Level = adapters.Number(strings.TrimPrefix(n.Data, "h"))
	}
	if e == nil {
		return it
	}
	text, _ := e.Value.(string)
	switch it.Disabled, it.Type = e.Disabled, e.Meta.Type; {
	case n.Data == "select":
		it.Type = "select"
		for _, option := range goquery.NewDocumentFromNode(n).Find("option").Nodes {
			if it.Options = append(it.Options, textOf(option)); cmp.Or(value(option, "value"), textOf(option)) == text || text == "" && has(option, "value") && value(option, "value") == "" {
				it.Value = textOf(option)
			}
		}
	case n.Data == "input" && (it.Type == "checkbox" || it.Type == "radio"):
		it.Checked = strconv.FormatBool(e.Checked == true)
	case n.Data == "input" && it.Role == "button":
		it.Name = cmp.Or(it.Name, text, map[string]string{"submit": "Submit", "reset": "Reset"}[it.Type])
	case n.Data == "input" || n.Data == "textarea":
		it.Editable, it.Value, it.Placeholder, it.Secret, it.ReadOnly = true, text, e.Meta.Placeholder, it.Type == "password", has(n, "readonly")
	}
	return it
}

func (s *screen) nameOf(n *html.Node, role string) string {
	name, id := value(n, "aria-label"), value(n, "id")
	if ids := strings.Fields(value(n, "aria-labelledby")); len(ids) > 0 {
		name = s.texts("[id]", func(other *html.Node) bool { return slices.Contains(ids, value(other, "id")) })
	}
	if isField := n.Data == "input" || n.Data == "select" || n.Data == "textarea"; isField && name == "" {
		name = s.texts("label", func(label *html.Node) bool {
			return id != "" && value(label, "for") == id || slices.Contains(slices.Collect(n.Ancestors()), label)
		})
	} else if name == "" && (role == "heading" || slices.Contains(controls, role)) {
		name = textOf(n)
	}
	return cmp.Or(name, value(n, "alt"), value(n, "title"))
}

func (s *screen) texts(selector string, test func(*html.Node) bool) string {
	var all []string
	for _, n := range s.document.Find(selector).Nodes {
		if test(n) {
			all = append(all, textOf(n))
		}
	}
	return strings.Join(all, " ")
}

// match returns the keys of the items that a selector means.
func (s *screen) match(selector string) (keys []string, err error) {
	matcher, err := cascadia.Compile(selector)
	if err != nil {
		return nil, fmt.Errorf("%s is no CSS selector: %w", textfmt.Quote(textfmt.Clip(selector, 80)), err)
	}
	met := map[*html.Node]bool{nil: true}
	for _, it := range s.Items {
		if n := s.targets[it.Key].node; !met[n] && matcher.Match(n) {
			keys, met[n] = append(keys, it.Key), true
		}
	}
	return keys, nil
}
