package replay

import (
	"context"
	"image"
	"image/color"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/uidebug/uidebug/adapters"
)

func TestTheVideoShowsThePictureTheMarkAndTheCaption(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a: 100% 'odd' folder")
	white := image.NewRGBA(image.Rect(0, 0, 1280, 720))
	fill(white, white.Rect, color.White)
	_ = os.Mkdir(dir, 0o755)
	file, err := os.Create(filepath.Join(dir, "white.jpg"))
	if err != nil || jpeg.Encode(file, white, nil) != nil || file.Close() != nil {
		t.Fatal(err)
	}
	video := filepath.Join(dir, "replay.mp4")
	slide := Slide{Picture: file.Name(), Mark: &adapters.Rect{X: 0.25, Y: 0.25, W: 0.25, H: 0.1}, Title: `click "%{pts}:\'"`, Tone: Bad, Seconds: 2}
	clip, gone := filepath.Join(dir, "clips", "%d.mp4"), Slide{Picture: "gone.jpg"}
	if err := Write(context.Background(), Video{video, []Slide{gone, slide, gone}}, Video{clip, []Slide{slide, gone}}); err != nil {
		t.Fatal(err)
	}
	decode := func(path string, seconds int) []byte {
		frames, err := exec.Command("ffmpeg", "-i", "file:"+path, "-f", "rawvideo", "-pix_fmt", "rgba", "-").Output()
		if err != nil || len(frames) != seconds*width*height*4 {
			t.Fatalf("%s has %d bytes, %v", path, len(frames), err)
		}
		return frames
	}
	decode(video, 4)
	frames := decode(clip, 3)
	first := &image.RGBA{Pix: frames, Stride: width * 4, Rect: image.Rect(0, 0, width, height)}
	letters := 0
	for x := range width {
		if first.RGBAAt(x, stageHeight+58).G > 180 {
			letters++
		}
	}
	if page, mark := first.RGBAAt(100, 100), first.RGBAAt(400, 315); page.G < 240 || mark.R < 200 || mark.G > 70 || letters < 15 {
		t.Errorf("the page is %v, the mark %v, and the caption has %d pixels", page, mark, letters)
	}
}

func TestCaptionsHaveGlyphsInAnyScript(t *testing.T) {
	t.Setenv("UIDEBUG_HOME", t.TempDir())
	var p pen
	for _, text := range []string{"Zoë Ελλάδα Москва → ×", "日本語 한국어", "مرحبا שלום", "नमस्ते ไทย", "🙂"} {
		for _, run := range p.shape([]rune(text), 20) {
			for _, glyph := range run.Glyphs {
				if glyph.GlyphID == 0 {
					t.Errorf("%s has a character with no glyph; install the Noto fonts", text)
				}
			}
		}
	}
}
