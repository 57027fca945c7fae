package cdp_test

import (
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/fixture"
)

func TestARequestIsPassedHeldFailedDelayedOrAnsweredAndTagged(t *testing.T) {
	site, release := fixture.NewSite(t, map[string]string{"": "Home"}), make(chan struct{})
	teapot := &adapters.Answer{Status: 418, Type: "text/plain", Body: "tea"}
	rulings := map[string]adapters.Ruling{
		"fail": {Tag: "f", Fail: true}, "answer": {Tag: "a", Answer: teapot}, "delay": {Tag: "d", Delay: 200 * time.Millisecond}, "hold": {Tag: "h", Answer: teapot, Hold: release},
	}
	var tags sync.Map
	b, err := cdp.Open(t.Context(), cdp.Options{
		Headless: true, Options: adapters.Options{Scratch: fixture.Scratch(t), Width: 800, Height: 600, InterceptAll: true,
			Intercept: func(r adapters.Request) adapters.Ruling { return rulings[path.Base(r.URL)] },
			Sink: func(e adapters.Event) {
				if x, ok := e.(adapters.Exchange); ok && x.Done {
					tags.Store(path.Base(x.URL), x.Tag)
				}
			}},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	do := func(verb adapters.Verb, text string) string {
		o, err := b.Act(t.Context(), adapters.Action{Verb: verb, Text: text})
		if err != nil || len(o.Pending) > 0 {
			t.Fatal(err, o)
		}
		return o.Result
	}
	do(adapters.Open, site.URL)
	do(adapters.Eval, `seen=[];for(const n of['pass','fail','answer','delay','hold'])fetch('/status/200/'+n).then(r=>seen.push(n+r.status),()=>seen.push(n));0`)
	fixture.Match(t, do(adapters.Eval, "seen.sort().join()"), `^"answer418,delay200,fail,pass200"$`)
	close(release)
	fixture.Eventually(t, "the held one is answered", func() bool { return strings.Contains(do(adapters.Eval, "seen.join()"), "hold418") })
	fixture.Match(t, strings.Join(site.Requests("/status/"), " "), "pass", "delay", "!fail", "!answer", "!hold")
	for _, name := range []string{"pass", "fail", "answer", "delay", "hold"} {
		fixture.Eventually(t, name+" has its tag", func() bool { tag, _ := tags.Load(name); return tag == rulings[name].Tag })
	}
}
