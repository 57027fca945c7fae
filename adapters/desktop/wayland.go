package desktop

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/process"
)

const (
	useManaged = "drop `display` to get a private one, which has all that is needed"
	// maxKeys keeps every key code within the byte that toolkits allow.
	maxKeys = 240
)

// wayland is a compositor with the virtual pointer and keyboard of wlroots. It is spoken to directly, since the devices
// must stay for as long as the app does.
type wayland struct {
	sway
	path string
	conn *net.UnixConn
	// Objects are numbered by the client. lastID is the highest that has been used.
	lastID, pointer, keyboard uint32
	// symbols is the keymap: the key at each index types that keysym.
	symbols []uint32
	began   time.Time
}

func connectWayland(name string) (display, error) {
	w := &wayland{path: name, lastID: 1, began: time.Now()}
	if !filepath.IsAbs(name) {
		w.path = filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), name)
	}
	var err error
	if w.conn, err = net.DialUnix("unix", nil, &net.UnixAddr{Name: w.path}); err != nil {
		return nil, fmt.Errorf("cannot use the display %s (%w); correct `display`, or %s", name, err, useManaged)
	}
	if err = w.makeDevices(); err == nil {
		err = w.find(filepath.Dir(w.path))
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *wayland) newID() uint32 {
	w.lastID++
	return w.lastID
}

// send writes one request. Its arguments are numbers and strings, and a file travels beside it.
func (w *wayland) send(object, opcode uint32, file *os.File, arguments ...any) error {
	var body, rights []byte
	for _, argument := range arguments {
		if text, isText := argument.(string); isText {
			body = append(append(binary.NativeEndian.AppendUint32(body, uint32(len(text)+1)), text...), make([]byte, 4-len(text)%4)...)
		} else {
			body = binary.NativeEndian.AppendUint32(body, argument.(uint32))
		}
	}
	if file != nil {
		rights = process.Rights(file)
	}
	header := binary.NativeEndian.AppendUint32(binary.NativeEndian.AppendUint32(nil, object), uint32(len(body)+8)<<16|opcode)
	// The deadline is each request's own, as any time may pass between two steps. It also bounds the answer.
	_ = w.conn.SetDeadline(time.Now().Add(startLimit))
	_, _, err := w.conn.WriteMsgUnix(append(header, body...), rights, nil)
	return err
}

// sync returns once the compositor has dealt with every request so far. each, if set, sees the events until then.
func (w *wayland) sync(each func(object uint32, body []byte)) error {
	done := w.newID()
	err := w.send(1, 0, nil, done)
	for err == nil {
		var header [2]uint32
		if err = binary.Read(w.conn, binary.NativeEndian, &header); err != nil {
			break
		}
		body := make([]byte, max(header[1]>>16, 8)-8)
		switch _, err = io.ReadFull(w.conn, body); {
		case header[0] == done:
			return err
		case header[0] == 1 && header[1]&0xffff == 0 && len(body) > 12:
			err = errors.New(strings.TrimRight(string(body[12:]), "\x00"))
		case each != nil:
			each(header[0], body)
		}
	}
	return fmt.Errorf("the compositor refused a request, or has gone: %w", err)
}

func (w *wayland) makeDevices() error {
	registry, globals := w.newID(), map[string]uint32{}
	err := errors.Join(w.send(1, 1, nil, registry), w.sync(func(object uint32, body []byte) {
		if object == registry && len(body) > 12 {
			name, _, _ := bytes.Cut(body[8:], []byte{0})
			globals[string(name)] = binary.NativeEndian.Uint32(body)
		}
	}))
	if err != nil {
		return err
	}
	needed := []string{"wl_seat", "zwlr_virtual_pointer_manager_v1", "zwp_virtual_keyboard_manager_v1", "zwlr_screencopy_manager_v1"}
	if lacking := slices.DeleteFunc(slices.Clone(needed), func(name string) bool { return globals[name] != 0 }); len(lacking) > 0 {
		return fmt.Errorf("this compositor lets no other program send input or take pictures (it lacks %s); %s", strings.Join(lacking, ", "), useManaged)
	}
	var bound [3]uint32
	for i := range bound {
		bound[i] = w.newID()
		err = errors.Join(err, w.send(registry, 0, nil, globals[needed[i]], needed[i], uint32(1), bound[i]))
	}
	w.pointer, w.keyboard = w.newID(), w.newID()
	w.resetKeymap()
	return errors.Join(err, w.send(bound[1], 0, nil, bound[0], w.pointer), w.send(bound[2], 0, nil, bound[0], w.keyboard), w.sendKeymap())
}

