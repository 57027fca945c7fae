package session

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/replay"
)

// Portrait takes a picture of the screen with a node in view, or returns nil.
func (t *Tab) Portrait(ctx context.Context, ref int) (*adapters.Portrait, image.Image) {
	target, ok := t.Target.(adapters.Surveyor)
	if !ok {
		return nil, nil
	}
	portrait, err := target.Portrait(ctx, ref)
	if err != nil {
		return nil, nil
	}
	picture, _ := jpeg.Decode(bytes.NewReader(portrait.Data))
	return portrait, picture
}

// Portray stores a picture of a node and returns its key, or "" if the node is gone.
func (t *Tab) Portray(ctx context.Context, ref int, name string) string {
	if portrait, picture := t.Portrait(ctx, ref); picture != nil {
		return t.saveCrop(name, picture, portrait)
	}
	return ""
}

// saveCrop stores the part of a picture around a node, which is marked, and returns its key.
func (t *Tab) saveCrop(name string, picture image.Image, of *adapters.Portrait) string {
	key, b, w := fmt.Sprintf("%s/%03d-%s.jpg", evidence.Screenshots, t.LastStep(), name), of.Box, of.Width
	if t.exposure.store(key, replay.Crop(picture, adapters.Rect{X: b.X / w, Y: b.Y / w, W: b.W / w, H: b.H / w})) != nil {
		return ""
	}
	return key
}
