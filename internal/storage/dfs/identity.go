package dfs

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"os"
	"os/user"
	"slices"
	"strings"

	"github.com/colinmarc/hdfs/v2"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/internal/storage/dfs/ipc"
	"github.com/mrbatch/mrbatch/internal/storage/dfs/kerberos"
)

// An identity is who the client is on one cluster. With Kerberos it is proved by
// the delegation token that YARN hands to a task, or else by the tickets from kinit.
type identity struct {
	ipc.Login
	tokens []*hdfs.Token // for any service
}

func findIdentity(s settings, authority string, namenodes []string) (id identity, err error) {
	if !s.is("hadoop.security.authentication", "kerberos") {
		id.User, err = loginName()
		return id, err
	}
	if id.Protection, err = ipc.ParseProtection(s.get("hadoop.rpc.protection")); err != nil {
		return id, fmt.Errorf("hadoop.rpc.protection: %w", err)
	}
	if id.tokens, err = loadTokens(); err != nil {
		return id, err
	}
	var principal string
	if token := id.token(hdfs.HDFSDelegationTokenKind, tokenServices(authority, namenodes)...); token != nil {
		id.Mechanism, principal = ipc.Token{Identifier: token.Identifier, Password: token.Password}, ownerOf(token)
	} else {
		tickets, err := kerberos.Load()
		if err != nil {
			return id, err
		}
		id.Mechanism, principal = ticketsFor(s, namenodes), tickets.Principal()
	}
	id.User = kerberos.ShortName(principal, s.get("hadoop.security.auth_to_local"))
	return id, nil
}

// loginName is, in a task, the user who submitted the job and not the one that YARN runs as.
func loginName() (string, error) {
	if name := cmp.Or(os.Getenv("mapreduce_job_user_name"), os.Getenv("HADOOP_USER_NAME")); name != "" {
		return name, nil
	}
	account, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("%w; set HADOOP_USER_NAME", err)
	}
	return account.Username[strings.LastIndexByte(account.Username, '\\')+1:], nil // Windows puts a domain first
}

// ticketsFor reads the tickets for each connection, so that a long run gains from a later kinit.
func ticketsFor(s settings, namenodes []string) ipc.Kerberos {
	return func(service string) (none spnego.KRB5Token, key types.EncryptionKey, err error) {
		tickets, err := kerberos.Load()
		if err != nil {
			return none, key, err
		}
		if err := s.checkPrincipal(tickets.Qualify(service), namenodes); err != nil {
			return none, key, err
		}
		return tickets.Request(service)
	}
}

func loadTokens() ([]*hdfs.Token, error) {
	file := os.Getenv("HADOOP_TOKEN_FILE_LOCATION")
	if file == "" {
		return nil, nil
	}
	credentials, err := hdfs.LoadCredentialsFile(file)
	if err != nil {
		return nil, fmt.Errorf("reading HADOOP_TOKEN_FILE_LOCATION: %w", err)
	}
	return slices.SortedFunc(maps.Values(credentials.Tokens), func(a, b *hdfs.Token) int { return cmp.Compare(a.Service, b.Service) }), nil
}

// tokenServices returns the names under which Hadoop may have filed a cluster's token.
func tokenServices(authority string, namenodes []string) []string {
	services := append([]string{"ha-hdfs:" + authority}, namenodes...)
	if host, port, err := net.SplitHostPort(authority); err == nil {
		addresses, _ := net.LookupHost(host) // connecting will tell of a failure
		for _, address := range addresses {
			services = append(services, net.JoinHostPort(address, port))
		}
	}
	return services
}

// token returns the one for any of the services, or else any of its kind, since a server has many names.
func (id identity) token(kind string, services ...string) (found *hdfs.Token) {
	for _, token := range id.tokens {
		if token.Kind == kind && (found == nil || slices.Contains(services, token.Service)) {
			found = token
		}
	}
	return found
}

// ownerOf reads the principal that follows an identifier's version byte.
func ownerOf(token *hdfs.Token) string {
	fields := token.Identifier[min(1, len(token.Identifier)):]
	owner, _ := writable.Text.Decode(fields[:max(writable.Text.PartLen(fields), 0)], nil) // the namenode judges the token
	return string(owner)
}
