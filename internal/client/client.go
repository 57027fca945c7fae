// Package client starts, calls, reads and ends a project's runs. The MCP server and the CLI are both thin over it.
package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	temporal "go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/evidence"
)

// DefaultLane is the lane that a project's MCP callers share.
const DefaultLane = "default"

// Backend is a connection to Temporal, and the worker that serves the runs that are started through it.
type Backend interface {
	Temporal() temporal.Client
	Queue() string
	// Owner tells this user and machine from all others who share the Temporal.
	Owner() string
	Close()
}

// Client is one process's access to one project.
type Client struct {
	// Dir is the project's folder, with links resolved.
	Dir string
	// Awaited, if set, says what its user must do before a run of a target can begin, or returns "".
	Awaited func(dir, target, url string) string
	// key tells the project from any other, even one in a folder of the same name.
	key     string
	connect func(context.Context) (Backend, error)

	connecting sync.Mutex
	backend    Backend

	mu sync.Mutex
	// own holds the runs that this process started and that are still open.
	own map[string]*ownRun
	// last is the run that this process started last.
	last string
}

// New returns a client of the project in dir. It calls connect when it first needs Temporal.
func New(dir string, connect func(context.Context) (Backend, error)) (*Client, error) {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if info, _ := os.Stat(resolved); err != nil || info == nil || !info.IsDir() {
		return nil, fmt.Errorf("the project's folder %q does not exist; correct --dir", dir)
	}
	sum := sha256.Sum256([]byte(resolved))
	return &Client{Dir: resolved, key: hex.EncodeToString(sum[:8]), connect: connect, own: map[string]*ownRun{}}, nil
}

func (c *Client) dial(ctx context.Context) (Backend, error) {
	c.connecting.Lock()
	defer c.connecting.Unlock()
	if c.backend == nil {
		backend, err := c.connect(ctx)
		if err != nil {
			return nil, err
		}
		c.backend = backend
	}
	return c.backend, nil
}

// Warm connects ahead of the first call, and ends the runs of processes that died.
func (c *Client) Warm(ctx context.Context) error {
	if _, err := c.dial(ctx); err != nil {
		return err
	}
	_, err := c.OpenRuns(ctx)
	return err
}

// Close ends the runs that this process holds, each with its report, and disconnects.
func (c *Client) Close(ctx context.Context) {
	var ending sync.WaitGroup
	c.mu.Lock()
	for _, r := range c.own {
		ending.Go(func() { _ = c.end(ctx, r.Run, "the process that held the run was closed") })
	}
	c.mu.Unlock()
	ending.Wait()
	c.connecting.Lock()
	defer c.connecting.Unlock()
	if c.backend != nil {
		c.backend.Close()
		c.backend = nil
	}
}

// Shelf returns where the project's runs are stored.
func (c *Client) Shelf() (evidence.Shelf, error) {
	settings, err := config.Load(c.Dir)
	if err != nil {
		return "", err
	}
	return shelfOf(settings, c.Dir), nil
}

func shelfOf(settings *config.Config, dir string) evidence.Shelf {
	return evidence.Shelf(filepath.Join(settings.ProjectDir(dir), evidence.SessionsDir))
}

// lineTo returns the way to the workflow of a run's lane.
func (c *Client) lineTo(ctx context.Context, r Run) (line, error) {
	backend, err := c.dial(ctx)
	if err != nil {
		return line{}, err
	}
	return c.lineOn(backend, r), nil
}

func (c *Client) lineOn(backend Backend, r Run) line {
	return line{backend.Temporal(), "uidebug/" + backend.Owner() + "/" + c.key + "/" + r.Lane, r.ID}
}
