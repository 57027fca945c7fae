package vault

import (
	"encoding/base64"
	"encoding/json"
	"strings"
)

// Launch is how a run started its app. It is sealed for one project's folder: a command line may have a secret in it, and no
// findings file of another's making may have one run.
type Launch struct {
	// Command is "" if it was the target's own. Found is set if the address was the one that the command turned out to have.
	Command string
	Found   bool
}

const launchEntry = "@start="

func launchPurpose(project string) string { return "the start command of " + project }

// IsLaunch reports whether a sealed entry is a Launch.
func IsLaunch(entry string) bool { return strings.HasPrefix(entry, launchEntry) }

// SealLaunch puts one on record.
func (v *Vault) SealLaunch(l Launch, project string) {
	data, _ := json.Marshal(l)
	if key, err := v.Key(); err == nil {
		v.Keep(launchEntry + base64.RawURLEncoding.EncodeToString(key.Seal(data, launchPurpose(project))))
	}
}

// Launch returns the one that an earlier run of this user and project sealed, or the zero value.
func (v *Vault) Launch(entries []string, project string) (l Launch) {
	for _, entry := range entries {
		if !IsLaunch(entry) {
			continue
		}
		sealed, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(entry, launchEntry))
		if key, err := v.Key(); err == nil {
			data, _ := key.Open(sealed, launchPurpose(project))
			_ = json.Unmarshal(data, &l)
		}
	}
	return l
}
