// Package tab drives the tab that a developer has shared from their own Chrome. The extension relays the DevTools
// protocol for that tab alone, and the browser adapter does the rest.
package tab

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/listen"
	"github.com/uidebug/uidebug/adapters/web/cdp"
)

// UsualPort is where the extension looks unless it is told otherwise.
const UsualPort = 9876

const (
	// sharePatience is longer than the extension waits between its tries.
	sharePatience = 5 * time.Second
	maxMessage    = 128 << 20
)

// Port is where the extension connects. It is connected for as long as a tab is shared.
type Port struct {
	pairing Pairing
	mu      sync.Mutex
	shared  *relay
}

// Listen opens the port, if this process has not.
func Listen(port int, pairing Pairing) (*Port, error) {
	return listen.On(port, "tab", func() *Port { return &Port{pairing: pairing} })
}

func (p *Port) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	origin := r.Header.Get("Origin")
	if !strings.HasPrefix(origin, "chrome-extension://") {
		http.Error(w, "only uidebug's extension may connect", http.StatusForbidden)
		return
	}
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
	defer cancel()
	challenge, g := rand.Text(), greeting{}
	if wsjson.Write(ctx, conn, map[string]string{"challenge": challenge}) != nil || wsjson.Read(ctx, conn, &g) != nil {
		return
	}
	proof, secret, err := p.pairing.admit(origin, challenge, g)
	if err != nil {
		_ = conn.Close(websocket.StatusPolicyViolation, err.Error())
		return
	}
	if wsjson.Write(ctx, conn, map[string]string{"proof": proof}) != nil || g.Pairing {
		_ = conn.Close(websocket.StatusNormalClosure, "")
		return
	}
	conn.SetReadLimit(maxMessage)
	shared := newRelay(conn, secret)
	p.mu.Lock()
	earlier := p.shared
	p.shared = shared
	if p.mu.Unlock(); earlier != nil {
		_ = earlier.conn.CloseNow()
	}
	shared.run()
}

// current returns the shared tab's relay, or says why there is none.
func (p *Port) current() (*relay, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch paired := p.pairing.read(pairedFile); {
	case paired.Secret == "":
		return nil, errNotPaired
	case p.shared == nil || p.shared.ended.Err() != nil || p.shared.secret != paired.Secret:
		return nil, errors.New("no tab is shared; in the app's tab press uidebug's button, or Alt+Shift+U")
	}
	return p.shared, nil
}

var errNotPaired = errors.New("the extension is not paired; run `uidebug pair`")

// Problem says why no run could start just now, if none could.
func (p *Port) Problem() error {
	_, err := p.current()
	return err
}

// Open attaches to the shared tab.
func (p *Port) Open(ctx context.Context, o cdp.Options) (*cdp.Browser, error) {
	shared, err := p.current()
	for deadline := time.Now().Add(sharePatience); err != nil && !errors.Is(err, errNotPaired) && time.Now().Before(deadline) && adapters.Sleep(ctx, 50*time.Millisecond) == nil; {
		shared, err = p.current()
	}
	if err != nil {
		return nil, err
	}
	o.Ended = func() error { return context.Cause(shared.ended) }
	o.Transport, o.URL, o.Width, o.Height = shared.join(), "", 0, 0
	return cdp.Open(ctx, o)
}
