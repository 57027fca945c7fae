package attach

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"image"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/adaptertest"
	"github.com/uidebug/uidebug/adapters/tab"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// developer is someone with the real extension in their Chrome, paired by the real command.
type developer struct {
	DevTools
	home, extension, page string
	port                  int
}

// passwordManager is another extension, which shows its menu in a frame of its own when the page sends the event "menu".
func passwordManager(t *testing.T) string {
	dir := t.TempDir()
	write(t, dir, "manifest.json", `{"manifest_version": 3, "name": "keys", "version": "1", "content_scripts": [{"matches": ["<all_urls>"], "js": ["menu.js"]}],
		"web_accessible_resources": [{"resources": ["menu.html"], "matches": ["<all_urls>"]}]}`)
	write(t, dir, "menu.html", "Saved logins")
	write(t, dir, "menu.js", `addEventListener('menu', () => document.body.append(Object.assign(document.createElement('iframe'), {src: chrome.runtime.getURL('menu.html')})))`)
	return dir
}

func newDeveloper(t *testing.T, address string, port int, home string) developer {
	pairing := Launch(t, []string{"UIDEBUG_HOME=" + home}, "uidebug", "pair", "--port", fmt.Sprint(port))
	Eventually(t, "it shows a code", func() bool { return strings.Contains(pairing.Log(), "Port") })
	d := developer{DevTools: NewDevTools(t, OwnChrome(t, address, "--enable-unsafe-extension-debugging", "--load-extension="+filepath.Join(home, "extension")+","+passwordManager(t))), home: home, port: port}
	_, worker := d.Target("service_worker", "/worker.js")
	d.extension, d.page = strings.Split(worker, "/")[2], d.Attach("page", address)
	var opened struct{ TargetID string }
	d.Send("", "Target.createTarget", Args{"url": "chrome-extension://" + d.extension + "/options.html"}, &opened)
	options := d.Attach("page", "options.html")
	status := func() string { return d.Eval(options, `document.querySelector('[role=status]')?.textContent`) }
	Eventually(t, "the options have loaded", func() bool { return status() == `"Not paired."` })
	for _, try := range [][2]string{{"AAAA-AAAA-AAAA-AAAA", "code is wrong"}, {strings.ToLower(part(t, pairing.Log(), `Code +(\S+)`)), `"Paired`}} {
		d.Eval(options, fmt.Sprintf(`{ const f = document.forms[0]; f.code.value = %q; f.port.value = %d; f.requestSubmit() }`, try[0], port))
		Eventually(t, "it says "+try[1], func() bool { return strings.Contains(status(), try[1]) })
	}
	<-pairing.Exited
	Match(t, pairing.Log(), "Paired")
	d.Send("", "Target.closeTarget", Args{"targetId": opened.TargetID}, nil)
	d.Send(d.page, "Page.bringToFront", nil, nil)
	return d
}

// press presses the extension's button, and waits for the badge.
func (d developer) press(address, badge string) {
	id, _ := d.Target("tab", address)
	d.Send("", "Extensions.triggerAction", Args{"id": d.extension, "targetId": id}, nil)
	d.awaitBadge(badge)
}

func (d developer) awaitBadge(badge string) {
	worker := d.Attach("service_worker", "/worker.js")
	Eventually(d, "the badge reads "+badge, func() bool {
		return d.Eval(worker, `chrome.tabs.query({}).then((all) => Promise.all(all.map((t) => chrome.action.getBadgeText({tabId: t.id})))).then((all) => all.join(''))`) == `"`+badge+`"`
	})
}

