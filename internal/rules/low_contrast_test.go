package rules

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/uidebug/uidebug/adapters"
)

func TestALettersFringeIsNotItsGround(t *testing.T) {
	green, lighter, fringe, white := color.RGBA{33, 186, 69, 255}, color.RGBA{33, 186, 73, 255}, color.RGBA{150, 90, 50, 255}, color.RGBA{255, 255, 255, 255}
	columns := []color.RGBA{green, green, green, green, fringe, fringe, lighter, lighter, white, white}
	picture := image.NewRGBA(image.Rect(0, 0, len(columns), 10))
	for i := range len(columns) * 10 {
		picture.SetRGBA(i%len(columns), i/len(columns), columns[i%len(columns)])
	}
	got := groundsOf(&adapters.Portrait{Frame: adapters.Frame{Width: 10}, Lines: []adapters.Rect{{W: 10, H: 10}}}, picture)
	if !slices.Equal(got, [][4]float64{{33, 186, 69, 1}}) {
		t.Errorf("the ground is %v", got)
	}
}
