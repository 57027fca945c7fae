package cdp

import (
	"context"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
)

type sheetHeader struct {
	StyleSheetID, SourceURL, SourceMapURL string
	OwnerNode                             proto.DOMBackendNodeID
	IsInline                              bool
}

func (s *session) onSheetAdded(e *struct{ Header sheetHeader }) {
	if s.sheets != nil {
		s.sheets[e.Header.StyleSheetID] = e.Header
	}
}

type style struct {
	StyleSheetID  string
	CSSProperties []struct {
		Name, Value         string
		Important, Disabled bool
		ParsedOk            *bool
		Range               *struct{ StartLine, StartColumn int }
		LonghandProperties  []struct{ Name string }
	}
}

type ruleMatch struct {
	MatchingSelectors []int
	Rule              struct {
		Origin       string
		Style        style
		SelectorList struct{ Selectors []struct{ Text string } }
	}
}

// cascade is the rules that match one element, weakest first.
type cascade struct {
	InlineStyle     style
	MatchedCSSRules []ruleMatch
	Inherited       []cascade
	PseudoElements  []struct {
		PseudoType string
		Matches    []ruleMatch
	}
}

// winner returns the authored declaration that decides a property, and the id of its sheet.
func (c cascade) winner(property string) (won *adapters.Declaration, sheet string) {
	important := false
	consider := func(s style, selector string) {
		for _, p := range s.CSSProperties {
			// A shorthand that holds a variable is not expanded.
			sets := p.Name == property || strings.HasPrefix(property, p.Name+"-") && len(p.LonghandProperties) == 0 ||
				slices.ContainsFunc(p.LonghandProperties, func(l struct{ Name string }) bool { return l.Name == property })
			if sets && p.Range != nil && !p.Disabled && (p.ParsedOk == nil || *p.ParsedOk) && (p.Important || !important) {
				won = &adapters.Declaration{Selector: selector, Property: p.Name, Value: p.Value, Line: p.Range.StartLine + 1, Column: p.Range.StartColumn + 1}
				sheet, important = s.StyleSheetID, p.Important
			}
		}
	}
	for _, m := range c.MatchedCSSRules {
		if selectors := m.Rule.SelectorList.Selectors; m.Rule.Origin == "regular" && len(m.MatchingSelectors) > 0 && m.MatchingSelectors[0] < len(selectors) {
			consider(m.Rule.Style, selectors[m.MatchingSelectors[0]].Text)
		}
	}
	consider(c.InlineStyle, "")
	for _, above := range c.Inherited {
		if (won == nil || won.Value == "inherit") && web.IsInherited(property) {
			if outer, outerSheet := above.winner(property); outer != nil {
				won, sheet = outer, outerSheet
			}
		}
	}
	return won, sheet
}

// Declaration asks the browser's own cascade. Its style agent slows every change to the page, so it is on only meanwhile.
func (b *Browser) Declaration(ctx context.Context, suspects []adapters.Suspect) (*adapters.Declaration, error) {
	if len(suspects) == 0 {
		return nil, nil
	}
	d, err := b.realmOf(ctx, suspects[0].Ref)
	if err != nil {
		return nil, err
	}
	s := d.session
	locked(b, func() bool { s.sheets = map[string]sheetHeader{}; return true })
	defer d.releaseObjects()
	defer s.post("DOM.disable", nil)
	defer s.post("CSS.disable", nil)
	s.post("DOM.getDocument", map[string]any{"depth": 0})
	if err := d.ask(ctx, "CSS.enable", nil, nil); err != nil {
		return nil, err
	}
	for _, suspect := range suspects {
		c, err := d.cascadeOf(ctx, suspect)
		if err != nil {
			return nil, err
		}
		for _, property := range suspect.Properties {
			won, sheet := c.winner(property)
			if won != nil && web.MayCause(won, suspect) {
				won.Ref = suspect.Ref
				return won, d.describeSheet(ctx, sheet, won)
			}
		}
	}
	return nil, nil
}

func (d *realm) cascadeOf(ctx context.Context, suspect adapters.Suspect) (c cascade, err error) {
	var node proto.DOMRequestNodeResult
	element, err := d.object(ctx, "element", suspect.Ref)
	if err == nil {
		err = d.ask(ctx, "DOM.requestNode", proto.DOMRequestNode{ObjectID: element}, &node)
	}
	if err == nil {
		err = d.ask(ctx, "CSS.getMatchedStylesForNode", map[string]any{"nodeId": node.NodeID}, &c)
	}
	for _, pseudo := range c.PseudoElements {
		if pseudo.PseudoType == suspect.Pseudo {
			return cascade{MatchedCSSRules: pseudo.Matches}, err
		}
	}
	return c, err
}

func (d *realm) describeSheet(ctx context.Context, id string, won *adapters.Declaration) error {
	if won.Selector == "" {
		return nil
	}
	b := d.Browser
	b.CatchUp()
	header := locked(b, func() sheetHeader { return d.sheets[id] })
	won.URL, won.MapURL, won.Embedded = header.SourceURL, header.SourceMapURL, header.IsInline
	var owner struct{ Node struct{ Attributes []string } }
	_ = d.ask(ctx, "DOM.describeNode", map[string]any{"backendNodeId": header.OwnerNode}, &owner)
	if i := slices.Index(owner.Node.Attributes, "data-vite-dev-id"); i >= 0 && i%2 == 0 {
		won.Module = owner.Node.Attributes[i+1]
	}
	var sheet struct{ Text string }
	err := d.ask(ctx, "CSS.getStyleSheetText", map[string]any{"styleSheetId": id}, &sheet)
	won.Sheet = sheet.Text
	return err
}
