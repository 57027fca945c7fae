package bridge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// This file works out what a page's styles hide, which the SDK does not say. Text that is there but hidden must not
// pass a check.

var (
	comment     = regexp.MustCompile(`(?s)/\*.*?\*/`)
	declaration = regexp.MustCompile(`(?:^|[;\s])(display|visibility)\s*:\s*([\w-]+)\s*(!important)?`)
	className   = regexp.MustCompile(`\.(?:[\w-]|\\.|[^\x00-\x7f])+`)
	widthQuery  = regexp.MustCompile(`(min-width\s*:|max-width\s*:|width\s*>=?|width\s*<=?)\s*([\d.]+)(px|r?em)`)
)

// winner is the declaration that leads for one property of one element.
type winner struct {
	weight int
	value  string
}

type cascade struct {
	document *goquery.Document
	width    float64
	winners  map[*html.Node]map[string]winner
}

// hide sets `hidden` on each element that a rule hides, and takes it off those that a rule shows.
//
// Some rules cannot be read: those of another origin, and those that a script inserts, which leave their element empty.
// If there are any, it returns the classes that the others name. Any class but those may hide its element.
func hide(document *goquery.Document, width float64, sheet func(href string) string) (explained map[string]bool) {
	c := cascade{document: document, width: width, winners: map[*html.Node]map[string]winner{}}
	var sheets []string
	for _, el := range document.Find("style, link[rel~=stylesheet]").EachIter() {
		text := el.Text() + sheet(el.AttrOr("href", ""))
		if !c.applies(el.AttrOr("media", "")) {
			continue
		}
		if sheets = append(sheets, text); strings.TrimSpace(text) == "" || strings.Contains(text, "@import") {
			explained = map[string]bool{}
		}
		c.read(comment.ReplaceAllString(text, ""))
	}
	if explained != nil {
		for _, class := range className.FindAllString(strings.Join(sheets, " "), -1) {
			explained[strings.ReplaceAll(class[1:], `\`, "")] = true
		}
	}
	for _, el := range document.Find("[style]").EachIter() {
		c.declare(el.Nodes, el.AttrOr("style", ""), 1<<24)
	}
	for node, won := range c.winners {
		el := &goquery.Selection{Nodes: []*html.Node{node}}
		if won["display"].value == "none" || won["visibility"].value == "hidden" {
			el.SetAttr("hidden", "")
		} else if won["display"].value != "" {
			el.RemoveAttr("hidden")
		}
	}
	return explained
}

// doubt marks the items that a class which is not explained may hide. Of a control, the SDK says whether it shows.
func (s *screen) doubt(explained map[string]bool) {
	unexplained := func(n *html.Node) bool {
		return slices.ContainsFunc(strings.Fields(value(n, "class")), func(class string) bool { return !explained[class] })
	}
	for i, it := range s.Items {
		n := s.targets[it.Key].node
		if n == nil || has(n, markAttribute) {
			continue
		}
		involved := append(slices.Collect(n.Ancestors()), n)
		for child := range n.ChildNodes() {
			if isRun(child) {
				involved = slices.AppendSeq(append(involved, child), child.Descendants())
			}
		}
		if slices.ContainsFunc(involved, unexplained) {
			s.Items[i].Doubt = "the page has styles that the bridge cannot read, and they may hide it; give createDebugBridge the option enableEval: true"
		}
	}
}

func (c cascade) applies(media string) bool {
	for _, m := range widthQuery.FindAllStringSubmatch(media, -1) {
		limit, _ := strconv.ParseFloat(m[2], 64)
		if m[3] != "px" {
			limit *= 16
		}
		if least := strings.HasPrefix(m[1], "min") || strings.Contains(m[1], ">"); least && c.width < limit || !least && c.width > limit {
			return false
		}
	}
	return !strings.Contains(media, "print") || strings.Contains(media, "screen")
}

// read applies each block's own declarations to the nearest selector around it, if all the at-rules around it hold.
func (c cascade) read(sheet string) {
	var open []string
	for end := strings.IndexAny(sheet, "{}"); end >= 0; end = strings.IndexAny(sheet, "{}") {
		text, opens := sheet[:end], sheet[end] == '{'
		sheet = sheet[end+1:]
		cut := len(text)
		if opens {
			cut = strings.LastIndex(text, ";") + 1
		}
		if declaration.MatchString(text[:cut]) {
			c.apply(open, text[:cut])
		}
		if opens && len(open) < 50 {
			open = append(open, strings.TrimSpace(text[cut:]))
		} else {
			open = open[:max(0, len(open)-1)]
		}
	}
}

func (c cascade) apply(open []string, declarations string) {
	selector := ""
	for _, prelude := range open {
		switch {
		case strings.HasPrefix(prelude, "@media") && !c.applies(prelude), strings.Contains(prelude, "keyframes"):
			return
		case strings.HasPrefix(prelude, "@"):
		case selector == "":
			selector = prelude
		case strings.Contains(prelude, "&"):
			selector = strings.Replace(prelude, "&", selector, 1)
		default:
			selector += " " + prelude
		}
	}
	for one := range strings.SplitSeq(selector, ",") {
		if matcher, err := cascadia.Parse(one); err == nil && matcher.PseudoElement() == "" {
			s := matcher.Specificity()
			c.declare(cascadia.QueryAll(c.document.Nodes[0], matcher), declarations, s[0]<<16+s[1]<<8+s[2])
		}
	}
}

func (c cascade) declare(nodes []*html.Node, declarations string, weight int) {
	for _, m := range declaration.FindAllStringSubmatch(declarations, -1) {
		w := winner{weight + min(len(m[3]), 1)<<25, m[2]}
		for _, node := range nodes {
			if c.winners[node] == nil {
				c.winners[node] = map[string]winner{}
			}
			if w.weight >= c.winners[node][m[1]].weight {
				c.winners[node][m[1]] = w
			}
		}
	}
}
