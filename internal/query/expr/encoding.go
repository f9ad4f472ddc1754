package expr

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"math/bits"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

func encodingFunctions() []function {
	const text, blob = "text VARCHAR -> VARCHAR", "bytes BLOB -> VARCHAR"
	md5Hex := recode(func(dst, src []byte) []byte {
		sum := md5.Sum(src)
		return hex.AppendEncode(dst, sum[:])
	})
	sha256Hex := recode(func(dst, src []byte) []byte {
		sum := sha256.Sum256(src)
		return hex.AppendEncode(dst, sum[:])
	})
	upperHex := recode(func(dst, src []byte) []byte {
		for _, b := range src {
			dst = append(dst, hexDigits[b>>4], hexDigits[b&15])
		}
		return dst
	})
	return []function{
		{"hash", "value ANY... -> UBIGINT", "A quick hash, the same for equal values. It is not DuckDB's, and may change in a release.", "hash('a') = hash('a')", eachRow(func(c *call) {
			var hash [1]uint64
			vector.Hash(hash[:], c.args, vector.All(c.i + 1)[c.i:])
			c.out.SetInt128(c.i, types.Int128{Lo: hash[0]})
		}).with(total | seesNulls)},
		{"md5", text, "MD5 in hexadecimal.", "md5('a')", md5Hex},
		{"md5", blob, "The same of bytes.", "md5('a'::BLOB)", md5Hex},
		{"sha1", text, "SHA-1 in hexadecimal.", "sha1('a')", recode(func(dst, src []byte) []byte {
			sum := sha1.Sum(src)
			return hex.AppendEncode(dst, sum[:])
		})},
		{"sha256", text, "SHA-256 in hexadecimal.", "left(sha256('a'), 16)", sha256Hex},
		{"sha256", blob, "The same of bytes.", "left(sha256('a'::BLOB), 16)", sha256Hex},
		{"hex to_hex", text, "The bytes in hexadecimal.", "hex('az')", upperHex},
		{"hex to_hex", blob, "The same.", "hex('az'::BLOB)", upperHex},
		{"hex to_hex", "n BIGINT -> VARCHAR", "A number in hexadecimal.", "hex(255)", builtResult(func(c *call) {
			n := uint64(c.int(0))
			for shift := max(bits.Len64(n)-1, 0) &^ 3; shift >= 0; shift -= 4 {
				c.buf = append(c.buf, hexDigits[n>>shift&15])
			}
		})},
		{"unhex from_hex", "text VARCHAR -> BLOB", "The bytes that hexadecimal stands for.", "unhex('61FF')", decodeWith(hex.AppendDecode)},
		{"base64 to_base64", blob, "The bytes in Base64.", "base64('abc'::BLOB)", recode(base64.StdEncoding.AppendEncode)},
		{"from_base64", "text VARCHAR -> BLOB", "The bytes that Base64 stands for.", "from_base64('YWJj')", decodeWith(base64.StdEncoding.AppendDecode)},
		{"encode", "text VARCHAR -> BLOB", "The bytes of a text.", "encode('é')", partResult(func(c *call) string { return c.str(0) }).with(total)},
		{"decode", blob, "The text of bytes, which must be UTF-8.", "decode(unhex('C3A9'))", partResult(func(c *call) string {
			if !utf8.ValidString(c.str(0)) {
				c.fail("%s is not UTF-8", Const(c.value(0)))
			}
			return c.str(0)
		})},
		{"url_encode", text, "With percent escapes.", "url_encode('a b/c')", builtResult(func(c *call) { c.write(strings.ReplaceAll(url.QueryEscape(c.str(0)), "+", "%20")) })},
		{"url_decode", text, "Without them. A text with a malformed escape stays as it is.", "url_decode('a%20b')", builtResult(func(c *call) {
			s, err := url.PathUnescape(c.str(0))
			if err != nil {
				s = c.str(0)
			}
			c.write(s)
		})},
	}
}

const hexDigits = "0123456789ABCDEF"

func recode(f func(dst, src []byte) []byte) impl {
	return builtResult(func(c *call) { c.buf = f(c.buf, vector.Bytes(c.str(0))) })
}

func decodeWith(f func(dst, src []byte) ([]byte, error)) impl {
	return builtResult(func(c *call) {
		var err error
		c.buf, err = f(c.buf, vector.Bytes(c.str(0)))
		if err != nil {
			c.fail("cannot read %s: %v", Const(c.value(0)), err)
		}
	})
}
