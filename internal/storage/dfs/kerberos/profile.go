package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
)

// A profile holds the relations of krb5.conf in the order read. The library's own
// parser follows no includes, and refuses values that MIT's accepts.
type profile []relation

type relation struct {
	section, group string // a group is in braces, as a realm is; spaces part nested ones
	name, value    string
}

// loadProfile reads the files of KRB5_CONFIG. Like MIT's tools it passes over those that are missing.
func loadProfile() (profile, error) {
	var p profile
	for _, file := range filepath.SplitList(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")) {
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := p.include(file, 0); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// include reads a file, or those of a directory.
func (p *profile) include(path string, depth int) error {
	const deepest = 16
	if depth > deepest {
		return fmt.Errorf("%s includes itself", path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return p.read(path, depth)
	}
	for _, entry := range entries {
		if isIncluded(entry.Name()) {
			if err := p.include(filepath.Join(path, entry.Name()), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// isIncluded leaves out what editors and package managers leave behind.
func isIncluded(name string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	return strings.Trim(name, plain) == "" || strings.HasSuffix(name, ".conf") && name[0] != '.'
}

func (p *profile) read(file string, depth int) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var section string
	var groups []string
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		words := strings.Fields(line)
		name, value, isRelation := strings.Cut(line, "=")
		name, value = strings.TrimRight(name, "* \t"), strings.TrimSpace(value)
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case (words[0] == "include" || words[0] == "includedir") && len(words) > 1 && words[1][0] != '=':
			if err := p.include(strings.TrimSpace(line[len(words[0]):]), depth+1); err != nil {
				return err
			}
		case line[0] == '[':
			section, _, _ = strings.Cut(line[1:], "]")
			groups = nil
		case line[0] == '}':
			groups = groups[:max(len(groups)-1, 0)]
		case !isRelation: // a brace on a line of its own
		case value == "" || value[0] == '{':
			groups = append(groups, name)
		default:
			*p = append(*p, relation{section, strings.Join(groups, " "), name, strings.Trim(value, `"`)})
		}
	}
	return nil
}

// setting returns a value of [libdefaults], of which the first counts.
func (p profile) setting(name string) string {
	for _, r := range p {
		if r.section == "libdefaults" && r.group == "" && r.name == name {
			return r.value
		}
	}
	return ""
}

// config returns what it takes to get a service's ticket.
func (p profile) config() *config.Config {
	c := config.New()
	defaults := &c.LibDefaults
	defaults.DefaultRealm = p.setting("default_realm")
	lookup := strings.ToLower(cmp.Or(p.setting("dns_lookup_kdc"), p.setting("dns_fallback")))
	defaults.DNSLookupKDC = !slices.Contains([]string{"n", "no", "false", "nil", "0", "off"}, lookup)
	if limit, err := strconv.Atoi(p.setting("udp_preference_limit")); err == nil {
		defaults.UDPPreferenceLimit = limit
	}
	// Older ciphers wrap packets in another format.
	defaults.DefaultTGSEnctypeIDs = []int32{
		etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES256_CTS_HMAC_SHA384_192,
		etypeID.AES128_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA256_128,
	}
	kdcs := map[string][]string{}
	for _, r := range p {
		switch domain := strings.ToLower(r.name); {
		case r.section == "domain_realm" && c.DomainRealm[domain] == "":
			c.DomainRealm[domain] = r.value
		case r.section == "realms" && r.name == "kdc" && !strings.Contains(r.group, " "):
			kdcs[r.group] = append(kdcs[r.group], withPort(r.value))
		}
	}
	for realm, addresses := range kdcs {
		c.Realms = append(c.Realms, config.Realm{Realm: realm, KDC: addresses})
	}
	return c
}

func withPort(kdc string) string {
	if words := strings.Fields(kdc); len(words) > 0 {
		kdc = words[0] // a comment may follow
	}
	if _, _, err := net.SplitHostPort(kdc); err != nil {
		return kdc + ":88"
	}
	return kdc
}
