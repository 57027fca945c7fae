// Package bridge drives a page that has no DevTools protocol, through the debug-bridge SDK in it (protocol 1).
package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
)

const (
	// ConnectPatience is how long a run waits for its app, and reloadPatience how long for it to come back.
	ConnectPatience = 30 * time.Second
	reloadPatience  = 10 * time.Second
	answerLimit     = 20 * time.Second
)

// Options says which app to drive.
type Options struct {
	Port int
	// Session is the app's, or "" for whichever connects. URL is its address, if that is known.
	Session, URL string
	// Patience is how long to wait for it.
	Patience time.Duration
	Sink     func(adapters.Event)
}

// Bridge is a run's hold on a session. It outlives the session's pages.
type Bridge struct {
	flat.Target
	options Options
	server  *Server

	// The server's lock guards these.
	page
	answers map[string]chan *message
	closed  bool

	// These belong to the call in progress.
	screen *screen
	sheets map[string]string
	// focus is the field that was last typed into.
	focus *target
}

// Invitation says how an app gets connected.
func (o Options) Invitation() string {
	u, err := url.Parse(o.URL)
	if err != nil || o.URL == "" {
		return fmt.Sprintf("open the app with ?session=%s&port=%d in its address", url.QueryEscape(cmp.Or(o.Session, "default")), o.Port)
	}
	query := u.Query()
	query.Set("session", cmp.Or(o.Session, query.Get("session"), "default"))
	query.Set("port", strconv.Itoa(o.Port))
	u.RawQuery = query.Encode()
	return "open " + u.String()
}

// Open waits for the app. What the app has said since its page loaded counts as the run's.
func Open(ctx context.Context, o Options) (*Bridge, error) {
	server, err := Listen(o.Port, o.URL)
	if err != nil {
		return nil, err
	}
	b := &Bridge{options: o, server: server, answers: map[string]chan *message{}}
	b.Source = b
	connected := b.await(ctx, o.Patience, func() bool {
		app := server.app(o.Session)
		if app == nil || len(app.kept) < 2 {
			return false
		}
		b.options.Session, server.runs = app.session, append(server.runs, b)
		for _, data := range app.kept {
			m, _ := parse(data)
			b.take(app, m)
		}
		return true
	})
	if !connected {
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("no app connected within %s; %s, and start again. It needs the debug-bridge-browser SDK", o.Patience, o.Invitation()))
	}
	return b, nil
}

// await polls a condition, with the lock held.
func (b *Bridge) await(ctx context.Context, limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); ; {
		if locked(b, done) {
			return true
		}
		if time.Now().After(deadline) || adapters.Sleep(ctx, 10*time.Millisecond) != nil {
			return false
		}
	}
}

func locked[T any](b *Bridge, f func() T) T {
	b.server.mu.Lock()
	defer b.server.mu.Unlock()
	return f()
}

// Capabilities lists the extras of a bridge. The app decides whether eval is among them.
func Capabilities() []adapters.Capability {
	return []adapters.Capability{adapters.CanEvents, adapters.CanStorage, adapters.CanHTML, adapters.CanExamine, adapters.CanFilm}
}

// Capabilities lists the extras of this app.
func (b *Bridge) Capabilities() []adapters.Capability {
	all := Capabilities()
	for _, c := range []adapters.Capability{adapters.CanNetwork, adapters.CanEval} {
		if b.has(string(c)) {
			all = append(all, c)
		}
	}
	return all
}

func (b *Bridge) has(capability string) bool {
	return locked(b, func() bool { return slices.Contains(b.capabilities, capability) })
}

// Close leaves the app connected.
func (b *Bridge) Close() error {
	b.server.mu.Lock()
	defer b.server.mu.Unlock()
	b.closed, b.server.runs = true, slices.DeleteFunc(b.server.runs, func(run *Bridge) bool { return run == b })
	return nil
}

// errMoved is a page that went while it was being asked.
var errMoved = errors.New("the page was left")

// connected returns the app, once it has come back if it is between pages.
func (b *Bridge) connected(ctx context.Context) (app *peer, err error) {
	back := b.await(ctx, reloadPatience, func() bool {
		if app = b.app; b.closed {
			err = adapters.ErrLost
		}
		return b.closed || app.gone.Err() == nil
	})
	if o := b.options; !back {
		o.URL = locked(b, func() string { return b.url })
		err = cmp.Or(context.Cause(ctx), fmt.Errorf("the app has gone, or is on a page that does not connect; %s", o.Invitation()))
	}
	return app, err
}

// ask sends a command, and returns its answer.
func (b *Bridge) ask(ctx context.Context, kind string, fields map[string]any) (*message, error) {
	app, err := b.connected(ctx)
	if err != nil {
		return nil, err
	}
	id, answer := ownID+rand.Text()[:10], make(chan *message, 1)
	b.post(app, kind, id, fields, answer)
	defer locked(b, func() bool { delete(b.answers, id); return true })
	select {
	case m, open := <-answer:
		if !open {
			return nil, errMoved
		}
		if m.Error != nil {
			return nil, fmt.Errorf("the app answers %v: %s", m.Error.Code, m.Error.Message)
		}
		return m, nil
	case <-app.gone.Done():
		return nil, errMoved
	case <-time.After(answerLimit):
		return nil, errors.New("the app does not answer; it may hang, or wait behind a dialog that only its user can close")
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (b *Bridge) post(app *peer, kind, id string, fields map[string]any, answer chan *message) {
	command := map[string]any{"type": kind, "requestId": id}
	maps.Copy(command, fields)
	b.server.mu.Lock()
	defer b.server.mu.Unlock()
	if answer != nil && app != b.app {
		close(answer)
	} else if answer != nil {
		b.answers[id] = answer
	}
	app.send(encode(app.session, command))
}
