package web

import (
	"context"

	"github.com/uidebug/uidebug/adapters"
)

// Vitals measures the current window's own document.
func (b *Browser) Vitals(ctx context.Context) (vitals *adapters.Vitals, err error) {
	docs, err := b.documents(ctx)
	if err == nil {
		err = docs[0].Ask(ctx, "vitals", nil, &vitals)
	}
	return vitals, err
}
