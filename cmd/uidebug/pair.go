//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/listen"
	"github.com/uidebug/uidebug/adapters/tab"
	"github.com/uidebug/uidebug/extension"
	"github.com/uidebug/uidebug/internal/statedir"
)

func (c *cli) pairCommand() *cobra.Command {
	var reset bool
	var port uint16
	cmd := &cobra.Command{
		Use: "pair", Short: "Pair the Chrome extension, which shares a tab of your own", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			target, err := c.firstTarget("tab")
			if err != nil {
				return err
			}
			return pair(cmd.Context(), cmp.Or(int(port), target.Port, tab.UsualPort), reset)
		},
	}
	cmd.Flags().BoolVar(&reset, "reset", false, "forget the extension that is paired, and pair afresh")
	cmd.Flags().Uint16Var(&port, "port", 0, "the port (default: the tab target's, else 9876)")
	return cmd
}

func pair(ctx context.Context, port int, reset bool) error {
	state, err := statedir.Dir()
	if err != nil {
		return err
	}
	pairing, folder := tab.Pairing(state), filepath.Join(state, "extension")
	if err = extension.Write(folder); err == nil && reset {
		err = pairing.Reset()
	}
	if err != nil {
		return err
	}
	if pairing.Origin() != "" {
		fmt.Printf("Already paired. The extension in %s is up to date; `uidebug pair --reset` pairs afresh.\n", folder)
		return nil
	}
	// A uidebug that has the port takes the code as well.
	var held *listen.HeldError
	if _, err := tab.Listen(port, pairing); errors.As(err, &held) && held.Kind != "tab" {
		return err
	}
	code, err := pairing.Offer()
	if err != nil {
		return err
	}
	defer pairing.Withdraw()
	fmt.Printf("1. In chrome://extensions turn on Developer mode, choose Load unpacked, and pick\n   %s\n2. In the extension's options, enter\n   Code  %s\n   Port  %d\n", folder, code, port)
	ctx, cancel := context.WithTimeoutCause(ctx, tab.CodeLife, errors.New("the code has expired; run `uidebug pair` again"))
	defer cancel()
	for paired := false; !paired; {
		// The extension gets its answer a moment after the pairing is stored.
		if paired = pairing.Origin() != ""; adapters.Sleep(ctx, 200*time.Millisecond) != nil {
			return context.Cause(ctx)
		}
	}
	fmt.Println(`Paired. Add a target {"adapter": "tab"} to the config, and press uidebug's button in your app's tab.`)
	return nil
}
