package main

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
)

// slowSite serves a page at /slow, but only while open is set.
func slowSite(t *testing.T, html string) (site *Site, open *atomic.Bool) {
	site, open = NewSite(t, nil), new(atomic.Bool)
	site.Mux.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		Eventually(t, "the page may be served", func() bool { return open.Load() || r.Context().Err() != nil })
		_, _ = io.WriteString(w, "<!doctype html><html lang=en><title>Slow</title>"+html)
	})
	site.Put("gate", "<!doctype html>")
	return site, open
}

func TestWorkOutlastsTheCallThatAskedForIt(t *testing.T) {
	t.Parallel()
	site, open := slowSite(t, `<button onclick="fetch('/status/201',{method:'POST'});this.after('sent')">Send</button> <button onclick="null.x">Break</button>
		<p id=gate></p><script>setInterval(async()=>gate.textContent=await(await fetch('/gate')).text(),200)</script>`)
	s := Serve(t, Project(t, ""), ShortLimit)
	Match(t, s.Finish("start_debug", Args{"url": site.URL + "/slow", "mode": "manual"}), `"session_id":"\d`, `"waiting":"The target is not open yet.*get_findings`)
	s.Refuses("start_debug", Args{"url": site.URL + "/slow", "mode": "manual"}, "is still going")
	Match(t, s.Call("get_findings", Args{"wait": 120000}), `"status":"running"`, `"next":"[^"]*get_findings`)
	open.Store(true)
	s.Finish("observe", nil)

	text, acting := s.Begin("act", Args{"steps": "click \"Send\"\nwait text \"go on\" within 4m\nclick \"Break\""})
	Match(t, text, `^Still going.*The run has \d steps?.*call act with`)
	_, inspecting := s.Begin("inspect", Args{"target": "Send"})
	Match(t, s.Call("act", acting), "^Still going")
	site.Put("gate", "<!doctype html>go on")
	for range 2 {
		Match(t, s.Finish("act", acting), `1 .*click`, "uncaught-error", "!FAILED")
	}
	Match(t, s.Finish("inspect", inspecting), `"inspectionId":"i-`)
	if sent := site.Writes(); len(sent) != 1 {
		t.Errorf("the app got %q", sent)
	}
	s.Refuses("act", Args{"resume": "script-1"}, "knows no such one")

	// A wait that nobody resumes does not keep the run from its end.
	s.Begin("act", Args{"steps": `wait text "never" within 4m`})
	Match(t, s.Finish("end_session", nil), `"ok":true`)

	open.Store(false)
	text, verifying := s.Begin("verify_fix", Args{"ids": s.Findings(nil).Bugs[0].ID})
	Match(t, text, `"status":"running"`, "call verify_fix with", "!results")
	open.Store(true)
	Match(t, s.Finish("verify_fix", verifying), "VERIFIED_FAIL")
	s.Refuses("verify_fix", Args{"resume": "2026-01-01_00-00-00-0000"}, "knows no such one")
}
