package team

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

const (
	cartPage = `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Cart</title><link rel="icon" href="data:,">
<style>button { min-height: 40px; margin: 8px }</style>
<main><h1>Your cart</h1>
<button id="pay">Pay now</button>
<button id="help">Help</button>
<button id="gift">Gift</button>
<p role="status" id="said"></p></main>
<script src="cart.js"></script>
`
	cartScript = `const say = (text) => { document.getElementById('said').textContent = text; };
document.getElementById('pay').onclick = () => {
  say('Paid');
};
document.getElementById('help').onclick = () => { window.helpDesk.open(); };
document.getElementById('gift').onclick = () => { window.giftWrap.tie(); };
`
)

// The pull request renames a button and breaks it, mends another, and adds code that nothing calls.
var cartEdit = strings.NewReplacer("Pay now", "Buy", "say('Paid');", "say(window.basket.total);", "window.giftWrap.tie(); };\n", `say('Wrapped'); };
window.refund = () => {
  say('Refunded');
};
`)

// repository is a checkout of two commits, with the app of each being served.
type repository struct{ dir, head, baseURL, headURL string }

func newRepository(t *testing.T) (r repository) {
	r.dir = t.TempDir()
	git := func(arguments ...string) string {
		said, err := exec.Command("git", append([]string{"-C", r.dir, "-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgSign=false"}, arguments...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, said)
		}
		return strings.TrimSpace(string(said))
	}
	git("init", "-q")
	_ = os.Mkdir(filepath.Join(r.dir, "web"), 0o755)
	for _, edit := range []*strings.Replacer{strings.NewReplacer(), cartEdit} {
		for name, text := range map[string]string{"index.html": cartPage, "cart.js": cartScript} {
			if err := os.WriteFile(filepath.Join(r.dir, "web", name), []byte(edit.Replace(text)), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		git("add", ".")
		git("commit", "-qm", "Change the cart")
	}
	base := t.TempDir()
	git("worktree", "add", "-q", "--detach", base, "HEAD^")
	serve := func(dir string) string {
		server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(dir, "web"))))
		t.Cleanup(server.Close)
		return server.URL
	}
	return repository{r.dir, git("rev-parse", "HEAD"), serve(base), serve(r.dir)}
}

func pullRequest(t *testing.T, s *service, server, _ node) {
	for name, address := range map[string]string{"on the runner": "", "on the team's endpoint": server.url + "/mcp/other"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, hub := newRepository(t), NewGitHub(t, Comment{Author: "person", Body: "Looks good"})
			hub.Push(r.head)
			if address != "" {
				s.project("other", `"web": {"adapter": "browser", "url": "`+r.headURL+`", "allowedOrigins": ["`+r.baseURL+`"]}`)
			}
			job := contexts{"inputs.server": address, "inputs.token": "other-token", "inputs.dir": "web", "inputs.url": r.headURL, "github.event.pull_request.head.sha": r.head}
			review := func(inputs contexts, did string) string {
				t.Helper()
				got := useAction(t, hub, r.dir, job, inputs)
				got.want(t, 1, "failed", `\n::error title=uidebug uncaught-error,file=web/cart.js,line=3,`, "!line=5,", "The comment was "+did)
				comments := hub.Comments()
				if len(comments) != 2 || !strings.Contains(comments[1].Body, strings.TrimSpace(got.summary)) {
					t.Fatalf("the comments are %v", comments)
				}
				blob := "https://github.test/acme/shop/blob/" + r.head + "/web/"
				Match(t, comments[1].Body, `Failed.*### 1 new finding\n.*`+blob+`cart.js#L3>.*> +3 .*basket.total.*click button "Buy"`,
					`changes? on screen.*Pay now.*`+blob+`index.html#L4>`, `Fixed \(1\).*Already there \(1\)`)
				if Match(t, comments[1].Body, "!X-Amz-"); address != "" {
					Match(t, comments[1].Body, server.url+`/runs/other/[\d_-]+/report.html#f-`)
				}
				Match(t, read(t, r.dir, got.outputs["sarif"]), `"baselineState": "new"`, `"baselineState": "unchanged"`, `"uri": "web/cart.js"`)
				doc, err := finding.Parse([]byte(read(t, r.dir, "uidebug-out", "findings.json")))
				if err != nil {
					t.Fatal(err)
				}
				Match(t, read(t, doc.Bugs[0].Clip)[4:8]+read(t, doc.Changes[0].Diff)[1:4]+read(t, doc.Screens)[:2], "ftypPNGPK")
				return comments[1].Body
			}
			Match(t, review(contexts{"inputs.base": r.baseURL, "inputs.changed": "HEAD^"}, "made"), `changed lines ran.*did not.*cart.js:7-8`)

			main := maps.Clone(job)
			main["inputs.url"], main["github.event.pull_request.number"], main["inputs.lane"] = r.baseURL, "", "main"
			useAction(t, hub, r.dir, main).want(t, 1, "failed", "!comment")
			review(contexts{"inputs.baseline": map[bool]string{true: "uidebug-out", false: "main"}[address == ""]}, "updated")
		})
	}
}
