package words

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// AppendLower appends text in lower case. Bytes that are not UTF-8 stay as
// they are, where bytes.ToLower would replace them.
func AppendLower(dst, text []byte) []byte {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for len(text) > 0 {
		for len(text) >= 8 {
			w := binary.LittleEndian.Uint64(text)
			if w&tops != 0 {
				break
			}
			capitals := (w + (0x80-'A')*ones) &^ (w + (0x7f-'Z')*ones) & tops
			dst = binary.LittleEndian.AppendUint64(dst, w|capitals>>2)
			text = text[8:]
		}
		for stop := max(0, len(text)-8); len(text) > stop; {
			r, size := utf8.DecodeRune(text)
			if lower := unicode.ToLower(r); lower != r {
				dst = utf8.AppendRune(dst, lower)
			} else {
				dst = append(dst, text[:size]...)
			}
			text = text[size:]
		}
	}
	return dst
}
