// Package listen keeps the loopback ports that apps and the extension connect to. A port stays open until the process
// ends, so that they stay connected between runs.
package listen

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

const holderPath = "/uidebug"

var (
	mu       sync.Mutex
	handlers = map[int]http.Handler{}
)

// HeldError is a port that another process has. PID is set if that is uidebug.
type HeldError struct {
	Port    int    `json:"port"`
	PID     int    `json:"pid"`
	Kind    string `json:"kind"`
	Command string `json:"command"`
}

func (e *HeldError) Error() string {
	if e.PID == 0 {
		return fmt.Sprintf("another program has port %d (`lsof -i :%[1]d` names it); stop it, or set another `port`", e.Port)
	}
	return fmt.Sprintf("port %d is held by process %d (%s) for its %s; use that one, stop it, or set another `port`",
		e.Port, e.PID, textfmt.Clip(textfmt.Line(e.Command), 200), textfmt.Clip(textfmt.Line(e.Kind), 20))
}

// On returns the handler that serves a port, which the first call makes.
func On[H http.Handler](port int, kind string, handler func() H) (none H, err error) {
	mu.Lock()
	defer mu.Unlock()
	if serving, open := handlers[port].(H); open {
		return serving, nil
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return none, holder(port)
	}
	serving := handler()
	dir, _ := os.Getwd()
	self := HeldError{Port: port, PID: os.Getpid(), Kind: kind, Command: "`uidebug " + strings.Join(os.Args[1:min(2, len(os.Args))], "") + "` in " + dir}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch host, _, _ := net.SplitHostPort(r.Host); {
		// Another name is that of a site that has pointed itself at this machine.
		case !urls.IsLoopbackHost(host):
			http.Error(w, "connect to localhost", http.StatusForbidden)
		case r.URL.Path == holderPath && r.Header.Get("Origin") == "":
			_ = json.NewEncoder(w).Encode(self)
		default:
			serving.ServeHTTP(w, r)
		}
	})}
	go func() { _ = server.Serve(listener) }()
	handlers[port] = serving
	return serving, nil
}

// All lists the handlers of one type that serve a port.
func All[H http.Handler]() (all []H) {
	mu.Lock()
	defer mu.Unlock()
	for _, h := range handlers {
		if typed, is := h.(H); is {
			all = append(all, typed)
		}
	}
	return all
}

func holder(port int) error {
	held := &HeldError{}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprint("http://127.0.0.1:", port, holderPath), nil)
	request.Close = true
	if response, err := http.DefaultTransport.RoundTrip(request); err == nil {
		_ = json.NewDecoder(io.LimitReader(response.Body, 4096)).Decode(held)
		_ = response.Body.Close()
	}
	held.Port = port
	return held
}
