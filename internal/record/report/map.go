package report

import (
	"bytes"
	"html/template"
	"image"
	"image/jpeg"
	"os"
	"slices"

	"golang.org/x/image/draw"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
)

// thumbnailWidth is in pixels.
const thumbnailWidth = 400

// pagePlace is one screen on the report's map.
type pagePlace struct {
	finding.Place
	Number  int
	Path    string
	Picture template.URL
	Found   []finding.Finding
}

func places(doc *finding.Document, folder evidence.Folder) (all []pagePlace) {
	record, err := journal.Read(folder)
	if doc.Coverage == nil || err != nil {
		return nil
	}
	for i, p := range doc.Coverage.Map {
		all = append(all, pagePlace{
			Place: p, Number: i + 1, Path: pathOf(doc, p.URL), Picture: thumbnail(folder.Path(record.Frames[p.Step].After)),
			Found: slices.DeleteFunc(doc.Findings(), func(f finding.Finding) bool { return !slices.Contains(p.Findings, f.ID) }),
		})
	}
	return all
}

// thumbnail returns a small copy of a frame as a data URL, or "".
func thumbnail(path string) template.URL {
	data, _ := os.ReadFile(path)
	frame, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return ""
	}
	size := frame.Bounds().Size()
	small := image.NewRGBA(image.Rect(0, 0, thumbnailWidth, max(1, size.Y*thumbnailWidth/size.X)))
	// The quick scaler skips pixels unless it only halves.
	twice := image.NewRGBA(image.Rectangle{Max: small.Rect.Max.Mul(2)})
	draw.ApproxBiLinear.Scale(twice, twice.Rect, frame, frame.Bounds(), draw.Src, nil)
	draw.ApproxBiLinear.Scale(small, small.Rect, twice, twice.Rect, draw.Src, nil)
	var out bytes.Buffer
	_ = jpeg.Encode(&out, small, nil)
	return dataURL("image/jpeg", out.Bytes())
}
