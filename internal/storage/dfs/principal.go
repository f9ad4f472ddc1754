package dfs

import (
	"cmp"
	"fmt"
	"net"
	"path"
	"slices"
	"strings"
)

const (
	principalKey = "dfs.namenode.kerberos.principal"
	patternKey   = principalKey + ".pattern"
)

// checkPrincipal refuses the SERVICE/HOST@REALM that a server claims to be, unless the settings allow it to one of the namenodes.
// Hadoop's own default for the pattern is *, which lets anyone with a service's key stand in for them.
func (s settings) checkPrincipal(claimed string, namenodes []string) error {
	configured, pattern := s.get(principalKey), s.get(patternKey)
	if pattern != "" || configured == "" {
		if !fitsGlob(cmp.Or(pattern, "*"), claimed) {
			return fmt.Errorf("its principal %q does not fit %s", claimed, patternKey)
		}
		return nil
	}
	// A server names no realm: that follows from krb5.conf.
	got, _, _ := strings.Cut(claimed, "@")
	want, _, _ := strings.Cut(configured, "@")
	if service, anyHost := strings.CutSuffix(want, "/_HOST"); anyHost {
		host, sameService := strings.CutPrefix(got, service+"/")
		if sameService && slices.ContainsFunc(namenodes, func(address string) bool { return isNameOf(address, host) }) {
			return nil
		}
	} else if got == want {
		return nil
	}
	return fmt.Errorf("its principal %q is not %s, %q; %s can allow others", claimed, principalKey, configured, patternKey)
}

// isNameOf reports whether name is the host of an address, as written or by reverse DNS.
func isNameOf(address, name string) bool {
	is := func(other string) bool { return strings.EqualFold(strings.TrimSuffix(other, "."), name) }
	host, _, _ := net.SplitHostPort(address)
	if is(host) {
		return true
	}
	// A lookup that fails gives nothing.
	ips, _ := net.LookupHost(host)
	return slices.ContainsFunc(ips, func(ip string) bool {
		if names, _ := net.LookupAddr(ip); !slices.ContainsFunc(names, is) {
			return false
		}
		back, _ := net.LookupHost(name) // whoever has an address can give it any name
		return slices.Contains(back, ip)
	})
}

// fitsGlob matches as Hadoop does: * takes a slash too, and {a,b} is a choice.
func fitsGlob(pattern, text string) bool {
	head, tail, closed := strings.Cut(pattern, "}")
	if open := strings.LastIndexByte(head, '{'); closed && open >= 0 {
		return slices.ContainsFunc(strings.Split(head[open+1:], ","), func(choice string) bool { return fitsGlob(head[:open]+choice+tail, text) })
	}
	fits, _ := path.Match(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(text, "/", " ")) // a malformed one fits nothing
	return fits
}
