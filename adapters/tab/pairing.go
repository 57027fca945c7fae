package tab

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/uidebug/uidebug/internal/atomicfile"
)

// CodeLife is how long a pairing code can be used.
const CodeLife = 10 * time.Minute

// Pairing is the folder that says which extension may connect. Whichever process holds the port reads it.
type Pairing string

// key is a secret with the extension that it is bound to, or a code with its end.
type key struct {
	Version int       `json:"version"`
	Secret  string    `json:"secret"`
	Origin  string    `json:"origin,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

const (
	pairedFile = "pairing.json"
	codeFile   = "pairing-code.json"
)

func (p Pairing) path(name string) string { return filepath.Join(string(p), name) }

func (p Pairing) read(name string) (k key) {
	data, _ := os.ReadFile(p.path(name))
	_ = json.Unmarshal(data, &k)
	return k
}

func (p Pairing) write(name string, k key) error {
	k.Version = 1
	data, _ := json.Marshal(k)
	return atomicfile.Write(p.path(name), data, 0o600)
}

// Origin is that of the extension that is paired, or "".
func (p Pairing) Origin() string { return p.read(pairedFile).Origin }

// Reset forgets the extension.
func (p Pairing) Reset() error {
	if err := os.Remove(p.path(pairedFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Offer makes a code, which the first extension that proves it has is paired by.
func (p Pairing) Offer() (code string, err error) {
	code = rand.Text()[:16]
	return code[:4] + "-" + code[4:8] + "-" + code[8:12] + "-" + code[12:], p.write(codeFile, key{Secret: code, Expires: time.Now().Add(CodeLife)})
}

// Withdraw ends an offer.
func (p Pairing) Withdraw() { _ = os.Remove(p.path(codeFile)) }

// greeting is the extension's answer to a challenge.
type greeting struct {
	Nonce, Proof string
	Pairing      bool
}

func prove(secret, who, challenge, nonce string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(who + "|" + challenge + "|" + nonce))
	return hex.EncodeToString(mac.Sum(nil))
}

// admit checks a greeting, and returns our own proof and the secret. Neither a code nor a secret is ever sent.
func (p Pairing) admit(origin, challenge string, g greeting) (proof, secret string, err error) {
	k, refusal := p.read(pairedFile), "this extension is not paired; run `uidebug pair`"
	if g.Pairing {
		if k, refusal = p.read(codeFile), "that code is wrong, used or too old; run `uidebug pair` for a new one"; time.Now().Before(k.Expires) {
			k.Origin = origin
		}
	}
	if k.Origin != origin || k.Secret == "" || !hmac.Equal([]byte(g.Proof), []byte(prove(k.Secret, "extension", challenge, g.Nonce))) {
		return "", "", errors.New(refusal)
	}
	if secret = k.Secret; g.Pairing {
		secret = prove(k.Secret, "secret", challenge, g.Nonce)
		if os.Remove(p.path(codeFile)) != nil || p.write(pairedFile, key{Secret: secret, Origin: origin}) != nil {
			return "", "", errors.New(refusal)
		}
	}
	return prove(k.Secret, "uidebug", challenge, g.Nonce), secret, nil
}
