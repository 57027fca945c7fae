package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/atomicfile"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
)

func TestToolSchemasAreGoldenAndPlain(t *testing.T) {
	listed, err := Serve(t, Project(t, "")).ListTools(context.Background(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if all, _ := json.Marshal(listed); len(all) > 12000 {
		t.Errorf("tools/list has %d bytes", len(all))
	}
	for _, tool := range listed.Tools {
		got, _ := json.MarshalIndent(tool, "", "  ")
		path := "testdata/tools/" + tool.Name + ".json"
		if *update {
			_ = atomicfile.Write(path, got, 0o644)
		}
		if want, _ := os.ReadFile(path); !bytes.Equal(got, want) {
			t.Errorf("%s has changed; if that breaks no caller, run the tests with -update:\n%s", path, got)
		}
		Match(t, string(got), `!"type": \[`, `!"(oneOf|anyOf|allOf|\$ref)"`, `!"properties": {}`, `!"(items|additionalProperties)": true`)
		if text := string(got); strings.Count(text, `"type": "array"`) != strings.Count(text, `"items"`) {
			t.Errorf("%s has an array without items", tool.Name)
		}
	}
}

// Bare uidebug serves MCP, on either lifecycle, and puts nothing else on stdout.
func TestBothLifecyclesOnTheWire(t *testing.T) {
	site := NewSite(t, map[string]string{"": `<script>console.log('noise')</script>Hi`})
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"t","version":"1"}},`
	for name, c := range map[string]struct{ opening, then, meta, version string }{
		"older": {`"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`,
			`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n", "", "2025-06-18"},
		"stateless": {`"server/discover","params":{` + strings.TrimSuffix(meta, ",") + `}`, "", meta, "2026-07-28"},
	} {
		t.Run(name, func(t *testing.T) {
			process := exec.Command("uidebug")
			process.Dir = Project(t, "")
			in, _ := process.StdinPipe()
			pipe, _ := process.StdoutPipe()
			if err := process.Start(); err != nil {
				t.Fatal(err)
			}
			out, id := bufio.NewReader(pipe), 0
			ask := func(request string) (said string) {
				id++
				_, _ = fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":%s}`+"\n", id, request)
				for !strings.Contains(said, fmt.Sprintf(`"id":%d,`, id)) {
					line, err := out.ReadString('\n')
					if said += line; err != nil || !json.Valid([]byte(line)) {
						t.Fatalf("stdout has %q (%v)", line, err)
					}
				}
				return said
			}
			Match(t, ask(c.opening), c.version)
			_, _ = io.WriteString(in, c.then)
			Match(t, ask(`"tools/call","params":{`+c.meta+`"name":"start_debug","arguments":{"url":"`+site.URL+`","steps":["wait 1s"],"timeout":"60","replace":"true"}}`), `"structuredContent":{"session_id"`)
			progress := `"_meta":{"progressToken":"p",` + strings.TrimPrefix(cmp.Or(c.meta, `"_meta":{"a":1},`), `"_meta":{`)
			Match(t, ask(`"tools/call","params":{`+progress+`"name":"get_findings","arguments":{"wait":"60000","fields":"summary"}}`), "notifications/progress", `"status":"passed"`)
			_ = in.Close()
			if rest, _ := io.ReadAll(out); process.Wait() != nil || len(rest) > 0 {
				t.Errorf("it ended with %v and %q", process.ProcessState, rest)
			}
		})
	}
}

func TestTheLockReplaceAndRetention(t *testing.T) {
	dir := Project(t, `{"keepRuns": 2}`)
	first, site := manual(t, dir, form)
	oldest := first.Findings(nil).SessionID
	second := Serve(t, dir)
	Match(t, second.Call("describe", nil), `"session":{"id":"`+oldest+`","status":"running"`)
	second.Refuses("start_debug", Args{"url": site.URL, "mode": "manual"}, oldest, "get_findings", "end_session", "replace")
	second.Refuses("send_message", Args{"message": "hi"}, "no driver")

	start := Args{"url": site.URL, "steps": `click "Save"`, "lane": "other"}
	for range 3 {
		second.Call("start_debug", start)
		second.Verdict("")
	}
	Match(t, first.Act(`click "Save"`), "RESULT saved")
	first.Call("start_debug", Args{"url": site.URL, "mode": "manual", "replace": true})
	first.Refuses("act", Args{"steps": "reload", "session_id": oldest}, "has no run|has ended")
	first.Call("end_session", nil)
	first.Call("end_session", nil)
	first.Refuses("observe", nil, "the run has ended")
	if kept, _ := filepath.Glob(filepath.Join(dir, "tmp/ui-debugger-mcp/*/sessions/*")); len(kept) != 2 {
		t.Errorf("it kept %v", kept)
	}
}

