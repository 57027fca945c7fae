//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/record/ci"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules/verdict"
	"github.com/uidebug/uidebug/internal/team/remote"
	"github.com/uidebug/uidebug/internal/urls"
)

// pipeline is the part of `run` that a CI job uses: where the run goes, what it is held against, and what it leaves.
type pipeline struct{ server, out, baseline string }

func (p *pipeline) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&p.server, "server", "", "run on a team's endpoint: its whole /mcp/<project> URL, with the token in UIDEBUG_TOKEN")
	flags.StringVar(&p.out, "out", "", "a folder for the findings, report, summary.md, junit.xml, results.sarif, replay, flow and pictures")
	flags.StringVar(&p.baseline, "baseline", "", "an earlier run's --out folder, or only its findings.json, to stand in for --base; with --server, also a lane")
}

// run returns the findings of a run on the server, or else on this machine. With a refusal, nothing is run.
func (p *pipeline) run(ctx context.Context, c *cli, request client.Request, refusal error) (doc *finding.Document, err error) {
	request.ReadDiff(ctx, c.dir)
	var out ci.Out
	if p.out != "" {
		if out, err = ci.Prepare(p.out, c.dir, p.baseline); err != nil {
			return nil, err
		}
	}
	request.Screens, request.Rolling = p.out != "", out.IsBaseline
	if info, err := os.Stat(p.baseline); err == nil && info.IsDir() {
		request.Baseline, _ = filepath.Abs(p.baseline)
	} else if p.server != "" && errors.Is(err, fs.ErrNotExist) && namesLane(p.baseline) {
		request.Baseline = p.baseline
	} else if p.baseline != "" {
		if baseline, err := readFindings(p.baseline); err != nil {
			refusal = fmt.Errorf("cannot use the baseline %s: %w", p.baseline, err)
		} else {
			request.Known = verdict.Known(baseline, request.Rolling)
		}
	}
	on := func(project runner) (err error) {
		if doc, err = runToVerdict(ctx, project, request); err != nil {
			return err
		}
		if p.out != "" {
			err = out.Write(context.WithoutCancel(ctx), doc, project.OpenEvidence)
		}
		return err
	}
	switch {
	case refusal != nil:
		err = refusal
	case p.server == "":
		err = c.withProject(ctx, func(project *client.Laptop) error { return on(project) })
	default:
		err = p.remotely(request, &out, on)
	}
	// A job that publishes the folder must find the reason there, and not an earlier run's verdict.
	if doc == nil && p.out != "" {
		err = errors.Join(err, out.Write(ctx, finding.Unstarted(err), nil))
	}
	if out.KeepsBaseline(cmp.Or(doc, &finding.Document{})) {
		fmt.Fprintf(os.Stderr, "uidebug: the run has no verdict, so the findings.json in %s is still the baseline's\n", p.out)
	}
	return doc, err
}

// namesLane keeps the path of a baseline that is missing from passing for a lane that has no run yet.
func namesLane(baseline string) bool {
	return baseline != "" && !strings.ContainsAny(baseline[:1], "./") && !strings.HasSuffix(baseline, "/") && filepath.Ext(baseline) != ".json"
}

func (p *pipeline) remotely(request client.Request, out *ci.Out, on func(runner) error) error {
	project, err := remote.New(p.server, os.Getenv("UIDEBUG_TOKEN"), version())
	if err != nil {
		return err
	}
	defer project.Close()
	out.Runs = project.Runs()
	if address, err := urls.Clean(request.URL); err == nil && urls.IsLoopback(address) {
		fmt.Fprintf(os.Stderr, "uidebug: warning: with --server, %s means the worker's host, and not this machine\n", urls.Origin(address))
	}
	return on(project)
}
