// Package replay makes a run's videos: a captioned slide for each step, encoded by ffmpeg.
package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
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

// Video is the slides of one file.
type Video struct {
	Path   string
	Slides []Slide
}

// Write makes an H.264 file of each video, whole or not at all. They must be on one disk. One encoder makes them all,
// since it takes longer to start than a short video takes to encode.
func Write(ctx context.Context, videos ...Video) error {
	ffmpeg, err := Encoder()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, encodeLimit)
	defer cancel()
	// The drafts are hidden files, which a team's worker does not store, and their names hold nothing that ffmpeg would expand.
	dir := filepath.Dir(videos[0].Path)
	const draft = ".video-%d.mp4"
	var ends []string
	seconds := 0
	for i, video := range videos {
		defer os.Remove(filepath.Join(dir, fmt.Sprintf(draft, i)))
		for _, slide := range video.Slides {
			seconds += max(1, slide.Seconds)
		}
		ends = append(ends, strconv.Itoa(seconds))
	}
	cuts := strings.Join(ends, ",")
	// Captions are drawn here and not by ffmpeg, whose filters would read a page's text as their own syntax.
	cmd := exec.CommandContext(ctx, ffmpeg, "-nostdin", "-loglevel", "error", "-y",
		"-f", "rawvideo", "-pixel_format", "yuvj420p", "-video_size", fmt.Sprintf("%dx%d", width, height), "-framerate", "1", "-probesize", "32", "-i", "pipe:0",
		"-c:v", "libx264", "-preset", "ultrafast", "-crf", "24", "-pix_fmt", "yuv420p", "-force_key_frames", cuts,
		"-f", "segment", "-segment_frames", cuts, "-reset_timestamps", "1", "-segment_format", "mp4", "-segment_format_options", "movflags=+faststart", draft)
	var said bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &said
	frames, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	feed(frames, videos)
	_ = frames.Close()
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("ffmpeg failed (%w): %s", err, textfmt.Clip(textfmt.Line(said.String()), 200))
	}
	for i, video := range videos {
		made := filepath.Join(dir, fmt.Sprintf(draft, i))
		err = errors.Join(err, os.MkdirAll(filepath.Dir(video.Path), 0o700), os.Chmod(made, 0o600), os.Rename(made, video.Path))
	}
	return err
}

// feed writes a frame for each second, until the encoder takes no more. Its exit then gives the reason.
func feed(frames io.Writer, videos []Video) {
	p := &painter{canvas: newPlanes(), stage: newPlanes()}
	for _, video := range videos {
		for _, slide := range video.Slides {
			p.paint(slide)
			for range max(1, slide.Seconds) {
				if _, err := frames.Write(p.canvas.pix); err != nil {
					return
				}
			}
		}
	}
}
