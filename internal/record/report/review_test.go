package report_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/report"
	"github.com/uidebug/uidebug/internal/rules/verdict"
)

func views(t *testing.T, doc *finding.Document, folder evidence.Folder) map[string]string {
	var shown strings.Builder
	(&report.Terminal{Out: &shown}).Result(doc)
	return map[string]string{
		"summary": string(report.Summary(doc, report.Venue{})), "story": string(report.Story(doc)), "terminal": shown.String(), "page": page(t, doc, folder).Find("body").Text(),
	}
}

func page(t *testing.T, doc *finding.Document, folder evidence.Folder) *goquery.Document {
	text, err := report.Page(doc, folder)
	if err != nil {
		t.Fatal(err)
	}
	parsed, _ := goquery.NewDocumentFromReader(bytes.NewReader(text))
	return parsed
}

func TestEachViewTellsOfTheReview(t *testing.T) {
	t.Parallel()
	doc, folder := Review(t)
	doc.Summary += verdict.OfReview(doc)
	doc.Changes[0].Summary = doc.Changes[0].Elements[0].What + "."
	for name, text := range views(t, doc, folder) {
		t.Run(name, func(t *testing.T) {
			Match(t, text, `total is not a function.*click button "Pay".*Already there.*"Help" does nothing`, `Fixed \(1\).*"Terms" leads to a 404`,
				`3 changes on screen \(24 screens compared\)`, "/cart`? and 2 other screens", `moved 40 px down; its text was 'Pay now'.{1,3}src/Cart.tsx:100`,
				`41 of 52 changed lines ran.*src/api.ts:4.*src/Cart.tsx:88-97`, "did not show /admin", "vendor.js has no source map",
				"The footer moved", "!moved 40 px.*moved 40 px", "!Against the base")
		})
	}
}

func TestWhatWasNotComparedIsNotCalledUnchanged(t *testing.T) {
	t.Parallel()
	doc := &finding.Document{Status: finding.Passed, Base: &finding.Base{Notes: []string{"The base is down."}}, Diff: &finding.Diff{Notes: []string{"There is no git."}}}
	for _, text := range views(t, doc, evidence.Folder(t.TempDir())) {
		Match(t, text, "The base is down.*There is no git", "!No change", "!lines ran")
	}
	doc.Base, doc.Diff = &finding.Base{Screens: 3}, &finding.Diff{}
	for _, text := range views(t, doc, evidence.Folder(t.TempDir())) {
		Match(t, text, `No change on screen \(3 screens compared\).*No changed line holds code`)
	}
}

func TestASummaryLinksOnlyToWhatItsReaderCanOpen(t *testing.T) {
	t.Parallel()
	doc, _ := Review(t)
	Match(t, string(report.Summary(doc, report.Venue{})), `\[Watch the replay\]\(<replay.mp4>\)`, `\(<report.html#change-2>\)`, `\n    > 41 \|   total\(\);`)
	away := report.Venue{Job: "https://git.test/job", File: func(name string) string { return map[string]string{"src/Cart.tsx": "https://git.test/cart"}[name] }}
	Match(t, string(report.Summary(doc, away)), "!replay.mp4", "!report.html", `<https://git.test/job>`, `<https://git.test/cart#L41>`, `<https://git.test/cart#L88-L97>`, ": `src/api.ts:4`, ")
	doc.Links = map[string]string{evidence.Report: "https://store.test/report?key=1"}
	Match(t, string(report.Summary(doc, report.Venue{})), `<https://store.test/report\?key=1#f-new>`)
	away.Runs = "https://team.test/runs/shop"
	Match(t, string(report.Summary(doc, away)), "!store.test", `<https://team.test/runs/shop/`+doc.SessionID+`/report.html#f-new>`)
}

// filled has a text in each place that an app can fill, so many times.
func filled(text string, n int) *finding.Document {
	source, texts := &finding.Source{File: text, Line: 100}, slices.Repeat([]string{text}, n)
	f := finding.Finding{ID: "f-1", Rule: "bad-value", Severity: finding.High, Detail: text, URL: text, Source: source, Excerpt: text, Cause: text, Repro: texts}
	placeless, known := f, f
	placeless.Source, known.Known = nil, true
	sightings := slices.Repeat([]finding.Sighting{f.Sighting()}, n)
	change := finding.Change{URL: text, Steps: []string{text, text}, Summary: text, Also: texts, Elements: slices.Repeat([]finding.ChangedElement{{What: text, Source: source}}, n)}
	return &finding.Document{
		SessionID: "1", Mode: "audit", Status: finding.Failed, Reason: finding.BugsFound, URL: text, Summary: text, Bugs: slices.Repeat([]finding.Finding{f, placeless, known}, n),
		Base: &finding.Base{URL: text, Fixed: sightings, Notes: texts}, Changes: slices.Repeat([]finding.Change{change}, n), Unlisted: sightings,
		Diff: &finding.Diff{Lines: n, Missed: slices.Repeat([]finding.Line{{File: text, Line: 1}}, n), Notes: texts},
	}
}

