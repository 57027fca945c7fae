package team

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	. "github.com/uidebug/uidebug/internal/fixture"
)

// contexts has the values of GitHub's expressions, by the way that action.yml writes them.
type contexts map[string]string

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// value knows as much of GitHub's expressions as the steps that run uidebug need.
func (c contexts) value(text string) string {
	if left, right, found := strings.Cut(text, " || "); found {
		return c.value(map[bool]string{true: left, false: right}[c.value(left) != ""])
	}
	if left, right, found := strings.Cut(text, " && "); found {
		return c.value(map[bool]string{true: right, false: left}[c.value(left) != ""])
	}
	if left, right, found := strings.Cut(text, " != "); found {
		return map[bool]string{true: "true"}[c.value(left) != strings.Trim(right, "'")]
	}
	return c[text]
}

func (c contexts) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(found string) string { return c.value(expression.FindStringSubmatch(found)[1]) })
}

// outcome is what a use of the Action leaves.
type outcome struct {
	status       int
	log, summary string
	outputs      map[string]string
}

// useAction runs the steps of action.yml that follow its set-up, as a runner would. given has inputs and GitHub's own values.
func useAction(t *testing.T, hub *GitHub, workspace string, given ...contexts) (o outcome) {
	t.Helper()
	var action struct {
		Inputs  map[string]struct{ Default string }
		Outputs map[string]struct{ Value string }
		Runs    struct {
			Steps []struct {
				ID, If, Run string
				Env         map[string]string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(read(t, Root(), "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	c := contexts{"!cancelled()": "true", "github.workflow": "ui", "github.job": "review", "strategy.job-index": "0", "github.token": "bot:write", "github.event.pull_request.number": "7"}
	for _, values := range given {
		for name, value := range values {
			input, isInput := strings.CutPrefix(name, "inputs.")
			if _, declared := action.Inputs[input]; isInput && !declared {
				t.Fatalf("the Action has no input %s", input)
			}
			c[name] = value
		}
	}
	for name, input := range action.Inputs {
		if _, set := c["inputs."+name]; !set {
			c["inputs."+name] = c.expand(input.Default)
		}
	}
	temp := t.TempDir()
	for _, step := range action.Runs.Steps {
		if !slices.Contains([]string{"run", "comment"}, step.ID) || step.If != "" && c.expand(step.If) == "" {
			continue
		}
		shell := exec.Command("bash", "-eo", "pipefail", "-c", step.Run)
		shell.Dir, shell.Env = workspace, append(os.Environ(), "GITHUB_WORKSPACE="+workspace, "GITHUB_ACTION_PATH="+Root(), "RUNNER_TEMP="+temp,
			"GITHUB_STEP_SUMMARY="+filepath.Join(temp, "summary"), "GITHUB_OUTPUT="+filepath.Join(temp, step.ID),
			"GITHUB_GRAPHQL_URL="+hub.URL, "GITHUB_SERVER_URL=https://github.test", "GITHUB_REPOSITORY="+Repository, "GITHUB_RUN_ID=99")
		for name, value := range step.Env {
			shell.Env = append(shell.Env, name+"="+c.expand(value))
		}
		said, _ := shell.CombinedOutput()
		o.log, o.status = o.log+string(said), max(o.status, shell.ProcessState.ExitCode())
		outputs, _ := os.ReadFile(filepath.Join(temp, step.ID))
		for line := range strings.Lines(string(outputs)) {
			name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
			c["steps."+step.ID+".outputs."+name] = value
		}
	}
	o.summary, o.outputs = read(t, temp, "summary"), map[string]string{}
	for name, output := range action.Outputs {
		o.outputs[name] = c.expand(output.Value)
	}
	return o
}

func (o outcome) want(t *testing.T, status int, verdict string, log ...string) {
	t.Helper()
	if o.status != status || o.outputs["verdict"] != verdict || (o.outputs["sarif"] == "") != (verdict == "none") {
		t.Fatalf("want the status %d and %s, got %d and %v: %s", status, verdict, o.status, o.outputs, o.log)
	}
	Match(t, o.log, log...)
}
