// Package dfs is mrbatch's way to HDFS, shared by hdfs:// paths, the fs
// commands and jobs on YARN.
//
// github.com/colinmarc/hdfs makes the requests and moves the blocks. This package
// adds what a batch tool needs of it: Hadoop's rules for finding a cluster, a time
// limit on every wait, errors that name the cause, reads from many goroutines, and
// output that appears whole or not at all.
//
// The library's calls reach the namenode through a relay in this process, by way
// of its hook for dialling. The relay signs in, waits out a failover, and amends
// the few calls in which the library falls short of Hadoop's client.
package dfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/mrbatch/mrbatch/internal/storage/dfs/ipc"
)

// Scheme opens every URL of HDFS.
const Scheme = "hdfs://"

// A Client connects to each cluster when a path first names it. The zero value
// is ready, and takes its settings from the environment. It is safe for concurrent use.
type Client struct {
	patience time.Duration // for tests: replaces firstAnswerWithin

	mu       sync.Mutex
	settings settings
	clusters map[string]*cluster // by a URL's authority
}

type cluster struct {
	rpc       *hdfs.Client
	namenode  *namenode
	datanodes *datanodes
	identity  identity
	authority string
	keyServer string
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
		cl.close()
	}
	c.clusters = nil
}

func (c *Client) cluster(authority string) (*cluster, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.settings.files == nil {
		var err error
		if c.settings, err = loadSettings(); err != nil {
			return nil, err
		}
	}
	authority, namenodes, err := c.settings.namenodes(authority)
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

func (c *Client) connect(authority string, namenodes []string) (*cluster, error) {
	umask, err := c.settings.umask()
	if err != nil {
		return nil, err
	}
	id, err := findIdentity(c.settings, authority, namenodes)
	if err != nil {
		return nil, err
	}
	cl := &cluster{
		namenode:  newNamenode(namenodes, id.Login, dialer(cmp.Or(c.patience, firstAnswerWithin)), c.settings.failoverTime()),
		identity:  id,
		authority: authority,
		umask:     umask,
	}
	if err := cl.greet(c.settings); err != nil {
		cl.close()
		return nil, cl.explain(err)
	}
	return cl, nil
}

// greet proves that a namenode answers, and sets the library up by its defaults.
func (cl *cluster) greet(s settings) error {
	response, err := cl.namenode.call("getServerDefaults", nil)
	if err != nil {
		return err
	}
	options, err := s.transferOptions(response.Get(responseValue).Uint(defaultsEncrypt) != 0)
	if err != nil {
		return err
	}
	cl.datanodes = &datanodes{byName: options.UseDatanodeHostname, login: cl.identity.Login, checks: map[string]check{}}
	options.Addresses, options.User = []string{cl.authority}, cl.identity.User
	options.NamenodeDialFunc, options.DatanodeDialFunc = cl.dialRelay, dialer(laterAnswersWithin)
	if cl.rpc, err = hdfs.NewClient(options); err != nil {
		return err
	}
	// This fills the library's cache of the defaults, which has no lock, before any goroutine can race for it.
	defaults, err := cl.rpc.ServerDefaults()
	if err != nil {
		return err
	}
	cl.blockSize, cl.replicas, cl.trash = defaults.BlockSize, defaults.Replication, defaults.TrashInterval > 0
	cl.keyServer = cmp.Or(defaults.KeyProviderURI, s.get("hadoop.security.key.provider.path"))
	return nil
}

func (cl *cluster) close() {
	cl.namenode.close() // first, since the library waits for a call that is under way
	if cl.rpc != nil {
		_ = cl.rpc.Close()
	}
}

func (cl *cluster) home() string { return "/user/" + cl.identity.User }

// explain turns the failure of a call to the namenode into its cause, in one line.
func (cl *cluster) explain(err error) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	var remote hdfs.Error
	if errors.As(err, &remote) {
		err = &ipc.Exception{Class: remote.Exception(), Message: remote.Message()}
	}
	exception, isException := errors.AsType[*ipc.Exception](err)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fs.ErrNotExist
	case errors.Is(err, fs.ErrPermission) && cl.identity.Mechanism == nil:
		return fmt.Errorf("%w to the HDFS user %q (HADOOP_USER_NAME names another)", fs.ErrPermission, cl.identity.User)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w to the HDFS user %q", fs.ErrPermission, cl.identity.User)
	case isException && exception.Class != "":
		return fmt.Errorf("the namenode says: %w", err)
	}
	return err
}
