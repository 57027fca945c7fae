package browser

import (
	"context"
	"net/url"
	"regexp"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// eachShown calls f for the window's document, and for each frame in it that can be seen.
func (b *Browser) eachShown(ctx context.Context, f func(*document) error) error {
	docs, err := b.documents(ctx)
	if err != nil {
		return err
	}
	shown := map[*document]bool{nil: true}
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

// Examine runs the page checks in every frame.
func (b *Browser) Examine(ctx context.Context, scope adapters.Scope) (*adapters.Examination, error) {
	all := &adapters.Examination{}
	return all, b.eachShown(ctx, func(d *document) error {
		var found struct {
			adapters.Examination
			Flaws []struct {
				adapters.Flaw
				SVG string
			}
		}
		err := d.ask(ctx, "examine", scope, &found)
		for _, f := range found.Flaws {
			if f.Node.Origin = d.origin; f.SVG == "" || d.stretches(ctx, f.SVG) {
				all.Flaws = append(all.Flaws, f.Flaw)
			}
		}
		all.BuildError += found.BuildError
		all.Breakpoints, all.Dialog = append(all.Breakpoints, found.Breakpoints...), all.Dialog+found.Dialog
		return err
	})
}

var (
	svgTag      = regexp.MustCompile(`<svg\b[^>]*>`)
	svgStretchy = regexp.MustCompile(`preserveAspectRatio\s*=\s*["']none`)
)

// stretches reports whether an SVG takes the shape of its box. Most keep their own, with empty space around them.
func (d *document) stretches(ctx context.Context, address string) bool {
	var source body
	if header, data, _ := strings.Cut(address, ","); strings.HasPrefix(header, "data:") {
		source.Content, source.Base64Encoded = data, strings.HasSuffix(header, ";base64")
		if unescaped, err := url.PathUnescape(data); err == nil {
			source.Content = unescaped
		}
	} else if d.call(ctx, "Page.getResourceContent", proto.PageGetResourceContent{FrameID: d.frame.id, URL: address}, &source) != nil {
		return false
	}
	tag := svgTag.FindString(source.text())
	return tag != "" && (!strings.Contains(tag, "viewBox") || svgStretchy.MatchString(tag))
}

// Controls lists the controls of every frame.
func (b *Browser) Controls(ctx context.Context) (all []adapters.Control, err error) {
	err = b.eachShown(ctx, func(d *document) error {
		var found []adapters.Control
		err := d.ask(ctx, "listControls", nil, &found)
		for _, c := range found {
			c.Origin = d.origin
			all = append(all, c)
		}
		return err
	})
	return all, err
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
		if err := d.ask(ctx, "keepScroll", inner, nil); err != nil {
			return nil, err
		}
		defer func() { _ = d.ask(ctx, "restoreScroll", nil, nil) }()
	}
	var p adapters.Portrait
	err = holding.ask(ctx, "reveal", ref, &p)
	for d := holding; err == nil && d.parent != nil; d = d.parent {
		_ = d.parent.ask(ctx, "nextPaint", nil, nil)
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
