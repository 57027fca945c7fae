package replay

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"

	"github.com/uidebug/uidebug/adapters"
)

// Crop returns a JPEG of the part of a picture around mark, which is in parts of the picture's width, with mark outlined.
func Crop(picture image.Image, mark adapters.Rect) []byte {
	const around, leastWidth, leastHeight = 60, 560, 260
	whole := picture.Bounds()
	w := float64(whole.Dx())
	span := func(start, size float64, least, limit int) (int, int) {
		length := min(max(int(size*w)+2*around, least), limit)
		from := min(max(int((start+size/2)*w)-length/2, 0), limit-length)
		return from, from + length
	}
	var part image.Rectangle
	part.Min.X, part.Max.X = span(mark.X, mark.W, leastWidth, whole.Dx())
	part.Min.Y, part.Max.Y = span(mark.Y, mark.H, leastHeight, whole.Dy())
	cropped := image.NewRGBA(part)
	draw.Draw(cropped, part, picture, part.Min, draw.Src)
	for _, side := range outline(whole, mark) {
		fill(cropped, side, markColors[Bad])
	}
	var out bytes.Buffer
	_ = jpeg.Encode(&out, cropped, &jpeg.Options{Quality: 88}) // A buffer takes any write.
	return out.Bytes()
}
