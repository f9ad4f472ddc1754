package ipc

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// Kerberos signs in by GSSAPI (RFC 4752). It returns a request to the principal
// SERVICE/HOST that the server claims to be, and the key of that session.
type Kerberos func(principal string) (spnego.KRB5Token, types.EncryptionKey, error)

func (Kerberos) method() string { return "KERBEROS" }

func (k Kerberos) authenticate(d *dialogue, wanted []Protection) (layer, error) {
	request, key, err := k(d.offer.Text(offerService) + "/" + d.offer.Text(offerHost))
	if err != nil {
		return nil, err
	}
	opening, err := request.Marshal()
	if err != nil {
		return nil, err
	}
	if err := request.APReq.DecryptAuthenticator(key); err != nil {
		return nil, err
	}
	l := &gssLayer{key: key, sent: uint64(request.APReq.Authenticator.SeqNumber)}
	if l.cipher, err = crypto.GetEtype(key.KeyType); err != nil {
		return nil, err
	}
	answer, err := d.say(opening)
	if err != nil {
		return nil, err
	}
	// Only the true server can sign its offer with the session's key.
	offer, err := l.unwrap(answer)
	if err != nil || len(offer) != 4 {
		return nil, errForged
	}
	protection, err := choose(wanted, Protection(offer[0]))
	if err != nil {
		return nil, err
	}
	choice, err := l.wrap([]byte{byte(protection), offer[1], offer[2], offer[3]}) // the size of a buffer follows
	if err != nil {
		return nil, err
	}
	if _, err := d.say(choice); err != nil || protection == Authentication {
		return nil, err
	}
	l.sealed = protection == Privacy
	return l, nil
}

// A gssLayer makes and reads the wrap tokens of RFC 4121.
type gssLayer struct {
	key            types.EncryptionKey
	cipher         etype.EType
	sealed         bool
	sent, expected uint64 // sequence numbers; the server's first may be any
}

const flagSealed = 2

func (l *gssLayer) wrap(packet []byte) ([]byte, error) {
	sequence := l.sent
	l.sent++
	if l.sealed {
		header := binary.BigEndian.AppendUint64([]byte{5, 4, flagSealed, gssapi.FillerByte, 0, 0, 0, 0}, sequence)
		_, body, err := l.cipher.EncryptMessage(l.key.KeyValue, slices.Concat(packet, header), keyusage.GSSAPI_INITIATOR_SEAL)
		return append(header, body...), err
	}
	token := gssapi.WrapToken{EC: uint16(l.cipher.GetHMACBitLength() / 8), SndSeqNum: sequence, Payload: packet}
	if err := token.SetCheckSum(l.key, keyusage.GSSAPI_INITIATOR_SEAL); err != nil {
		return nil, err
	}
	return token.Marshal()
}

func (l *gssLayer) unwrap(wrapped []byte) ([]byte, error) {
	if len(wrapped) <= gssapi.HdrLen {
		return nil, errForged
	}
	// The sender may rotate the body to the right, by a count that no checksum covers.
	header, body := wrapped[:gssapi.HdrLen], wrapped[gssapi.HdrLen:]
	rotation := int(binary.BigEndian.Uint16(header[6:])) % len(body)
	header[6], header[7] = 0, 0
	body = slices.Concat(body[rotation:], body[:rotation])

	var token gssapi.WrapToken
	if token.Unmarshal(slices.Concat(header, body), true) != nil || l.expected != 0 && token.SndSeqNum != l.expected {
		return nil, errForged
	}
	l.expected = token.SndSeqNum + 1
	if !l.sealed {
		if valid, _ := token.Verify(l.key, keyusage.GSSAPI_ACCEPTOR_SEAL); !valid {
			return nil, errForged
		}
		return token.Payload, nil
	}
	if len(body) < l.cipher.GetConfounderByteSize()+gssapi.HdrLen+l.cipher.GetHMACBitLength()/8 {
		return nil, errForged
	}
	plain, err := l.cipher.DecryptMessage(l.key.KeyValue, body, keyusage.GSSAPI_ACCEPTOR_SEAL)
	size := len(plain) - int(token.EC) - gssapi.HdrLen // filler and a copy of the header follow
	if err != nil || size < 0 || !bytes.HasSuffix(plain, header) {
		return nil, errForged
	}
	return plain[:size], nil
}
