package cdp

import (
	"context"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
)

// This file is a pointer on a device that is held in the hand.

// onScreen moves events from the page's viewport to the part of it that is in view. A phone shows only a part of a page that
// is too wide for it.
func (s *session) onScreen(ctx context.Context, events []web.Pointer) ([]web.Pointer, error) {
	var layout proto.PageGetLayoutMetricsResult
	if err := s.call(ctx, "Page.getLayoutMetrics", nil, &layout); err != nil {
		return nil, err
	}
	events = slices.Clone(events)
	for i := range events {
		events[i].X -= layout.CSSVisualViewport.OffsetX
		events[i].Y -= layout.CSSVisualViewport.OffsetY
	}
	return events, nil
}

func (s *session) tapAt(ctx context.Context, at adapters.Point) error {
	return sendAll(ctx, s, "Input.dispatchTouchEvent", []map[string]any{
		{"type": "touchStart", "touchPoints": []adapters.Point{at}}, {"type": "touchEnd", "touchPoints": []adapters.Point{}},
	})
}
