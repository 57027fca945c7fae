package session_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/fixture"
)

const spinner = `<script>function spin(ms){for(t=Date.now();Date.now()-t<ms;);}</script>`

func TestALoopIsToldFromAPollAtAnyPace(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script string
		// answer is how long the server takes over the request with each number.
		answer func(n int64) time.Duration
		says   string
	}{
		"a page that stalls now and then": {
			`let n=0;(function again(){fetch('/data').then(r=>r.text()).then(()=>{spin(++n%8?0:400);again()})})()`,
			func(int64) time.Duration { return 0 }, "request-loop",
		},
		"a server that stalls now and then": {
			`(function again(){fetch('/data').then(again)})()`,
			func(n int64) time.Duration { return map[int64]time.Duration{0: 700 * time.Millisecond}[n%8] }, "request-loop",
		},
		"a loop that a repeating timer began": {
			`const i=setInterval(async()=>{for(clearInterval(i);;)await fetch('/data')},10)`,
			func(int64) time.Duration { return 0 }, "request-loop",
		},
		"a poll whose answers come just before it asks again": {
			`setInterval(()=>fetch('/data'),100)`,
			func(int64) time.Duration { return 70 * time.Millisecond }, "!request-loop",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := open(t, "", map[string]string{"home": spinner + `<button onclick="done(1);` + c.script + `">Go</button>`})
			var asked atomic.Int64
			d.site.Mux.HandleFunc("/data", func(w http.ResponseWriter, _ *http.Request) {
				time.Sleep(c.answer(asked.Add(1)))
				_, _ = w.Write([]byte("ok"))
			})
			d.act(`click "Go"`)
			if c.says == "!request-loop" {
				fixture.Eventually(t, "it has polled for long", func() bool { return asked.Load() > 30 })
			}
			found := ""
			for _, f := range record(t, d).Document(d.Spec).Findings() {
				found += f.Rule + "\n"
			}
			fixture.Match(t, found, c.says)
		})
	}
}

func TestARequestsTimeLeavesOutThePagesWorkOnItsAnswer(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": spinner + `<button onclick="fetch('/wait/0').then(r=>r.text()).then(()=>{spin(1800);done(1)})">Go</button>`})
	d.must(t, "click \"Go\"\nwait text \"RESULT 1\"")
	var last adapters.Exchange
	fixture.Eventually(t, "the request has ended", func() bool {
		sent, _ := d.Main().Book.Since(0)
		last = sent[len(sent)-1]
		return last.Type == "fetch" && last.Done
	})
	if last.Duration > 1400*time.Millisecond {
		t.Errorf("it is said to have taken %s", last.Duration)
	}
}
