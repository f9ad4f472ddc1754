package ipc

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The fields of RpcSaslProto, and of its SaslAuth.
const (
	saslState, saslToken, saslOffers                   = 2, 3, 4
	offerMethod, offerService, offerHost, offerOpening = 1, 3, 4, 5
)

const (
	stateSuccess = iota
	stateNegotiate
	stateInitiate
	stateChallenge
	stateResponse
	stateWrap
)

// Protection is what happens to packets after the sign-in. The values are the bits of RFC 4752.
type Protection byte

// The protections, from the weakest.
const (
	Authentication Protection = 1 << iota // nothing
	Integrity                             // they are signed
	Privacy                               // they are encrypted too
)

func (p Protection) String() string {
	return [...]string{Authentication: "authentication", Integrity: "integrity", Privacy: "privacy"}[p]
}

// ParseProtection reads a list such as hadoop.rpc.protection.
func ParseProtection(setting string) ([]Protection, error) {
	all := []Protection{Authentication, Integrity, Privacy}
	var list []Protection
	for word := range strings.FieldsSeq(strings.ReplaceAll(setting, ",", " ")) {
		i := slices.IndexFunc(all, func(p Protection) bool { return strings.EqualFold(word, p.String()) })
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of %v", word, all)
		}
		list = append(list, all[i])
	}
	return list, nil
}

// choose takes the first of wanted that is among the bits offered, or else a stronger one.
func choose(wanted []Protection, offered Protection) (Protection, error) {
	for _, p := range slices.Concat(wanted, []Protection{Privacy, Integrity, Authentication}) {
		if offered&p != 0 && (len(wanted) == 0 || p >= slices.Min(wanted)) {
			return p, nil
		}
	}
	return 0, fmt.Errorf("the server offers less protection than hadoop.rpc.protection asks for, %v", wanted)
}

// A Mechanism proves who the client is, and checks the server in turn.
type Mechanism interface {
	method() string
	// authenticate returns the layer that was agreed on, if any.
	authenticate(d *dialogue, wanted []Protection) (layer, error)
}

// A layer signs or encrypts packets.
type layer interface {
	wrap(packet []byte) ([]byte, error)
	unwrap(token []byte) ([]byte, error)
}

var (
	errNoKerberos = errors.New("the server does not use Kerberos, which hadoop.security.authentication asks for")
	errForged     = errors.New("a message from the server fails its check")
)

// A dialogue is a sign-in by one of the server's offers.
type dialogue struct {
	conn      *Conn
	offer     Message
	initiated bool
	succeeded bool
}

func (c *Conn) signIn(login Login) error {
	offers, err := c.exchange(Message{}.AddUint(saslState, stateNegotiate))
	if err != nil {
		return err
	}
	for offer := range offers.All(saslOffers) {
		if offer.Text(offerMethod) == login.Mechanism.method() {
			d := &dialogue{conn: c, offer: offer}
			if c.layer, err = login.Mechanism.authenticate(d, login.Protection); err == nil && !d.succeeded {
				err = errMalformed
			}
			return err
		}
	}
	return errNoKerberos
}

func (c *Conn) exchange(request Message) (Message, error) {
	if err := c.send(pack(Call{ID: saslCall}.header(), request)); err != nil {
		return nil, err
	}
	return receive(c.conn, saslCall)
}

// say sends the client's next token, and returns the server's.
func (d *dialogue) say(token []byte) ([]byte, error) {
	request := Message{}.AddUint(saslState, stateResponse)
	if !d.initiated {
		request = Message{}.AddUint(saslState, stateInitiate).Add(saslOffers, d.offer.Without(offerOpening))
	}
	answer, err := d.conn.exchange(request.Add(saslToken, token))
	d.initiated, d.succeeded = true, err == nil && answer.Uint(saslState) == stateSuccess
	return answer.Get(saslToken), err
}
