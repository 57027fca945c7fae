package team

import (
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

func browsers(t *testing.T, s *service, server, worker node) {
	s.site.Put("chrome-only", `<button onclick="done(navigator.userAgentData.platform)">Go</button>`)
	a := server.agent(t, "shop")
	run := a.Start(Args{"url": s.site.URL + "/chrome-only", "steps": `click "Go"`, "browser": "chromium,firefox"})
	doc := run.Verdict(finding.BugsFound, "Only in Firefox: 1 finding")
	if doc.Bugs[0].Only != "firefox" {
		t.Errorf("it found %s", doc.JSON())
	}
	Match(t, run.Call("verify_fix", nil), "VERIFIED_FAIL")
	for _, capability := range []string{"firefox", "chrome-firefox"} {
		if !worker.metric(t, `uidebug_queue_duration_seconds_count{capability="`+capability+`"} 1`) {
			t.Errorf("no run has waited on the queue of %s", capability)
		}
		Eventually(t, "its queue is measured", func() bool { return server.metric(t, `uidebug_queued_runs{capability="`+capability+`"} 0`) })
	}
}
