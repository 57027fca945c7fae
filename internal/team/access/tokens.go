package access

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/textfile"
)

// Tokens is the operator's file of "project token" lines. It is read again when it changes, so a token can be
// replaced with no restart.
type Tokens struct {
	path string
	log  *slog.Logger

	mu      sync.Mutex
	grants  map[grant]bool
	checked time.Time
	text    string
}

// grant holds a token's hash, so that the time of a look-up tells nothing of any token.
type grant struct {
	project string
	hash    [sha256.Size]byte
}

func grantOf(project, token string) grant { return grant{project, sha256.Sum256([]byte(token))} }

// ReadTokens reads a tokens file.
func ReadTokens(path string, log *slog.Logger) (*Tokens, error) {
	t := &Tokens{path: path, log: log}
	return t, t.read()
}

func (t *Tokens) read() error {
	t.checked = time.Now()
	file, err := os.Open(t.path)
	if err != nil {
		return fmt.Errorf("cannot read the tokens: %w", err)
	}
	defer file.Close()
	text, err := textfile.Read(file)
	if err != nil || text == t.text && t.grants != nil {
		return err
	}
	t.text = text
	grants, err := parseTokens(text)
	if err != nil {
		return fmt.Errorf("%s:%w", t.path, err)
	}
	t.grants = grants
	return nil
}

// parseTokens never quotes a line, which may hold a token.
func parseTokens(text string) (map[grant]bool, error) {
	grants := map[grant]bool{}
	for i, line := range strings.Split(text, "\n") {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0][0] == '#':
		case len(words) < 2 || len(words) > 2 && words[2][0] != '#' || !config.IsProjectName(words[0]):
			return nil, fmt.Errorf(`%d: a line is a project's name, a space and its token`, i+1)
		default:
			grants[grantOf(words[0], words[1])] = true
		}
	}
	return grants, nil
}

// Allow reports whether a token is one of the project's.
func (t *Tokens) Allow(project, token string) bool { return t.current()[grantOf(project, token)] }

// current returns the grants, which nobody changes once they are read.
func (t *Tokens) current() map[grant]bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.checked) > time.Second {
		if err := t.read(); err != nil {
			t.log.Error("the tokens stay as they were", "error", err)
		}
	}
	return t.grants
}
