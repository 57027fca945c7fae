package replay

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"io"
	"log"
	"path/filepath"
	"slices"

	"github.com/go-text/render"
	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/math/fixed"

	"github.com/uidebug/uidebug/internal/statedir"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// pen writes text in any script. A built-in font covers Latin, Greek and Cyrillic. The machine's fonts are slow to
// index, so they are looked at only for a character that it lacks.
type pen struct {
	builtIn   *font.Face
	system    *fontscan.FontMap
	segmenter shaping.Segmenter
	shaper    shaping.HarfbuzzShaper
	wrapper   shaping.LineWrapper
}

// ResolveFace implements shaping.Fontmap.
func (p *pen) ResolveFace(r rune) *font.Face {
	if p.builtIn == nil {
		p.builtIn, _ = font.ParseTTF(bytes.NewReader(gomedium.TTF))
	}
	if _, has := p.builtIn.NominalGlyph(r); has {
		return p.builtIn
	}
	if p.system == nil {
		p.system = fontscan.NewFontMap(log.New(io.Discard, "", 0))
		if dir, err := statedir.Dir(); err == nil {
			_ = p.system.UseSystemFonts(filepath.Join(dir, "fonts"))
		}
		p.system.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif, fontscan.Emoji}})
	}
	p.system.SetScript(language.LookupScript(r))
	return cmp.Or(p.system.ResolveFace(r), p.builtIn)
}

func (p *pen) shape(text []rune, size int) []shaping.Output {
	var runs []shaping.Output
	for _, part := range p.segmenter.Split(shaping.Input{Text: text, RunEnd: len(text), Direction: di.DirectionLTR, Size: fixed.I(size)}, p) {
		runs = append(runs, p.shaper.Shape(part))
	}
	return runs
}

// write draws text on up to the given number of lines, and returns where the last one ends.
func (p *pen) write(img *image.RGBA, text string, left, baseline, size, lines int, c color.Color) (right int) {
	runes := []rune(textfmt.Clip(textfmt.Line(text), 400))
	if len(runes) == 0 {
		return left
	}
	layout := shaping.WrapConfig{Direction: di.DirectionLTR, TruncateAfterLines: lines, Truncator: p.shape([]rune("…"), size)[0]}
	wrapped, _ := p.wrapper.WrapParagraph(layout, img.Rect.Dx()-left-margin, runes, shaping.NewSliceIterator(p.shape(runes, size)))
	ink := render.Renderer{FontSize: float32(size), Color: c}
	for i, line := range wrapped {
		slices.SortFunc(line, func(a, b shaping.Output) int { return int(a.VisualIndex - b.VisualIndex) })
		right = left
		for _, run := range line {
			// The renderer visits every pixel that it is given, and takes them to begin at the origin.
			y := baseline + i*(size+5)
			box := image.Rect(right-size, y-3*size/2, right+run.Advance.Ceil()+size, y+2*size/3).Intersect(img.Rect)
			if part := img.SubImage(box).(*image.RGBA); !box.Empty() {
				part.Rect = box.Sub(box.Min)
				right = box.Min.X + ink.DrawShapedRunAt(run, part, right-box.Min.X, y-box.Min.Y)
			}
		}
	}
	return right
}
