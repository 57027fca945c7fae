package attach

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/uidebug/uidebug/adapters/adaptertest"
	"github.com/uidebug/uidebug/adapters/bridge"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// sdkScript is the published SDK, set up as its runbook says.
var sdkScript = sync.OnceValues(func() ([]byte, error) {
	bundle := exec.Command("node_modules/.bin/esbuild", "--bundle", "--minify")
	bundle.Dir, bundle.Stdin = Root(), strings.NewReader(`import { createDebugBridge } from 'debug-bridge-browser';
		const given = new URLSearchParams(location.search), sessionId = given.get('session');
		if (sessionId) createDebugBridge({
			url: 'ws://localhost:' + given.get('port') + '/debug?role=app&sessionId=' + sessionId, sessionId, appName: 'Shop',
			enableEval: sessionId === 'eval', getCustomState: () => ({ cart: { items: 2 } }), reconnectBaseDelayMs: 100, reconnectMaxDelayMs: 300, reconnectMaxAttempts: 1000,
		}).connect();`)
	return bundle.Output()
})

func bridged(t *testing.T, pages map[string]string) *Site {
	script, err := sdkScript()
	if err != nil {
		t.Fatal(err)
	}
	for name := range pages {
		if !strings.HasSuffix(name, ".css") {
			pages[name] = pages[name] + `<script src="/sdk.js"></script>`
		}
	}
	pages["sdk.js"] = string(script)
	return NewSite(t, pages)
}

func TestTheBridgeHasTheSharedBehaviour(t *testing.T) {
	for _, session := range []string{"plain", "eval"} {
		t.Run(session, func(t *testing.T) {
			t.Parallel()
			site, port, events := bridged(t, map[string]string{"suite": adaptertest.Page}), port(t), &adaptertest.Events{}
			OwnChrome(t, fmt.Sprintf("%s/suite?session=%s&port=%d", site.URL, session, port))
			b, err := bridge.Open(t.Context(), bridge.Options{Port: port, Patience: time.Minute, Sink: events.Sink})
			if err != nil {
				t.Fatal(err)
			}
			adaptertest.Run(t, b, events)
		})
	}
}

const quirks = `<link rel=stylesheet href=/site.css><p class=later>Order placed</p><p class=narrow>On a phone</p><div class=later><button>Buried</button></div>
	<ul><li>Tea <button onclick="done('tea')">Add</button><li>Cake <button onclick="done('cake')">Add</button></ul>
	<fieldset disabled><button onclick="done('locked')">Locked</button></fieldset>
	<label>Password <input type=password id=p></label> <label>Size <select><option value=s>Small<option value=l>Large</select></label>
	<button onclick="fetch('/status/500',{method:'POST',headers:{Authorization:'Bearer header-'+'secret'},body:JSON.stringify({password:p.value})})">Send</button>
	<button onclick="fetch('/wait/600').then(()=>done('slow'))">Slow</button><div id=host></div>
	<button onclick="host.attachShadow({mode:'open'}).innerHTML='<button>Shadowed</button>Sold out';host.shadowRoot.firstChild.onclick=()=>done('shadow')">Cast</button>
	<script>localStorage.theme='dark'</script>`

const styledByScript = `<link rel=stylesheet href=/site.css><style id=s></style><script>s.sheet.insertRule('.x7{display:none}')</script>
	<h1>Basket</h1><div class=x7><p>Order placed</p><p>Thank you</p></div><h2>Thank you</h2><p>Total <b class=x7>paid</b></p><p class=later>Soon</p><div class=x9><button>Pay</button></div>`