func TestBadCallsSayWhatToDo(t *testing.T) {
	dir := Project(t, `{"targets": {"web": {"adapter": "browser", "url": "localhost:1", "auth": {"admin": {"path": "/", "fields": {"a": "b"}, "submit": "Go"}}},
		"app": {"adapter": "desktop"}}}`)
	s := Serve(t, dir)
	Match(t, s.Call("describe", nil), `"name":"web","adapter":"browser","mode":"managed","operational":true`, `"personas":\["admin"\]`, `"capabilities":\["events"`, `"operational":false`)
	s.Refuses("get_findings", nil, "has no run; start one")
	s.Refuses("act", nil, "steps is required")
	s.Refuses("start_debug", Args{"gaol": "x"}, `no argument "gaol"; the nearest is goal`)
	s.Refuses("start_debug", Args{"timeout": "soon"}, "timeout must be a number")
	s.Refuses("start_debug", Args{"goal": "x"}, "name a target; the targets are: web, app")
	s.Refuses("start_debug", Args{"target": "web", "goal": "x", "as": "admn"}, "the personas are: admin")
	s.Refuses("start_debug", Args{"target": "web", "goal": strings.Repeat("x", 16001)}, "the limit is 16000")
	s.Refuses("start_debug", Args{"target": "web", "steps": "click\n"}, "line 1")
	s.Refuses("start_debug", Args{"target": "web", "goal": "x"}, "set OPENAI_API_KEY or OPENROUTER_API_KEY")
	s.Refuses("start_debug", Args{"target": "app", "mode": "manual"}, "needs `launch`")
	s.Refuses("get_findings", Args{"session_id": "../../etc"}, "has no run")
	s.Refuses("get_findings", Args{"fields": []string{"bug"}}, "the fields are: .*bugs")
	if err := os.WriteFile(filepath.Join(dir, ".ui-debugger-mcp.json"), []byte("{\n\"workspce\": \"x\"}"), 0o644); err != nil {
		t.Fatal(err)
	}
	s.Refuses("describe", nil, `\.ui-debugger-mcp\.json:2: workspce: unknown key; the nearest is "workspace"`)
}

func TestFindingsAreCappedAndEvidenceIsServed(t *testing.T) {
	site, s := NewSite(t, map[string]string{"": `<button onclick="for(const c of 'abcdefghijklmnopqrstuvwxy')console.error('bad '+c);null.x">Go</button>`}), Serve(t, Project(t, ""))
	s.Call("start_debug", Args{"url": site.URL, "steps": strings.Repeat("expect text \"Go\"\n", 30) + "click \"Go\"\nclick e9999\nreload"})
	doc := s.Verdict(finding.BugsFound)
	Match(t, s.Call("get_findings", nil), `"truncated":{"bugs":{"returned":20,"total":26},"steps":{"returned":20,"total":33}}`, `"step":"click e9999"`)
	if whole := s.Findings(Args{"fields": []string{"bugs"}}); doc.Bugs[0].Rule != rules.UncaughtError.Name || len(whole.Bugs) != 26 || whole.Steps != nil {
		t.Errorf("the lists are %s", whole.JSON())
	}
	ctx := context.Background()
	result, _ := s.CallTool(ctx, &sdk.CallToolParams{Name: "get_findings"})
	video := result.Content[1].(*sdk.ResourceLink)
	read, err := s.ReadResource(ctx, &sdk.ReadResourceParams{URI: video.URI})
	if err != nil || video.MIMEType != "video/mp4" || !bytes.Contains(read.Contents[0].Blob, []byte("avc1")) {
		t.Errorf("reading %s: %v", video.URI, err)
	}
	if _, err := s.ReadResource(ctx, &sdk.ReadResourceParams{URI: strings.Replace(video.URI, "replay.mp4", "../../../../../../../../etc/hostname", 1)}); err == nil {
		t.Error("a file outside the run's folder was served")
	}
	picture, _ := s.CallTool(ctx, &sdk.CallToolParams{Name: "look"})
	if image, ok := picture.Content[1].(*sdk.ImageContent); !ok || image.MIMEType != "image/jpeg" || picture.StructuredContent != nil {
		t.Errorf("look gave %+v", picture)
	}
}

func TestAManualRunEndsOnlyOnceIdle(t *testing.T) {
	t.Parallel()
	site, s := NewSite(t, map[string]string{"": form}), Serve(t, Project(t, ""))
	s.Call("start_debug", Args{"url": site.URL, "mode": "manual", "timeout": 5})
	s.Act("wait 6s")
	// Reads are answered without the workflow, and are use all the same.
	for began := time.Now(); time.Since(began) < 6*time.Second; time.Sleep(300 * time.Millisecond) {
		Match(t, s.Call("observe", nil), `button "Save"`)
	}
	s.Act(`click "Save"`)
	s.Verdict(finding.Timeout, "nobody used the run for 5s")
}

func TestAManualRunsSummaryCountsItsFailedSteps(t *testing.T) {
	t.Parallel()
	s, _ := manual(t, Project(t, ""), form)
	s.Try("act", Args{"steps": "expect \"Save\" disabled\nclick \"Save\""})
	s.Call("end_session", nil)
	s.Verdict("", `1 failed, .*the last: expect "Save" disabled`)
}

func TestWithoutFFmpegARunStillEndsWell(t *testing.T) {
	bin := t.TempDir()
	chrome, _ := cdp.Executable("")
	launcher := fmt.Sprintf("#!/bin/sh\nPATH=%q exec %q \"$@\"\n", os.Getenv("PATH"), chrome)
	if err := os.WriteFile(filepath.Join(bin, "chromium"), []byte(launcher), 0o755); err != nil {
		t.Fatal(err)
	}
	site, s := NewSite(t, map[string]string{"": form}), Serve(t, Project(t, ""), "PATH="+bin, "UIDEBUG_CHROME=chromium")
	s.Call("start_debug", Args{"url": site.URL, "steps": `click "Save"`})
	doc := s.Findings(Args{"wait": 60000})
	if Match(t, doc.Summary, "^Passed.*no replay, since ffmpeg is not installed"); doc.Evidence != "" || doc.Steps[0].Screenshot == "" {
		t.Errorf("it left %s", doc.JSON())
	}
}
