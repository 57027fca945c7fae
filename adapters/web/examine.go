package web

import (
	"context"
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

// eachShown calls f for the window's document, and for each frame in it that can be seen.
func (b *Browser) eachShown(ctx context.Context, f func(*Document) error) error {
	docs, err := b.documents(ctx)
	if err != nil {
		return err
	}
	shown := map[*Document]bool{nil: true}
	for _, d := range docs {
		place := placement{Shown: true}
		if d.parent != nil {
			place, err = d.place(ctx, nil)
		}
		if shown[d] = err == nil && place.Shown && shown[d.parent]; shown[d] {
			err = f(d)
		}
		if fatal(err) || err != nil && d.parent == nil {
			return err
		}
	}
	return nil
}

// fewElements is how many a page may have and be Small.
const fewElements = 300

// Examine runs the page checks in every frame.
func (b *Browser) Examine(ctx context.Context, scope adapters.Scope) (*adapters.Examination, error) {
	all, elements := &adapters.Examination{}, 0
	return all, b.eachShown(ctx, func(d *Document) error {
		var found struct {
			adapters.Examination
			Flaws []struct {
				adapters.Flaw
				SVG string
			}
			Elements int
		}
		err := d.Ask(ctx, "examine", scope, &found)
		for _, f := range found.Flaws {
			if f.Node.Origin = d.Origin; f.SVG == "" || d.stretches(ctx, f.SVG) {
				all.Flaws = append(all.Flaws, f.Flaw)
			}
		}
		all.BuildError, all.AsksLogin = all.BuildError+found.BuildError, all.AsksLogin || found.AsksLogin
		elements += found.Elements
		all.Small = elements <= fewElements
		all.Dark, all.Stance = all.Dark || found.Dark, all.Stance+found.Stance
		all.Breakpoints, all.Dialog = append(all.Breakpoints, found.Breakpoints...), all.Dialog+found.Dialog
		return err
	})
}

var (
	svgTag      = regexp.MustCompile(`<svg\b[^>]*>`)
	svgStretchy = regexp.MustCompile(`preserveAspectRatio\s*=\s*["']none`)
)

// stretches reports whether an SVG takes the shape of its box. Most keep their own, with empty space around them.
func (d *Document) stretches(ctx context.Context, address string) bool {
	header, text, _ := strings.Cut(address, ",")
	if !strings.HasPrefix(header, "data:") {
		text = d.Realm.Resource(ctx, address)
	} else if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && strings.HasSuffix(header, ";base64") {
		text = string(decoded)
	} else if unescaped, err := url.PathUnescape(text); err == nil {
		text = unescaped
	}
	tag := svgTag.FindString(text)
	return tag != "" && (!strings.Contains(tag, "viewBox") || svgStretchy.MatchString(tag))
}

// Controls lists the controls of every frame.
func (b *Browser) Controls(ctx context.Context) (all []adapters.Control, err error) {
	err = b.eachShown(ctx, func(d *Document) error {
		var found []adapters.Control
		err := d.Ask(ctx, "listControls", nil, &found)
		for _, c := range found {
			c.Origin = d.Origin
			all = append(all, c)
		}
		return err
	})
	return all, err
}

// Scene reads the lists and texts of the window's own document.
func (b *Browser) Scene(ctx context.Context, known []string) (*adapters.Scene, error) {
	docs, err := b.documents(ctx)
	if err != nil {
		return nil, err
	}
	scene := &adapters.Scene{}
	return scene, docs[0].Ask(ctx, "readScene", append([]string{}, known...), scene)
}

// Portrait takes a picture of the viewport with a node in view.
func (b *Browser) Portrait(ctx context.Context, ref int) (*adapters.Portrait, error) {
	if b.options.LookOnly {
		return b.portraitAsItStands(ctx, ref)
	}
	docs, err := b.documents(ctx)
	if err != nil {
		return nil, err
	}
	holding, err := holder(ctx, docs, ref)
	if err != nil {
		return nil, err
	}
	for d, inner := holding, ref; d != nil; d, inner = d.parent, d.owner {
		if err := d.Ask(ctx, "keepScroll", inner, nil); err != nil {
			return nil, err
		}
		defer func() { _ = d.Ask(ctx, "restoreScroll", nil, nil) }()
	}
	var p adapters.Portrait
	err = holding.Ask(ctx, "reveal", ref, &p)
	for d := holding; err == nil && d.parent != nil; d = d.parent {
		_ = d.parent.Ask(ctx, "nextPaint", nil, nil)
		var place placement
		place, err = d.place(ctx, nil)
		p.Box = place.rect(p.Box)
		for i, line := range p.Lines {
			p.Lines[i] = place.rect(line)
		}
	}
	if err != nil {
		return nil, err
	}
	page, err := docs[0].read(ctx, adapters.Query{Header: true})
	if err != nil {
		return nil, err
	}
	p.Width = page.Viewport.W
	p.Data, err = b.Screenshot(ctx, adapters.Shot{Quality: 90})
	return &p, err
}
