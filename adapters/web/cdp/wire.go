package cdp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	rod "github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/utils"

	"github.com/uidebug/uidebug/adapters"
)

// Transport carries whole protocol messages.
type Transport interface {
	rod.WebSocketable
	io.Closer
}

// pipe is Chrome's --remote-debugging-pipe. It opens no port, and Chrome exits when our end closes, however we die.
type pipe struct {
	in, out *os.File
	reader  *bufio.Reader
}

func (p *pipe) Send(message []byte) error {
	_, err := p.out.Write(append(message, 0))
	return err
}

func (p *pipe) Read() ([]byte, error) {
	message, err := p.reader.ReadBytes(0)
	if err != nil {
		return nil, err
	}
	return message[:len(message)-1], nil
}

func (p *pipe) Close() error { return errors.Join(p.out.Close(), p.in.Close()) }

// Dial connects to a browser that is already running, given its HTTP or WebSocket address, or only its port.
func Dial(ctx context.Context, address string) (Transport, error) {
	if strings.Trim(address, "0123456789") == "" {
		address = "127.0.0.1:" + address
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if u.Scheme == "http" || u.Scheme == "https" {
		if u, err = socketOf(ctx, u); err != nil {
			return nil, err
		}
	}
	socket := &rod.WebSocket{}
	// Chrome takes rod's stand-in key, but a proxy in front of it may not.
	if err := socket.Connect(ctx, u.String(), http.Header{"Sec-WebSocket-Key": {"dWlkZWJ1Zy1hdHRhY2hlZA=="}}); err != nil {
		return nil, err
	}
	return socket, nil
}

func socketOf(ctx context.Context, base *url.URL) (*url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base.JoinPath("json/version").String(), nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&version) != nil || version.WebSocketDebuggerURL == "" {
		return nil, errors.New("what answers there is not a browser's debugging port")
	}
	socket, err := url.Parse(version.WebSocketDebuggerURL)
	if err == nil {
		socket.Host = base.Host // A browser in a container gives the address that it has inside.
	}
	return socket, err
}

// wire is rod's protocol client, plus commands that are sent without waiting for their answers.
type wire struct {
	Transport
	client  *rod.Client
	sending sync.Mutex
	posted  atomic.Int64
	input   inputQueue
	// closed ends when the connection does.
	closed context.Context
	close  context.CancelFunc
}

func newWire(alive context.Context, t Transport) *wire {
	w := &wire{Transport: t}
	w.closed, w.close = context.WithCancel(alive)
	w.client = rod.New().Logger(utils.LoggerQuiet).Start(w)
	return w
}

func (w *wire) Send(message []byte) error {
	w.sending.Lock()
	defer w.sending.Unlock()
	return w.Transport.Send(message)
}

// Read drops what is not JSON, on which rod would panic.
func (w *wire) Read() ([]byte, error) {
	for {
		message, err := w.Transport.Read()
		if err != nil {
			w.close()
			return nil, err
		}
		if len(message) > 0 && message[0] == '{' && json.Valid(message) {
			w.input.hear(message)
			return message, nil
		}
	}
}

// reserve returns the first of n ids in a row, from a range that the client never reaches.
func (w *wire) reserve(n int) int64 { return 1<<30 + (w.posted.Add(int64(n))-int64(n))%(1<<29) }

// post sends a command in order and ignores its answer.
func (w *wire) post(sessionID, method string, params any) {
	w.postAs(w.reserve(1), sessionID, method, params)
}

func (w *wire) postAs(id int64, sessionID, method string, params any) {
	if message, err := json.Marshal(rod.Request{ID: int(id), SessionID: sessionID, Method: method, Params: params}); err == nil {
		_ = w.Send(message) // A broken connection shows in Read.
	}
}

func (w *wire) call(ctx context.Context, sessionID, method string, params, out any) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(w.closed, func() { cancel(adapters.ErrLost) })()
	answer, err := w.client.Call(ctx, sessionID, method, params)
	var refused *rod.Error
	switch {
	case err == nil && out != nil:
		return json.Unmarshal(answer, out)
	case err == nil, errors.As(err, &refused):
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return fmt.Errorf("%w: %w", adapters.ErrLost, err)
}