func TestARunOverTheBridge(t *testing.T) {
	t.Parallel()
	site, port := bridged(t, map[string]string{"shop": quirks, "next": "Next page", "styled": styledByScript, "site.css": ".later{display:none} @media (min-width:300px){.narrow{display:none}}"}), port(t)
	dir := Project(t, fmt.Sprintf(`{"targets": {"app": {"adapter": "bridge", "port": %d, "session": "s1", "url": "%s/shop"}}}`, port, site.URL))
	a, address := Serve(t, dir), ""
	Eventually(t, "describe says what to open", func() bool {
		address = a.Call("describe", nil)
		return strings.Contains(address, "no app is connected")
	})
	started := make(chan string)
	go func() { text, _ := a.Try("start_debug", nil); started <- text }()
	OwnChrome(t, part(t, address, `open (http[^"]+)`))
	Match(t, <-started, "session_id")
	Match(t, a.Call("describe", nil), fmt.Sprintf(`"name":"bridge:%d/s1"`, port))

	a.Act(`expect no text "Order placed"`, `expect no text "On a phone"`, `expect "Buried" hidden`, `expect css=ul>li count 2`, `expect css=#host visible`, `click "Add" in "Cake"`, `expect text "RESULT cake"`,
		`select "Size" "Large"`, `expect "Size" value "Large"`, `click "Cast"`, `click "Shadowed"`, `expect text "RESULT shadow"`, `fill "Password" "hunter2-secret"`)
	a.Refuses("act", Args{"steps": `expect no text "Sold out"`}, "shadow root")
	Match(t, a.Act(`click "Slow"`), "RESULT slow")
	a.Refuses("act", Args{"steps": `click "Locked"`}, "disabled")
	a.Refuses("act", Args{"steps": `eval "1"`}, "enableEval")
	seen := a.Act(`click "Send"`, `expect request POST "/status/500" 500`)
	for _, kind := range []string{"tree", "html", "network", "storage"} {
		seen += a.Call("observe", Args{"kind": kind})
	}
	Match(t, seen, "disk full", `local "theme" = "dark"`, `state "cart"`, "!hunter2-secret", "!header-secret")
	a.Act(`open /styled`, `expect text "Basket"`, `expect text "Thank you"`, `expect no text "Soon"`, `expect "Pay" visible`)
	for _, check := range []string{`text "Order placed"`, `no text "Order placed"`, `text "Total paid"`, `css=div>p visible`, `css=div>p count 2`} {
		a.Refuses("act", Args{"steps": "wait " + check + " within 100ms"}, "cannot be told.*enableEval")
	}
	a.Act(`open /next`, `expect text "Next page"`, `reload`, `expect url "/next"`, `expect text "Next page"`)
	a.Call("end_session", nil)
	doc := a.Start(Args{"steps": "open /shop\nclick \"Send\""}).Verdict(finding.BugsFound, "500")
	Match(t, doc.Bugs[0].Repro[0], "^open /next")
	Serve(t, dir).Refuses("start_debug", Args{"lane": "second"}, "is held by process")
}

func TestTheRelayAlone(t *testing.T) {
	t.Parallel()
	site, port := bridged(t, map[string]string{"suite": adaptertest.Page}), port(t)
	relay := Launch(t, nil, "uidebug", "bridge", "--port", fmt.Sprint(port))
	OwnChrome(t, fmt.Sprintf("%s/suite?session=eval&port=%d", site.URL, port))
	Eventually(t, "the app has connected", func() bool { return strings.Contains(relay.Log(), "session eval: Shop") })
	dial := func(query, origin string) (*websocket.Conn, error) {
		conn, _, err := websocket.Dial(t.Context(), fmt.Sprintf("ws://127.0.0.1:%d/debug?%s", port, query), &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
		return conn, err
	}
	for _, query := range []string{"role=app&sessionId=eval", "role=agent&sessionId=eval"} {
		for _, origin := range []string{"https://evil.example", "null", "http://localhost.evil.example"} {
			_, err := dial(query, origin)
			Match(t, fmt.Sprint(err), "403")
		}
	}
	agent, _ := dial("role=agent&sessionId=eval", "")
	for _, bad := range []string{"{", "[]", `{"type":"x","html":"` + strings.Repeat("x", 33<<20) + `"}`} {
		conn, _ := dial("role=app&sessionId=eval", "")
		_ = conn.Write(t.Context(), websocket.MessageText, []byte(bad))
		if _, _, err := conn.Read(t.Context()); err == nil {
			t.Errorf("%.20s was taken", bad)
		}
	}
	answer := func(conn *websocket.Conn) (all string) {
		_ = wsjson.Write(t.Context(), conn, Args{"type": "evaluate", "requestId": "r1", "code": "6 * 7"})
		for !strings.Contains(all, `"r1"`) {
			_, data, err := conn.Read(t.Context())
			if all += string(data); err != nil {
				t.Fatal(err)
			}
		}
		return all
	}
	Match(t, answer(agent), `"type":"hello".*"type":"command_result".*"result":42`)
	stranger, _ := dial("role=agent&sessionId=other", "")
	Match(t, answer(stranger), "no app is connected", "!hello")
}
