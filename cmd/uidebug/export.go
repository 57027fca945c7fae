//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/lang/export"
	"github.com/uidebug/uidebug/internal/urls"
)

func exportCommand() *cobra.Command {
	var address, out string
	command := &cobra.Command{
		Use: "export FILE", Short: "Write a flow as a Playwright test", Args: cobra.ExactArgs(1),
		Example: "  uidebug export flow.steps > tests/checkout.spec.js",
		RunE: func(_ *cobra.Command, args []string) error {
			flow, err := readSteps(args[0])
			if err == nil && address != "" {
				address, err = urls.Clean(address)
			}
			if err != nil {
				return err
			}
			test, err := export.Playwright(filepath.Base(args[0]), flow, address)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if out != "" {
				if old, _ := os.ReadFile(out); len(old) > 0 && string(old) != test && !export.IsUnedited(string(old)) {
					return fmt.Errorf("--out would replace %s, which uidebug did not write or which has been edited since; name another file, or remove that one", out)
				}
				return atomicfile.Write(out, []byte(export.Stamped(test)), 0o644)
			}
			_, err = os.Stdout.WriteString(test)
			return err
		},
	}
	command.Flags().StringVar(&address, "url", "", "the app's address (default: the flow's own, or else Playwright's baseURL)")
	command.Flags().StringVar(&out, "out", "", "the file to write (default: stdout)")
	return command
}
