package flat

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"sync"

	"golang.org/x/image/draw"

	"github.com/uidebug/uidebug/adapters"
)

// Source is what an adapter supplies.
type Source interface {
	// Read returns the UI as it is now. It may return the same Tree again while nothing has changed.
	Read(ctx context.Context) (*Tree, error)
	// Capture returns the screen, at one pixel to the unit. It may be called during any other call.
	Capture(ctx context.Context) (image.Image, error)
}

// Target is the part of an adapter that follows from its Source.
type Target struct {
	Source Source

	refs refs
	mu   sync.Mutex
	last *Tree
	// masked holds the fields that have had a secret typed into them.
	masked    map[int]bool
	concealer adapters.Concealer
}

// Tree reads the UI.
func (t *Target) Tree(ctx context.Context) (*Tree, error) {
	tree, err := t.Source.Read(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && tree != t.last {
		tree.link(&t.refs)
		t.last = tree
	}
	return tree, err
}

// Snapshot answers a query.
func (t *Target) Snapshot(ctx context.Context, q adapters.Query) (*adapters.Snapshot, error) {
	tree, err := t.Tree(ctx)
	if err != nil {
		return nil, err
	}
	return tree.answer(q)
}

// Mask hides a field in pictures from now on. A ref of 0 means the one that has the focus.
func (t *Target) Mask(tree *Tree, ref int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.masked == nil {
		t.masked = map[int]bool{}
	}
	for _, it := range tree.Items {
		if it.Ref == ref || ref == 0 && it.Focused {
			t.masked[it.Ref] = true
		}
	}
}

// Conceal has pictures leave out what find finds.
func (t *Target) Conceal(find adapters.Concealer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.concealer = find
}

// secretItems lists what showed a secret when the UI was last read. The lock is held.
func (t *Target) secretItems() (secret []Item) {
	if t.last == nil {
		return nil
	}
	texts := make([]string, len(t.last.Items))
	for i, it := range t.last.Items {
		if texts[i] = cmp.Or(it.Text, it.Name); it.Value != "" && !it.Secret {
			texts[i] = it.Value
		}
	}
	found := make([][]adapters.Span, len(texts))
	if t.concealer != nil {
		found = t.concealer(texts)
	}
	for i, it := range t.last.Items {
		if len(found[i]) > 0 && !it.Hidden || t.masked[it.Ref] && !it.Secret && it.Value != "" {
			secret = append(secret, it)
		}
	}
	return secret
}

func (t *Target) picture(ctx context.Context) (image.Image, error) {
	screen, err := t.Source.Capture(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	secret := t.secretItems()
	if err != nil || len(secret) == 0 {
		return screen, err
	}
	covered := image.NewRGBA(screen.Bounds())
	draw.Draw(covered, covered.Rect, screen, covered.Rect.Min, draw.Src)
	for _, it := range secret {
		if t.last.Size.W == 0 {
			return nil, errors.New("the screen shows a secret, and this target cannot say where it is, so no picture is taken")
		}
		draw.Draw(covered, Pixels(it.Box.Intersect(it.View)), image.NewUniform(color.Gray{Y: 120}), image.Point{}, draw.Src)
	}
	return covered, nil
}

// Pixels is a box in a picture.
func Pixels(r adapters.Rect) image.Rectangle {
	return image.Rect(int(r.X), int(r.Y), int(r.X+r.W+0.5), int(r.Y+r.H+0.5))
}

// Scale returns a part of a picture, at a size that is its own times factor.
func Scale(picture image.Image, part image.Rectangle, factor float64) image.Image {
	if factor == 1 && part == picture.Bounds() {
		return picture
	}
	scaled := image.NewRGBA(image.Rect(0, 0, max(1, int(float64(part.Dx())*factor)), max(1, int(float64(part.Dy())*factor))))
	draw.BiLinear.Scale(scaled, scaled.Rect, picture, part, draw.Src, nil)
	return scaled
}

// Screenshot takes a picture of the screen, or of a part of it.
func (t *Target) Screenshot(ctx context.Context, shot adapters.Shot) ([]byte, error) {
	screen, err := t.picture(ctx)
	if err != nil {
		return nil, err
	}
	part, factor := screen.Bounds(), 1.0
	if shot.Clip != nil {
		if part = part.Intersect(Pixels(*shot.Clip)); part.Empty() {
			return nil, errors.New("it is not on the screen, or this target cannot say where; scroll to it, or look at the whole screen")
		}
	}
	if longest := max(part.Dx(), part.Dy()); shot.MaxSide > 0 && longest > shot.MaxSide {
		factor = float64(shot.MaxSide) / float64(longest)
	}
	var encoded bytes.Buffer
	if screen = Scale(screen, part, factor); shot.PNG {
		err = png.Encode(&encoded, screen)
	} else {
		err = jpeg.Encode(&encoded, screen, &jpeg.Options{Quality: shot.Quality})
	}
	return encoded.Bytes(), err
}

// Frame returns what is on the screen.
func (t *Target) Frame(ctx context.Context) adapters.Frame {
	data, _ := t.Screenshot(ctx, adapters.Shot{Quality: 75})
	size, _ := jpeg.DecodeConfig(bytes.NewReader(data))
	return adapters.Frame{Data: data, Width: float64(size.Width)}
}
