package attach

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
)

// notes keeps its user's data in the browser, and writes to its server by a request, a socket and a service worker.
var notes = map[string]string{
	"notes": `<script>localStorage.notes??='mine';ws=new WebSocket('ws://'+location.host+'/socket');navigator.serviceWorker.register('/sw.js')
		navigator.serviceWorker.onmessage=e=>done(e.data);if(localStorage.queue)fetch('/wait/0?queue',{method:'POST'})</script>
		<button onclick="localStorage.notes='';localStorage.queue=1;done(1)">Een</button> <button onclick="ws.send('said')">Twee</button>
		<button onclick="fetch('/wait/0?page',{method:'POST'})">Drie</button> <button onclick="navigator.serviceWorker.controller.postMessage(1)">Vier</button>`,
	"sw.js": `onactivate=e=>e.waitUntil(clients.claim());onfetch=e=>e.respondWith(fetch(e.request))
		onmessage=async e=>e.source.postMessage((await fetch('/wait/0?worker',{method:'POST'})).status)`,
}

// auditsWithoutATrace audits a page that its user has open, and then goes on using it as they would.
func auditsWithoutATrace(t *testing.T, a Agent, site *Site, d DevTools, page string) {
	Eventually(t, "the service worker has the page", func() bool { return d.Eval(page, "!!navigator.serviceWorker.controller") == "true" })
	a = a.Start(Args{"mode": "audit"})
	Match(t, a.Findings(Args{"wait": 120000}).Summary, "tried 4 controls", `held back 3 writes`)
	a.Call("end_session", nil)
	if sent := site.Writes(); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
	Match(t, d.Eval(page, "location.pathname+JSON.stringify(localStorage)"), `^"/notes\{\\"notes\\":\\"mine\\"\}"$`)
	d.Eval(page, "ws.send('by the user')")
	Eventually(t, "the user's socket sends again", func() bool { return strings.Contains(fmt.Sprint(site.Writes()), "by the user") })
}

func TestAnAuditOfAnAttachedBrowserLeavesNoTrace(t *testing.T) {
	t.Parallel()
	site := NewSite(t, notes)
	address := OwnChrome(t, site.URL+"/notes")
	d := NewDevTools(t, address)
	a := Serve(t, Project(t, fmt.Sprintf(`{"targets": {"mine": {"adapter": "browser", "cdpUrl": %q}}}`, address)))
	auditsWithoutATrace(t, a, site, d, d.Attach("page", "/notes"))
}

func TestAnAuditOfASharedTabLeavesNoTrace(t *testing.T) {
	t.Parallel()
	site, port, home := NewSite(t, notes), port(t), Scratch(t)
	t.Cleanup(func() { <-Launch(t, []string{"UIDEBUG_HOME=" + home}, "uidebug", "engine", "stop").Exited })
	a := Serve(t, Project(t, fmt.Sprintf(`{"targets": {"mine": {"adapter": "tab", "port": %d, "control": true}}}`, port)), "UIDEBUG_HOME="+home)
	d := newDeveloper(t, site.URL+"/notes", port, home)
	d.press("/notes", "ON")
	auditsWithoutATrace(t, a, site, d.DevTools, d.page)
}
