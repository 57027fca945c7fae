package browser

import (
	"context"
	"encoding/base64"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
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
	Metadata  struct{ DeviceWidth float64 }
}

func (s *session) onScreencastFrame(e *screencastFrame) {
	s.post("Page.screencastFrameAck", proto.PageScreencastFrameAck{SessionID: e.SessionID})
	s.page.film = film{encoded: e.Data, width: e.Metadata.DeviceWidth}
}

// Frame returns a picture of the current window as it was last painted.
func (b *Browser) Frame(ctx context.Context) adapters.Frame {
	var got film
	err := b.veiled(ctx, false, func() error {
		p := locked(b, func() *page { b.current.film = film{}; return b.current })
		p.main.post("Page.startScreencast", map[string]any{"format": "jpeg", "quality": 70, "maxWidth": 1920, "maxHeight": 1920})
		defer p.main.post("Page.stopScreencast", nil)
		return b.waitFor(ctx, func() bool { got = p.film; return got.encoded != "" })
	})
	if err != nil {
		return adapters.Frame{}
	}
	data, _ := base64.StdEncoding.DecodeString(got.encoded)
	data, _ = b.hideFields(ctx, data, adapters.Rect{W: got.width})
	return adapters.Frame{Data: data, Width: got.width}
}

// Screenshot takes a new picture of the current window.
func (b *Browser) Screenshot(ctx context.Context, shot adapters.Shot) ([]byte, error) {
	s := b.page().main
	var layout proto.PageGetLayoutMetricsResult
	if err := s.call(ctx, "Page.getLayoutMetrics", nil, &layout); err != nil {
		return nil, err
	}
	view := layout.CSSVisualViewport
	clip := proto.PageViewport{X: view.PageX, Y: view.PageY, Width: view.ClientWidth, Height: view.ClientHeight, Scale: 1}
	request := proto.PageCaptureScreenshot{Format: proto.PageCaptureScreenshotFormatPng, OptimizeForSpeed: true}
	if !shot.PNG {
		request.Format, request.Quality = proto.PageCaptureScreenshotFormatJpeg, &shot.Quality
	}
	if r := shot.Clip; r != nil {
		request.CaptureBeyondViewport = r.X < 0 || r.Y < 0 || r.X+r.W > view.ClientWidth || r.Y+r.H > view.ClientHeight
		clip = proto.PageViewport{X: max(0, view.PageX+r.X), Y: max(0, view.PageY+r.Y), Width: max(1, r.W), Height: max(1, r.H), Scale: 1}
	} else if shot.FullPage {
		// Chrome cannot draw more than this in one piece.
		clip = proto.PageViewport{Width: layout.CSSContentSize.Width, Height: min(layout.CSSContentSize.Height, 16000), Scale: 1}
		request.CaptureBeyondViewport = true
	}
	// An attached browser may have more than one pixel to the unit.
	density := max(1, layout.VisualViewport.ClientWidth/max(1, view.ClientWidth))
	if longest := max(clip.Width, clip.Height) * density; shot.MaxSide > 0 && longest > float64(shot.MaxSide) {
		clip.Scale = float64(shot.MaxSide) / longest
	}
	if shot.Clip != nil || shot.FullPage || clip.Scale != 1 {
		request.Clip = &clip
	}
	var result proto.PageCaptureScreenshotResult
	take := func() error { return s.call(ctx, "Page.captureScreenshot", request, &result) }
	if err := b.veiled(ctx, request.CaptureBeyondViewport, take); err != nil {
		return nil, err
	}
	return b.hideFields(ctx, result.Data, adapters.Rect{X: clip.X - view.PageX, Y: clip.Y - view.PageY, W: clip.Width})
}
