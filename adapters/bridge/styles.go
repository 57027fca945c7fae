package bridge

import (
	"regexp"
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
func hide(document *goquery.Document, width float64, sheet func(href string) string) {
	c := cascade{document: document, width: width, winners: map[*html.Node]map[string]winner{}}
	for _, el := range document.Find("style, link[rel~=stylesheet]").EachIter() {
		if c.applies(el.AttrOr("media", "")) {
			c.read(comment.ReplaceAllString(el.Text()+sheet(el.AttrOr("href", "")), ""))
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
