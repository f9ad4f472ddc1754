// Package kerberos uses the tickets that kinit leaves. It finds them and the KDC
// by the rules of MIT's tools, and names their owner by Hadoop's.
// github.com/jcmturner/gokrb5 speaks to the KDC.
package kerberos

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// Tickets are a user's, as they were when loaded.
type Tickets struct{ Client *client.Client }

// Load reads the ticket cache, and fails if it has expired.
func Load() (Tickets, error) {
	profile, err := loadProfile()
	if err != nil {
		return Tickets{}, fmt.Errorf("reading Kerberos's configuration: %w", err)
	}
	file, err := cacheFile(profile)
	if err != nil {
		return Tickets{}, err
	}
	cache, err := readCache(file)
	if err != nil {
		return Tickets{}, fmt.Errorf("the cluster needs Kerberos: run kinit: %w", err)
	}
	granting, found := cache.GetEntry(types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+cache.GetClientRealm()))
	if found && time.Now().After(granting.EndTime) {
		return Tickets{}, fmt.Errorf("the Kerberos ticket in %s expired at %s: run kinit", file, granting.EndTime.UTC().Format(time.RFC3339))
	}
	cl, err := client.NewFromCCache(cache, profile.config())
	if err != nil {
		return Tickets{}, fmt.Errorf("the cluster needs Kerberos: run kinit: %s: %w", file, err)
	}
	return Tickets{cl}, nil
}

func cacheFile(p profile) (string, error) {
	uid := strconv.Itoa(os.Getuid())
	usual, given := "/tmp/krb5cc_"+uid, os.Getenv("KRB5CCNAME")
	tokens := strings.NewReplacer("%{uid}", uid, "%{USERID}", uid, "%{euid}", strconv.Itoa(os.Geteuid()),
		"%{username}", cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME")), "%{TEMP}", os.TempDir(), "%{null}", "")
	name := cmp.Or(given, tokens.Replace(p.setting("default_ccache_name")), usual)
	kind, place, hasKind := strings.Cut(name, ":")
	switch {
	case !hasKind || len(kind) == 1: // or a drive on Windows
		return name, nil
	case kind == "FILE":
		return place, nil
	case kind == "DIR" && strings.HasPrefix(place, ":"):
		return place[1:], nil
	case kind == "DIR":
		primary, _ := os.ReadFile(filepath.Join(place, "primary")) // there may be none
		return filepath.Join(place, cmp.Or(strings.TrimSpace(string(primary)), "tkt")), nil
	}
	// Java cannot read the other kinds either, so users of Hadoop often have this file too.
	if _, err := os.Stat(usual); err == nil && given == "" {
		return usual, nil
	}
	return "", fmt.Errorf("the Kerberos tickets in %s cannot be read: export KRB5CCNAME=FILE:%s, and run kinit", name, usual)
}

func readCache(file string) (_ *credentials.CCache, err error) {
	defer func() {
		if recover() != nil { // the library checks no lengths
			err = fmt.Errorf("%s is not a ticket cache", file)
		}
	}()
	return credentials.LoadCCache(file)
}

// Principal returns the owner, as NAME@REALM.
func (t Tickets) Principal() string {
	return t.Client.Credentials.CName().PrincipalNameString() + "@" + t.Client.Credentials.Realm()
}

// Qualify adds its realm to SERVICE/HOST.
func (t Tickets) Qualify(service string) string {
	_, host, _ := strings.Cut(service, "/")
	return service + "@" + cmp.Or(t.Client.Config.ResolveRealm(host), t.Client.Credentials.Realm())
}

// Request gets a ticket for SERVICE/HOST, and returns the message that presents it and the session's key.
func (t Tickets) Request(service string) (spnego.KRB5Token, types.EncryptionKey, error) {
	ticket, key, err := t.Client.GetServiceTicket(service)
	if err != nil {
		return spnego.KRB5Token{}, key, fmt.Errorf("getting a Kerberos ticket for %s: %w", service, err)
	}
	// Without these flags a server agrees to privacy, and then only signs.
	request, err := spnego.NewKRB5TokenAPREQ(t.Client, ticket, key, []int{gssapi.ContextFlagInteg, gssapi.ContextFlagConf}, nil)
	return request, key, err
}
