package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"

	"github.com/uidebug/uidebug/internal/team/store"
)

// route returns the address of something that the project has beside its endpoint.
func (p *Project) route(name string, below ...string) string {
	address := *p.endpoint
	address.Path = path.Join(path.Dir(path.Dir(address.Path)), name, path.Base(address.Path), path.Join(below...))
	return address.String()
}

// OpenEvidence opens one file of a run, or fails with fs.ErrNotExist. If the server is lost meanwhile, reading goes on
// where it was with the next.
func (p *Project) OpenEvidence(ctx context.Context, id, key string) (io.ReadCloser, error) {
	d := &download{ctx: ctx, project: p, address: p.route("evidence", id, key)}
	if err := persist(ctx, outageLimit, true, d.ask); err != nil {
		return nil, err
	}
	return d, nil
}

// Evidence reads a whole file of a run.
func (p *Project) Evidence(ctx context.Context, id, key string, limit int64) ([]byte, error) {
	file, err := p.OpenEvidence(ctx, id, key)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, store.ErrTooLarge
	}
	return data, err
}

type download struct {
	ctx              context.Context
	project          *Project
	address, version string
	// body is nil once it has broken off.
	body io.ReadCloser
	read int64
}

// ask asks for what has not been read yet.
func (d *download) ask() error {
	request, err := http.NewRequestWithContext(d.ctx, http.MethodGet, d.address, nil)
	if err != nil {
		return err
	}
	// An offset counts the file's own bytes, so no proxy may compress it.
	request.Header.Set("Accept-Encoding", "identity")
	wanted := http.StatusOK
	if d.read > 0 {
		wanted = http.StatusPartialContent
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", d.read))
		request.Header.Set("If-Range", d.version)
	}
	d.project.transport.last.Store(nil)
	response, err := d.project.http.Do(request)
	if err != nil {
		return &unreached{cause: err}
	}
	if response.StatusCode == wanted {
		d.body, d.version = response.Body, response.Header.Get("ETag")
		return nil
	}
	switch _ = response.Body.Close(); response.StatusCode {
	case http.StatusNotFound:
		return fs.ErrNotExist
	case http.StatusOK:
		return errors.New("the file was replaced while it was being read")
	}
	return &unreached{cause: d.project.transport.explain(&statusError{status: response.StatusCode})}
}

func (d *download) Read(p []byte) (n int, err error) {
	var ended error
	err = persist(d.ctx, outageLimit, true, func() error {
		if d.body == nil {
			if err := d.ask(); err != nil {
				return err
			}
		}
		n, err = d.body.Read(p)
		switch d.read += int64(n); {
		case errors.Is(err, io.EOF):
			ended = io.EOF
		case err != nil:
			if _ = d.Close(); n == 0 {
				return &unreached{cause: err}
			}
		}
		return nil
	})
	return n, cmp.Or(err, ended)
}

func (d *download) Close() (err error) {
	if d.body != nil {
		err, d.body = d.body.Close(), nil
	}
	return err
}
