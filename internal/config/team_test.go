package config

import "testing"

func TestWhatATeamsCallerMayOpen(t *testing.T) {
	target := Target{URL: "https://app.example.test/home", AllowedOrigins: []string{"https://pr-*.example.test", "http://*.*.*.*", "http://*", "http://[fe80::1]"}}
	for address, allowed := range map[string]bool{
		"https://app.example.test/x": true, "https://pr-12.example.test": true, "http://10.0.0.1/": true,
		"https://pr-1.evil.test#.example.test": false, "https://pr-1.example.test.evil.test": false, "https://app.example.test@evil.test/": false,
		`https://evil.test\@app.example.test/`: false, "https://app.example.test:8443": false, "file:///etc/hostname": false, "javascript:1": false,
		"http://169.254.0.1/": false, "http://[fe80::1]/": false, "http://0xa9fe0001/": false, "http://2851995649/": false, "http://0251.0376.0.1/": false,
	} {
		if err := target.Admit(address); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}
