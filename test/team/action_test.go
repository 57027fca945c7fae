package team

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
)

func TestTheActionFallsBackOnTheJobSummary(t *testing.T) {
	t.Parallel()
	hub, workspace := NewGitHub(t), t.TempDir()
	site := NewSite(t, map[string]string{"shop.html": shop})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a fork's job called the team's server") }))
	defer server.Close()
	if err := os.WriteFile(filepath.Join(workspace, "it's steps"), []byte(`click "Crash"`), 0o644); err != nil {
		t.Fatal(err)
	}
	job := contexts{"inputs.url": site.URL + "/shop.html", "inputs.steps": "it's steps", "inputs.out": "out dir", "inputs.baseline": "not there yet"}
	fork := useAction(t, hub, workspace, job, contexts{"inputs.server": server.URL + "/mcp/shop", "github.event.pull_request.head.repo.fork": "true", "github.token": "bot:read"})
	fork.want(t, 1, "failed", "on this runner.*no baseline yet.*\n::stop-commands::", `\n::error title=uidebug uncaught-error,file=shop[^:]*,line=\d+`, "::notice .*only in the job summary.*may not comment")
	Match(t, fork.summary+read(t, workspace, fork.outputs["sarif"]), `## uidebug: Failed.*https://github.test/acme/shop/actions/runs/99.*"ruleId": "uncaught-error"`)

	// This is refused before the folder is cleared, so the last verdict is still there.
	refused := contexts{"inputs.timeout": "soon"}
	useAction(t, hub, workspace, job, refused, contexts{"github.token": ""}).want(t, 2, "none", "::notice .*no token", "!::error")
	useAction(t, hub, workspace, job, refused, contexts{"inputs.comment": "false"}).want(t, 2, "none", "!::notice")
	useAction(t, hub, workspace, job, refused, contexts{"github.event.pull_request.number": ""}).want(t, 2, "none", "!::notice")
	if len(hub.Comments()) > 0 {
		t.Fatalf("it made %v", hub.Comments())
	}
	useAction(t, hub, workspace, job, refused).want(t, 2, "none", "comment was made")
	Match(t, hub.Comments()[0].Body, "No verdict", "!Failed")
}
