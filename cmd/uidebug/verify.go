//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfile"
)

// maxFindingsFile bounds a findings.json, which holds every step of a long run.
const maxFindingsFile = 64 << 20

func (c *cli) verifyCommand() *cobra.Command {
	asked := client.Verifying{Wait: 10 * time.Second}
	var from string
	var asJSON bool
	command := &cobra.Command{
		Use: "verify [ID…]", Short: "Check whether findings have been fixed: all of the last run's, or some",
		Long: "Replay findings, with no model, and say whether each has been fixed.\n\n" +
			"Exit status: 0 all are fixed, 1 one is not or a fix brought in a high fault, 2 one is inconclusive, 130 interrupted.",
		RunE: func(cmd *cobra.Command, ids []string) (err error) {
			if asked.IDs = ids; cmd.Flags().Changed("from") {
				if asked.From, err = readFindings(from); err != nil {
					return fmt.Errorf("cannot use %s: %w", from, err)
				}
			}
			return c.withProject(cmd.Context(), func(project *client.Laptop) error {
				result, err := project.Verify(cmd.Context(), asked)
				if err != nil {
					return err
				}
				if asJSON {
					_, _ = os.Stdout.Write(result.JSON())
				} else {
					terminal(os.Stdout).Verification(result)
				}
				has := func(verdict string) bool {
					return slices.ContainsFunc(result.Results, func(r finding.Result) bool { return r.Verdict == verdict })
				}
				switch {
				case has(finding.VerifiedFail) || slices.ContainsFunc(result.New, func(f finding.Finding) bool { return f.Severity == finding.High }):
					return exitFault
				case has(finding.Inconclusive):
					return exitNoVerdict
				}
				return nil
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&from, "from", "", "a findings.json to take them from")
	flags.StringVar(&asked.URL, "url", "", "the app's address, if it has moved")
	flags.Var(seconds{&asked.Wait}, "wait", "how long to wait for an app that is down or being rebuilt (default 10s)")
	flags.BoolVar(&asked.Writes, "writes", false, "let an audit's repros change the app's data, though the audit did not")
	flags.BoolVar(&asJSON, "json", false, "print the results as JSON")
	return command
}

func readFindings(path string) (*finding.Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFindingsFile))
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	return finding.Parse([]byte(text))
}
