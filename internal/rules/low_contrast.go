package rules

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// LowContrast is text that is hard to read on its ground.
var LowContrast = declare(Rule{
	Name: "low-contrast", Severity: finding.Medium,
	FiresOn: "Text below WCAG 2 AA, with its shadows, and measured on the pixels over gradients and pictures. High if unreadable; low if a near miss, or if its class calls it a logo or disabled",
	NotOn:   "A disabled control and its label, text that is fading, or letters with an outline or a tight shadow that stands out from them",
	Screen:  Screen{Confirm: confirmContrast},
	Recheck: Recheck{Standing: true, OnElement: true, Proof: func(t *Retrial) *finding.Result { return cmp.Or(notEmptied(t), notDisabled(t)) }},
})

const (
	// unreadable is the contrast below which text cannot be read at all, and nearMiss the part of what is needed that nearly does.
	unreadable = 1.25
	nearMiss   = 0.85
)

func confirmContrast(f *finding.Finding, flaw adapters.Flaw, portrait *adapters.Portrait, picture image.Image) bool {
	ink := flaw.Ink
	ratio, over := ink.Ratio, ""
	if grounds := groundsOf(portrait, picture); len(grounds) > 0 && !portrait.Covered {
		slices.SortFunc(grounds, func(a, b [4]float64) int { return int(1000 * (contrast(ink.Color, a) - contrast(ink.Color, b))) })
		// The style sheet is more exact than a JPEG, but does not know of what is merely placed behind the text.
		if middle := grounds[len(grounds)/2]; ink.Ground == nil || contrast(*ink.Ground, middle) > 1.25 {
			ratio, over = contrast(ink.Color, middle), " against the pixels behind it"
			for _, halo := range ink.Halos {
				ratio = max(ratio, contrast(ink.Color, blend(halo, middle)))
			}
		}
	}
	if ratio == 0 || ratio >= ink.Needs || over != "" && ratio >= nearMiss*ink.Needs {
		return false
	}
	shown := fmt.Sprintf("%.1f", math.Floor(ratio*10)/10)
	f.Issue += fmt.Sprintf("is hard to read%s: its contrast is %s:1, needs %g:1", over, shown, ink.Needs)
	switch {
	case f.Severity == finding.Low:
	case ratio < unreadable:
		f.Severity = finding.High
	case ratio >= nearMiss*ink.Needs:
		f.Severity = finding.Low
	}
	return true
}

// groundsOf returns the ground under each stretch of a text's lines. Letters cover less than half of a line's box, so
// its median pixel is ground.
func groundsOf(portrait *adapters.Portrait, picture image.Image) [][4]float64 {
	if picture == nil {
		return nil
	}
	scale := float64(picture.Bounds().Dx()) / portrait.Width
	var grounds [][4]float64
	for _, line := range portrait.Lines {
		for x := line.X; x < line.X+line.W && len(grounds) < 60; x += 2 * max(line.H, 4) {
			tile := image.Rect(int(x*scale), int(line.Y*scale), int(min(x+2*line.H, line.X+line.W)*scale), int((line.Y+line.H)*scale))
			var pixels [][4]float64
			for tile, i := tile.Intersect(picture.Bounds()), 0; i < tile.Dx()*tile.Dy(); i += 1 + tile.Dy()/20 {
				r, g, b, _ := picture.At(tile.Min.X+i%tile.Dx(), tile.Min.Y+i/tile.Dx()).RGBA()
				pixels = append(pixels, [4]float64{float64(r >> 8), float64(g >> 8), float64(b >> 8), 1})
			}
			if len(pixels) > 20 {
				grounds = append(grounds, medianOf(pixels))
			}
		}
	}
	return grounds
}

// medianOf takes each channel by itself. The coloured fringe of a letter may be as bright as the ground, and of another hue.
func medianOf(pixels [][4]float64) (median [4]float64) {
	for channel := range median {
		slices.SortFunc(pixels, func(a, b [4]float64) int { return cmp.Compare(a[channel], b[channel]) })
		median[channel] = pixels[len(pixels)/2][channel]
	}
	return median
}

// blend lays a colour, which may be translucent, over a ground.
func blend(color, ground [4]float64) [4]float64 {
	for i := range 3 {
		ground[i] = color[i]*color[3] + ground[i]*(1-color[3])
	}
	return ground
}

// contrast is WCAG 2's ratio for a colour, which may be translucent, on a ground.
func contrast(text, ground [4]float64) float64 {
	var ink, paper float64
	linear := func(c float64) float64 {
		if c /= 255; c <= 0.04045 {
			return c / 12.92
		}
		return math.Pow((c+0.055)/1.055, 2.4)
	}
	for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
		ink += weight * linear(blend(text, ground)[i])
		paper += weight * linear(ground[i])
	}
	return (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05)
}
