package desktop

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"log"
	"net"
	"slices"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/uidebug/uidebug/adapters"
)

func init() { xgb.Logger = log.New(io.Discard, "", 0) }

// x11 is an X server, with or without a window manager.
type x11 struct {
	conn   *xgb.Conn
	screen *xproto.ScreenInfo
	atoms  map[string]xproto.Atom
	// places has the key for each keysym of the layout. The spare keys are lent to others, which bound lists.
	places map[uint32]place
	spare  []xproto.Keycode
	bound  []uint32
}

type place struct {
	code    xproto.Keycode
	shifted bool
}

// authorized puts a cookie in a connection's first message. xgb itself takes one only from the process's environment.
type authorized struct {
	net.Conn
	cookie []byte
}

func (a *authorized) Write(message []byte) (int, error) {
	if a.cookie == nil {
		return a.Conn.Write(message)
	}
	_, err := a.Conn.Write(append([]byte("l\x00\x0b\x00\x00\x00\x12\x00\x10\x00\x00\x00MIT-MAGIC-COOKIE-1\x00\x00"), a.cookie...))
	a.cookie = nil
	return len(message), err
}

func connectX11(name string, cookie []byte) (_ display, err error) {
	x := &x11{atoms: map[string]xproto.Atom{}, places: map[uint32]place{}}
	if cookie == nil {
		x.conn, err = xgb.NewConnDisplay(name)
	} else {
		var socket net.Conn
		if socket, err = net.Dial("unix", "/tmp/.X11-unix/X"+name[1:]); err == nil {
			x.conn, err = xgb.NewConnNet(&authorized{Conn: socket, cookie: cookie})
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the display %s (%w); correct `display`, or drop it to get a private one", name, err)
	}
	go func() {
		for event, err := x.conn.WaitForEvent(); event != nil || err != nil; {
			event, err = x.conn.WaitForEvent()
		}
	}()
	x.screen = xproto.Setup(x.conn).DefaultScreen(x.conn)
	if err = errors.Join(xtest.Init(x.conn), x.readLayout()); err != nil || x.screen.RootDepth < 24 {
		x.conn.Close()
		return nil, errors.Join(fmt.Errorf("the display %s needs XTEST and 24-bit colour; drop `display` to get a private one", name), err)
	}
	for _, name := range []string{"_NET_WM_NAME", "WM_NAME", "WM_CLASS", "_NET_WM_PID", "_NET_CLIENT_LIST_STACKING", "_NET_ACTIVE_WINDOW"} {
		if atom, err := xproto.InternAtom(x.conn, false, uint16(len(name)), name).Reply(); err == nil && atom != nil {
			x.atoms[name] = atom.Atom
		}
	}
	return x, nil
}

func (x *x11) readLayout() error {
	setup := xproto.Setup(x.conn)
	layout, err := xproto.GetKeyboardMapping(x.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return err
	}
	code := setup.MinKeycode
	for symbols := range slices.Chunk(layout.Keysyms, int(layout.KeysymsPerKeycode)) {
		if slices.Max(symbols) == 0 && code > setup.MinKeycode {
			x.spare = append(x.spare, code)
		}
		for level, symbol := range symbols[:min(2, len(symbols))] {
			if _, known := x.places[uint32(symbol)]; !known {
				x.places[uint32(symbol)] = place{code, level == 1}
			}
		}
		code++
	}
	return nil
}

func (x *x11) size() adapters.Rect {
	return adapters.Rect{W: float64(x.screen.WidthInPixels), H: float64(x.screen.HeightInPixels)}
}

func (x *x11) property(w xproto.Window, name string) []byte {
	reply, err := xproto.GetProperty(x.conn, false, w, x.atoms[name], xproto.GetPropertyTypeAny, 0, 4096).Reply()
	if err != nil || reply == nil {
		return nil
	}
	return reply.Value
}

// managed lists the windows of a window manager, if there is one.
func (x *x11) managed() (all []xproto.Window) {
	for id := range slices.Chunk(x.property(x.screen.Root, "_NET_CLIENT_LIST_STACKING"), 4) {
		all = append(all, xproto.Window(xgb.Get32(id)))
	}
	return all
}

func (x *x11) surfaces() (all []surface, err error) {
	tree, err := xproto.QueryTree(x.conn, x.screen.Root).Reply()
	if err != nil || tree == nil {
		return nil, errors.Join(errors.New("the X server does not answer"), err)
	}
	managed := x.managed()
	windows := slices.Concat(managed, tree.Children)
	var asked []xproto.GetWindowAttributesCookie
	for _, w := range windows {
		asked = append(asked, xproto.GetWindowAttributes(x.conn, w))
	}
	for i, w := range windows {
		// A window may go at any moment.
		state, _ := asked[i].Reply()
		if state == nil || state.MapState != xproto.MapStateViewable || i >= len(managed) && len(managed) > 0 && !state.OverrideRedirect {
			continue
		}
		size, _ := xproto.GetGeometry(x.conn, xproto.Drawable(w)).Reply()
		at, _ := xproto.TranslateCoordinates(x.conn, w, x.screen.Root, 0, 0).Reply()
		if size == nil || at == nil || size.Width <= 10 || size.Height <= 10 {
			continue
		}
		s := surface{
			id: int(w), popup: state.OverrideRedirect, title: string(x.property(w, "_NET_WM_NAME")),
			class: strings.TrimSpace(strings.ReplaceAll(string(x.property(w, "WM_CLASS")), "\x00", " ")),
			box:   adapters.Rect{X: float64(at.DstX), Y: float64(at.DstY), W: float64(size.Width), H: float64(size.Height)},
		}
		if pid := x.property(w, "_NET_WM_PID"); len(pid) == 4 {
			s.pid = int(xgb.Get32(pid))
		}
		if s.title == "" {
			s.title = string(x.property(w, "WM_NAME"))
		}
		all = append(all, s)
	}
	return all, nil
}

func (x *x11) focus(s surface) error {
	w := xproto.Window(s.id)
	if len(x.managed()) > 0 {
		return x.activate(w)
	}
	// A toolkit may give the focus to a child of its window. Raising the window would then bury its open menu.
	now, err := xproto.GetInputFocus(x.conn).Reply()
	if err != nil || now == nil || now.Focus == w {
		return err
	}
	if tree, _ := xproto.QueryTree(x.conn, now.Focus).Reply(); tree != nil && tree.Parent == w {
		return nil
	}
	xproto.ConfigureWindow(x.conn, w, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
	if xproto.SetInputFocusChecked(x.conn, xproto.InputFocusPointerRoot, w, xproto.TimeCurrentTime).Check() != nil {
		return &adapters.NotReadyError{Why: "its window has closed"}
	}
	return nil
}

// activate asks the window manager for the focus. Without it, keys would go to another app.
func (x *x11) activate(w xproto.Window) error {
	if active := x.property(x.screen.Root, "_NET_ACTIVE_WINDOW"); len(active) == 4 && xproto.Window(xgb.Get32(active)) == w {
		return nil
	}
	const fromPager = 2
	request := xproto.ClientMessageEvent{Format: 32, Window: w, Type: x.atoms["_NET_ACTIVE_WINDOW"], Data: xproto.ClientMessageDataUnionData32New([]uint32{fromPager, 0, 0, 0, 0})}
	xproto.SendEvent(x.conn, false, x.screen.Root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, string(request.Bytes()))
	return &adapters.NotReadyError{Why: "the window manager has not given its window the focus"}
}

func (x *x11) fake(kind, detail byte, at adapters.Point) error {
	return xtest.FakeInputChecked(x.conn, kind, detail, 0, x.screen.Root, int16(at.X), int16(at.Y), 0).Check()
}

func (x *x11) move(to adapters.Point) error { return x.fake(xproto.MotionNotify, 0, to) }

func (x *x11) button(number int, down bool) error {
	event := byte(xproto.ButtonRelease)
	if down {
		event = xproto.ButtonPress
	}
	return x.fake(event, byte(number), adapters.Point{})
}

// bind lends a spare key to a keysym, on both levels, since a lone capital would be taken for its small letter.
func (x *x11) bind(code xproto.Keycode, symbol uint32) {
	xproto.ChangeKeyboardMapping(x.conn, 1, code, 2, []xproto.Keysym{xproto.Keysym(symbol), xproto.Keysym(symbol)})
}

func (x *x11) keys(strokes []stroke, drain func()) error {
	for len(strokes) > 0 {
		// An app reads the layout when it gets to a key, so all that a stretch needs is bound first.
		count := 0
		for ; count < len(strokes); count++ {
			symbol := strokes[count].symbol
			if _, known := x.places[symbol]; known {
				continue
			}
			if len(x.bound) == len(x.spare) {
				break
			}
			x.places[symbol] = place{code: x.spare[len(x.bound)]}
			x.bound = append(x.bound, symbol)
			x.bind(x.places[symbol].code, symbol)
		}
		for _, s := range strokes[:count] {
			if err := x.strike(s); err != nil {
				return err
			}
		}
		if strokes = strokes[count:]; len(strokes) > 0 {
			if len(x.spare) == 0 {
				return errors.New("the keyboard's layout lacks that character, and has no spare key for it")
			}
			drain()
			x.unbind()
		}
	}
	return nil
}

func (x *x11) strike(s stroke) (err error) {
	key := x.places[s.symbol]
	var codes []xproto.Keycode
	for name, bit := range modifiers {
		if s.modifiers&bit != 0 || bit == shift && key.shifted {
			codes = append(codes, x.places[namedKeys[name]].code)
		}
	}
	codes = append(codes, key.code)
	for _, code := range codes {
		xtest.FakeInput(x.conn, xproto.KeyPress, byte(code), 0, x.screen.Root, 0, 0, 0)
	}
	for _, code := range slices.Backward(codes) {
		err = x.fake(xproto.KeyRelease, byte(code), adapters.Point{})
	}
	return err
}

func (x *x11) unbind() {
	for _, symbol := range x.bound {
		x.bind(x.places[symbol].code, 0)
		delete(x.places, symbol)
	}
	x.bound = nil
}

func (x *x11) capture(context.Context) (*image.RGBA, error) {
	width, height := x.screen.WidthInPixels, x.screen.HeightInPixels
	reply, err := xproto.GetImage(x.conn, xproto.ImageFormatZPixmap, xproto.Drawable(x.screen.Root), 0, 0, width, height, ^uint32(0)).Reply()
	if err != nil || reply == nil || len(reply.Data) < int(width)*int(height)*4 {
		return nil, errors.Join(errors.New("the display gives no picture"), err)
	}
	for pixel := range slices.Chunk(reply.Data, 4) {
		pixel[0], pixel[2], pixel[3] = pixel[2], pixel[0], 255
	}
	return &image.RGBA{Pix: reply.Data, Stride: int(width) * 4, Rect: image.Rect(0, 0, int(width), int(height))}, nil
}

func (x *x11) close() {
	x.unbind()
	_, _ = xproto.GetInputFocus(x.conn).Reply()
	x.conn.Close()
}
