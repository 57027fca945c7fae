package screens

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/uidebug/uidebug/adapters"
	. "github.com/uidebug/uidebug/internal/fixture"
)

// page lays lines out one below another, and paints each in a colour of its content. A line is a tag, its text, and then
// any of color=…, gap=…, height=… and pixels=….
func page(lines ...string) *Shot {
	l := &adapters.Likeness{Area: adapters.Rect{W: 200, H: 400}}
	picture, y := image.NewRGBA(image.Rect(0, 0, 200, 400)), 0
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	for i, line := range lines {
		words := strings.Fields(line)
		f := adapters.Feature{Tag: words[0], Selector: words[0], Kind: fmt.Sprint(words[0], i), Style: map[string]string{}, Control: words[0] == "button", Opaque: words[0] == "img"}
		gap, height, pixels := 0, 20, ""
		for _, word := range words[1:] {
			switch key, value, _ := strings.Cut(word, "="); key {
			case "color":
				f.Style[key] = value
			case "gap":
				_, _ = fmt.Sscan(value, &gap)
			case "height":
				_, _ = fmt.Sscan(value, &height)
			case "pixels":
				pixels = value
			default:
				f.Text = strings.TrimSpace(f.Text + " " + word)
			}
		}
		if f.Control {
			f.Role, f.Name = "button", f.Text
		}
		y += gap + 8
		f.Box = adapters.Rect{Y: float64(y), W: 100, H: float64(height)}
		sum := crc32.ChecksumIEEE([]byte(f.Text + f.Style["color"] + pixels))
		draw.Draw(picture, image.Rect(0, y, 100, y+height), image.NewUniform(color.RGBA{uint8(sum), uint8(sum >> 8), uint8(sum >> 16), 255}), image.Point{}, draw.Src)
		l.Features, y = append(l.Features, f), y+height
	}
	l.Picture = encoded(picture)
	s := New(l, "")
	s.Way = []string{`open "/"`}
	return s
}

func said(edits []*Edit) string {
	var lines []string
	for _, e := range edits {
		lines = append(lines, e.String())
	}
	return strings.Join(lines, " | ")
}

func between(was, now *Shot) string {
	if d := Compare(was, now); d != nil {
		return said(d.Edits)
	}
	return ""
}

func TestADifferenceIsPutIntoWords(t *testing.T) {
	for _, c := range []struct{ was, now, want string }{
		{"p Hi, button Pay now", "p Hi, button Pay gap=40", `The button "Pay" moved 40 px down; its text was "Pay now"`},
		{"p A, p B, p C", "p Sale, p A, p B, p C", `The text "Sale" is new | The text "A" moved 28 px down (with 2 other elements)`},
		{"p A, button Undo", "p A", `The button "Undo" is gone`},
		{"p A color=red, p B color=red", "p A color=blue, p B color=blue", `The text "A" changed; its color went from red to blue (with 1 other element)`},
		{"p A, p B, p C", "p B, p C, p A", `The text "B" moved 28 px up (with 1 other element) | The text "A" moved 56 px down`},
		{"img pixels=cat", "img pixels=dog", "The element img looks different"},
		{"p A, img pixels=cat", "p A gap=5, img pixels=dog", `The text "A" moved 5 px down | The element img moved 5 px down; it looks different`},
		{"p A pixels=arrow", "p A pixels=cross", `The text "A" looks different`},
		{"p A height=20", "p A height=50", `The text "A" is 30 px taller`},
		{"p A", "div A", ""},
	} {
		if got := between(page(strings.Split(c.was, ", ")...), page(strings.Split(c.now, ", ")...)); got != c.want {
			t.Errorf("%s → %s: %s", c.was, c.now, got)
		}
	}
}

func TestWhatVariesIsNoChangeAndHidesNone(t *testing.T) {
	was := page("p Tip one height=20", "img pixels=1", "p Total 10", "p Made in 12 ms")
	was.Learn(page("p Tip two height=20", "img pixels=2", "p Total 10", "p Made in 9 ms"))
	if got := between(was, page("p A longer tip height=40", "img pixels=3", "p Total 10", "p Made in 30 ms")); got != "" {
		t.Error(got)
	}
	if got := between(was, page("p A longer tip height=40", "img pixels=3", "p Total 12", "p Made in 30 ms")); got != `The text "Total 12" changed; its text was "Total 10"` {
		t.Error(got)
	}
	counters, other := Counters{}, page("p A", "p B", "p C", "p Made in 5 ms")
	counters.Add(was)
	if counters.Apply(other); Compare(other, page("p A", "p B", "p C", "p Made in 6 ms")) != nil {
		t.Error("what varies on one screen is a change on another")
	}
}

func TestOneCauseIsOneChange(t *testing.T) {
	var all []*Difference
	for i := range 20 {
		body := []string{fmt.Sprint("p Page ", i), "button Go"}
		now := slices.Concat([]string{"p Sale"}, body)
		switch i {
		case 0:
			now[1] += " color=red"
		case 3:
			now[2] += " gap=40"
		}
		all = append(all, Compare(page(body...), page(now...)))
	}
	var got []string
	for _, c := range Group(all) {
		got = append(got, fmt.Sprint(len(c.Screens), " ", said(c.Edits)))
	}
	Match(t, strings.Join(got, "\n"), `^20 The text "Sale" is new \| The text "Page 1" moved 28 px down \(with 1 other element\)\n1 [^\n]*color went from none to red[^\n]*\n1 The button "Go" moved 68 px down$`)
}

func TestAnyTwoPagesDifferJustIfTheirPicturesDo(t *testing.T) {
	Seed(t)
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"p A", "p B", "p A color=red", "p B gap=9", "button C", "img pixels=1", "img pixels=2"}), 1, 6)
	rapid.Check(t, func(t *rapid.T) {
		was, now := page(lines.Draw(t, "was")...), page(lines.Draw(t, "now")...)
		d := Compare(was, now)
		if (d == nil) != bytes.Equal(was.Picture, now.Picture) {
			t.Fatal(between(was, now))
		}
		if d != nil && slices.ContainsFunc(Group([]*Difference{d}), func(c Change) bool { return len(c.Edits) == 0 }) {
			t.Fatal("a change has no edit")
		}
		if was.Learn(now); Compare(was, now) != nil {
			t.Fatal("what was learnt is a change: ", between(was, now))
		}
	})
}

func FuzzAnAlbumOpensWholeOrIsRefused(f *testing.F) {
	s := page("p A", "img pixels=1")
	s.Learn(page("p B", "img pixels=2"))
	data, _ := Album{Shots: []*Shot{s}}.Zip()
	if read, err := Unzip(bytes.NewReader(data), int64(len(data))); err != nil || Compare(read.Shots[0], page("p C", "img pixels=3")) != nil {
		f.Fatal("an album has lost what was learnt: ", err)
	}
	f.Add(data)
	f.Add(data[:len(data)/2])
	f.Fuzz(func(t *testing.T, data []byte) {
		album, _ := Unzip(bytes.NewReader(data), int64(len(data)))
		for _, s := range album.Shots {
			if Compare(s, s) != nil {
				t.Error("a shot differs from itself")
			}
		}
	})
}
