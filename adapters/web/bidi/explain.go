package bidi

import (
	"context"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
)

// This file says where handlers and styles were written. The protocol has neither, so the page gives their text.

// Listeners lists a framework's handlers where there are any, since the browser's own would only be the framework's.
func (b *Browser) Listeners(ctx context.Context, ref int) ([]adapters.Listener, error) {
	d, err := b.HolderOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	var found []struct{ Type, On, Text string }
	if err := d.Realm.Call(ctx, "(ref) => "+page.ProbeObject+".listenersOf("+page.AgentObject+".listenerChain({ref}))", []any{ref}, &found); err != nil {
		return nil, err
	}
	addresses, places := append(b.Scripts(), b.loaded("document")...), map[string]adapters.Location{"": {}}
	var all []adapters.Listener
	for _, l := range found {
		if _, known := places[l.Text]; !known {
			places[l.Text] = b.place(ctx, addresses, l.Text)
		}
		all = append(all, adapters.Listener{Type: l.Type, On: l.On, At: places[l.Text]})
	}
	return all, nil
}

// attribute is the function that a browser makes of an attribute such as onclick.
var attribute = regexp.MustCompile(`(?s)^function on\w+\(event\) \{\n(.+)\n\}$`)

// place finds a function by its text. One that is written twice has no place.
func (b *Browser) place(ctx context.Context, addresses []string, function string) (at adapters.Location) {
	spellings := []string{function}
	if m := attribute.FindStringSubmatch(function); m != nil {
		spellings = []string{`"` + m[1] + `"`, "'" + m[1] + "'", "=" + m[1]}
	}
	count := 0
	for _, address := range addresses {
		text, _ := b.Text(ctx, address)
		for _, spelling := range spellings {
			if before, _, has := strings.Cut(text, spelling); has {
				line := before[strings.LastIndex(before, "\n")+1:]
				at = adapters.Location{URL: address, Line: strings.Count(before, "\n") + 1, Column: len(utf16.Encode([]rune(line))) + 1}
				count += strings.Count(text, spelling)
			}
		}
	}
	if count != 1 {
		return adapters.Location{}
	}
	return at
}

// Declaration works out the cascade in the page.
func (b *Browser) Declaration(ctx context.Context, suspects []adapters.Suspect) (*adapters.Declaration, error) {
	if len(suspects) == 0 {
		return nil, nil
	}
	d, err := b.HolderOf(ctx, suspects[0].Ref)
	if err != nil {
		return nil, err
	}
	const ask = "(ref, ...rest) => " + page.ProbeObject + ".declarationOf(" + page.AgentObject + ".element({ref}), ...rest)"
	for _, suspect := range suspects {
		for _, property := range suspect.Properties {
			var won *adapters.Declaration
			if err := d.Realm.Call(ctx, ask, []any{suspect.Ref, suspect.Pseudo, property, web.IsInherited(property)}, &won); err != nil {
				return nil, err
			}
			if won != nil && web.MayCause(won, suspect) {
				if won.Ref = suspect.Ref; won.URL != "" {
					won.Sheet, _ = b.Text(ctx, won.URL)
				}
				return won, nil
			}
		}
	}
	return nil, nil
}
