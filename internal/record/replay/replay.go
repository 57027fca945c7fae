// Package replay makes a run's video: a captioned slide for each step, encoded by ffmpeg.
package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const encodeLimit = 90 * time.Second

// ErrNoEncoder means that ffmpeg is not installed.
var ErrNoEncoder = errors.New("ffmpeg is not installed")

// Tone is how a slide's step went.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Good
	Bad
)

// Slide is one picture of the video.
type Slide struct {
	// Picture is the path of a JPEG, or "".
	Picture string
	// Mark is in parts of the picture's width.
	Mark         *adapters.Rect
	Label, Title string
	Detail       string
	Tone         Tone
	Seconds      int
}

// Encoder finds ffmpeg.
func Encoder() (string, error) {
	path, err := exec.LookPath("ffmpeg")
	if err != nil {
		return "", ErrNoEncoder
	}
	return path, nil
}

// Write makes an H.264 video of the slides at path, whole or not at all.
func Write(ctx context.Context, path string, slides []Slide) error {
	ffmpeg, err := Encoder()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, encodeLimit)
	defer cancel()
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	defer os.Remove(draft)
	// Captions are drawn here and not by ffmpeg, whose filters would read a page's text as their own syntax.
	cmd := exec.CommandContext(ctx, ffmpeg, "-nostdin", "-loglevel", "error", "-y",
		"-f", "rawvideo", "-pixel_format", "yuvj420p", "-video_size", fmt.Sprintf("%dx%d", width, height), "-framerate", "1", "-probesize", "32", "-i", "pipe:0",
		"-c:v", "libx264", "-preset", "ultrafast", "-crf", "24", "-pix_fmt", "yuv420p", "-movflags", "+faststart", "-f", "mp4", "file:"+draft)
	var said bytes.Buffer
	cmd.Stderr = &said
	frames, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	p := &painter{canvas: newPlanes(), stage: newPlanes()}
	for _, slide := range slides {
		p.paint(slide)
		for range max(1, slide.Seconds) {
			_, _ = frames.Write(p.canvas.pix) // Wait has the reason.
		}
	}
	_ = frames.Close()
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("ffmpeg failed (%w): %s", err, textfmt.Clip(textfmt.Line(said.String()), 200))
	}
	return errors.Join(os.Chmod(draft, 0o600), os.Rename(draft, path))
}