func (w *wayland) resetKeymap() {
	w.symbols = nil
	for r := ' '; r <= '~'; r++ {
		w.symbols = append(w.symbols, symbolOf(r))
	}
	for _, symbol := range namedKeys {
		w.symbols = append(w.symbols, symbol)
	}
}

func (w *wayland) sendKeymap() error {
	var codes, symbols strings.Builder
	for i, symbol := range w.symbols {
		fmt.Fprintf(&codes, "<K%d>=%d;", i, i+9)
		fmt.Fprintf(&symbols, "key <K%d>{[0x%x]};", i, symbol)
	}
	keymap := fmt.Sprintf(`xkb_keymap{xkb_keycodes{minimum=8;maximum=255;%s};xkb_types{include "complete"};xkb_compat{include "complete"};xkb_symbols{%s};};`+"\x00", &codes, &symbols)
	file, err := os.CreateTemp("", "uidebug-keymap")
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(keymap)
	const xkbText = uint32(1)
	return errors.Join(err, os.Remove(file.Name()), w.send(w.keyboard, 0, file, xkbText, uint32(len(keymap))), w.sync(nil))
}

func (w *wayland) now() uint32 { return uint32(time.Since(w.began).Milliseconds()) + 1 }

// frame ends a group of the pointer's events.
func (w *wayland) frame(err error) error {
	return errors.Join(err, w.send(w.pointer, 4, nil), w.sync(nil))
}

func (w *wayland) move(to adapters.Point) error {
	return w.frame(w.send(w.pointer, 1, nil, w.now(), uint32(max(0, to.X)), uint32(max(0, to.Y)), uint32(w.screen.W), uint32(w.screen.H)))
}

func (w *wayland) button(number int, down bool) error {
	var state uint32
	if down {
		state = 1
	}
	if number <= rightButton {
		return w.frame(w.send(w.pointer, 2, nil, w.now(), map[int]uint32{leftButton: 0x110, rightButton: 0x111}[number], state))
	}
	if !down {
		return nil
	}
	axis, notch := uint32(number-4)/2, int32(number%2*2-1)
	return w.frame(errors.Join(w.send(w.pointer, 5, nil, uint32(0)), w.send(w.pointer, 7, nil, w.now(), axis, uint32(notch*15*256), uint32(notch))))
}

func (w *wayland) keys(strokes []stroke, _ func()) (err error) {
	// A keymap reaches the app in order with the keys, so it can change between any two.
	for stretch := range slices.Chunk(strokes, 50) {
		was := slices.Clone(w.symbols)
		if len(w.symbols)+len(stretch) > maxKeys {
			w.resetKeymap()
		}
		for _, s := range stretch {
			if !slices.Contains(w.symbols, s.symbol) {
				w.symbols = append(w.symbols, s.symbol)
			}
		}
		if !slices.Equal(w.symbols, was) {
			err = errors.Join(err, w.sendKeymap())
		}
		for _, s := range stretch {
			key, none := uint32(slices.Index(w.symbols, s.symbol)+1), uint32(0)
			err = errors.Join(err, w.send(w.keyboard, 2, nil, s.modifiers, none, none, none), w.send(w.keyboard, 1, nil, w.now(), key, uint32(1)),
				w.send(w.keyboard, 1, nil, w.now(), key, none), w.send(w.keyboard, 2, nil, none, none, none, none))
		}
		err = errors.Join(err, w.sync(nil))
	}
	return err
}

// capture asks for PPM, which is three times as fast as PNG.
func (w *wayland) capture(ctx context.Context) (*image.RGBA, error) {
	grim := exec.CommandContext(ctx, "grim", "-s", "1", "-t", "ppm", "-")
	grim.Env = process.Environ("WAYLAND_DISPLAY="+w.path, "XDG_RUNTIME_DIR="+filepath.Dir(w.path))
	data, err := grim.Output()
	var width, height int
	if _, _ = fmt.Sscanf(string(data[:min(len(data), 30)]), "P6\n%d %d", &width, &height); err != nil || width <= 0 || height <= 0 || len(data) < width*height*3 {
		return nil, errors.Join(errors.New("grim gives no picture"), err)
	}
	screen := image.NewRGBA(image.Rect(0, 0, width, height))
	data = data[len(data)-width*height*3:]
	for i := range width * height {
		screen.Pix[4*i], screen.Pix[4*i+1], screen.Pix[4*i+2], screen.Pix[4*i+3] = data[3*i], data[3*i+1], data[3*i+2], 255
	}
	return screen, nil
}

func (w *wayland) close() { _ = w.conn.Close() }
