package log

import (
	"net/netip"
	"testing"

	"pgregory.net/rapid"
)

func TestIPv6AgainstNetip(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringMatching(`(::)?([0-9aF]{1,4}:){0,8}(:|g|12345)?([0-9aF]{1,4}:){0,2}(b|:|192\.0\.2\.1)(%eth0)?`).Draw(r, "text")
		address, err := netip.ParseAddr(text)
		if want := err == nil && address.Is6(); isBareIPv6([]byte(text)) != want {
			r.Fatalf("%s: want %v", text, want)
		}
	})
}
