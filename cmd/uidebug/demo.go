//go:build unix

package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/examples/shop"
	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/goal/model"
)

func (c *cli) demoCommand() *cobra.Command {
	var serveOnly bool
	var address string
	command := &cobra.Command{
		Use: "demo", Short: "Debug a small built-in shop that has real bugs; needs no key", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return err
			}
			server := &http.Server{Handler: shop.New(), ReadHeaderTimeout: 10 * time.Second}
			go func() { _ = server.Serve(listener) }()
			defer server.Close()
			// The shop keeps no data.
			request := client.Request{URL: "http://" + listener.Addr().String() + "/", Target: config.BareTarget, Writes: true}
			fmt.Printf("The demo shop is at %s\n", request.URL)
			if serveOnly {
				<-cmd.Context().Done()
				return nil
			}
			if _, err := model.FromEnv(); errors.Is(err, model.ErrNotConfigured) {
				fmt.Println("No model key is set, so no model is used: uidebug audits the shop.")
			} else {
				request.Goal, request.Criteria = shop.Goal, shop.Criteria
				fmt.Println("A model pursues the goal:", shop.Goal)
			}
			return c.withProject(cmd.Context(), func(project *client.Laptop) error {
				doc, err := runToVerdict(cmd.Context(), project, request)
				if err != nil {
					return err
				}
				terminal(os.Stdout).Result(doc)
				// Finding the shop's bugs is the demo working.
				if err := statusOf(cmd.Context(), doc); !errors.Is(err, exitFault) {
					return err
				}
				return nil
			})
		},
	}
	command.Flags().BoolVar(&serveOnly, "serve", false, "only serve the shop, until interrupted")
	command.Flags().StringVar(&address, "listen", "127.0.0.1:0", "the shop's address")
	return command
}
