package replay

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"

	"golang.org/x/image/draw"
)

// blurredCell is the side, in pixels, of what a blur makes one colour of. It is several letters of a large heading.
const blurredCell = 96

// Blur returns a JPEG or a PNG with nothing left to read in it. It returns nothing for anything else.
func Blur(data []byte) []byte {
	picture, format, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	whole := picture.Bounds()
	small, blurred := image.NewRGBA(image.Rect(0, 0, max(1, whole.Dx()/blurredCell), max(1, whole.Dy()/blurredCell))), image.NewRGBA(whole)
	draw.BiLinear.Scale(small, small.Bounds(), picture, whole, draw.Src, nil)
	draw.ApproxBiLinear.Scale(blurred, whole, small, small.Bounds(), draw.Src, nil)
	var out bytes.Buffer // It takes any write.
	if format == "png" {
		_ = png.Encode(&out, blurred)
	} else {
		_ = jpeg.Encode(&out, blurred, nil)
	}
	return out.Bytes()
}
