package session

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/goal/model"
	"github.com/uidebug/uidebug/internal/goal/vision"
)

const positionPrompt = "If you are asked where something is, give its middle in the picture's pixels, written at=X,Y.\n\n"

var position = regexp.MustCompile(`\bat=[(\[]?(\d{1,5}), ?(\d{1,5})[)\]]?`)

// grid is how a model gives positions. Many keep to the way that they were trained in, whatever they are asked for.
type grid struct {
	// thousandths is set if a number is that many thousandths of its side, and yFirst if the vertical one comes first.
	thousandths, yFirst bool
	// guessed is set if the model's answer on the test picture fitted no way.
	guessed bool
}

// pixels reads a position in a picture of that size.
func (m grid) pixels(said string, size image.Point) (x, y float64) {
	numbers := position.FindStringSubmatch(said)
	if x, y = float64(adapters.Number(numbers[1])), float64(adapters.Number(numbers[2])); m.yFirst {
		x, y = y, x
	}
	if m.thousandths {
		return x * float64(size.X) / 1000, y * float64(size.Y) / 1000
	}
	return x, y
}

// The test picture has a mark at which each grid gives quite other numbers.
var testSize, testMark = image.Pt(640, 360), image.Pt(520, 90)

func testPicture() []byte {
	canvas := image.NewPaletted(image.Rectangle{Max: testSize}, color.Palette{color.White, color.RGBA{R: 220, A: 255}})
	draw.Draw(canvas, image.Rect(-20, -20, 20, 20).Add(testMark), image.NewUniform(canvas.Palette[1]), image.Point{}, draw.Src)
	var out bytes.Buffer
	_ = png.Encode(&out, canvas) // A buffer takes any write.
	return out.Bytes()
}

// gridOf finds out, once in a run, how a model gives positions.
func (r *Run) gridOf(ctx context.Context, id string) grid {
	if known, ok := r.measures.Load(id); ok {
		return known.(grid)
	}
	found := grid{thousandths: strings.Contains(strings.ToLower(id), "qwen3"), guessed: true}
	said, err := r.ask(ctx, vision.Prompt+positionPrompt+"Where is the red square?", testPicture())
	if err != nil {
		return found
	}
	if position.MatchString(said) {
		for _, m := range []grid{{}, {thousandths: true}, {thousandths: true, yFirst: true}} {
			if x, y := m.pixels(said, testSize); math.Hypot(x-float64(testMark.X), y-float64(testMark.Y)) < 50 {
				found = m
			}
		}
	}
	r.measures.Store(id, found)
	return found
}

// inViewport turns the positions in an answer, which are in a picture that may be a part or smaller, into those that steps take.
func (t *Tab) inViewport(ctx context.Context, answer *model.Answer, picture []byte, shot adapters.Shot) string {
	if !position.MatchString(answer.Text) {
		return answer.Text
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(picture))
	page, _ := t.Target.Snapshot(ctx, adapters.Query{Header: true})
	if err != nil || page == nil || page.Viewport.W == 0 {
		return answer.Text
	}
	part := adapters.Rect{W: page.Viewport.W}
	if shot.Clip != nil {
		part = *shot.Clip
	} else if shot.FullPage {
		part.X, part.Y = -page.Viewport.X, shot.Part.From-page.Viewport.Y
	}
	m, scale := t.gridOf(ctx, answer.Model), part.W/float64(size.Width)
	text := position.ReplaceAllStringFunc(answer.Text, func(said string) string {
		x, y := m.pixels(said, image.Pt(size.Width, size.Height))
		return fmt.Sprintf("at=%.0f,%.0f", part.X+x*scale, part.Y+y*scale)
	})
	if m.guessed {
		text += "\nthe vision model did not find the mark in a test picture, so its positions may be off"
	}
	return text
}
