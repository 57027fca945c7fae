package urls_test

import (
	"testing"

	"github.com/uidebug/uidebug/internal/urls"
)

func TestOrigins(t *testing.T) {
	allowed := urls.Origins{"https://app.test", "https://*.preview.test", "http://localhost:*"}
	for address, want := range map[string]bool{
		"https://APP.test:443/a": true, "https://pr-1.preview.test": true, "http://localhost:5173/": true,
		"http://app.test": false, "https://app.test.evil.test": false, "https://app.test@evil.test": false, `https://evil.test\@app.test`: false,
		"https://a.b.preview.test": false, "javascript:app.test": false, "": false,
	} {
		if allowed.Allows(address) != want {
			t.Errorf("%q: want %v", address, want)
		}
	}
}

func TestAnAddressAsPeopleWriteIt(t *testing.T) {
	for written, want := range map[string]string{
		"5173": "http://localhost:5173", ":5173/a": "http://localhost:5173/a", "localhost": "http://localhost", "127.0.0.1:80": "http://127.0.0.1:80",
		"web:3000": "http://web:3000", "http://web": "http://web", "app.test/a": "http://app.test/a", "web": "", "http//localhost:5173": "",
	} {
		if got, err := urls.Clean(written); got != want || (err == nil) != (want != "") {
			t.Errorf("%s gives %q, %v", written, got, err)
		}
	}
}
