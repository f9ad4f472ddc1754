package linekey

import (
	"crypto/md5"
	"slices"
)

// A Seed chooses the order of -R.
type Seed [md5.Size]byte

// NeedsSeed reports whether any key is in random order.
func (k *Keys) NeedsSeed() bool {
	return slices.ContainsFunc(k.keys, func(key key) bool { return key.Random })
}

// SetSeed must be called before a line is encoded, if the keys need a seed.
func (k *Keys) SetSeed(seed Seed) { k.seed = seed }

// appendRandom encodes text for -R. GNU sort orders keys by the MD5 of the seed
// and the key, so the same seed gives its order. The text follows the digest,
// so that keys which collide stay apart.
func appendRandom(dst, text []byte, seed *Seed) []byte {
	start := len(dst)
	dst = append(append(dst, seed[:]...), text...)
	digest := md5.Sum(dst[start:])
	copy(dst[start:], digest[:])
	return dst
}
