package session

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/goal/model"
	"github.com/uidebug/uidebug/internal/goal/vision"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// MaxImageSide keeps a picture under the size that clients and models refuse.
const MaxImageSide = 1990

// Look takes a picture, or asks the vision model about one.
func (t *Tab) Look(ctx context.Context, l run.Look) (run.Reply, error) {
	extension, known := map[string]string{"": "jpg", "jpeg": "jpg", "jpg": "jpg", "png": "png"}[strings.ToLower(l.Format)]
	if !known || l.Quality < 0 || l.Quality > 100 {
		return run.Reply{}, fmt.Errorf("format is jpeg or png, and quality is from 1 to 100")
	}
	shot := adapters.Shot{FullPage: l.FullPage, PNG: extension == "png", Quality: cmp.Or(l.Quality, 75), MaxSide: MaxImageSide, Part: &adapters.Part{}}
	if l.Target != "" {
		n, err := t.find(ctx, l.Target)
		if err != nil {
			return run.Reply{}, err
		}
		shot.Clip = &n.Box
	}
	picture, err := t.Target.Screenshot(ctx, shot)
	if err != nil {
		return run.Reply{}, err
	}
	key := fmt.Sprintf("%s/%03d-look-%d.%s", evidence.Screenshots, t.Steps(), t.files.Add(1), extension)
	if err := t.exposure.store(key, picture); err != nil {
		return run.Reply{}, fmt.Errorf("cannot save the screenshot: %w", err)
	}
	cut := ""
	if p := shot.Part; p.To-p.From < p.Of {
		cut = fmt.Sprintf("\nthe page is %.0f px tall, and the picture has %.0f to %.0f of that; for another part, scroll there and look again", p.Of, p.From, p.To)
	}
	if l.Question == "" {
		return run.Reply{Text: "saved to " + t.Folder.Path(key) + cut, Image: t.Folder.Path(key)}, nil
	}
	answer, err := t.consult(ctx, vision.Prompt+positionPrompt+l.Question, picture)
	if err != nil {
		return run.Reply{}, err
	}
	return run.Reply{Text: t.inViewport(ctx, answer, picture, shot) + cut}, nil
}

// ask puts a question about a picture to the vision model.
func (r *Run) ask(ctx context.Context, question string, picture []byte) (string, error) {
	answer, err := r.consult(ctx, question, picture)
	if err != nil {
		return "", err
	}
	return answer.Text, nil
}

// consult is ask for a caller who must know which model answered.
func (r *Run) consult(ctx context.Context, question string, picture []byte) (*model.Answer, error) {
	client, err := model.FromEnv()
	if err != nil {
		return nil, err
	}
	answer, err := client.Chat(ctx, model.Request{
		Role: "vision", Model: r.Config.Models.Vision, Messages: []model.Message{model.Picture(r.Secrets.Known(question), picture)},
	})
	if err != nil {
		return nil, err
	}
	r.Spent(answer.Usage)
	r.Log("vision: %s", answer.Text)
	answer.Text = cmp.Or(textfmt.Clip(strings.TrimSpace(answer.Text), 2000), "(the vision model gave no answer)")
	return answer, nil
}
