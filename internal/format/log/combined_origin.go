package log

import "bytes"

// cutOrigin cuts the text before the time into virtual host, client and user,
// and reports whether the wanted ones are there. Otherwise they are blank.
func (p *combinedParser) cutOrigin(wanted part) bool {
	text := p.line[:p.open]
	if n := leadingName(text); n > 0 && string(text[n:]) == " - - " {
		p.origin = [timeColumn][]byte{clientColumn: text[:n]}
		return true
	}
	var prefix prefixFields
	text = trimBlanks(prefix.cutAll(trimLeft(text)))
	client, rest := cutAddresses(text)
	ident, user := cutAddresses(rest)
	var vhost []byte
	// With four words or more, either a host comes first or the user has a
	// space. The ident is all but always a dash, and never an address.
	third, afterThird := cutWord(user)
	if fourth, _ := cutWord(afterThird); len(fourth) > 0 && (isDash(third) || bytes.ContainsAny(ident, ".:")) {
		vhost, client, ident, user = client, ident, third, afterThird
	}
	user = bytes.TrimSpace(user)
	if string(user) == `""` {
		user = nil // how Apache writes an empty name
	}
	misfit := originMisfit(vhost, client, ident, user)
	if misfit&originPart != 0 {
		vhost, client = nil, nil
	}
	if misfit != 0 {
		user = nil
	}
	p.origin = [timeColumn][]byte{vhost, client, user}
	return misfit&wanted == 0
}

func trimLeft(text []byte) []byte { return bytes.TrimLeft(text, " ") }

// originMisfit returns the parts that these words cannot be.
func originMisfit(vhost, client, ident, user []byte) part {
	const both = originPart | userPart
	switch {
	case !isHost(client):
		return both
	case isDash(client) && isAddress(vhost) && !has(vhost, ':'):
		return both // the first word is the client, and the second an empty list of proxies
	case isDash(ident) && len(vhost) == 0 && isAddress(client) && !has(user, ' '):
		return 0
	}
	named := !isAddress(client)
	if named && isAddress(ident) {
		return both
	}
	var misfit part
	for word, rest := cutWord(user); len(word) > 0; word, rest = cutWord(rest) {
		switch {
		case named && isAddress(word):
			return both
		case isDash(word) && len(user) > 1 && named && !isDash(ident):
			return both
		case isDash(word) && len(user) > 1:
			misfit = userPart
		}
	}
	return misfit
}

// cutAddresses returns the first of a list such as "a, b", which proxies make.
func cutAddresses(text []byte) (first, rest []byte) {
	first, rest = cutWord(text)
	for word := first; len(word) > 0 && word[len(word)-1] == ','; {
		word, rest = cutWord(rest)
	}
	return firstOfList(first), rest
}

func firstOfList(text []byte) []byte {
	if comma := bytes.IndexByte(text, ','); comma >= 0 {
		return text[:comma]
	}
	return text
}
