package web

import (
	"context"
	"errors"
	"fmt"

	"github.com/uidebug/uidebug/adapters"
)

// emulate changes the surroundings. The page need not answer, since they are the browser's.
func (a *Act) emulate(ctx context.Context) error {
	b := a.browser
	if b.options.App && a.Surroundings.Device != (adapters.Device{}) {
		return fmt.Errorf("%w (%s device)", ErrAppWindows, a.Verb)
	}
	a.docs, _ = b.documents(ctx)
	a.Begin(ctx)
	a.needsPaint, a.Outcome.Effect = true, true
	if err := b.delegate.Surround(ctx, a.Surroundings); err != nil {
		return err
	}
	if a.Skip > 0 {
		for _, d := range b.allDocuments() {
			// A frame that misses this is one that is going away.
			if err := d.Ask(ctx, "skipTime", a.Skip.Milliseconds(), nil); errors.Is(err, adapters.ErrLost) {
				return err
			}
		}
	}
	if a.Width == 0 {
		return nil
	}
	return a.Window.Context.Resize(ctx, a.Width, a.Height)
}

// allDocuments returns those of every window that can be asked something now.
func (b *Browser) allDocuments() (docs []*Document) {
	b.Mu.Lock()
	defer b.Mu.Unlock()
	for _, w := range b.windows {
		for _, f := range w.frames {
			if f.Document != nil && f.awaiting == "" && !w.Paused {
				docs = append(docs, f.Document)
			}
		}
	}
	return docs
}

// Notices returns the messages that the last action showed for a moment.
func (b *Browser) Notices(ctx context.Context) (all []string) {
	docs, _ := b.documents(ctx)
	for _, d := range docs {
		var texts []string
		_ = d.Ask(ctx, "notices", nil, &texts)
		all = append(all, texts...)
	}
	return all
}
