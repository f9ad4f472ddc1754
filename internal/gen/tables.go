package gen

import (
	"math/bits"
	"strings"
	"time"
)

// eventLines gives about 27 million rows and 9 million users for each GB.
// A few users are far busier than the rest.
func eventLines(src *source) lineFunc {
	users := src.size/102 + 1
	actions := strings.Fields("click click click click click click view view cart purchase")
	return func(dst []byte) []byte {
		user := src.random.Uint64()
		if src.percent(5) {
			user = scramble(src.zipf(20))
		}
		dst = appendNumber(dst, "user", 1+scale(user, users))
		dst = appendNumber(dst, ",item", 1+src.zipf(19))
		dst = append(append(dst, ','), pick(actions, src.random.Uint64())...)
		return appendNumber(dst, ",", src.now()+src.below(600)) // events arrive a little out of order
	}
}

// userLines names, in shuffled order, over half of the users in events of five
// times the size.
func userLines(src *source) lineFunc {
	users := src.size/20 + 1 // a row is longer than 20 bytes, so these never run out
	countries := strings.Fields("US US US US CN CN CN IN IN BR DE GB JP FR ID MX NG CA ES KR")
	days := make([]string, 3650)
	for i := range days {
		days[i] = time.Unix(firstSecond-int64(i)*secondsADay, 0).UTC().Format(time.DateOnly)
	}
	shuffleKey := src.random.Uint64()
	var row uint64
	return func(dst []byte) []byte {
		dst = appendNumber(dst, "user", 1+shuffled(row, users, shuffleKey))
		row++
		dst = appendName(append(dst, ','), src.zipf(12))
		dst = appendName(append(dst, ' '), 4096+src.zipf(16))
		dst = append(append(dst, ','), pick(countries, src.random.Uint64())...)
		dst = appendNumber(dst, ",", 16+src.below(25)+src.below(40))
		return append(append(dst, ','), pick(days, src.random.Uint64())...)
	}
}

// shuffled maps [0, n) onto itself, one to one. Each step permutes the numbers
// below a power of two, and is repeated until it lands below n again.
func shuffled(i, n, key uint64) uint64 {
	width := bits.Len64(n)
	mask := uint64(1)<<width - 1
	for {
		for range 2 {
			i = (i*0x9e3779b97f4a7c15 + key) & mask
			i ^= i >> (width/2 + 1)
		}
		if i < n {
			return i
		}
	}
}

// ratingLines gives each user's ratings together, of films that differ in both
// fame and merit.
func ratingLines(src *source) lineFunc {
	const movies = 60_000
	user := uint64(1)
	return func(dst []byte) []byte {
		if src.percent(1) {
			user++
		}
		traits := scramble(src.zipf(16) + src.below(64))
		dst = appendNumber(dst, `{"movie":`, 1+scale(traits, movies))
		dst = appendNumber(dst, `,"rate":`, min(5, 1+traits%3+src.below(3)+src.below(2)))
		dst = appendNumber(dst, `,"timestamp":`, firstSecond+src.below(timeSpan))
		return append(appendNumber(dst, `,"uid":`, user), '}')
	}
}

// linkLines gives each page's links together, ten on average. Half of them go to
// pages that are famous, and half to any.
func linkLines(src *source) lineFunc {
	pages := src.size/140 + 1
	var from uint64
	return func(dst []byte) []byte {
		for src.percent(9) {
			from++
		}
		to := src.random.Uint64()
		if src.percent(50) {
			to = scramble(src.zipf(20))
		}
		return appendNumber(appendNumber(dst, "", from%pages), "\t", scale(to, pages))
	}
}

func trafficLines(src *source) lineFunc {
	phones := src.size/2000 + 1
	schemes := strings.Fields("https:// https:// https:// http://")
	hosts := strings.Fields("www. www. www. m. v. img. news. api.")
	return func(dst []byte) []byte {
		dst = appendNumber(dst, "", 13_000_000_000+scale(scramble(src.below(phones)), 6_000_000_000))
		site := src.zipf(14)
		dst = append(append(dst, '\t'), pick(schemes, scramble(site))...)
		dst = append(dst, pick(hosts, scramble(site)<<8)...)
		dst = append(appendWord(dst, 64+site), ".example/"...)
		dst = appendWord(dst, src.zipf(12))
		dst = appendNumber(dst, "\t", 40+src.below(8000))
		return appendNumber(dst, "\t", 200+src.below(2000)+src.zipf(20))
	}
}
