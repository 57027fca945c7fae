package screens

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"

	"github.com/orisano/pixelmatch"

	"github.com/uidebug/uidebug/adapters"
)

// How far apart two colours must be, from 0 to 1. A difference that words explain need only be faint.
const (
	faint = 0.01
	plain = 0.1
)

// cell is the side of the squares in which differing pixels are counted.
const cell = 16

// marked is the colour that pixelmatch gives a pixel that differs.
var marked = color.RGBA{R: 255, A: 255}

// blur is what differs between two pictures.
type blur struct {
	count int
	// spots are the squares that have such pixels, in the page's coordinates.
	spots []adapters.Rect
	drawn image.Image
}

// canvas returns a part of the page as a shot has it, on white where its picture ends.
func (s *Shot) canvas(area adapters.Rect) *image.RGBA {
	canvas := image.NewRGBA(image.Rect(0, 0, int(area.W), int(area.H)))
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	if picture, err := png.Decode(bytes.NewReader(s.Picture)); err == nil {
		draw.Draw(canvas, canvas.Rect, picture, image.Pt(int(math.Round(area.X-s.Area.X)), int(math.Round(area.Y-s.Area.Y))), draw.Src)
	}
	return canvas
}

// pixelsOf returns the pixels that a box touches in a picture of an area.
func pixelsOf(box, area adapters.Rect) image.Rectangle {
	x, y := box.X-area.X, box.Y-area.Y
	return image.Rect(int(math.Floor(x)), int(math.Floor(y)), int(math.Ceil(x+box.W)), int(math.Ceil(y+box.H)))
}

// sheets are the pictures of two shots at one size.
type sheets struct {
	area     adapters.Rect
	was, now *image.RGBA
}

// sheetsOf lays two pictures out at the size of the larger. Of two viewports, each keeps its own scroll position.
func sheetsOf(was, now *Shot) sheets {
	a, b := was.Area, now.Area
	a.W, a.H = max(a.W, b.W), max(a.H, b.H)
	b.W, b.H = a.W, a.H
	return sheets{b, was.canvas(a), now.canvas(b)}
}

// overlay compares the pictures of two shots, but for some places.
func overlay(was, now *Shot, blind []adapters.Rect, threshold float64) blur {
	if bytes.Equal(was.Picture, now.Picture) {
		return blur{}
	}
	return sheetsOf(was, now).compare(blind, threshold)
}

// compare paints the blind places out, and compares the rest.
func (s sheets) compare(blind []adapters.Rect, threshold float64) (b blur) {
	for _, place := range blind {
		// A letter may reach a little past its box.
		draw.Draw(s.was, pixelsOf(place, s.area).Inset(-2), s.now, pixelsOf(place, s.area).Inset(-2).Min, draw.Src)
	}
	// The sizes are the same, which is all that it can object to.
	b.count, _ = pixelmatch.MatchPixel(s.was, s.now, pixelmatch.Threshold(threshold), pixelmatch.WriteTo(&b.drawn), pixelmatch.Alpha(0.25), pixelmatch.DiffColor(marked))
	drawn, _ := b.drawn.(*image.RGBA)
	if drawn == nil || b.count == 0 {
		return b
	}
	seen := map[image.Point]bool{}
	for y := range drawn.Rect.Dy() {
		for x := range drawn.Rect.Dx() {
			if at := image.Pt(x/cell, y/cell); drawn.RGBAAt(x, y) == marked && !seen[at] {
				seen[at] = true
				b.spots = append(b.spots, adapters.Rect{X: s.area.X + float64(at.X*cell), Y: s.area.Y + float64(at.Y*cell), W: cell, H: cell})
			}
		}
	}
	return b
}

// repainted reports whether a feature's own pixels differ, wherever it now is.
func (s sheets) repainted(was, now adapters.Rect, wasArea adapters.Rect) bool {
	// Moved by a part of a pixel, it is drawn anew.
	if isWhole := func(n float64) bool { return math.Abs(n-math.Round(n)) < 0.02 }; !isWhole(now.X-was.X) || !isWhole(now.Y-was.Y) {
		return false
	}
	from, to := pixelsOf(was, wasArea).Inset(1), pixelsOf(now, s.area).Inset(1)
	if from.Size() != to.Size() || from.Empty() || !from.In(s.was.Rect) || !to.In(s.now.Rect) {
		return false
	}
	a, b := image.NewRGBA(image.Rectangle{Max: from.Size()}), image.NewRGBA(image.Rectangle{Max: from.Size()})
	draw.Draw(a, a.Rect, s.was, from.Min, draw.Src)
	draw.Draw(b, b.Rect, s.now, to.Min, draw.Src)
	count, _ := pixelmatch.MatchPixel(a, b, pixelmatch.Threshold(plain))
	return count >= leastPixels
}

// Pictures returns PNGs of one size: the screen before, the screen after, and the pixels that differ in red.
func Pictures(was, now *Shot) (before, after, diff []byte) {
	s := sheetsOf(was, now)
	before, after = encoded(s.was), encoded(s.now)
	return before, after, encoded(s.compare(append(was.blind(), now.blind()...), faint).drawn)
}

func encoded(picture image.Image) []byte {
	if picture == nil {
		return nil
	}
	var data bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, picture) // A buffer takes any write.
	return data.Bytes()
}
