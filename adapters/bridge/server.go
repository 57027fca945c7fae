package bridge

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/coder/websocket"

	"github.com/uidebug/uidebug/adapters/listen"
	"github.com/uidebug/uidebug/internal/urls"
)

// UsualPort is the protocol's.
const UsualPort = 4000

const (
	// maxMessage holds the SDK's largest snapshot, of 5 million characters.
	maxMessage = 32 << 20
	// maxQueued bounds the bytes that wait for a peer that does not read.
	maxQueued = 2 * maxMessage
	maxPeers  = 200
	maxKept   = 300
	// ownID begins the ids of our own commands, whose answers agents do not get.
	ownID = "uidebug-"
)

// Server relays between the apps and the agents of each session, and lets a run listen in.
type Server struct {
	Port int

	mu      sync.Mutex
	origins []string
	peers   []*peer
	runs    []*Bridge
}

// peer is an app or an agent.
type peer struct {
	conn    *websocket.Conn
	session string
	isApp   bool
	queue   chan []byte
	queued  int
	// gone ends with the connection.
	gone context.Context

	// hello is an app's first message, and kept is what it has said that someone who comes later needs.
	hello *message
	kept  [][]byte
}

// Listen opens the port, if this process has not. Pages on this machine may connect, and those of the addresses given.
func Listen(port int, addresses ...string) (*Server, error) {
	s, err := listen.On(port, "bridge", func() *Server { return &Server{Port: port} })
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, address := range addresses {
		if u, err := url.Parse(address); err == nil && u.Host != "" && !slices.Contains(s.origins, u.Scheme+"://"+u.Host) {
			s.origins = append(s.origins, u.Scheme+"://"+u.Host)
		}
	}
	return s, nil
}

// admits reports whether a client may connect. Only a page has an origin.
func (s *Server) admits(origin string) bool {
	u, err := url.Parse(origin)
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.peers) < maxPeers && (origin == "" || err == nil && urls.IsLoopbackHost(u.Hostname()) || slices.Contains(s.origins, origin))
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	role := cmp.Or(r.FormValue("role"), "app")
	switch {
	case r.URL.Path != "/debug" || role != "app" && role != "agent":
		http.Error(w, "connect to /debug?role=app&sessionId=ID, or with role=agent", http.StatusNotFound)
		return
	case !s.admits(r.Header.Get("Origin")):
		http.Error(w, "a page of that origin may not connect; set it as the target's url", http.StatusForbidden)
		return
	}
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	conn.SetReadLimit(maxMessage)
	gone, leave := context.WithCancel(context.Background())
	p := &peer{conn: conn, session: cmp.Or(r.FormValue("sessionId"), "default"), isApp: role == "app", queue: make(chan []byte, 4096), gone: gone}
	s.add(p)
	go s.write(p)
	for _, data, err := conn.Read(gone); err == nil; _, data, err = conn.Read(gone) {
		m, err := parse(data)
		if err != nil {
			_ = conn.Close(websocket.StatusInvalidFramePayloadData, err.Error())
			break
		}
		s.take(p, m, data)
	}
	leave()
	_ = conn.CloseNow()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peers = slices.DeleteFunc(s.peers, func(other *peer) bool { return other == p })
}

func (s *Server) add(p *peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if app := s.app(p.session); app != nil && !p.isApp {
		for _, data := range app.kept[:min(2, len(app.kept))] {
			p.send(data)
		}
	}
	s.peers = append(s.peers, p)
}

// app returns the app of a session that connected last, or for "" that of any. The lock is held.
func (s *Server) app(session string) *peer {
	for _, p := range slices.Backward(s.peers) {
		if p.hello != nil && p.gone.Err() == nil && (session == "" || p.session == session) {
			return p
		}
	}
	return nil
}

// send queues a message, with the lock held.
func (p *peer) send(data []byte) {
	if p.queued += len(data); p.queued > maxQueued || len(p.queue) == cap(p.queue) {
		go func() { _ = p.conn.CloseNow() }()
		return
	}
	p.queue <- data
}

func (s *Server) write(p *peer) {
	for {
		select {
		case <-p.gone.Done():
			return
		case data := <-p.queue:
			_ = p.conn.Write(p.gone, websocket.MessageText, data)
			s.mu.Lock()
			p.queued -= len(data)
			s.mu.Unlock()
		}
	}
}

var keptTypes = []string{"hello", "capabilities", "console", "error", "network_request", "network_response", "navigation"}

func (s *Server) take(from *peer, m *message, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !from.isApp {
		if app := s.app(from.session); app != nil {
			app.send(data)
		} else {
			from.send(noApp(from.session, m))
		}
		return
	}
	if m.Type == "hello" {
		from.hello = m
	}
	if slices.Contains(keptTypes, m.Type) && len(data) < 64<<10 {
		if from.kept = append(from.kept, data); len(from.kept) > maxKept {
			from.kept = slices.Delete(from.kept, 2, 3)
		}
	}
	for _, p := range s.peers {
		if !p.isApp && p.session == from.session && !strings.HasPrefix(m.RequestID, ownID) {
			p.send(data)
		}
	}
	for _, run := range s.runs {
		if run.options.Session == from.session && from.hello != nil {
			run.take(from, m)
		}
	}
}

// App is one that is connected.
type App struct{ Session, Name, URL string }

// Apps lists the app of each session.
func (s *Server) Apps() (all []App) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.peers {
		if p == s.app(p.session) {
			all = append(all, App{Session: p.session, Name: p.hello.AppName, URL: p.hello.URL})
		}
	}
	return all
}
