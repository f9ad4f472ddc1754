// Package dfs is mrbatch's way to HDFS, shared by hdfs:// paths, the fs
// commands and jobs on YARN.
//
// github.com/colinmarc/hdfs speaks the protocol. This package adds what a batch
// tool needs of it: Hadoop's rules for finding a cluster, a time limit on every
// wait, errors that name the cause, reads from many goroutines, and output that
// appears whole or not at all.
package dfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

// Scheme opens every URL of HDFS.
const Scheme = "hdfs://"

const defaultPort = "8020"

// A Client connects to each cluster when a path first names it. The zero value
// is ready, and takes its settings from the environment. It is safe for concurrent use.
type Client struct {
	patience time.Duration // for tests: replaces firstAnswerWithin

	mu       sync.Mutex
	settings hadoopconf.HadoopConf
	clusters map[string]*cluster // by a URL's authority
}

type cluster struct {
	rpc       *hdfs.Client
	authority string
	namenodes []string
	blockSize int64
	replicas  int
	trash     bool
	umask     fs.FileMode
}

// Resolve finds the cluster and the place that name stands for. It is a URL, in
// which nothing is escaped, or a path on the default cluster; a relative one
// starts in the user's home.
func (c *Client) Resolve(name string) (Path, error) {
	authority, place := "", name
	if rest, isURL := strings.CutPrefix(name, Scheme); isURL {
		authority, place, _ = strings.Cut(rest, "/")
		place = "/" + place
	} else if strings.Contains(name, "://") || name == "" {
		return Path{}, fmt.Errorf("%q is not a path on HDFS", name)
	}
	cl, err := c.cluster(authority)
	if err != nil {
		return Path{}, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	if !path.IsAbs(place) {
		place = path.Join(cl.home(), place)
	}
	return Path{cl, path.Clean(place)}, nil
}

// Close ends every connection.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cl := range c.clusters {
		_ = cl.rpc.Close() // nothing is pending on it
	}
	c.clusters = nil
}

// loadSettings reads the files in HADOOP_CONF_DIR, or in one of its usual places.
func loadSettings() (hadoopconf.HadoopConf, error) {
	files, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return nil, fmt.Errorf("reading Hadoop's configuration: %w", err)
	}
	settings := hadoopconf.HadoopConf{}
	for key, value := range files {
		settings[strings.TrimSpace(key)] = strings.TrimSpace(value) // as Hadoop does
	}
	// A task of Hadoop Streaming has its job's settings in the environment.
	if fromJob := os.Getenv("fs_defaultFS"); fromJob != "" {
		settings["fs.defaultFS"] = fromJob
	}
	return settings, nil
}

// userName is, in a task, the user who submitted the job and not the one that YARN runs as.
func userName() (string, error) {
	if name := cmp.Or(os.Getenv("mapreduce_job_user_name"), os.Getenv("HADOOP_USER_NAME")); name != "" {
		return name, nil
	}
	account, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("%w; set HADOOP_USER_NAME", err)
	}
	return account.Username, nil
}

func (c *Client) cluster(authority string) (*cluster, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.settings == nil {
		var err error
		if c.settings, err = loadSettings(); err != nil {
			return nil, err
		}
	}
	authority, namenodes, err := findNamenodes(c.settings, authority)
	if err != nil {
		return nil, err
	}
	if cl := c.clusters[authority]; cl != nil {
		return cl, nil
	}
	cl, err := c.connect(authority, namenodes)
	if err != nil {
		return nil, err
	}
	if c.clusters == nil {
		c.clusters = map[string]*cluster{}
	}
	c.clusters[authority] = cl
	return cl, nil
}

// findNamenodes returns a URL's authority in full, and the addresses behind it.
func findNamenodes(conf hadoopconf.HadoopConf, authority string) (string, []string, error) {
	if authority == "" {
		rest, _ := strings.CutPrefix(cmp.Or(conf["fs.defaultFS"], conf["fs.default.name"]), Scheme)
		if authority, _, _ = strings.Cut(rest, "/"); authority == "" || strings.HasSuffix(authority, ":") {
			return "", nil, errors.New("no default HDFS cluster: set HADOOP_CONF_DIR, or write hdfs://HOST:PORT/PATH")
		}
	}
	if namenodes := conf.NamenodesForNameservice(authority); namenodes != nil {
		return authority, namenodes, nil
	}
	if _, _, err := net.SplitHostPort(authority); err != nil {
		authority += ":" + defaultPort
	}
	return authority, []string{authority}, nil
}

func (c *Client) connect(authority string, namenodes []string) (*cluster, error) {
	options := hdfs.ClientOptionsFromConf(c.settings)
	var err error
	if options.User, err = userName(); err != nil {
		return nil, err
	}
	options.NamenodeDialFunc = dialer(cmp.Or(c.patience, firstAnswerWithin))
	options.DatanodeDialFunc = dialer(laterAnswersWithin)
	if options.KerberosClient != nil {
		if err := signIn(&options); err != nil {
			return nil, err
		}
	}
	umask, err := parseUmask(c.settings["fs.permissions.umask-mode"])
	if err != nil {
		return nil, err
	}
	cl := &cluster{authority: authority, namenodes: namenodes, umask: umask}
	// The library moves on from a namenode that refuses or is on standby, but not from a silent one.
	for first := range namenodes {
		options.Addresses = slices.Concat(namenodes[first:], namenodes[:first])
		if err = cl.greet(options); !errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
	}
	if err != nil {
		return nil, cl.explain(err)
	}
	return cl, nil
}

// greet proves that a namenode answers. It also fills the library's cache of
// the defaults, which has no lock, before any goroutine can race for it.
func (cl *cluster) greet(options hdfs.ClientOptions) error {
	rpc, err := hdfs.NewClient(options)
	if err != nil {
		return err
	}
	defaults, err := rpc.ServerDefaults()
	if err != nil {
		go rpc.Close() // may have to wait for a silent namenode
		return err
	}
	cl.rpc, cl.blockSize, cl.replicas, cl.trash = rpc, defaults.BlockSize, defaults.Replication, defaults.TrashInterval > 0
	return nil
}

func (cl *cluster) home() string { return "/user/" + cl.rpc.User() }

func parseUmask(setting string) (fs.FileMode, error) {
	umask, err := strconv.ParseUint(cmp.Or(setting, "022"), 8, 9)
	if err != nil {
		return 0, fmt.Errorf("fs.permissions.umask-mode is %q; write it in octal, such as 022", setting)
	}
	return fs.FileMode(umask), nil
}
