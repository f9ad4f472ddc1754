package ipc

import (
	"bytes"
	"errors"
	"io/fs"
	"net"
	"testing"
)

func TestChooseNeverWeakens(t *testing.T) {
	for _, test := range []struct {
		setting       string
		offered, want Protection
	}{
		{"", Authentication | Integrity, Integrity},
		{"Authentication, privacy", Authentication | Privacy, Authentication},
		{"authentication", Privacy, Privacy},
		{"integrity", Authentication | Privacy, Privacy},
		{"privacy", Authentication | Integrity, 0},
		{"", 0, 0},
	} {
		wanted, _ := ParseProtection(test.setting)
		if got, err := choose(wanted, test.offered); got != test.want || (err != nil) != (test.want == 0) {
			t.Errorf("%q of %b: got %b, %v", test.setting, test.offered, got, err)
		}
	}
}

// The example is that of RFC 2831, section 4.
func TestDigest(t *testing.T) {
	challenge := parseDirectives(`realm="elwood.innosoft.com",nonce="OA6MG9tEQGm2hh",qop="auth,auth-int", algorithm=md5-sess,charset=utf-8`)
	g := digest{"chris", "secret", challenge["realm"], challenge["nonce"], "OA6MHXh6VqTrRk", "imap/elwood.innosoft.com", Authentication}
	if client, server := g.proof("AUTHENTICATE"), g.proof(""); client != "d388dad90d4bbd760a152321f2143af7" || server != "ea40f60335c427b5527b84dbabcdfffd" {
		t.Error(client, server)
	}
}

func TestDigestLayerNoticesAnyChange(t *testing.T) {
	packet := []byte("a secret path")
	for _, protection := range []Protection{Integrity, Privacy} {
		loop := func() *digestLayer {
			way := digest{protection: protection}.direction
			return &digestLayer{way("client-to-server"), way("client-to-server")}
		}
		token, _ := loop().wrap(packet)
		if bytes.Contains(token, packet) != (protection == Integrity) {
			t.Errorf("%s gives %q", protection, token)
		}
		l := loop()
		if got, err := l.unwrap(bytes.Clone(token)); !bytes.Equal(got, packet) {
			t.Errorf("%s: %q, %v", protection, got, err)
		}
		if _, err := l.unwrap(bytes.Clone(token)); err == nil {
			t.Errorf("%s takes a token twice", protection)
		}
		for i := range token {
			changed := bytes.Clone(token)
			changed[i] ^= 1
			_, errChanged := loop().unwrap(changed)
			_, errCut := loop().unwrap(bytes.Clone(token[:i]))
			if errChanged == nil || errCut == nil {
				t.Errorf("%s, at byte %d: %v, %v", protection, i, errChanged, errCut)
			}
		}
	}
}

func TestAnUnsignedExceptionIsNoAnswer(t *testing.T) {
	client, server := net.Pipe()
	defer client.Close()
	go func() {
		defer server.Close()
		if _, err := unpack(server); err == nil {
			_, _ = server.Write(reply(saslCall, nil, &Exception{Class: "java.io.FileNotFoundException"}))
		}
	}()
	_, err := (&Conn{conn: client, layer: &digestLayer{}}).Do(Call{Method: "getFileInfo"})
	if !errors.Is(err, errForged) || errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}
