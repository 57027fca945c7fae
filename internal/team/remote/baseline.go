package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/team/baseline"
)

// sendBaseline sends up an earlier run's folder, and returns the name by which a run can ask for it.
func (p *Project) sendBaseline(ctx context.Context, folder evidence.Folder) (string, error) {
	if _, err := folder.Sealed(); err != nil {
		return "", fmt.Errorf("the baseline must be the --out folder of an earlier run, with its %s: %w", evidence.Findings, err)
	}
	name := baseline.NewUpload()
	for _, file := range baseline.Files {
		if err := p.send(ctx, name, file, folder.Path(file.Name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("cannot send the baseline: %w", err)
		}
	}
	return name, nil
}

func (p *Project) send(ctx context.Context, name string, file baseline.File, path string) error {
	content, err := os.Open(path)
	if err != nil {
		return err
	}
	defer content.Close()
	info, err := content.Stat()
	if err == nil {
		err = file.Check(info.Size())
	}
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return fmt.Errorf("%s is empty, or is no file", path)
	}
	return persist(ctx, startLimit, true, func() error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPut, p.route("baselines", name, file.Name), io.NewSectionReader(content, 0, info.Size()))
		if err != nil {
			return err
		}
		// A refusal then comes before the file is sent, and does not look like a broken connection.
		request.Header.Set("Expect", "100-continue")
		request.ContentLength = info.Size()
		p.transport.last.Store(nil)
		response, err := p.http.Do(request)
		if err != nil {
			return &unreached{cause: err}
		}
		if _ = response.Body.Close(); response.StatusCode != http.StatusNoContent {
			return &unreached{cause: p.transport.explain(&statusError{status: response.StatusCode})}
		}
		return nil
	})
}
