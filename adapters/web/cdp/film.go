package cdp

import (
	"cmp"
	"context"
	"encoding/base64"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
)

// film is a page's screencast. It is guarded by the browser's lock.
//
// It rolls only until it has given the frame that was asked for. Left rolling, it encodes a picture for every
// keystroke, which on two cores makes typing half as fast. Unlike a screenshot it does not hold up a step
// that is under way.
type film struct {
	encoded string
	width   float64
}

type screencastFrame struct {
	Data      string
	SessionID int
	Metadata  struct{ DeviceWidth, PageScaleFactor float64 }
}

func (s *session) onScreencastFrame(e *screencastFrame) {
	s.post("Page.screencastFrameAck", proto.PageScreencastFrameAck{SessionID: e.SessionID})
	s.film = film{encoded: e.Data, width: e.Metadata.DeviceWidth / cmp.Or(e.Metadata.PageScaleFactor, 1)}
}

func (s *session) Film(ctx context.Context) (adapters.Frame, error) {
	got := locked(s.Browser, func() film { s.film = film{}; return s.film })
	s.post("Page.startScreencast", map[string]any{"format": "jpeg", "quality": 70, "maxWidth": 1920, "maxHeight": 1920})
	defer s.post("Page.stopScreencast", nil)
	err := s.WaitFor(ctx, func() bool { got = s.film; return got.encoded != "" })
	data, _ := base64.StdEncoding.DecodeString(got.encoded)
	return adapters.Frame{Data: data, Width: got.width}, err
}

func (s *session) Layout(ctx context.Context) (web.Layout, error) {
	var layout proto.PageGetLayoutMetricsResult
	if err := s.call(ctx, "Page.getLayoutMetrics", nil, &layout); err != nil {
		return web.Layout{}, err
	}
	view := layout.CSSVisualViewport
	return web.Layout{
		View:    adapters.Rect{X: view.PageX - view.OffsetX, Y: view.PageY - view.OffsetY, W: view.ClientWidth, H: view.ClientHeight},
		Content: adapters.Rect{W: layout.CSSContentSize.Width, H: layout.CSSContentSize.Height},
		Density: max(1, s.device().Ratio, layout.VisualViewport.ClientWidth/max(1, view.ClientWidth)),
	}, nil
}

func (s *session) Capture(ctx context.Context, c web.Capture) ([]byte, error) {
	request := proto.PageCaptureScreenshot{Format: proto.PageCaptureScreenshotFormatPng, OptimizeForSpeed: true, CaptureBeyondViewport: c.Beyond}
	if !c.PNG {
		request.Format, request.Quality = proto.PageCaptureScreenshotFormatJpeg, &c.Quality
	}
	if r := c.Clip; r != nil {
		request.Clip = &proto.PageViewport{X: r.X, Y: r.Y, Width: r.W, Height: r.H, Scale: c.Scale}
	}
	var result proto.PageCaptureScreenshotResult
	err := s.call(ctx, "Page.captureScreenshot", request, &result)
	return result.Data, err
}
