package web

import (
	"context"
	"errors"
	"unicode/utf16"

	"github.com/uidebug/uidebug/adapters"
)

// This file keeps secrets out of pictures. The page says what it shows, and is told only which parts to hide: a secret
// is never handed to a page.

// veilTries bounds the pictures that are taken of a page that keeps showing new secrets.
const veilTries = 3

// Conceal has pictures leave out what find finds.
func (b *Browser) Conceal(find adapters.Concealer) {
	b.Mu.Lock()
	defer b.Mu.Unlock()
	b.concealer = find
}

// veiled takes a picture with the page's secrets hidden. whole says that it may reach outside the viewport. take is told
// whether what was last painted may show a secret.
func (b *Browser) veiled(ctx context.Context, whole bool, take func(stale bool) error) error {
	find := Locked(b, func() adapters.Concealer { return b.concealer })
	if find == nil {
		return take(false)
	}
	b.veiling.Lock()
	defer b.veiling.Unlock()
	hidden := map[*Document]bool{}
	defer func() {
		b.hadSecrets = len(hidden) > 0
		for d := range hidden {
			d.tell("unveil", nil)
		}
	}()
	// A secret may appear while the picture is taken, so the page is asked again afterwards.
	for try := 0; ; try++ {
		more, err := b.veil(ctx, find, whole, try > 0, hidden)
		switch {
		case err != nil || try > 0 && !more:
			return err
		case try == veilTries:
			return errors.New("the page keeps showing new secrets, so no picture was taken")
		}
		if err := take(len(hidden) > 0 || b.hadSecrets); err != nil {
			return err
		}
	}
}

// veil hides the secrets of each frame, and reports whether any was not hidden yet.
func (b *Browser) veil(ctx context.Context, find adapters.Concealer, whole, again bool, hidden map[*Document]bool) (more bool, err error) {
	var top *Document
	docs := Locked(b, func() (docs []*Document) {
		for _, f := range b.current.frames {
			if f.Document != nil && f.awaiting == "" && len(docs) < 2*maxFrames {
				docs = append(docs, f.Document)
			}
		}
		if f := b.current.Top(); f.awaiting == "" {
			top = f.Document
		}
		return docs
	})
	if top == nil {
		return false, ErrMoved
	}
	added := make([]int, len(docs))
	errs := eachDocument(docs, func(i int, d *Document) error {
		var texts []string
		if err := d.Ask(ctx, "shownTexts", map[string]any{"whole": whole, "again": again}, &texts); err != nil || texts == nil {
			return err
		}
		parts := [][3]int{}
		for at, spans := range find(texts) {
			for _, span := range spans {
				parts = append(parts, [3]int{at, units(texts[at][:span.Start]), units(texts[at][:span.End])})
			}
		}
		return d.Ask(ctx, "veil", parts, &added[i])
	})
	for i, d := range docs {
		if added[i] > 0 {
			hidden[d], more = true, true
		}
		// A frame that has gone shows nothing.
		if errs[i] != nil && (d == top || !errors.Is(errs[i], ErrMoved)) {
			err = errs[i]
		}
	}
	return more, err
}

// units is a text's length as JavaScript counts it.
func units(text string) int { return len(utf16.Encode([]rune(text))) }
