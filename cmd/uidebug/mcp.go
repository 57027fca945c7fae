//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/setup"
	"github.com/uidebug/uidebug/internal/targets"
	"github.com/uidebug/uidebug/mcp"
)

func (c *cli) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "mcp", Short: "Serve MCP over stdio for the project", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.serveMCP(cmd.Context()) },
	}
}

func (c *cli) serveMCP(ctx context.Context) error {
	setup.ForgetUnset()
	limit, err := mcp.LimitFromEnv()
	if err != nil {
		return err
	}
	// Whatever a library prints must not land in the protocol's stream.
	transport := &sdk.IOTransport{Reader: os.Stdin, Writer: os.Stdout}
	os.Stdout = os.Stderr
	return c.withProject(ctx, func(project *client.Laptop) error {
		serving, cancel := context.WithCancel(ctx)
		defer cancel()
		if settings, err := config.Load(project.Dir); err == nil {
			if err := targets.Listen(settings); err != nil {
				fmt.Fprintln(os.Stderr, "uidebug:", err)
			}
		}
		go func() {
			if err := project.Warm(serving); err != nil && serving.Err() == nil {
				fmt.Fprintln(os.Stderr, "uidebug:", err)
			}
		}()
		if err := mcp.NewServer(project.Client, version(), limit).Run(serving, transport); ctx.Err() == nil && !errors.Is(err, io.EOF) {
			return err
		}
		return nil
	})
}