// handshake answers a challenge as an extension of an origin would, and returns why it was refused.
func (d developer) handshake(origin string, answer func(challenge string) Args) string {
	conn, _, err := websocket.Dial(d.Context(), fmt.Sprint("ws://127.0.0.1:", d.port), &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
	var said struct{ Challenge string }
	if err == nil {
		defer func() { _ = conn.CloseNow() }()
		_ = wsjson.Read(d.Context(), conn, &said)
		_ = wsjson.Write(d.Context(), conn, answer(said.Challenge))
		err = wsjson.Read(d.Context(), conn, &said)
	}
	return fmt.Sprint(err)
}

const checkout = `<link rel=stylesheet href=/shop.css><input id=card aria-label=Card value=typed-in-markup style="position:absolute;left:0;top:200px;width:200px;height:40px">
	<div contenteditable><p>a private draft</p></div><button id=pay style="position:absolute;left:0;top:100px;width:100px;height:40px" onclick="done('paid')">Pay</button><div id=veil></div>
	<script>card.value='4242 4242';document.cookie='sid=cookie-value'</script>`

func TestADevelopersOwnTab(t *testing.T) {
	t.Parallel()
	site := NewSite(t, map[string]string{"shop": checkout, "shop.css": "#veil{position:absolute;left:0;top:90px;width:300px;height:60px}", "mail": "Private mail"})
	port, home := port(t), Scratch(t)
	dir := Project(t, fmt.Sprintf(`{"targets": {"mine": {"adapter": "tab", "port": %d}, "driven": {"adapter": "tab", "port": %[1]d, "control": true}}}`, port))
	t.Cleanup(func() { <-Launch(t, []string{"UIDEBUG_HOME=" + home}, "uidebug", "engine", "stop").Exited })
	a := Serve(t, dir, "UIDEBUG_HOME="+home)
	a.Refuses("start_debug", Args{"target": "mine"}, "run `uidebug pair`")
	Serve(t, dir).Refuses("start_debug", Args{"target": "mine"}, fmt.Sprintf("port %d is held by process %d .`uidebug mcp`", port, a.Process.Process.Pid))
	d := newDeveloper(t, site.URL+"/shop", port, home)
	d.Send("", "Target.createTarget", Args{"url": site.URL + "/mail", "background": true}, nil)
	Eventually(t, "describe says what is left", func() bool { return strings.Contains(a.Call("describe", nil), "no tab is shared") })

	t.Run("strangers are refused", func(t *testing.T) {
		var paired struct{ Secret, Origin string }
		stored, _ := os.ReadFile(filepath.Join(home, "pairing.json"))
		if info, err := os.Stat(filepath.Join(home, "pairing.json")); err != nil || info.Mode().Perm() != 0o600 || json.Unmarshal(stored, &paired) != nil {
			t.Fatalf("the secret is stored as %v: %v", info, err)
		}
		var recorded Args
		honest := func(challenge string) Args {
			mac := hmac.New(sha256.New, []byte(paired.Secret))
			mac.Write([]byte("extension|" + challenge + "|n"))
			recorded = Args{"nonce": "n", "proof": hex.EncodeToString(mac.Sum(nil))}
			return recorded
		}
		Match(t, d.handshake(paired.Origin, honest), "<nil>")
		Match(t, d.handshake(paired.Origin, func(string) Args { return recorded }), "not paired")
		Match(t, d.handshake("chrome-extension://another", honest), "not paired")
		Match(t, d.handshake("chrome-extension://another", func(string) Args { return Args{"pairing": true} }), "code is wrong")
		Match(t, d.Eval(d.page, fmt.Sprintf(`new Promise((r) => { const s = new WebSocket('ws://127.0.0.1:%d'); s.onopen = () => r('in'); s.onerror = () => r('refused') })`, port)), "refused")
	})

	d.press("/shop", "ON")
	const noted = `globalThis[Symbol.for('uidebug.pointer')]`
	Eventually(t, "the extension follows the pointer", func() bool { return d.Eval(d.page, "!!"+noted) == "true" })
	d.Send(d.page, "Input.dispatchMouseEvent", Args{"type": "mouseMoved", "x": 20, "y": 220}, nil)
	Eventually(t, "the pointer has rested", func() bool { return d.Eval(d.page, noted+".element?.id") == `"card"` })
	d.Send(d.page, "Input.dispatchMouseEvent", Args{"type": "mouseMoved", "x": -5, "y": -5}, nil)
	a.Call("start_debug", Args{"target": "mine"})
	d.Eval(d.page, `fetch('/status/500', {method: 'POST', body: 'body-value'}).then((r) => r.text())`)
	seen := a.Call("inspect", nil)
	Match(t, seen, `"name":"Card"`)
	for _, read := range []Args{{}, {"kind": "text"}, {"kind": "network", "filter": "all"}, {"query": "css=p"}, {"query": "css=body"}, {"query": "textbox"}} {
		seen += a.Call("observe", read)
	}
	Match(t, seen, `button "Pay"`, "POST /status/500", "!4242", "!typed-in-markup", "!private draft", "!body-value", "!cookie-value")
	for tool, arguments := range map[string][]Args{
		"observe": {{"kind": "storage"}, {"kind": "html"}},
		"act": {{"steps": `fill "Card" "1"`}, {"steps": "reload"}, {"steps": `eval "1"`}, {"steps": "cdp Network.getCookies {}"}, {"steps": "scroll down"},
			{"steps": `expect "Card" value ""`}, {"steps": `expect css="[value^=t]" visible`}},
	} {
		for _, given := range arguments {
			a.Refuses(tool, given, "looking only")
		}
	}
	shot, _ := a.CallTool(t.Context(), &sdk.CallToolParams{Name: "look", Arguments: Args{"format": "png"}})
	for _, content := range shot.Content {
		if picture, is := content.(*sdk.ImageContent); is {
			decoded, _, _ := image.Decode(bytes.NewReader(picture.Data))
			seen = fmt.Sprint(decoded.At(20, 220))
		}
	}
	Match(t, seen, `^\{120 120 120 255\}`)

	covered := a.Call("inspect", Args{"target": "css=#pay"})
	Match(t, covered, `FOREIGN_OCCLUSION.*#veil`)
	verify := Args{"ids": []string{part(t, covered, `"inspectionId":"([^"]+)"`)}, "wait": 1000}
	Match(t, a.Call("verify_fix", verify), "VERIFIED_FAIL")
	site.Put("shop.css", "#veil{display:none}")
	d.Send(d.page, "Page.reload", nil, nil)
	a.Act(`wait css=#veil hidden`)
	Match(t, a.Call("verify_fix", verify), "VERIFIED_PASS")

	a = a.Start(Args{"target": "driven", "replace": true})
	a.Act(`click "Pay"`, `expect text "RESULT paid"`, `expect "Card" value "4242 4242"`)
	Match(t, a.Call("observe", Args{"kind": "windows"}), `"shop"`, "!mail")
	mail, _ := d.Target("page", "/mail")
	for _, command := range []string{"Target.getTargets {}", `Target.attachToTarget {"targetId":"` + mail + `"}`, "Storage.getCookies {}", "Network.getAllCookies {}"} {
		a.Refuses("act", Args{"steps": "cdp " + command}, "reaches beyond the shared tab")
	}
	d.press("/shop", "")
	a.Refuses("act", Args{"steps": `click "Pay"`}, "no longer shared: its user pressed the button")

	d.press("/shop", "ON")
	a = a.Start(Args{"target": "driven", "replace": true})
	d.Eval(d.page, `new Promise((shown) => { dispatchEvent(new Event('menu')); document.querySelector('iframe').onload = shown })`)
	const barred = "another extension, such as a password manager, has a frame"
	a.Refuses("act", Args{"steps": `click "Pay"`}, barred)
	Match(t, string(a.Verdict(finding.TargetError, barred).JSON()), "!cancelled", "!no longer shared")
	a.Refuses("start_debug", Args{"target": "driven"}, barred)
	d.Eval(d.page, `document.querySelector('iframe').remove()`)
	a = a.Start(Args{"target": "driven", "replace": true})
	a.Act(`click "Pay"`)
	_, _ = a.Try("act", Args{"steps": "open " + site.Other + "/mail"})
	d.awaitBadge("")
	Match(t, string(a.Verdict(finding.TargetError, "another origin").JSON()), "!Private mail", "!crashed")
}

func TestATabHasTheSharedBehaviour(t *testing.T) {
	t.Parallel()
	site := NewSite(t, map[string]string{"suite": adaptertest.Page})
	d, events := newDeveloper(t, site.URL+"/suite", port(t), Scratch(t)), &adaptertest.Events{}
	d.press("/suite", "ON")
	listening, err := tab.Listen(d.port, tab.Pairing(d.home))
	if err != nil {
		t.Fatal(err)
	}
	Eventually(t, "the extension has connected", func() bool { return listening.Problem() == nil })
	b, err := listening.Open(t.Context(), cdp.Options{Options: adapters.Options{Scratch: Scratch(t), Sink: events.Sink}})
	if err != nil {
		t.Fatal(err)
	}
	adaptertest.Run(t, b, events)
	if _ = tab.Pairing(d.home).Reset(); listening.Problem() == nil {
		t.Error("a reset left the tab shared")
	}
}
