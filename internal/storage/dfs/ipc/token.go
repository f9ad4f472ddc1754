package ipc

import (
	"bytes"
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/rc4"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Token is a delegation token or a block's. It signs in by DIGEST-MD5 (RFC 2831), as Hadoop requires.
type Token struct{ Identifier, Password []byte }

func (Token) method() string { return "TOKEN" }

func (p Protection) qop() string {
	return [...]string{Authentication: "auth", Integrity: "auth-int", Privacy: "auth-conf"}[p]
}

func (t Token) authenticate(d *dialogue, wanted []Protection) (layer, error) {
	challenge := parseDirectives(d.offer.Text(offerOpening))
	var offered Protection
	for _, p := range []Protection{Authentication, Integrity, Privacy} {
		if slices.Contains(strings.Split(challenge["qop"], ","), p.qop()) {
			offered |= p
		}
	}
	protection, err := choose(wanted, offered)
	if err != nil {
		return nil, err
	}
	g := digest{
		user:        base64.StdEncoding.EncodeToString(t.Identifier),
		password:    base64.StdEncoding.EncodeToString(t.Password),
		realm:       challenge["realm"],
		nonce:       challenge["nonce"],
		clientNonce: rand.Text(),
		uri:         d.offer.Text(offerService) + "/" + d.offer.Text(offerHost),
		protection:  protection,
	}
	response := fmt.Appendf(nil, "charset=utf-8,username=%q,realm=%q,nonce=%q,cnonce=%q,nc=00000001,digest-uri=%q,qop=%s,response=%s",
		g.user, g.realm, g.nonce, g.clientNonce, g.uri, protection.qop(), g.proof("AUTHENTICATE"))
	if protection == Privacy {
		if !slices.Contains(strings.Split(challenge["cipher"], ","), "rc4") {
			return nil, errors.New("the server does not offer rc4, the only cipher that is supported for a token")
		}
		response = append(response, ",cipher=rc4"...)
	}
	answer, err := d.say(response)
	switch {
	case err != nil:
		return nil, err
	case parseDirectives(string(answer))["rspauth"] != g.proof(""):
		return nil, errForged
	case protection == Authentication:
		return nil, nil
	}
	return &digestLayer{out: g.direction("client-to-server"), in: g.direction("server-to-client")}, nil
}

// parseDirectives reads a=1,b="2,3". Hadoop's values hold no quotes.
func parseDirectives(text string) map[string]string {
	directives := map[string]string{}
	for text != "" {
		var name string
		name, text, _ = strings.Cut(strings.TrimLeft(text, ", "), "=")
		if quoted, ok := strings.CutPrefix(text, `"`); ok {
			directives[name], text, _ = strings.Cut(quoted, `"`)
		} else {
			directives[name], text, _ = strings.Cut(text, ",")
		}
	}
	return directives
}

type digest struct {
	user, password, realm   string
	nonce, clientNonce, uri string
	protection              Protection
}

func hash(format string, args ...any) []byte {
	sum := md5.Sum(fmt.Appendf(nil, format, args...))
	return sum[:]
}

// secret is the RFC's H(A1).
func (g digest) secret() []byte {
	return hash("%s:%s:%s", hash("%s:%s:%s", g.user, g.realm, g.password), g.nonce, g.clientNonce)
}

// proof is the client's response, or with no verb the server's.
func (g digest) proof(verb string) string {
	a2 := verb + ":" + g.uri
	if g.protection != Authentication {
		a2 += ":" + strings.Repeat("0", 32)
	}
	return fmt.Sprintf("%x", hash("%x:%s:00000001:%s:%s:%x", g.secret(), g.nonce, g.clientNonce, g.protection.qop(), hash("%s", a2)))
}

// A direction has the keys and the count of the messages that go one way.
type direction struct {
	signingKey []byte
	cipher     *rc4.Cipher // nil without privacy
	sequence   uint32
}

func (g digest) direction(way string) direction {
	d := direction{signingKey: hash("%sDigest session key to %s signing key magic constant", g.secret(), way)}
	if g.protection == Privacy {
		d.cipher, _ = rc4.NewCipher(hash("%sDigest H(A1) to %s sealing key magic constant", g.secret(), way)) // the size is valid
	}
	return d
}

const macSize, trailerSize = 10, 6

// sign returns the next message's checksum, and the type and number that follow it.
func (d *direction) sign(packet []byte) (mac, trailer []byte) {
	trailer = binary.BigEndian.AppendUint32([]byte{0, 1}, d.sequence)
	d.sequence++
	sum := hmac.New(md5.New, d.signingKey)
	sum.Write(trailer[2:])
	sum.Write(packet)
	return sum.Sum(nil)[:macSize], trailer
}

func (d *direction) crypt(body []byte) []byte {
	if d.cipher != nil {
		d.cipher.XORKeyStream(body, body)
	}
	return body
}

type digestLayer struct{ out, in direction }

func (l *digestLayer) wrap(packet []byte) ([]byte, error) {
	mac, trailer := l.out.sign(packet)
	return append(l.out.crypt(slices.Concat(packet, mac)), trailer...), nil
}

func (l *digestLayer) unwrap(token []byte) ([]byte, error) {
	size := len(token) - macSize - trailerSize
	if size < 0 {
		return nil, errForged
	}
	body := l.in.crypt(token[:size+macSize])
	if mac, trailer := l.in.sign(body[:size]); !hmac.Equal(mac, body[size:]) || !bytes.HasSuffix(token, trailer) {
		return nil, errForged
	}
	return body[:size], nil
}
