package session

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/devserver"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/secrets/redact"
)

// This file is what the watch knows of the app's server: what it served, and whether its last build worked.

func (w *watch) noteServed(entry string) {
	if entry != "" {
		w.s.journal.Add(journal.Entry{Served: entry})
	}
}

func (w *watch) loaded(l adapters.Loaded) {
	if w.app.Owns(l.URL) {
		w.noteServed(w.served.Asset(w.clean(l.URL), l.Digest))
	}
}

func (w *watch) answered(x adapters.Exchange) {
	if isUnbuilt(x) {
		w.unbuilt = x.URL
	}
	switch {
	case !x.Done || x.Tag != "" || x.Aborted && x.Status == 0 || !w.app.Owns(x.URL):
	case x.Type == "fetch" || x.Type == "xhr":
		w.noteServed(w.served.Answer(x.Method, x.URL, x.Status, x.ResponseBody))
	case logbook.Failed(x):
		w.noteServed(w.served.Asset(x.URL, "failed"))
	}
}

func (w *watch) servedEntries() (entries []string) {
	w.with(func() { entries = slices.Clip(w.served.Entries) })
	return entries
}

func (w *watch) servedCount() int { return len(w.servedEntries()) }

// buildFailed makes a finding of each build error, in place of the failures that only followed from it.
func (w *watch) buildFailed(errors []devserver.BuildError) {
	w.withdraw(func(l loggedError) bool { return devserver.Echoes(l.Text) })
	for _, failed := range w.requests.failed {
		if isUnbuilt(failed.Exchange) {
			w.excuseOne(failed.Exchange)
		}
	}
	for _, e := range errors {
		if e.Message = w.clean(e.Message); !w.muted.Load() {
			w.s.ledger.Merge(rules.BuildError(e.Message, adapters.Location{URL: e.File, Line: e.Line, Column: e.Column}))
		}
	}
}

// isUnbuilt reports whether a failure is how Vite answers for a module that it cannot compile.
func isUnbuilt(x adapters.Exchange) bool { return x.Type == "script" && x.Status == 500 }

// askWhyUnbuilt asks Vite for the error of a module that it has just refused. Its socket tells only the pages that were
// connected by then.
func (s *Session) askWhyUnbuilt(ctx context.Context) {
	var address string
	s.watch.with(func() {
		if address, s.watch.unbuilt = s.watch.unbuilt, ""; len(s.watch.hmr.Errors) > 0 || !s.InBounds(address) || redact.IsMasked(address) {
			address = ""
		}
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || address == "" {
		return
	}
	response, err := s.httpClient().Do(request)
	if err != nil {
		return
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	s.watch.with(func() {
		if s.watch.hmr.SeeErrorPage(string(page)) {
			s.watch.buildFailed(s.watch.hmr.Errors)
		}
	})
}

// httpClient is for asking the app's own server what the browser did not keep.
func (s *Session) httpClient() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: s.Settings.IgnoreHTTPSErrors}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, Timeout: explainLimit,
	}
}

// overlaid takes the text of an error overlay, which tells of a build that failed before we listened.
func (w *watch) overlaid(text string) {
	w.with(func() {
		if len(w.hmr.Errors) == 0 {
			w.buildFailed([]devserver.BuildError{devserver.FromOverlay(text)})
		}
	})
}

func (s *Session) observeHMR() (string, error) {
	resolver, _, err := s.sources()
	if err != nil {
		return "", err
	}
	var status devserver.Status
	s.watch.with(func() { status = s.watch.hmr })
	return s.Secrets.Text(status.Text(func(e devserver.BuildError) string {
		if e.File == "" {
			return ""
		}
		return " at " + resolver.File(e.File, e.Line, e.Column).String()
	})), nil
}
