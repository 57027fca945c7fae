package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/jpeg"
	"image/png"
	"os"

	"golang.org/x/image/draw"

	"github.com/uidebug/uidebug/internal/record/finding"
)

const (
	// maxSliders and maxSliderBytes bound the pictures of changes in the page, and maxCopied each that goes in as it is.
	maxSliders     = 24
	maxSliderBytes = 8 << 20
	maxCopied      = 200 << 10
	// Sizes are in pixels. Of a tall picture, the part that differs is shown, with some rows around it.
	maxDecoded      = 50_000_000
	maxSliderWidth  = 1440
	maxSliderHeight = 4000
	rowsAround      = 160
	leastRows       = 720
	// maxChangeLines bounds the elements and other screens that the page lists for a change.
	maxChangeLines = 30
)

// pageChange is a change with its pictures.
type pageChange struct {
	finding.Change
	ID, Path, AlsoOn string
	Number           int
	Shown            []finding.ChangedElement
	More             int
	Others           []string
	Slider           slider
}

// slider is the same part of each of a change's pictures.
type slider struct {
	Before, After, Diff template.URL
	Size                image.Point
	// Cut says what is left out.
	Cut string
}

func changeID(i int) string { return fmt.Sprint("change-", i+1) }

func pageChanges(doc *finding.Document) (all []pageChange) {
	room := maxSliderBytes
	for i, c := range doc.Changes {
		change := pageChange{Change: c, ID: changeID(i), Number: i + 1, Path: screenOf(doc, c), AlsoOn: alsoOn(c)}
		change.Summary = causeOf(c)
		change.Shown, change.More = first(c.Elements, maxChangeLines)
		others, more := first(c.Also, maxChangeLines)
		for _, other := range others {
			change.Others = append(change.Others, pathOf(doc, other))
		}
		if more > 0 {
			change.Others = append(change.Others, fmt.Sprintf("and %d more", more))
		}
		if i < maxSliders && room > 0 {
			change.Slider = newSlider(c)
			room -= len(change.Slider.Before+change.Slider.After+change.Slider.Diff) * 3 / 4
		}
		if c.Before+c.After != "" && (room < 0 || change.Slider.Before+change.Slider.After == "") {
			change.Slider = slider{Cut: "Its pictures do not fit in this file. They are in the folder changes, beside it."}
		}
		all = append(all, change)
	}
	return all
}

func newSlider(c finding.Change) (s slider) {
	before, after := readPicture(c.Before), readPicture(c.After)
	whole := image.Rectangle{Max: cmp.Or(after.size, before.size)}
	part := whole
	if whole.Dy() > max(whole.Dx(), 2*leastRows) {
		part = differingRows(before.pixels(), after.pixels(), whole)
	}
	if s.Size = part.Size(); part.Dx() > maxSliderWidth {
		s.Size = image.Pt(maxSliderWidth, max(1, part.Dy()*maxSliderWidth/part.Dx()))
	}
	if s.Size.Y > maxSliderHeight {
		part.Max.Y, s.Size.Y = part.Min.Y+part.Dy()*maxSliderHeight/s.Size.Y, maxSliderHeight
	}
	if part != whole {
		s.Cut = fmt.Sprintf("This is the page from %d to %d px down, of %d. The folder changes has the whole pictures.", part.Min.Y, part.Max.Y, whole.Dy())
	}
	s.Before, s.After, s.Diff = before.embed(part, s.Size), after.embed(part, s.Size), readPicture(c.Diff).embed(part, s.Size)
	return s
}

// differingRows returns the band of two pictures that has all their differences, or the whole if there is only one.
func differingRows(before, after *image.RGBA, whole image.Rectangle) image.Rectangle {
	if before == nil || after == nil || before.Rect != after.Rect {
		return whole
	}
	same := func(y int) bool {
		return bytes.Equal(before.Pix[y*before.Stride:][:before.Stride], after.Pix[y*after.Stride:][:after.Stride])
	}
	top, bottom := 0, whole.Dy()
	for bottom > 0 && same(bottom-1) {
		bottom--
	}
	for top < bottom && same(top) {
		top++
	}
	rows := max(bottom-top+2*rowsAround, leastRows)
	top = max(0, min(top-rowsAround, whole.Dy()-rows))
	return image.Rect(0, top, whole.Dx(), top+rows).Intersect(whole)
}

// picture is a PNG that is decoded only if it has to be. One that cannot be read has no size.
type picture struct {
	data    []byte
	size    image.Point
	decoded *image.RGBA
}

func readPicture(path string) *picture {
	data, _ := os.ReadFile(path)
	header, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil || header.Width*header.Height > maxDecoded {
		return &picture{}
	}
	return &picture{data: data, size: image.Pt(header.Width, header.Height)}
}

func (p *picture) pixels() *image.RGBA {
	if p.decoded != nil {
		return p.decoded
	}
	decoded, err := png.Decode(bytes.NewReader(p.data))
	if p.decoded, _ = decoded.(*image.RGBA); err == nil && p.decoded == nil {
		p.decoded = image.NewRGBA(decoded.Bounds())
		draw.Draw(p.decoded, p.decoded.Rect, decoded, image.Point{}, draw.Src)
	}
	return p.decoded
}

// embed returns a part of the picture at a size, as a data URL, or "".
func (p *picture) embed(part image.Rectangle, size image.Point) template.URL {
	if p.data != nil && part.Size() == p.size && len(p.data) <= maxCopied {
		return dataURL("image/png", p.data)
	}
	if p.pixels() == nil {
		return ""
	}
	shown := p.pixels().SubImage(part)
	if size != part.Size() {
		scaled := image.NewRGBA(image.Rectangle{Max: size})
		draw.ApproxBiLinear.Scale(scaled, scaled.Rect, shown, part, draw.Src, nil)
		shown = scaled
	}
	var out bytes.Buffer
	_ = jpeg.Encode(&out, shown, &jpeg.Options{Quality: 82}) // A buffer takes any write.
	return dataURL("image/jpeg", out.Bytes())
}

func dataURL(mime string, data []byte) template.URL {
	return template.URL("data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(data))
}
