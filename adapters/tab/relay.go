package tab

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	maxQueued = 20000
	maxKept   = 20000
	// stillShared is the code with which the extension closes when Chrome, and not the user, has ended the debugging.
	stillShared websocket.StatusCode = 4000
)

// message is a command, an answer or an event of the protocol.
type message struct {
	ID        int             `json:"id,omitempty"`
	SessionID string          `json:"sessionId,omitempty"`
	Method    string          `json:"method,omitempty"`
	Params    json.RawMessage `json:"params,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	Error     json.RawMessage `json:"error,omitempty"`
}

// relay shares the one attachment that Chrome gives an extension among clients, such as a run and a verification.
type relay struct {
	conn   *websocket.Conn
	secret string
	ended  context.Context
	end    context.CancelCauseFunc

	mu      sync.Mutex
	clients []*client
	lastID  int
	asked   map[int]question
	// kept are the events that Chrome sends once, and that a client who comes later needs as well.
	kept []keptEvent
}

type question struct {
	from *client
	id   int
}

type keptEvent struct {
	message
	// about names the context or the session that it tells of.
	about string
}

// told maps a command to the event by which its first answer tells how things stand.
var told = map[string]string{
	"Runtime.enable": "Runtime.executionContextCreated", "Debugger.enable": "Debugger.scriptParsed", "Target.setAutoAttach": "Target.attachedToTarget",
}

// client is a browser adapter's connection.
type client struct {
	*relay
	queue chan []byte
	left  chan struct{}
	// attached is set once it has asked for the tab, and intercepts lists the sessions in which it holds requests.
	attached   bool
	intercepts []string
}

func newRelay(conn *websocket.Conn, secret string) *relay {
	r := &relay{conn: conn, secret: secret, asked: map[int]question{}}
	r.ended, r.end = context.WithCancelCause(context.Background())
	return r
}

func (r *relay) run() {
	for {
		var m message
		if err := wsjson.Read(r.ended, r.conn, &m); err != nil {
			var closed websocket.CloseError
			what := "the tab is no longer shared"
			if errors.As(err, &closed) && closed.Code == stillShared {
				what = "the debugger was withdrawn"
			}
			r.end(fmt.Errorf("%s: %s", what, textfmt.Line(cmp.Or(closed.Reason, "the browser has gone"))))
			return
		}
		r.take(m)
	}
}

func (r *relay) take(m message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if q, asked := r.asked[m.ID]; asked {
		delete(r.asked, m.ID)
		m.ID = q.id
		q.from.deliver(m)
	}
	if m.Method == "" {
		return
	}
	r.keep(m)
	for _, c := range r.clients {
		if c.attached && (m.Method != "Fetch.requestPaused" || slices.Contains(c.intercepts, m.SessionID)) {
			c.deliver(m)
		}
	}
}

func (r *relay) keep(m message) {
	if !strings.HasPrefix(m.Method, "Runtime.executionContext") && !strings.HasPrefix(m.Method, "Target.") && m.Method != told["Debugger.enable"] {
		return
	}
	var p struct {
		SessionID          string
		ExecutionContextID int
		Context            struct{ ID int }
	}
	_ = json.Unmarshal(m.Params, &p)
	about := cmp.Or(p.SessionID, fmt.Sprint(m.SessionID, "/", p.ExecutionContextID+p.Context.ID))
	switch m.Method {
	case "Runtime.executionContextsCleared":
		r.kept = slices.DeleteFunc(r.kept, func(k keptEvent) bool { return strings.HasPrefix(k.about, m.SessionID+"/") })
	case "Runtime.executionContextDestroyed", "Target.detachedFromTarget":
		r.kept = slices.DeleteFunc(r.kept, func(k keptEvent) bool { return k.about == about || k.SessionID == about })
	default:
		if m.Params = []byte(strings.Replace(string(m.Params), `"waitingForDebugger":true`, `"waitingForDebugger":false`, 1)); len(r.kept) < maxKept {
			r.kept = append(r.kept, keptEvent{m, about})
		}
	}
}

func (r *relay) join() *client {
	c := &client{relay: r, queue: make(chan []byte, maxQueued), left: make(chan struct{})}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.clients = append(r.clients, c)
	return c
}

func (c *client) deliver(m message) {
	data, _ := json.Marshal(m)
	select {
	case c.queue <- data:
	case <-c.left:
	default:
		c.end(errors.New("the tab sends events faster than they can be read"))
	}
}

// Send passes a command on under an id of the relay's own.
func (c *client) Send(data []byte) error {
	var m message
	if err := json.Unmarshal(data, &m); err != nil {
		return err
	}
	c.mu.Lock()
	if c.attached = c.attached || m.Method == "Target.setAutoAttach"; m.Method == "Fetch.enable" {
		c.intercepts = append(c.intercepts, m.SessionID)
	}
	for i := 0; told[m.Method] != "" && i < len(c.kept); i++ {
		if k := c.kept[i]; k.Method == told[m.Method] && k.SessionID == m.SessionID {
			c.deliver(k.message)
		}
	}
	c.lastID++
	c.asked[c.lastID], m.ID = question{c, m.ID}, c.lastID
	c.mu.Unlock()
	return wsjson.Write(c.ended, c.conn, m)
}

func (c *client) Read() ([]byte, error) {
	select {
	case data := <-c.queue:
		return data, nil
	case <-c.left:
	case <-c.ended.Done():
	}
	return nil, io.EOF
}

// Close leaves the relay. The last to leave has the extension let go of the tab, which stays shared.
func (c *client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.clients, c) {
		return nil
	}
	close(c.left)
	for _, session := range c.intercepts {
		_ = wsjson.Write(c.ended, c.conn, message{SessionID: session, Method: "Fetch.disable"})
	}
	if c.clients = slices.DeleteFunc(c.clients, func(other *client) bool { return other == c }); len(c.clients) > 0 {
		return nil
	}
	c.kept = nil
	clear(c.asked)
	return wsjson.Write(c.ended, c.conn, message{Method: "Target.detachFromTarget"})
}
