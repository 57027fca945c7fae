//go:build unix

package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/bridge"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

func (c *cli) bridgeCommand() *cobra.Command {
	var port uint16
	var origins []string
	cmd := &cobra.Command{
		Use: "bridge", Short: "Relay between debug-bridge apps and agents, with no run", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			target, err := c.firstTarget("bridge")
			if err != nil {
				return err
			}
			server, err := bridge.Listen(cmp.Or(int(port), target.Port, bridge.UsualPort), append(origins, target.URL)...)
			if err != nil {
				return err
			}
			fmt.Printf("Relaying at ws://localhost:%d/debug?role=agent&sessionId=ID; %s\n", server.Port, bridge.Options{Port: server.Port, Session: target.Session, URL: target.URL}.Invitation())
			for known := map[string]bridge.App{}; adapters.Sleep(cmd.Context(), 200*time.Millisecond) == nil; {
				for _, app := range server.Apps() {
					if known[app.Session] != app {
						known[app.Session] = app
						fmt.Println(textfmt.Clip(textfmt.Line(fmt.Sprintf("session %s: %s at %s", app.Session, app.Name, urls.Origin(app.URL))), 300))
					}
				}
			}
			return nil
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "the port (default: the bridge target's, else 4000)")
	cmd.Flags().StringArrayVar(&origins, "origin", nil, "an origin besides localhost whose pages may connect")
	return cmd
}
