package replay

import (
	"image"
	"image/color"
)

// planes is a frame of the video. The standard library cannot draw on such a picture.
type planes struct {
	image.YCbCr
	// pix has the three planes in a row, as ffmpeg reads them.
	pix []byte
}

func newPlanes() planes {
	const luma = width * height
	pix := make([]byte, luma*3/2)
	return planes{pix: pix, YCbCr: image.YCbCr{
		Y: pix[:luma], Cb: pix[luma : luma*5/4], Cr: pix[luma*5/4:], YStride: width, CStride: width / 2,
		SubsampleRatio: image.YCbCrSubsampleRatio420, Rect: image.Rect(0, 0, width, height),
	}}
}

func (p *planes) fill(r image.Rectangle, c color.RGBA) {
	luma, blue, red := color.RGBToYCbCr(c.R, c.G, c.B)
	set := func(row []byte, value byte) {
		for i := range row {
			row[i] = value
		}
	}
	for y := r.Min.Y; y < r.Max.Y && !r.Empty(); y++ {
		from, to := p.COffset(r.Min.X, y), p.COffset(r.Max.X-1, y)+1
		set(p.Y[p.YOffset(r.Min.X, y):][:r.Dx()], luma)
		set(p.Cb[from:to], blue)
		set(p.Cr[from:to], red)
	}
}

// put draws a picture with its corner at a point.
func (p *planes) put(at image.Point, picture *image.RGBA) {
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			c, chroma := picture.RGBAAt(x, y), p.COffset(at.X+x, at.Y+y)
			p.Y[p.YOffset(at.X+x, at.Y+y)], p.Cb[chroma], p.Cr[chroma] = color.RGBToYCbCr(c.R, c.G, c.B)
		}
	}
}

// copy is put for a picture that is sampled as p is, at a point whose coordinates are even.
func (p *planes) copy(at image.Point, picture *image.YCbCr) {
	w := picture.Rect.Dx()
	for y := range picture.Rect.Dy() {
		to, from := p.COffset(at.X, at.Y+y), picture.COffset(0, y)
		copy(p.Y[p.YOffset(at.X, at.Y+y):], picture.Y[picture.YOffset(0, y):][:w])
		copy(p.Cb[to:], picture.Cb[from:][:(w+1)/2])
		copy(p.Cr[to:], picture.Cr[from:][:(w+1)/2])
	}
}
