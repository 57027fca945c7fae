// Package team tests the team's service as it is deployed: real Temporal, MinIO, servers and workers, each a process.
package team

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/uidebug/uidebug/internal/fixture"
)

func TestMain(m *testing.M) { os.Exit(WithBinary(m)) }

type service struct {
	t                 testing.TB
	dir, temporalPort string
	temporal          *Process
	minio             *Minio
	site              *Site
	env               []string
}

// node is a server or a worker.
type node struct {
	*Process
	url string
}

// shop keeps what it knows in a cookie, in both kinds of storage, and in a variable.
const shop = `<button onclick="send('a');document.cookie='c=1';localStorage.l=2;sessionStorage.s=3;window.v=4">First</button>
	<button onclick="send('b')">Second</button> <button onclick="send('slow','/wait/4000')">Slow</button> <button onclick="send('z')">Last</button>
	<button onclick="done([document.cookie,localStorage.l,sessionStorage.s,window.v].join())">Show</button> <button onclick="null.x">Crash</button>
	<a href="OTHER/shop">Away</a> <a href="/redirect?to=OTHER/shop">Bounce</a> <a href="OTHER/shop" target=_blank>Popup</a>
	<script>function send(what,to='/status/200'){fetch(to,{method:'POST',body:location.search+what}).then(()=>done(what))}</script>`

func newService(t testing.TB) *service {
	s := &service{t: t, dir: t.TempDir(), temporalPort: FreePort(t), site: NewSite(t, map[string]string{"shop": shop, "": "Home"})}
	s.launchTemporal()
	s.minio = NewMinio(t)
	s.env = append(s.minio.Settings(), "UIDEBUG_TEMPORAL_ADDRESS=127.0.0.1:"+s.temporalPort)
	s.write("tokens", "# who may call\nshop shop-token\nother other-token\n")
	for _, name := range []string{"shop", "other"} {
		s.project(name, `"web": {"adapter": "browser", "url": "SITE/shop"}`)
	}
	Eventually(t, "Temporal listens", func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+s.temporalPort)
		return err == nil && conn.Close() == nil
	})
	return s
}

func (s *service) launchTemporal() {
	s.temporal = Launch(s.t, nil, "temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", s.temporalPort, "--log-level", "error",
		"--db-filename", filepath.Join(s.dir, "temporal.db"), "--sqlite-pragma", "journal_mode=wal",
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false", "--dynamic-config-value", "history.transferProcessorMaxPollRPS=1000",
		"--dynamic-config-value", "matching.numTaskqueueReadPartitions=1", "--dynamic-config-value", "matching.numTaskqueueWritePartitions=1")
}

func (s *service) write(name, text string) string {
	path := filepath.Join(s.dir, name)
	if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
		s.t.Fatalf("cannot write %s", path)
	}
	return path
}

func (s *service) project(name, targets string) {
	s.write("projects/"+name+".json", `{"targets": {`+strings.NewReplacer("SITE", s.site.URL, "OTHER", s.site.Other).Replace(targets)+`}}`)
}

func (s *service) node(env []string, role string, arguments ...string) node {
	address := "127.0.0.1:" + FreePort(s.t)
	env = slices.Concat(s.env, env, []string{"UIDEBUG_HOME=" + Scratch(s.t)})
	n := node{Launch(s.t, env, "uidebug", append([]string{role, "--projects", filepath.Join(s.dir, "projects"), "--listen", address}, arguments...)...), "http://" + address}
	Answers(s.t, n.url+"/readyz")
	return n
}

func (s *service) server(arguments ...string) node {
	return s.node(nil, "serve", append(arguments, "--tokens", filepath.Join(s.dir, "tokens"))...)
}

func (s *service) worker(arguments ...string) node {
	return s.node(nil, "worker", append([]string{"--slots", "4"}, arguments...)...)
}

type withToken string

func (token withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return pooled.RoundTrip(r)
}

var pooled = &http.Transport{MaxIdleConnsPerHost: 300}

func (n node) agent(t testing.TB, project string) Agent {
	return Connect(t, &sdk.StreamableClientTransport{Endpoint: n.url + "/mcp/" + project, HTTPClient: &http.Client{Transport: withToken(project + "-token")}})
}

// start starts a run on the shop, with a tag by which its requests are told from those of other runs.
func (s *service) start(a Agent, tag string, steps ...string) Agent {
	a.Helper()
	return a.Start(Args{"url": s.site.URL + "/shop?" + tag, "steps": strings.Join(steps, "\n"), "mode": map[bool]string{true: "manual"}[steps == nil]})
}

// sent lists what a run's clicks have sent to the app, in order.
func (s *service) sent(tag string) string {
	var all []string
	for _, request := range s.site.Requests("POST") {
		if _, what, ok := strings.Cut(request, " ?"+tag); ok {
			all = append(all, what)
		}
	}
	return strings.Join(all, " ")
}

func (s *service) awaitSent(tag, want string) {
	s.t.Helper()
	Eventually(s.t, fmt.Sprintf("%s has sent %q", tag, want), func() bool { return s.sent(tag) == want })
}

func (s *service) wantSent(tag, want string) {
	s.t.Helper()
	if got := s.sent(tag); got != want {
		s.t.Errorf("%s sent %q, want %q", tag, got, want)
	}
}

// gate returns a step that waits until the gate is opened. It touches nothing, so a run can be lost in it unharmed.
func (s *service) gate(name string) (step string, open func()) {
	s.site.Put("shop", strings.Replace(shop, "<script>", `<p id=gates></p><script>setInterval(async()=>gates.textContent=await(await fetch('/gates')).text(),200);`, 1))
	s.site.Put("gates", "<!doctype html>")
	return `wait text "` + name + ` is open" within 4m`, func() { s.site.Put("gates", "<!doctype html>"+name+" is open") }
}

func (n node) metric(t testing.TB, pattern string) bool {
	_, text := Get(t, n.url+"/metrics")
	return strings.Contains(text, pattern)
}

func (n node) browsers() []int { return Processes("ppid", n.Process.Process.Pid) }
