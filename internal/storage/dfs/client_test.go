package dfs

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func configure(t *testing.T, settings ...string) {
	text := "<configuration>"
	for pair := range slices.Chunk(settings, 2) {
		text += "<property><name>" + pair[0] + "</name><value>\n  " + pair[1] + "\n</value></property>"
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte(text+"</configuration>"), 0o666); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HADOOP_CONF_DIR", dir)
}

func TestFindNamenodes(t *testing.T) {
	configure(t, "fs.defaultFS", "hdfs://prod/", "dfs.nameservices", "prod", "dfs.ha.namenodes.prod", "a, b",
		"dfs.namenode.rpc-address.prod.a", "hdfs://a.example:1/", "dfs.namenode.rpc-address.prod.b", "b.example:2")
	loaded, err := loadSettings()
	if err != nil {
		t.Fatal(err)
	}
	for authority, want := range map[string]string{
		"":               "prod a.example:1 b.example:2",
		"prod":           "prod a.example:1 b.example:2",
		"c.example":      "c.example:8020 c.example:8020",
		"c.example:9000": "c.example:9000 c.example:9000",
		"[::1]":          "[::1]:8020 [::1]:8020",
	} {
		name, namenodes, err := loaded.namenodes(authority)
		if got := name + " " + strings.Join(namenodes, " "); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", authority, got, err, want)
		}
	}
	for _, other := range []string{"", "file:///", "s3a://bucket", "viewfs://all/"} {
		if _, _, err := (settings{map[string]string{"fs.defaultFS": other}}).namenodes(""); err == nil || !strings.Contains(err.Error(), "HADOOP_CONF_DIR") {
			t.Errorf("%q as the default: %v", other, err)
		}
	}
}

// listen returns the address of a server that gives each connection to serve, or of a closed port if that is nil.
func listen(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if t.Cleanup(func() { listener.Close() }); serve == nil {
		listener.Close()
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func TestUnreachableNamenode(t *testing.T) {
	silent := func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }
	answering := func(answer string) func(net.Conn) {
		return func(conn net.Conn) {
			_, _ = io.WriteString(conn, answer)
			_ = conn.(*net.TCPConn).CloseWrite()
			silent(conn)
		}
	}
	configure(t, "dfs.nameservices", "pair", "dfs.ha.namenodes.pair", "a,b",
		"dfs.namenode.rpc-address.pair.a", listen(t, silent), "dfs.namenode.rpc-address.pair.b", listen(t, silent))
	for authority, want := range map[string]string{
		listen(t, nil):           "cannot reach the namenode at 127.0.0.1:",
		listen(t, silent):        "does not answer",
		"pair":                   "does not answer; the namenode at 127.0.0.1:",
		listen(t, answering("")): "closed the connection",
		listen(t, answering("HTTP/1.1 400 Bad Request\r\n\r\n")): "is a web server",
	} {
		client := Client{patience: 200 * time.Millisecond}
		_, err := client.Resolve(Scheme + authority + "/a")
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.EOF) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestKerberosWithoutTickets(t *testing.T) {
	configure(t, "hadoop.security.authentication", "kerberos")
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "none"))
	t.Setenv("HADOOP_TOKEN_FILE_LOCATION", "")
	if _, err := new(Client).Resolve(Scheme + listen(t, nil) + "/a"); err == nil || !strings.Contains(err.Error(), "run kinit") {
		t.Errorf("got %v", err)
	}
}
