package dfs

import "testing"

func TestTransfersAreNeverWeakerThanAsked(t *testing.T) {
	const protection, encrypt = "dfs.data.transfer.protection", "dfs.encrypt.data.transfer"
	for _, test := range []struct {
		files            map[string]string
		namenodeEncrypts bool
		least            string
		onAnyPort        bool
	}{
		{nil, false, "", false},
		{nil, true, "privacy", true},
		{map[string]string{protection: "authentication", encrypt: "false"}, true, "privacy", true},
		{map[string]string{encrypt: "TRUE"}, false, "privacy", true},
		{map[string]string{protection: "Privacy, integrity"}, false, "integrity", false},
	} {
		got, err := settings{test.files}.transferOptions(test.namenodeEncrypts)
		if err != nil || got.DataTransferProtection != test.least || got.SkipSaslForPrivilegedDatanodePorts == test.onAnyPort {
			t.Errorf("%+v: got %+v, %v", test, got, err)
		}
	}
	if _, err := (settings{map[string]string{protection: "private"}}).transferOptions(false); err == nil {
		t.Error("a misspelt protection is taken for none")
	}
}
