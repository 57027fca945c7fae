package bidi

import (
	"bytes"
	"context"
	"image"
	"image/jpeg"
	"image/png"
	"math"

	"golang.org/x/image/draw"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
)

const readLayout = `() => { const root = document.scrollingElement ?? document.documentElement;
	return JSON.stringify({view: {x: visualViewport.pageLeft, y: visualViewport.pageTop, w: visualViewport.width, h: visualViewport.height},
		content: {w: Math.max(root.scrollWidth, visualViewport.width), h: Math.max(root.scrollHeight, visualViewport.height)}, density: devicePixelRatio}) }`

func (w *window) Layout(ctx context.Context) (layout web.Layout, err error) {
	// In a sandbox the built-ins are as the browser made them.
	params := calling(w.id, readLayout)
	params["target"] = object{"context": w.id, "sandbox": "uidebug"}
	var answer evaluated
	if err = w.ask(ctx, "script.callFunction", params, &answer); err == nil {
		err = answer.unpack(&layout)
	}
	return layout, err
}

func (w *window) Capture(ctx context.Context, c web.Capture) ([]byte, error) {
	params := object{"context": w.id}
	if !c.PNG {
		params["format"] = object{"type": "image/jpeg", "quality": float64(c.Quality) / 100}
	}
	if r := c.Clip; r != nil {
		params["origin"], params["clip"] = "document", object{"type": "box", "x": r.X, "y": r.Y, "width": r.W, "height": r.H}
	}
	var shot struct{ Data []byte }
	if err := w.ask(ctx, "browsingContext.captureScreenshot", params, &shot); err != nil || c.Scale == 1 {
		return shot.Data, err
	}
	return scaled(shot.Data, c)
}

func scaled(picture []byte, c web.Capture) ([]byte, error) {
	whole, _, err := image.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, err
	}
	side := func(pixels int) int { return max(1, int(math.Round(float64(pixels)*c.Scale))) }
	small := image.NewRGBA(image.Rect(0, 0, side(whole.Bounds().Dx()), side(whole.Bounds().Dy())))
	draw.BiLinear.Scale(small, small.Rect, whole, whole.Bounds(), draw.Src, nil)
	var encoded bytes.Buffer
	if c.PNG {
		err = png.Encode(&encoded, small)
	} else {
		err = jpeg.Encode(&encoded, small, &jpeg.Options{Quality: c.Quality})
	}
	return encoded.Bytes(), err
}

// Film is a screenshot, since Firefox has no screencast that gives single frames.
func (w *window) Film(ctx context.Context) (adapters.Frame, error) {
	data, err := w.Capture(ctx, web.Capture{Scale: 1, Quality: 70})
	if err != nil {
		return adapters.Frame{}, err
	}
	size, err := jpeg.DecodeConfig(bytes.NewReader(data))
	return adapters.Frame{Data: data, Width: float64(size.Width) / max(1, locked(w.Browser, func() float64 { return w.around.Device.Ratio }))}, err
}
