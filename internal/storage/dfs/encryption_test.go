package dfs

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestKeyStreamFromAnyOffset(t *testing.T) {
	block, _ := aes.NewCipher(make([]byte, 32))
	key := fileKey{block, [16]byte(append(bytes.Repeat([]byte{0xff}, 15), 0xfd))} // both halves of the counter overflow
	whole := make([]byte, 100)
	cipher.NewCTR(block, key.iv[:]).XORKeyStream(whole, whole)
	for offset := range whole {
		rest := make([]byte, len(whole)-offset)
		if key.streamAt(int64(offset)).XORKeyStream(rest, rest); !bytes.Equal(rest, whole[offset:]) {
			t.Errorf("it differs from byte %d", offset)
		}
	}
}

func TestAKeyServerIsNotFollowedElsewhere(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request was sent on") }))
	defer elsewhere.Close()
	server := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer server.Close()
	cl := &cluster{namenode: &namenode{ctx: t.Context()}}
	if _, err := cl.askKeyServer(server.URL, nil); err == nil {
		t.Error("a redirect gives a key")
	}
}
