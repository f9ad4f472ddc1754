package dfs

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/colinmarc/hdfs/v2"
	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
)

// signIn gives options the credentials for a cluster with Kerberos: the
// delegation token that YARN hands to a task, or else the tickets from kinit.
func signIn(options *hdfs.ClientOptions) (err error) {
	if tokens := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); tokens != "" {
		if options.Token, err = hdfs.LoadDelegationTokenFile(tokens); err != nil {
			return fmt.Errorf("reading HADOOP_TOKEN_FILE_LOCATION: %w", err)
		}
		return nil
	}
	cacheName := cmp.Or(os.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid()))
	tickets, err := credentials.LoadCCache(strings.TrimPrefix(cacheName, "FILE:"))
	if err != nil {
		return fmt.Errorf("the cluster needs Kerberos: run kinit, with KRB5CCNAME naming a file: %w", err)
	}
	realms, err := config.Load(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if err == nil {
		options.KerberosClient, err = client.NewFromCCache(tickets, realms)
	}
	if err != nil {
		return fmt.Errorf("the cluster needs Kerberos: %w", err)
	}
	return nil
}
