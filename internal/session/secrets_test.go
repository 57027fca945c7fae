package session_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// stored returns the name and the text of each file of a run that has ended.
func (d driven) stored(t *testing.T) (all string) {
	d.Finish(run.Closing{})
	err := filepath.WalkDir(d.Spec.Folder, func(path string, e fs.DirEntry, err error) error {
		if info, _ := e.Info(); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		if all += strings.TrimPrefix(path, d.Spec.Folder) + "\n"; !e.IsDir() && filepath.Ext(path) != ".jpg" && filepath.Ext(path) != ".png" {
			data, _ := os.ReadFile(path)
			all += string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestACredentialIsHiddenWhereverItTurnsUp(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<button onclick="go()">Go</button><script>
		const key=name=>name+'7Hq2Lm9'+'Xw5Zt1'
		async function go(){
			console.log('early',key('header'))
			localStorage.state=JSON.stringify({user:JSON.stringify({jwt:key('stored')})})
			await fetch('/login');await fetch('/status/500?code=LAMP1',{headers:{'x-access-token':key('header')}})
			performance.mark('token='+key('traced'))
			console.error('saw',...['header','stored','cookie'].map(key));done(['header','stored','cookie'].map(key).join(' '))
		}</script>`})
	d.site.Mux.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "id", Value: "cookie7Hq2Lm9Xw5Zt1", HttpOnly: true})
	})
	seen := d.Act(session.Caller, run.Call{Act: &run.Act{Steps: `click "Go"`, Record: "trace"}}).Text
	for _, kind := range []string{"tree", "html", "storage", "network"} {
		seen += d.observe(run.Observe{Kind: kind})
	}
	fixture.Match(t, seen, "!7Hq2Lm9Xw", `RESULT( <redacted, 19 chars>){3}`, "code=LAMP1")
	if stored := d.stored(t); strings.Contains(stored, "7Hq2Lm9Xw") || !strings.Contains(stored, "early <redacted") || !strings.Contains(stored, "token=<redacted") {
		t.Errorf("it stored:\n%.3000s", stored[max(0, strings.Index(stored, "7Hq2Lm9Xw")-300):])
	}
	if trace, _ := d.Folder.Get("recordings/001.trace.json"); !json.Valid(trace) {
		t.Error("the trace is no longer JSON")
	}
}

func TestATypedSecretIsHiddenHoweverThePageReshapesIt(t *testing.T) {
	t.Parallel()
	d := open(t, `{"targets": {"web": {"adapter": "browser", "url": "SITE", "secrets": {"code": "739164"},
		"auth": {"kim": {"path": "/login", "fields": {"email": "kim@corp.test", "pass": "hunter2-blue"}, "submit": "Enter"}}}}}`, map[string]string{
		"home": `<p>Signed in as kim@corp.test<input aria-label=Nummer autocomplete=cc-number id=c onkeydown="console.log('key',event.key,event.keyCode)"
			oninput="fetch('/wait/0?so-far='+value);done(value.replace(/(....)/g,'$1 '))">` +
			strings.Repeat(`<input aria-label=Digit maxlength=1 oninput="nextElementSibling?.focus()">`, 6) +
			`<button onclick="fetch('/status/500',{method:'POST',body:JSON.stringify({n:+c.value})})">Pay</button>`,
	})
	seen := d.must(t, "expect text \"kim@corp.test\"\nfill \"Nummer\" \"4000056655665556\"\nclick \"Digit\" nth=1\ntype \"{{code}}\"\nclick \"Pay\"")
	for _, kind := range []string{"tree", "console", "network"} {
		seen += d.observe(run.Observe{Kind: kind})
	}
	if len(d.site.Requests(`{"n":4000056655665556}`)) != 1 {
		t.Errorf("the app got %q", d.site.Requests("POST"))
	}
	fixture.Match(t, seen+d.stored(t), `fill "Nummer" "\{\{card\}\}"`, `expect text "kim@corp.test"`, "RESULT <redacted", `\{"n":"<redacted`,
		"!4000[ -]?05", `!key \d`, "!so-far=4", `!Digit"[^\n]*"[739164]"`)
}

func TestPicturesLeaveSecretsOut(t *testing.T) {
	t.Parallel()
	// Each place shows the secret in red, which nothing else on the page is. The spare word shows that red is seen.
	const page = `<style>*{font:bold 24px monospace}.s{color:#f00}</style><input aria-label=Word type=password id=p class=s>
		<button onclick="const v=p.value;p.replaceWith(Object.assign(document.createElement('input'),{value:v,id:'q',className:'s'}));e.innerHTML=v.slice(0,4)+'<b>'+v.slice(4)+'</b>'
		h.attachShadow({mode:'closed'}).textContent=o.textContent=g.textContent=v;frames[0].postMessage(v,'*');k.textContent='sk_'+'live_c4nary7Hq2Lm9Xw5Zt'">Show</button>
		<p class=s id=e></p><p class=s id=h></p><p class=s id=k></p>
		<select class=s aria-label=List style=appearance:none><option id=o></select><svg height=40><text id=g y=30 fill=red></text></svg><iframe title=Other src=OTHER/framed></iframe><button onclick="e.textContent='spare'">Spare</button>`
	d := open(t, "", map[string]string{"home": page, "framed": `<script>onmessage=m=>{done('');out.innerHTML='<b style="color:#f00;font:24px monospace">'+m.data}</script>`})
	// A field's discs are red too, and are told from its letters by being the same for any secret.
	look := func() []byte {
		picture, err := os.ReadFile(d.Picture(session.Caller, run.Look{Format: "png"}).Image)
		if err != nil {
			t.Fatal(err)
		}
		return picture
	}
	var pictures [][]byte
	for _, secret := range []string{"Hunter2-Blue", "Wombat7-Pink"} {
		d.must(t, fmt.Sprintf("reload\nfill \"Word\" %q\nclick \"Show\"\nwait 100ms", secret))
		pictures = append(pictures, look())
	}
	if !bytes.Equal(pictures[0], pictures[1]) {
		t.Error("the picture depends on the secret")
	}
	fixture.Eventually(t, "the page is as it was", func() bool {
		return strings.Contains(d.must(t, `eval "CSS.highlights.size+document.adoptedStyleSheets.length"`), "→ 0")
	})
	var frames []string
	fixture.Eventually(t, "the steps have their frames", func() bool {
		frames, _ = filepath.Glob(d.Folder.Path("screenshots/*.jpg"))
		return len(frames) > 1
	})
	for _, path := range frames {
		if data, _ := os.ReadFile(path); redBelow(t, data, 70) > 0 {
			t.Errorf("%s shows a secret", path)
		}
	}
	if d.must(t, `click "Spare"`); redBelow(t, pictures[0], 70) > 0 || redBelow(t, look(), 70) == 0 {
		t.Error("the red is not where the secrets are")
	}
}

func TestAPictureIsBlurredOnceItsTextTurnsOutToBeASecret(t *testing.T) {
	t.Parallel()
	const red = `<style>p{font:bold 24px monospace;color:#f00;margin-top:90px}</style>`
	d := open(t, "", map[string]string{"home": red + `<p>Nothing to hide`, "issued": red + `<p id=p>c4nary7Hq2Lm9Xw5Zt</p>
		<button onclick="fetch('/wait/0',{headers:{Authorization:'Bearer '+p.textContent}}).then(()=>done('used'))">Use</button>`})
	look := func(format string) string { return d.Picture(session.Caller, run.Look{Format: format}).Image }
	redIn := func(path string) int { data, _ := os.ReadFile(path); return redBelow(t, data, 70) }
	harmless := look("png")
	d.must(t, "open /issued")
	early := []string{look("png"), look("jpeg")}
	if redIn(early[0]) == 0 {
		t.Fatal("the text was taken for a secret from the start")
	}
	d.must(t, `click "Use"`)
	d.Finish(run.Closing{})
	frames, _ := filepath.Glob(d.Folder.Path("screenshots/*issued*"))
	for _, path := range append(frames, early...) {
		if redIn(path) > 0 {
			t.Errorf("%s shows the secret", path)
		}
	}
	if len(frames) == 0 || redIn(harmless) == 0 {
		t.Errorf("the step has the frames %q, or a picture with no secret was blurred", frames)
	}
}

// redBelow counts a picture's red pixels below a line.
func redBelow(t *testing.T, data []byte, top int) (count int) {
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	for y := top; y < picture.Bounds().Dy(); y++ {
		for x := range picture.Bounds().Dx() {
			if r, g, b, _ := picture.At(x, y).RGBA(); r > 0xc000 && g < 0x5000 && b < 0x5000 {
				count++
			}
		}
	}
	return count
}
