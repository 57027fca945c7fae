// Package stall gives up on a peer that has stopped sending or reading. A transfer that keeps moving may take any time,
// so no file is too large for a slow line.
package stall

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"
)

// Limit is how long a peer may keep us waiting.
const Limit = time.Minute

// piece is the least that a peer must take within the limit.
const piece = 32 << 10

type conn struct {
	net.Conn
	limit time.Duration
	// dialed is set on a client's side, where a read is a wait for the peer too. A server times its own reads.
	dialed bool
}

func (c *conn) Read(p []byte) (int, error) {
	if c.dialed {
		_ = c.SetReadDeadline(time.Now().Add(c.limit))
	}
	return c.Conn.Read(p)
}

func (c *conn) Write(p []byte) (sent int, err error) {
	for sent < len(p) && err == nil {
		deadline := time.Now().Add(c.limit)
		// A client waits for its answer all the while that it sends.
		if _ = c.SetWriteDeadline(deadline); c.dialed {
			_ = c.SetReadDeadline(deadline)
		}
		var n int
		n, err = c.Conn.Write(p[sent:min(len(p), sent+piece)])
		sent += n
	}
	return sent, err
}

// CloseWrite lets an HTTP server deliver its refusal of a body that it has not read.
func (c *conn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}

// Guard has a client's requests fail once the server has neither taken nor sent anything for limit.
func Guard(transport *http.Transport, limit time.Duration) *http.Transport {
	dial := transport.DialContext
	// A connection must leave the pool before its wait for the next answer runs out.
	transport.IdleConnTimeout = limit / 2
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		c, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &conn{Conn: c, limit: limit, dialed: true}, nil
	}
	return transport
}

type listener struct {
	net.Listener
	limit time.Duration
}

func (l listener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &conn{Conn: c, limit: l.limit}, nil
}

// Serve drops each caller who takes longer than limit to send a request, or who reads nothing of its answer for that long.
// A handler may take any time.
func Serve(server *http.Server, on net.Listener, limit time.Duration) error {
	server.ReadTimeout = limit
	return server.Serve(listener{on, limit})
}

type upload struct {
	body    io.Reader
	control *http.ResponseController
	limit   time.Duration
	// due counts the bytes that must come before the caller gets more time.
	due int
}

// Upload returns a request's body, for which the caller has as much time as it keeps sending.
func Upload(w http.ResponseWriter, r *http.Request, limit time.Duration) io.Reader {
	return &upload{body: r.Body, control: http.NewResponseController(w), limit: limit}
}

func (u *upload) Read(p []byte) (int, error) {
	if u.due <= 0 {
		u.due = piece
		_ = u.control.SetReadDeadline(time.Now().Add(u.limit))
	}
	n, err := u.body.Read(p)
	u.due -= n
	return n, err
}
