package cdp

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
	"github.com/uidebug/uidebug/internal/textfmt"
)

type response struct {
	Status               int
	Headers              map[string]string
	MimeType, StatusText string
}

type requestEvent struct {
	RequestID, Type, LoaderID, FrameID string
	Request                            struct {
		URL, Method, PostData string
		Headers               map[string]string
		HasPostData           bool
	}
	RedirectResponse, Response *response
	Initiator                  struct {
		URL                      string
		LineNumber, ColumnNumber int
		Stack                    *proto.RuntimeStackTrace
	}

	ErrorText, BlockedReason string
	Canceled                 bool
	CorsErrorStatus          *struct{ CorsError string }
	EncodedDataLength        float64
}

func (s *session) onRequest(e *requestEvent) {
	if earlier := s.Request(e.RequestID); earlier != nil {
		if e.RedirectResponse == nil {
			return // A frame that moves to its own process tells of its request again.
		}
		earlier.Status, earlier.ResponseHeaders = e.RedirectResponse.Status, e.RedirectResponse.Headers
		s.RequestEnded(earlier)
	}
	if time.Since(s.attached) < attaching {
		s.heard[e.RequestID] = true
	}
	r := &web.Request{Key: e.RequestID, Process: s, Frame: e.FrameID, Navigation: e.LoaderID, Exchange: adapters.Exchange{
		Method: e.Request.Method, URL: e.Request.URL, Type: strings.ToLower(cmp.Or(e.Type, "other")),
		Started: time.Now(), RequestHeaders: e.Request.Headers, RequestBody: e.Request.PostData,
	}}
	if from := e.Initiator; from.Stack != nil {
		r.Initiator, r.Ticked = stackOf(from.Stack), slices.ContainsFunc(from.Stack.CallFrames, isTick)
	} else if from.URL != "" && from.LineNumber+from.ColumnNumber > 0 {
		r.Initiator = []adapters.Location{{URL: textfmt.Head(from.URL, 2000), Line: from.LineNumber + 1, Column: from.ColumnNumber + 1}}
	}
	if e.Request.HasPostData && e.Request.PostData == "" {
		r.RequestBody = "(a file, or a large body)"
	}
	r.StartsWorker = r.Type == "script" && r.Navigation == "" && s.isMain()
	s.window.RequestSent(r)
}

func isTick(f *proto.RuntimeCallFrame) bool {
	return f.URL == page.URL && f.FunctionName == page.TickFrame
}

func (s *session) onResponse(e *requestEvent) {
	if r := s.Request(e.RequestID); r != nil && e.Response != nil {
		r.Status, r.ResponseHeaders, r.Mime = e.Response.Status, e.Response.Headers, e.Response.MimeType
		s.ResponseStarted(r, e.Response.StatusText)
	}
}

func (s *session) onLoaded(e *requestEvent) {
	r := s.Request(e.RequestID)
	if r == nil || r.Reading {
		return
	}
	s.digest(r, e.EncodedDataLength)
	if r.Reading = s.WantsBody(r); !r.Reading {
		s.RequestEnded(r)
		return
	}
	go s.EndWithBody(r, func(ctx context.Context) string {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.alive, cancel)()
		var result body
		// A body that is too large, or whose page has gone, is simply not there.
		_ = s.wire.call(ctx, s.id, "Network.getResponseBody", map[string]any{"requestId": e.RequestID}, &result)
		return result.text()
	})
}

func (s *session) onFailed(e *requestEvent) {
	r := s.Request(e.RequestID)
	if r == nil || r.Reading {
		return
	}
	switch r.Aborted = e.Canceled || e.ErrorText == "net::ERR_ABORTED"; {
	case r.Aborted:
	case e.CorsErrorStatus != nil:
		r.Failure = "blocked by CORS (" + e.CorsErrorStatus.CorsError + ")"
	case e.BlockedReason != "" && e.BlockedReason != "other":
		r.Failure = "blocked (" + e.BlockedReason + ")"
	default:
		r.Failure = e.ErrorText
	}
	s.RequestFailed(r)
}

func (s *session) onCookies(e *struct{ Headers map[string]string }) { s.HeadersSeen(e.Headers) }

type socketMessage struct {
	RequestID, URL, ErrorMessage string
	Response                     struct {
		Opcode      int
		PayloadData string
	}
}

func socketEvent(kind string) func(*session, *socketMessage) {
	return func(s *session, e *socketMessage) {
		sockets := s.sockets
		if kind == "open" && len(sockets) < web.MaxOpen {
			sockets[e.RequestID] = e.URL
		}
		data := e.Response.PayloadData + e.ErrorMessage
		if s.options.LookOnly {
			data = e.ErrorMessage
		} else if e.Response.Opcode == 2 {
			data = fmt.Sprintf("(%d binary bytes)", base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(data, "="))))
		}
		s.Emit(adapters.SocketMessage{URL: sockets[e.RequestID], Kind: kind, Data: textfmt.Head(data, maxText)})
		if kind == "closed" {
			delete(sockets, e.RequestID)
		}
	}
}
