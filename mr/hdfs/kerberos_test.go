package hdfs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/internal/testing/clustertest"
)

func (s *session) kinit(args ...string) {
	s.t.Helper()
	keytab := filepath.Join(filepath.Dir(os.Getenv("KRB5_CONFIG")), "keytab")
	clustertest.Program{Path: "kinit", Env: s.Env}.Succeeds(s.t, append([]string{"-k", "-t", keytab}, args...)...)
}

// asTask returns a session with a delegation token and no ticket.
func (s *session) asTask(principal string) *session {
	s.control("token " + principal + " ./tokens")
	return s.with("HADOOP_TOKEN_FILE_LOCATION=tokens", "KRB5CCNAME=none")
}

func TestServersListenOnLoopbackOnly(t *testing.T) {
	clustertest.Require(t, "--kerberos")
	sockets := clustertest.Program{Path: "ss"}.Succeeds(t, "-Hltunp")
	byProcess := map[string][]string{}
	for _, socket := range regexp.MustCompile(`(?m)^(?:\S+ +){4}(\S+) .*pid=(\d+)`).FindAllStringSubmatch(sockets, -1) {
		byProcess[socket[2]] = append(byProcess[socket[2]], socket[1])
	}
	conf, _ := os.ReadFile(os.Getenv("KRB5_CONFIG"))
	kdc := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(string(conf))
	servers := 0
	for _, addresses := range byProcess {
		if slices.Contains(addresses, kdc) || slices.Contains(addresses, os.Getenv("MRBATCH_TEST_CLUSTER")) {
			if servers++; slices.ContainsFunc(addresses, func(a string) bool { return !strings.HasPrefix(a, "127.0.0.1:") }) {
				t.Errorf("a server listens on %v", addresses)
			}
		}
	}
	if servers != 2 {
		t.Errorf("found %d of the KDC and the cluster in:\n%s", servers, sockets)
	}
}

func TestTicketAndToken(t *testing.T) {
	s := newSession(t, "--kerberos")
	s.write("in", s.ok("gen text 2MiB"))
	counts := s.ok("wordcount in")
	s.control("fs -chown ann @")
	s.control("fs -chmod 700 @")
	s.control("flush ./in @open")
	s.control("flush ./in @open")
	for _, ann := range []*session{s.as("ann"), s.asTask("ann")} {
		for _, protection := range []string{"authentication", "integrity", "privacy"} {
			ann := ann.with("hadoop_rpc_protection=" + protection)
			ann.ok("fs put in @")
			ann.ok("wordcount @in -O @out")
			ann.prints("fs cat @out/part-*", counts)
			ann.prints("fs cat @open", s.read("in")+s.read("in"))
			s.allows("out", "ann:supergroup user::rwx,group::r-x,other::r-x")
			ann.ok("fs rm -r --skip-trash @in @out")
		}
	}
	s.asTask("guest").fails("fs cat @open", `permission denied to the HDFS user "guest"`)
}

func TestHomeOfPrincipalWithHost(t *testing.T) {
	s := newSession(t, "--kerberos")
	s.write("a", "one\n")
	s.ok("fs mkdir -p .")
	s.ok("fs put -f a .")
	s.prints("fs cat /user/etl/a", "one\n")
	s.asTask("etl/localhost").prints("fs cat a", "one\n")
}

func TestSignInFails(t *testing.T) {
	s := newSession(t, "--kerberos")
	s.with("KRB5CCNAME=none").fails("fs ls @", "the cluster needs Kerberos: run kinit")
	s.with("hadoop_security_authentication=simple").fails("fs ls @", "without Kerberos")
	s.with("dfs_namenode_kerberos_principal=nn/_HOST@MRBATCH.TEST").fails("fs ls @", `"hdfs/localhost@MRBATCH.TEST" is not`)
	s.with("dfs_namenode_kerberos_principal=hdfs/_HOST@MRBATCH.TEST").ok("fs ls @")
	s.with("dfs_namenode_kerberos_principal_pattern=nn/*").fails("fs ls @", `"hdfs/localhost@MRBATCH.TEST" does not fit`)
	s.with("dfs_namenode_kerberos_principal_pattern=hdfs/*@MRBATCH.TEST").ok("fs ls @")

	// The owner's name is part of what the token's password signs.
	task := s.asTask("ann")
	s.write("tokens", strings.ReplaceAll(s.read("tokens"), "ann@", "amy@"))
	task.fails("fs ls @", "with the delegation token in HADOOP_TOKEN_FILE_LOCATION")

	brief := s.with("KRB5CCNAME=brief")
	brief.kinit("-l", "2s", "ann")
	time.Sleep(2 * time.Second)
	brief.fails("fs ls @", "the Kerberos ticket in brief expired")
}

// MIT's kinit reads the same files, and so decides where the tickets are.
func TestKerberosConfiguration(t *testing.T) {
	s := newSession(t, "--kerberos")
	here, _ := filepath.Abs(".")
	s.write("more/realm.conf", s.read(os.Getenv("KRB5_CONFIG")))
	s.write("more/realm.conf~", "[libdefaults]\ndefault_ccache_name = /wrong\n")
	s.write("first", "includedir "+here+"/more\n[libdefaults]\n  dns_canonicalize_hostname = fallback\n")
	s.write("second", "[libdefaults]\n  default_ccache_name = DIR:"+here+"/tickets-%{uid}\n")
	s.write("third", "[libdefaults]\n  default_ccache_name = /wrong\n")
	ann := s.with("KRB5_CONFIG=first:missing:second:third")
	ann.Path, ann.Env = "env", append(ann.Env, "KRB5CCNAME=")
	keytab := filepath.Join(filepath.Dir(os.Getenv("KRB5_CONFIG")), "keytab")
	ann.ok("-u KRB5CCNAME kinit -k -t " + keytab + " ann")
	ann.Path = s.Path
	ann.fails("fs mkdir @denied", `to the HDFS user "ann"`)
}

// The tasks have only the tokens that YARN gives them, and none of Hadoop's configuration files.
// The job has no reducers: under Kerberos the shuffle needs Hadoop's native library, which Maven lacks.
func TestJobOnYARN(t *testing.T) {
	if clustertest.Has("--no-yarn") {
		t.Skip("it needs YARN")
	}
	s := newSession(t, "--kerberos", "--kms")
	s.write("in.csv", "k,n\n"+strings.Repeat("a,1\nb,2\n", 1000))
	s.control("encrypt @")
	s.control("fs -chown ann @")
	s.control("fs -chmod 700 @")
	ann := s.as("ann")
	ann.ok("fs put in.csv @")
	query := "SELECT k FROM '" + s.dir + "/in.csv' WHERE n = 2"
	if _, stderr, status := ann.Run("sql", query, "--cluster", "yarn", "-O", s.dir+"/out"); status != 0 || !strings.Contains(stderr, "submitted") {
		t.Fatalf("status %d: %s", status, stderr)
	}
	ann.Succeeds(t, "sql", query, "-O", s.dir+"/local")
	ann.prints("fs cat @out/part-*", ann.ok("fs cat @local/part-*"))
}
