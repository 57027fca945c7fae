package replay

import (
	"image"
	"image/color"
	"image/jpeg"
	"os"

	"golang.org/x/image/draw"

	"github.com/uidebug/uidebug/adapters"
)

const (
	width, stageHeight = 1280, 720
	barHeight          = 112
	height             = stageHeight + barHeight
	margin             = 24
)

var (
	stageColor = color.RGBA{0x2b, 0x30, 0x3b, 0xff}
	textColor  = color.RGBA{0xff, 0xff, 0xff, 0xff}
	faintColor = color.RGBA{0xdd, 0xe1, 0xea, 0xff}
	barColors  = map[Tone]color.RGBA{Plain: {0x14, 0x18, 0x21, 0xff}, Good: {0x0f, 0x5c, 0x34, 0xff}, Bad: {0x9b, 0x16, 0x1c, 0xff}}
	markColors = map[Tone]color.RGBA{Plain: {0xff, 0x9f, 0x0a, 0xff}, Bad: {0xe5, 0x1c, 0x23, 0xff}}
)

// painter works in the colour space that the pictures come in and that the video has, so most are only copied.
type painter struct {
	canvas planes
	pen    pen
	// stage is the last picture as it was laid out, since the next slide often has the same.
	stage   planes
	staged  *string
	picture image.Rectangle
}

func fill(img *image.RGBA, r image.Rectangle, c color.Color) {
	draw.Draw(img, r, image.NewUniform(c), image.Point{}, draw.Src)
}

func (p *painter) paint(s Slide) {
	if p.staged == nil || *p.staged != s.Picture {
		p.layOut(s.Picture)
	}
	copy(p.canvas.pix, p.stage.pix)
	if s.Mark != nil {
		for _, side := range outline(p.picture, *s.Mark) {
			p.canvas.fill(side, markColors[s.Tone])
		}
	}
	bar := image.NewRGBA(image.Rect(0, 0, width, barHeight))
	fill(bar, bar.Rect, barColors[s.Tone])
	baseline := 40
	if s.Detail == "" {
		baseline = 66
	}
	x := p.pen.write(bar, s.Label, margin, baseline, 26, 1, faintColor)
	p.pen.write(bar, s.Title, x+18, baseline, 26, 1, textColor)
	p.pen.write(bar, s.Detail, margin, 72, 20, 2, faintColor)
	p.canvas.put(image.Pt(0, stageHeight), bar)
}

func (p *painter) layOut(path string) {
	p.staged, p.picture = &path, image.Rectangle{}
	p.stage.fill(image.Rect(0, 0, width, stageHeight), stageColor)
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	picture, err := jpeg.Decode(file)
	if err != nil {
		return
	}
	size := picture.Bounds().Size()
	scale := min(1, float64(width)/float64(size.X), float64(stageHeight)/float64(size.Y))
	shown := image.Pt(int(float64(size.X)*scale), int(float64(size.Y)*scale))
	p.picture = image.Rectangle{Max: shown}.Add(image.Pt((width-shown.X)/2&^1, (stageHeight-shown.Y)/2&^1))
	if same, ok := picture.(*image.YCbCr); ok && scale == 1 && same.SubsampleRatio == p.stage.SubsampleRatio {
		p.stage.copy(p.picture.Min, same)
		return
	}
	scaled := image.NewRGBA(image.Rectangle{Max: shown})
	draw.ApproxBiLinear.Scale(scaled, scaled.Rect, picture, picture.Bounds(), draw.Src, nil)
	p.stage.put(p.picture.Min, scaled)
}

// outline returns the sides of a frame around mark, which is in parts of the width of picture.
func outline(picture image.Rectangle, mark adapters.Rect) []image.Rectangle {
	const gap, thickness = 3, 4
	w := float64(picture.Dx())
	box := image.Rect(int(mark.X*w), int(mark.Y*w), int((mark.X+mark.W)*w), int((mark.Y+mark.H)*w)).Add(picture.Min)
	outer := box.Inset(-gap - thickness).Intersect(picture)
	if outer.Empty() {
		return nil
	}
	inner := outer.Inset(thickness)
	return []image.Rectangle{
		image.Rect(outer.Min.X, outer.Min.Y, outer.Max.X, inner.Min.Y), image.Rect(outer.Min.X, inner.Max.Y, outer.Max.X, outer.Max.Y),
		image.Rect(outer.Min.X, outer.Min.Y, inner.Min.X, outer.Max.Y), image.Rect(inner.Max.X, outer.Min.Y, outer.Max.X, outer.Max.Y),
	}
}
