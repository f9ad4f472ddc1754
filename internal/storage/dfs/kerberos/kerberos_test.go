package kerberos

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func configure(t *testing.T, list string, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil || os.WriteFile(name, []byte(text), 0o666) != nil {
			t.Fatal("cannot write", name)
		}
	}
	t.Setenv("KRB5_CONFIG", strings.ReplaceAll(list, ":", string(filepath.ListSeparator)))
	t.Setenv("KRB5CCNAME", "")
}

func TestProfile(t *testing.T) {
	configure(t, "a:missing:b", map[string]string{
		"a": `# A comment
includedir d
[libdefaults]
	dns_canonicalize_hostname = fallback
	A.TEST = {
		udp_preference_limit = 7
	}
	dns_lookup_kdc = off
	default_realm = LATER.TEST
[realms]
	A.TEST =
	{
		auth_to_local_names = {
			kdc = not-a-kdc
		}
		kdc* = one.example
	}*
`,
		"b":          "[libdefaults]\nudp_preference_limit=1\n[realms]\nA.TEST = {\nkdc = [::1]:750\n}\n[domain_realm]\n.Example = A.TEST\n",
		"d/0.rpmnew": "[libdefaults]\ndefault_realm = WRONG.TEST\n",
		"d/1-site":   "[libdefaults]\r\ndefault_realm = \"A.TEST\"\r\n",
	})
	p, err := loadProfile()
	if err != nil {
		t.Fatal(err)
	}
	c := p.config()
	got := fmt.Sprintln(c.LibDefaults.DefaultRealm, c.LibDefaults.DNSLookupKDC, c.LibDefaults.UDPPreferenceLimit, len(c.Realms), c.Realms[0].KDC, c.ResolveRealm("nn.example"))
	if want := "A.TEST false 1 1 [one.example:88 [::1]:750] A.TEST\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestLoadNamesTheCause(t *testing.T) {
	configure(t, "a", map[string]string{"a": "", "loop": "include loop\n", "empty": "", "many/primary": "tkt2\n"})
	for _, test := range [][3]string{
		{"loop", "none", "loop includes itself"},
		{"a", "FILE:empty", "empty is not a ticket cache"},
		{"a", "DIR:many", "tkt2"},
		{"a", "KEYRING:persistent:0", "export KRB5CCNAME=FILE:"},
	} {
		t.Setenv("KRB5_CONFIG", test[0])
		t.Setenv("KRB5CCNAME", test[1])
		if _, err := Load(); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%q: %v", test, err)
		}
	}
}

// The answers are those of Hadoop's HadoopKerberosName.
func TestShortName(t *testing.T) {
	configure(t, "a", map[string]string{"a": "[libdefaults]\ndefault_realm = A.TEST\n"})
	const rules = `RULE:[2:$1@$0](nn@.*A\.TEST)s/.*/hdfs/
		RULE:[1:$1@$0](.*@B\.TEST)s/@.*///L
		RULE:[2:$2-$1](admin-.*)s/[a-d]/x/
		DEFAULT
		RULE:[1:$1](.*)s/([aeiou])/$1_/g`
	for principal, want := range map[string]string{
		"etl/host@A.TEST":  "etl",
		"nn/host@A.TEST":   "hdfs",
		"Ann@B.TEST":       "ann",
		"bob/admin@A.TEST": "xdmin-bob",
		"joe@A.TEST":       "joe",
		"joe@C.TEST":       "jo_e_",
		"joe":              "joe",
	} {
		if got := ShortName(principal, rules); got != want {
			t.Errorf("%s: got %s, want %s", principal, got, want)
		}
	}
}
