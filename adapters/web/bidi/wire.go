package bidi

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"sync"

	"github.com/coder/websocket"

	"github.com/uidebug/uidebug/adapters"
)

type object = map[string]any

// message is an answer or an event. One with only passed set is a mark in the queue of events.
type message struct {
	ID             int
	Method         string
	Params, Result json.RawMessage
	Error, Message string
	passed         chan struct{}
}

// refusal is an error that the browser has answered with.
type refusal struct{ code, message string }

func (r *refusal) Error() string { return r.code + ": " + r.message }

// wire is the connection. Events wait in a queue of their own, so that a handler may wait for an answer.
type wire struct {
	socket *websocket.Conn
	// closed ends when the connection does.
	closed context.Context
	close  context.CancelFunc
	// queued has a token while there may be events.
	queued chan struct{}

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan message
	events  []message
}

func dial(ctx, alive context.Context, address string) (*wire, error) {
	transport := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return prompt(conn.(*net.TCPConn)), nil
	}}
	socket, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}})
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(-1)
	w := &wire{socket: socket, queued: make(chan struct{}, 1), waiting: map[int]chan message{}}
	w.closed, w.close = context.WithCancel(alive)
	go w.read()
	return w, nil
}

func (w *wire) read() {
	defer w.close()
	for {
		_, data, err := w.socket.Read(w.closed)
		if err != nil {
			return
		}
		var m message
		if json.Unmarshal(data, &m) != nil {
			continue
		}
		if m.Method != "" {
			w.enqueue(m)
			continue
		}
		w.mu.Lock()
		answer := w.waiting[m.ID]
		delete(w.waiting, m.ID)
		w.mu.Unlock()
		if answer != nil {
			answer <- m
		}
	}
}

func (w *wire) enqueue(m message) {
	w.mu.Lock()
	w.events = append(w.events, m)
	w.mu.Unlock()
	select {
	case w.queued <- struct{}{}:
	default:
	}
}

// take waits for events, and returns nil once the connection has ended.
func (w *wire) take() []message {
	for {
		w.mu.Lock()
		events := w.events
		w.events = nil
		w.mu.Unlock()
		if events != nil {
			return events
		}
		select {
		case <-w.queued:
		case <-w.closed.Done():
			return nil
		}
	}
}

func (w *wire) send(method string, params any, answer chan message) error {
	w.mu.Lock()
	w.lastID++
	id := w.lastID
	if answer != nil {
		w.waiting[id] = answer
	}
	w.mu.Unlock()
	data, err := json.Marshal(object{"id": id, "method": method, "params": params})
	if err != nil {
		return err
	}
	if err := w.socket.Write(w.closed, websocket.MessageText, data); err != nil {
		return w.lost()
	}
	return nil
}

// lost is the error of a connection that has ended, with the reason if we ended it.
func (w *wire) lost() error {
	if cause := context.Cause(w.closed); errors.Is(cause, adapters.ErrLost) {
		return cause
	}
	return adapters.ErrLost
}

// post sends a command in order and ignores its answer. A broken connection shows in read.
func (w *wire) post(method string, params any) { _ = w.send(method, params, nil) }

func (w *wire) call(ctx context.Context, method string, params, out any) error {
	answer := make(chan message, 1)
	if err := w.send(method, params, answer); err != nil {
		return err
	}
	select {
	case m := <-answer:
		if m.Error != "" {
			return &refusal{m.Error, m.Message}
		}
		if out == nil {
			return nil
		}
		return json.Unmarshal(m.Result, out)
	case <-w.closed.Done():
		return w.lost()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
