package browser

import (
	"context"
	"encoding/base64"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// filmIdle is how long the screencast outlasts the last action. On a page that animates it costs a core.
const filmIdle = 3 * time.Second

// film is a page's screencast. It is guarded by the browser's lock.
type film struct {
	rolling bool
	idle    *time.Timer
	// Most frames are never asked for, so the newest is decoded only on demand.
	encoded string
	newest  adapters.Frame
}

func (p *page) rollFilm() {
	b := p.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	if p.film.idle == nil {
		p.film.idle = time.AfterFunc(filmIdle, func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			if !b.work.acting {
				p.stopFilm()
			}
		})
	}
	p.film.idle.Reset(filmIdle)
	if !p.film.rolling {
		p.film.rolling = true
		p.main.post("Page.startScreencast", map[string]any{"format": "jpeg", "quality": 70, "maxWidth": 1920, "maxHeight": 1920})
	}
}

func (p *page) stopFilm() {
	if p.film.rolling {
		p.film.rolling = false
		p.main.post("Page.stopScreencast", nil)
	}
}

type screencastFrame struct {
	Data      string
	SessionID int
	Metadata  struct{ DeviceWidth float64 }
}

func (s *session) onScreencastFrame(e *screencastFrame) {
	s.post("Page.screencastFrameAck", proto.PageScreencastFrameAck{SessionID: e.SessionID})
	s.page.film.encoded, s.page.film.newest = e.Data, adapters.Frame{At: time.Now(), Width: e.Metadata.DeviceWidth}
}

// Frame returns the newest picture of the current window.
func (b *Browser) Frame(ctx context.Context, since time.Time) adapters.Frame {
	_ = b.waitFor(ctx, func() bool { return b.current.film.newest.At.After(since) })
	b.mu.Lock()
	defer b.mu.Unlock()
	f := &b.current.film
	if f.encoded != "" {
		f.newest.Data, _ = base64.StdEncoding.DecodeString(f.encoded)
		f.encoded = ""
	}
	return f.newest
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
	err := s.call(ctx, "Page.captureScreenshot", request, &result)
	return result.Data, err
}
