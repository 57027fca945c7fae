package desktop

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// sway says where windows are, which Wayland itself tells no one.
type sway struct {
	socket string
	screen adapters.Rect
}

type swayRect struct{ X, Y, Width, Height float64 }

type swayNode struct {
	ID, PID          int
	Name             string
	AppID            string `json:"app_id"`
	Visible, Focused bool
	Rect             swayRect
	WindowRect       swayRect `json:"window_rect"`
	Nodes            []swayNode
	Floating         []swayNode `json:"floating_nodes"`
}

// Sway's messages.
const (
	swayCommand = 0
	swayTree    = 4
)

// find looks for sway's socket beside the display's.
func (s *sway) find(dir string) error {
	sockets, _ := filepath.Glob(filepath.Join(dir, "sway-ipc*.sock"))
	for _, s.socket = range append(sockets, os.Getenv("SWAYSOCK")) {
		var root swayNode
		if s.ask(swayTree, "", &root) == nil {
			s.screen = adapters.Rect{W: root.Rect.Width, H: root.Rect.Height}
			return nil
		}
	}
	return errors.New("of Wayland's compositors only sway says where a window is, and its socket is not there; " + useManaged)
}

func (s *sway) ask(kind uint32, payload string, answer any) error {
	conn, err := net.Dial("unix", s.socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(startLimit))
	header := binary.NativeEndian.AppendUint32(binary.NativeEndian.AppendUint32([]byte("i3-ipc"), uint32(len(payload))), kind)
	if _, err = conn.Write(append(slices.Clone(header), payload...)); err == nil {
		_, err = io.ReadFull(conn, header)
	}
	if err != nil {
		return err
	}
	return json.NewDecoder(conn).Decode(answer)
}

func (s *sway) size() adapters.Rect { return s.screen }

func (s *sway) views() (views []swayNode, err error) {
	queue := make([]swayNode, 1)
	for err = s.ask(swayTree, "", &queue[0]); len(queue) > 0; queue = queue[1:] {
		if queue = append(queue, slices.Concat(queue[0].Nodes, queue[0].Floating)...); queue[0].PID != 0 {
			views = append(views, queue[0])
		}
	}
	return views, err
}

func (s *sway) surfaces() (all []surface, err error) {
	views, err := s.views()
	for _, v := range views {
		box := adapters.Rect{X: v.Rect.X + v.WindowRect.X, Y: v.Rect.Y + v.WindowRect.Y, W: v.WindowRect.Width, H: v.WindowRect.Height}
		all = append(all, surface{id: v.ID, pid: v.PID, title: v.Name, class: v.AppID, box: box})
	}
	return all, err
}

func (s *sway) focus(on surface) error {
	// Giving a window the focus again would close its open menu.
	views, err := s.views()
	if err != nil || slices.ContainsFunc(views, func(v swayNode) bool { return v.ID == on.id && v.Focused }) {
		return err
	}
	var results []struct{ Success bool }
	if err = s.ask(swayCommand, fmt.Sprintf("[con_id=%d] focus", on.id), &results); len(results) == 0 || !results[0].Success {
		return cmp.Or(err, error(&adapters.NotReadyError{Why: "its window has closed"}))
	}
	return nil
}