func TestAPagesTextDoesNothingInAComment(t *testing.T) {
	Seed(t)
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	render := func(text string) (outline, prose string) {
		var out bytes.Buffer
		_ = renderer.Convert(report.Summary(filled(text, 1), report.Venue{}), &out)
		parsed, _ := goquery.NewDocumentFromReader(&out)
		parsed.Find("code").Remove()
		return fmt.Sprint(parsed.Find("*").Map(func(_ int, s *goquery.Selection) string { return goquery.NodeName(s) })), parsed.Text()
	}
	plain, _ := render("a")
	parts := rapid.SampledFrom([]string{
		"\n", "\r", " ", "<img src=x>", "</details>", "|", "@team", "#12", "GH-3", "[a](b)", "http://a.test", "www.a.test", "a@b.test", ":100:",
		"`", "``", "\\", "*", "_", "~~", "- ", "+ ", "1. ", "2)", "===", "---", "> ", "&#64;", "\x00", "\xff", ".", "a",
	})
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOfN(parts, 0, 8).Draw(r, "text"), "") + "a"
		outline, prose := render(text)
		if outline != plain {
			r.Fatalf("it changed the comment's structure to\n%s\nfrom\n%s", outline, plain)
		}
		Match(t, prose, `!@|[^&]#\d|GH-3|:100:`)
	})
}

func TestASummaryFitsInAComment(t *testing.T) {
	t.Parallel()
	for _, letter := range []string{"a", "*", "🙂", "`", "@ ", "\n"} {
		doc := filled(strings.Repeat(letter, 3000)+".", 40)
		doc.Report, doc.Links = "report.html", map[string]string{evidence.Report: strings.Repeat("x", 2000)}
		summary := report.Summary(doc, report.Venue{})
		if len(summary) > report.MaxSummary {
			t.Errorf("with %q it has %d bytes", letter, len(summary))
		}
		Match(t, string(summary), `### 80 new findings.*The report has \d+ more new findings.*The report has \d+ more changes.*0 of 40 changed lines ran.*Fixed \(40\)`)
	}
}

func TestTheSliderShowsThePartOfATallPageThatChanged(t *testing.T) {
	t.Parallel()
	doc, folder := Review(t)
	shown := page(t, doc, folder)
	// The boxes are at 5000, 5040 and 5020, and the part begins 160 above the first.
	for selector, row := range map[string]int{".before": 175, "img:first-child": 215, ".difference": 195} {
		_, encoded, _ := strings.Cut(shown.Find("#change-2 .layers "+selector).AttrOr("src", ""), ",")
		picture, _, err := image.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
		if err != nil {
			t.Fatal(selector, err)
		}
		if red, _, _, _ := picture.At(200, row).RGBA(); picture.Bounds().Dy() != 720 || red>>8 > uint32(Ink.R)+20 {
			t.Errorf("%s is %v, and has %v in its box", selector, picture.Bounds(), picture.At(200, row))
		}
	}
	Match(t, shown.Find("#change-2").Text(), "from 4840 to 5560 px down, of 6000")
	if shown.Find("#change-3 img").Length() != 1 || shown.Find("#change-3 input").Length() != 0 {
		t.Error("a new screen has one picture, and nothing to slide")
	}
}

func TestThePageIsBoundedAndSaysWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	doc, folder := Review(t)
	// What follows the end of a PNG is not read, and makes a small one as large as any that is embedded whole.
	noise := make([]byte, 190<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	data, _ := folder.Get("changes/1-before.png")
	if folder.Put("changes/large.png", append(data, noise...)) != nil || folder.Put("clips/f-new.mp4", make([]byte, 1<<20)) != nil {
		t.Fatal("cannot write")
	}
	large := folder.Path("changes/large.png")
	doc.Changes = append([]finding.Change{{Before: folder.Path(evidence.Screens), After: "gone.png"}}, slices.Repeat([]finding.Change{{Before: large, After: large, Diff: large}}, 100)...)
	doc.Bugs = slices.Repeat(doc.Bugs[1:], 30)
	text, err := report.Page(doc, folder)
	if err != nil || len(text) > 17<<20 {
		t.Fatalf("it has %d bytes, %v", len(text), err)
	}
	sliders, clips := bytes.Count(text, []byte(`class="slider"`)), bytes.Count(text, []byte(`class="clip"`))
	if sliders < 10 || sliders+bytes.Count(text, []byte("in the folder changes")) != 101 || clips != 4 || bytes.Count(text, []byte("It is clips/f-new.mp4")) != 26 {
		t.Errorf("it has %d sliders and %d clips, and does not tell of all the others", sliders, clips)
	}
}
