package types

import (
	"encoding/hex"
	"strings"
)

// AppendUUID appends the text of a UUID's 16 bytes.
func AppendUUID(dst, id []byte) []byte {
	dst = hex.AppendEncode(dst, id[:4])
	for at := 4; at <= 10; at += 2 {
		dst = hex.AppendEncode(append(dst, '-'), id[at:at+2])
	}
	return hex.AppendEncode(dst, id[12:16])
}

// parseUUID takes 32 digits in either case, with or without hyphens and braces.
func parseUUID(s string) (string, bool) {
	if len(s) > 2 && s[0] == '{' && s[len(s)-1] == '}' {
		s = s[1 : len(s)-1]
	}
	id, err := hex.DecodeString(strings.ReplaceAll(s, "-", ""))
	if err != nil || len(id) != 16 {
		return "", false
	}
	return string(AppendUUID(nil, id)), true
}
