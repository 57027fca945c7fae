// Package seal encrypts what must be stored and must not be read: the values that a replay sends, Temporal's
// history, and a run's cookies.
package seal

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"os"

	"github.com/uidebug/uidebug/internal/statedir"
)

// ErrForeign means that something was sealed with another key, or for another purpose.
var ErrForeign = errors.New("it was sealed with another key")

// Key seals and opens.
type Key struct{ aead cipher.AEAD }

// Derive makes a key of a long random text.
func Derive(secret string) (*Key, error) {
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "uidebug seal 1", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Key{aead}, err
}

// Users returns the key of this user on this machine, which is in the state folder.
func Users() (*Key, error) {
	secret, err := statedir.Key()
	if err != nil {
		return nil, err
	}
	return Derive(secret)
}

// Teams returns the key that all of a team's servers and workers have. Those with no bucket share one state folder.
func Teams() (*Key, error) {
	if secret := cmp.Or(os.Getenv("UIDEBUG_SEAL_KEY"), os.Getenv("UIDEBUG_S3_SECRET_KEY")); secret != "" {
		return Derive(secret)
	}
	return Users()
}

// Seal encrypts data, which opens only for the same purpose.
func (k *Key) Seal(data []byte, purpose string) []byte {
	return k.aead.Seal(nil, nil, data, []byte(purpose))
}

// Open undoes Seal.
func (k *Key) Open(sealed []byte, purpose string) ([]byte, error) {
	data, err := k.aead.Open(nil, nil, sealed, []byte(purpose))
	if err != nil {
		return nil, ErrForeign
	}
	return data, nil
}
