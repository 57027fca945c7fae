package team

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
)

const chart = "charts/uidebug"

func tool(t *testing.T, env []string, name string, arguments ...string) string {
	t.Helper()
	command := exec.Command(name, arguments...)
	command.Dir, command.Env = Root(), append(os.Environ(), env...)
	said, err := command.CombinedOutput()
	if err != nil {
		t.Errorf("%s %s: %v\n%s", name, strings.Join(arguments, " "), err, said)
	}
	return string(said)
}

func TestTheDeploymentFilesAreValid(t *testing.T) {
	example := []string{"--values", "examples/team/values.yaml"}
	const least = "--set=image.repository=registry.example.test/uidebug,store.region=eu-west-1"
	tool(t, nil, "helm", "lint", "--strict", chart, least)
	refusal, _ := exec.Command("helm", "template", "team", filepath.Join(Root(), chart)).CombinedOutput()
	Match(t, string(refusal), "build and push them .* set image.repository")
	tool(t, nil, "helm", append([]string{"lint", "--strict", chart}, example...)...)
	Match(t, tool(t, nil, "helm", "template", "team", chart, least), "kind: NetworkPolicy", "!kind: ServiceMonitor",
		`"registry.example.test/uidebug-server:latest"`, `UIDEBUG_S3_REGION, value: "eu-west-1"`)
	Match(t, tool(t, nil, "helm", append([]string{"template", "team", chart}, example...)...),
		"kind: HorizontalPodAutoscaler", "kind: ServiceMonitor", "kind: PrometheusRule", "kind: Ingress", "name: team-uidebug-worker-web", "shop.json: ", "runAsNonRoot: true", "169.254.0.0/16",
		"worker-desktop.*editor-under-test", "kubevirt.io/kvm.*/opt/android.*persistentVolumeClaim")
	for queues, want := range map[string]string{"chrome": "capability: chrome}", "{chrome,firefox}": "capability: chrome}.*capability: firefox}"} {
		Match(t, tool(t, nil, "helm", "template", "team", chart, least, "--set=pools.web.autoscaling.enabled=true", "--set=pools.web.autoscaling.queuedRunsOf="+queues), want)
	}
	Match(t, tool(t, []string{"UIDEBUG_TOKEN=a", "POSTGRES_PASSWORD=b", "MINIO_PASSWORD=c"}, "docker-compose", "config"), "temporal-ui:", "grafana:", "worker:",
		`!image: \S*minio/minio`, `source: minio\s+target: /data`)
	tool(t, nil, "promtool", "check", "config", "--syntax-only", "docker/prometheus.yml")
	tool(t, nil, "promtool", "test", "rules", "test/team/testdata/alerts.yml")
	tool(t, nil, "actionlint", "examples/team/github.yml", ".github/workflows/release.yml")
	// These versions run on Node 20, which GitHub has retired.
	Match(t, read(t, Root(), "action.yml")+read(t, Root(), "examples/team/github.yml"), `!actions/(cache\S*|checkout)@v[1-4]\b`, `!actions/(setup-go|upload-artifact)@v[1-5]\b`)
}

// monitoring has a real Prometheus scrape the service, and asks it each query of the dashboard and the alerts.
func monitoring(t *testing.T, s *service, server, worker node) {
	address := "127.0.0.1:" + FreePort(t)
	settings := s.write("prometheus.yml", fmt.Sprintf(`{scrape_configs: [{job_name: uidebug, scrape_interval: 1s, static_configs: [{targets: [%q, %q]}]}]}`, server.url[7:], worker.url[7:]))
	Launch(t, nil, "prometheus", "--config.file", settings, "--storage.tsdb.path", Scratch(t), "--web.listen-address", address)
	ask := func(query string) (int, string) {
		return Get(t, "http://"+address+"/api/v1/query?query="+url.QueryEscape(query))
	}
	Eventually(t, "both are scraped", func() bool { _, said := ask("sum(up) == 2"); return strings.Contains(said, `"value"`) })

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	text := read(t, Root(), chart, "files/dashboard.json")
	if err := json.Unmarshal([]byte(text), &dashboard); err != nil || len(dashboard.Panels) < 10 {
		t.Fatalf("the dashboard has %d panels (%v)", len(dashboard.Panels), err)
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			if status, said := ask(strings.ReplaceAll(target.Expr, "$__rate_interval", "1m")); status != 200 {
				t.Errorf("%s: %s", target.Expr, said)
			}
		}
	}
	for _, name := range regexp.MustCompile(`\b(uidebug|process|go)_\w+`).FindAllString(text+read(t, Root(), chart, "files/alerts.yml"), -1) {
		if _, said := ask(name); !strings.Contains(said, `"value"`) {
			t.Errorf("no scrape has %s", name)
		}
	}
	for _, n := range []node{server, worker} {
		_, scrape := Get(t, n.url+"/metrics")
		Match(t, scrape, `!\d{4}-\d\d-\d\d_`, "!shop", "!127.0.0.1", "!uidebug/host/")
	}
}
