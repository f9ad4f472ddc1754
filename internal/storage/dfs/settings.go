package dfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"

	"github.com/mrbatch/mrbatch/internal/storage/dfs/ipc"
)

const defaultPort = "8020"

// settings are Hadoop's configuration.
type settings struct{ files map[string]string }

// loadSettings reads the files in HADOOP_CONF_DIR, or in one of its usual places.
func loadSettings() (settings, error) {
	files, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return settings{}, fmt.Errorf("reading Hadoop's configuration: %w", err)
	}
	s := settings{map[string]string{}}
	for key, value := range files {
		s.files[strings.TrimSpace(key)] = value
	}
	return s, nil
}

// get looks in the environment first. A task of Hadoop Streaming has its job's
// settings there, with _ for all but letters and digits, and may have no files.
func (s settings) get(key string) string {
	variable := strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, key)
	return strings.TrimSpace(cmp.Or(os.Getenv(variable), s.files[key]))
}

func (s settings) list(key string) []string {
	return strings.Fields(strings.ReplaceAll(s.get(key), ",", " "))
}

func (s settings) is(key, value string) bool { return strings.EqualFold(s.get(key), value) }

func (s settings) number(key string, otherwise int) int {
	if n, err := strconv.Atoi(s.get(key)); err == nil {
		return n
	}
	return otherwise
}

// namenodes returns a URL's authority in full, and the addresses behind it.
func (s settings) namenodes(authority string) (string, []string, error) {
	if authority == "" {
		if authority = authorityOf(cmp.Or(s.get("fs.defaultFS"), s.get("fs.default.name"))); authority == "" || strings.HasSuffix(authority, ":") {
			return "", nil, errors.New("no default HDFS cluster: set HADOOP_CONF_DIR, or write hdfs://HOST:PORT/PATH")
		}
	}
	var addresses []string
	key := "dfs.namenode.rpc-address." + authority
	for _, id := range s.list("dfs.ha.namenodes." + authority) {
		addresses = append(addresses, s.get(key+"."+id))
	}
	addresses = slices.DeleteFunc(append(addresses, s.get(key)), func(address string) bool { return address == "" })
	if len(addresses) == 0 {
		authority = withPort(authority)
		return authority, []string{authority}, nil
	}
	for i, address := range addresses {
		addresses[i] = withPort(authorityOf(address))
	}
	return authority, addresses, nil
}

// authorityOf takes HOST:PORT with or without the rest of a URL.
func authorityOf(address string) string {
	authority, _, _ := strings.Cut(strings.TrimPrefix(address, Scheme), "/")
	return authority
}

func withPort(address string) string {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return address + ":" + defaultPort
	}
	return address
}

// failoverTime is as long as Hadoop's client would go on trying: its pauses double, up to a limit.
func (s settings) failoverTime() time.Duration {
	const prefix = "dfs.client.failover."
	pause, longest, total := s.number(prefix+"sleep.base.millis", 500), s.number(prefix+"sleep.max.millis", 15_000), 0
	for range min(s.number(prefix+"max.attempts", 15)-1, 1<<16) {
		pause = min(2*pause, longest)
		total += pause
	}
	return time.Duration(total) * time.Millisecond
}

func (s settings) umask() (fs.FileMode, error) {
	setting := s.get("fs.permissions.umask-mode")
	umask, err := strconv.ParseUint(cmp.Or(setting, "022"), 8, 9)
	if err != nil {
		return 0, fmt.Errorf("fs.permissions.umask-mode is %q; write it in octal, such as 022", setting)
	}
	return fs.FileMode(umask), nil
}

// transferOptions say how the library is to reach the datanodes. As in Hadoop, it
// is enough that the namenode asks for encryption, which clients' files often omit.
func (s settings) transferOptions(namenodeEncrypts bool) (hdfs.ClientOptions, error) {
	const key = "dfs.data.transfer.protection"
	accepted, err := ipc.ParseProtection(s.get(key))
	if err != nil {
		return hdfs.ClientOptions{}, fmt.Errorf("%s: %w", key, err)
	}
	encrypts := namenodeEncrypts || s.is("dfs.encrypt.data.transfer", "true")
	options := hdfs.ClientOptions{
		UseDatanodeHostname:                s.is("dfs.client.use.datanode.hostname", "true"),
		SkipSaslForPrivilegedDatanodePorts: !encrypts, // such a datanode has no other handshake
	}
	// This is the least that the library accepts. It takes the strongest that a datanode offers.
	if encrypts {
		options.DataTransferProtection = ipc.Privacy.String()
	} else if len(accepted) > 0 {
		options.DataTransferProtection = slices.Min(accepted).String()
	}
	return options, nil
}
