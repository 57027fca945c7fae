package session

import (
	"context"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// finder returns what looks for a locator's element, each time that a step tries.
func (m *Move) finder(want locate.Want) func(context.Context, *steps.Locator) (adapters.Node, error) {
	return func(ctx context.Context, l *steps.Locator) (adapters.Node, error) {
		return locate.One(ctx, m.view, l, want)
	}
}
