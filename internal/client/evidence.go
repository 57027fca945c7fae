package client

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/uidebug/uidebug/internal/team/store"
)

// File opens one file of a run's folder, and nothing outside it. It fails with fs.ErrNotExist if there is none.
func (c *Client) File(ctx context.Context, id, key string) (*store.File, error) {
	id, err := c.site.meant(ctx, id)
	if err != nil || !fs.ValidPath(key) {
		return nil, errors.Join(fs.ErrNotExist, err)
	}
	return c.site.open(ctx, id, key)
}

// OpenEvidence is File as a remote project has it too.
func (c *Client) OpenEvidence(ctx context.Context, id, key string) (io.ReadCloser, error) {
	file, err := c.File(ctx, id, key)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Evidence reads a whole file of a run. It fails with store.ErrTooLarge if that is over limit.
func (c *Client) Evidence(ctx context.Context, id, key string, limit int64) ([]byte, error) {
	file, err := c.File(ctx, id, key)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Bytes(limit)
}
