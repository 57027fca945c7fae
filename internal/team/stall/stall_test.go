package stall

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

const limit = time.Second

func serve(t *testing.T, handler http.HandlerFunc) string {
	on, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: handler}
	go func() { _ = Serve(server, on, limit) }()
	t.Cleanup(func() { _ = server.Close() })
	return on.Addr().String()
}

func send(t *testing.T, address, request string) {
	c, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	_, _ = io.WriteString(c, request)
}

// endless gives a piece for each read, after a pause.
type endless time.Duration

func (pause endless) Read(p []byte) (int, error) {
	time.Sleep(time.Duration(pause))
	return min(len(p), piece), nil
}

func guarded() *http.Client {
	return &http.Client{Transport: Guard(http.DefaultTransport.(*http.Transport).Clone(), limit)}
}

func TestAServerDropsACallerWhoStalls(t *testing.T) {
	const halfSent = "PUT / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf"
	for name, c := range map[string]struct {
		request string
		copy    func(http.ResponseWriter, *http.Request) (int64, error)
	}{
		"reading": {"GET / HTTP/1.1\r\nHost: a\r\n\r\n", func(w http.ResponseWriter, _ *http.Request) (int64, error) { return io.Copy(w, endless(0)) }},
		"asking":  {halfSent, func(_ http.ResponseWriter, r *http.Request) (int64, error) { return io.Copy(io.Discard, r.Body) }},
		"uploading": {halfSent, func(w http.ResponseWriter, r *http.Request) (int64, error) {
			return io.Copy(io.Discard, Upload(w, r, limit))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ended := make(chan error, 1)
			send(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
				_, err := c.copy(w, r)
				ended <- err
			}), c.request)
			if err := <-ended; !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Errorf("it ended with %v", err)
			}
		})
	}
}

func TestAClientDropsAServerThatStalls(t *testing.T) {
	t.Parallel()
	response, err := guarded().Get("http://" + serve(t, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	if err == nil {
		defer response.Body.Close()
		_, err = io.ReadAll(response.Body)
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("it ended with %v", err)
	}
}

func TestATransferThatMovesOutlastsTheLimit(t *testing.T) {
	t.Parallel()
	slowly := func() io.Reader { return io.LimitReader(endless(limit/20), 30*piece) }
	response, err := guarded().Post("http://"+serve(t, func(w http.ResponseWriter, r *http.Request) {
		got, err := io.Copy(io.Discard, Upload(w, r, limit))
		_, _ = io.Copy(struct{ io.Writer }{w}, slowly())
		_, _ = fmt.Fprint(w, got, err, r.Context().Err())
	}), "", slowly())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); err != nil || !strings.HasSuffix(string(body), fmt.Sprint(30*piece, nil, nil)) {
		t.Errorf("it ended with %q, %v", body[max(0, len(body)-60):], err)
	}
}
