package remote

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"

	"github.com/uidebug/uidebug/internal/team/stall"
	"github.com/uidebug/uidebug/internal/textfmt"
)

var patient = stall.Guard(http.DefaultTransport.(*http.Transport).Clone(), stall.Limit)

// bearer adds the token to each request, and keeps the last failure, whose detail the MCP client drops.
type bearer struct {
	token string
	last  atomic.Pointer[error]
}

// statusError is an answer from the server, or a proxy before it, that is not the protocol's.
type statusError struct {
	status int
	said   string
}

func (e *statusError) Error() string {
	return fmt.Sprintf("it answers %d %s: %s", e.status, http.StatusText(e.status), e.said)
}

func (b *bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if request = request.Clone(request.Context()); b.token != "" {
		request.Header.Set("Authorization", "Bearer "+b.token)
	}
	response, err := patient.RoundTrip(request)
	if err != nil {
		b.last.Store(&err)
	} else if response.StatusCode >= http.StatusMultipleChoices {
		said, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(said))
		b.last.Store(new(error(&statusError{response.StatusCode, textfmt.Clip(textfmt.Line(string(said)), 300)})))
	}
	return response, err
}

func (b *bearer) explain(err error) error {
	if last := b.last.Load(); last != nil {
		return *last
	}
	return err
}

// unreached is a request that got no answer of the service's own. unsent is set if it surely had no effect.
type unreached struct {
	cause  error
	unsent bool
}

func (e *unreached) Error() string { return "cannot use the server: " + e.cause.Error() }

// mayPass reports whether to send the request again. One that is not repeatable is sent again only if it never arrived.
func (e *unreached) mayPass(repeatable bool) bool {
	var answer *statusError
	var network *net.OpError
	if errors.As(e.cause, &answer) {
		return answer.status == http.StatusTooManyRequests || answer.status >= http.StatusInternalServerError && (repeatable || e.unsent)
	}
	if errors.As(e.cause, new(*tls.CertificateVerificationError)) {
		return false
	}
	return repeatable || errors.As(e.cause, &network) && (e.unsent || network.Op == "dial")
}
